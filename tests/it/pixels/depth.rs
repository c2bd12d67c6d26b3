//! HDR and 16-bit images arrive as a viewer shows them.

use image::{ImageBuffer, Luma, LumaA, Rgb, RgbImage, Rgba};
use serde_json::json;

use super::make::{self, png, with_chunk};
use super::{assert_colour, data, fit, pixels};

const PQ: [u8; 4] = [9, 16, 0, 1];
const HLG: [u8; 4] = [9, 18, 0, 1];
/// PQ signals, from the tables of ITU-R BT.2408: 18% grey, the white of graphics, and 1,000 nits.
const GREY: f64 = 0.38;
const WHITE: f64 = 0.5807;
const BRIGHT: f64 = 0.7518;

/// A stripe 8 pixels wide for each colour.
fn stripes(colours: &[[f64; 3]]) -> Vec<u8> {
    let colour = |x: u32, _| Rgb(colours[x as usize / 8].map(|share| (share * 65_535.0) as u16));
    png(&ImageBuffer::from_fn(8 * colours.len() as u32, 8, colour))
}

#[test]
fn hdr_white_is_white_and_colours_are_kept() {
    // The last is sRGB's red, at 203 nits for white, in the primaries of BT.2020.
    let pq = stripes(&[[0.0; 3], [GREY; 3], [WHITE; 3], [0.5325, 0.3270, 0.2201]]);
    let hlg = stripes(&[[0.0; 3], [0.38; 3], [0.75; 3], [0.7086, 0.2666, 0.1298]]);
    for file in [with_chunk(&pq, b"cICP", &PQ), with_chunk(&hlg, b"cICP", &HLG)] {
        for (flags, step) in [("", 8), ("--max-side 24", 6)] {
            let record = fit(&file, flags);
            assert!(record["changes"].as_array().unwrap().contains(&json!("recoloured")));
            let found = [0, 1, 2, 3].map(|at| pixels(&record)[(at * step + step / 2, 3)]);
            assert_colour(found[0], [0, 0, 0, 255]);
            assert_colour(found[1], [100, 100, 100, 255]);
            assert!(found[2].0.iter().all(|&sample| sample > 244), "{found:?}");
            assert!(found[3][0] > 240 && found[3][1] < 20 && found[3][2] < 20, "{found:?}");
        }
        assert_eq!(data(&fit(&file, "--exact")), file);
    }
}

#[test]
fn highlights_stay_brighter_than_white() {
    let file = with_chunk(&stripes(&[[GREY; 3], [WHITE; 3], [BRIGHT; 3]]), b"cICP", &PQ);
    let found = pixels(&fit(&file, ""));
    let [grey, white, bright] = [4, 12, 20].map(|x| found[(x, 4)][1]);
    assert!(grey.abs_diff(100) < 3 && (240..250).contains(&white) && bright == 255);
}

#[test]
fn hdr_is_known_by_any_of_its_tags_and_at_any_depth() {
    let eight = RgbImage::from_pixel(16, 16, Rgb([148; 3]));
    let tag = [&b"cicp\0\0\0\0"[..], &PQ].concat();
    let profile =
        [&[0; 128][..], &[0, 0, 0, 1], b"cicp", &[0, 0, 0, 144, 0, 0, 0, 12], &tag].concat();
    let named = |name: &[u8], profile| {
        with_chunk(&png(&eight), b"iCCP", &[name, b"\0\0", &make::deflate(profile)].concat())
    };
    let sample = (WHITE * 65_535.0) as u16;
    let files = [
        with_chunk(&png(&eight), b"cICP", &PQ),
        with_chunk(&png(&RgbImage::from_pixel(16, 16, Rgb([143; 3]))), b"cICP", &[9, 16, 0, 0]),
        with_chunk(&png(&ImageBuffer::from_pixel(16, 16, Luma([sample]))), b"cICP", &PQ),
        with_chunk(&png(&ImageBuffer::from_pixel(16, 16, LumaA([sample, !0]))), b"cICP", &PQ),
        with_chunk(
            &png(&ImageBuffer::from_pixel(16, 16, Rgba([sample, sample, sample, !0]))),
            b"cICP",
            &PQ,
        ),
        named(b"any", &profile),
        named(b"ITUR_2100_PQ_FULL", &[]),
        make::with_segment(
            &make::jpeg(&eight),
            0xe2,
            &[b"ICC_PROFILE\0\x01\x01", &profile[..]].concat(),
        ),
    ];
    for file in files {
        assert_colour(pixels(&fit(&file, ""))[(8, 8)], [255; 4]);
    }
    let ordinary = with_chunk(&png(&eight), b"cICP", &[1, 13, 0, 1]);
    assert_eq!(data(&fit(&ordinary, "")), ordinary);
}

#[test]
fn sixteen_bits_become_eight_even_within_budget() {
    let file = png(&ImageBuffer::from_fn(256, 4, |x, _| Luma([x as u16 * 257])));
    let record = fit(&file, "");
    assert_eq!((&record["changes"], data(&record)[24]), (&json!(["recoloured"]), 8));
    assert!(pixels(&record).enumerate_pixels().all(|(x, _, pixel)| u32::from(pixel[0]) == x));
    assert_eq!(data(&fit(&file, "--exact")), file);
}

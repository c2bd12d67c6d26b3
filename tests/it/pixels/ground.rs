//! Transparency: nothing is hidden under it, and nothing is lost to what a server does with it.

use image::ImageFormat::{self, Gif, Png, WebP};
use image::{GrayAlphaImage, LumaA, Rgba, RgbaImage, imageops};
use serde_json::{Value, json};

use super::make::{self, encode, is_ink, png, writing};
use super::{data, fit, pixels, refit, slices};

const CLEAR: [u8; 4] = [0; 4];
const BLACK: [u8; 4] = [0, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];

fn text(ink: [u8; 4], paper: [u8; 4]) -> RgbaImage {
    writing(200, 96, 3, ink, paper)
}

/// The least difference in brightness between two pixels: on white, on black, and without alpha.
fn contrast(image: &RgbaImage, a: (u32, u32), b: (u32, u32)) -> u32 {
    let seen = |Rgba([r, g, b, alpha]): Rgba<u8>| {
        let [r, g, b, alpha] = [r, g, b, alpha].map(u32::from);
        let shade = (3 * r + 6 * g + b) / 10;
        [shade * alpha / 255 + 255 - alpha, shade * alpha / 255, shade]
    };
    seen(image[a]).into_iter().zip(seen(image[b])).map(|(a, b)| a.abs_diff(b)).min().unwrap()
}

#[track_caller]
fn assert_reads_on(record: &Value, ground: &str) {
    assert_eq!(record["ground"], ground);
    assert!(is_ink(13, 24, 3) && !is_ink(19, 28, 3));
    assert!(contrast(&pixels(record), (13, 24), (19, 28)) > 70, "on {ground}");
}

/// A window with rounded corners and a soft shadow, as macOS captures one.
fn window() -> RgbaImage {
    RgbaImage::from_fn(300, 220, |x, y| {
        let outside = |at: u32, side: u32| {
            (f64::from(at.abs_diff(side / 2)) - f64::from(side / 2 - 50)).max(0.0)
        };
        let distance = outside(x, 300).hypot(outside(y, 220)) - 12.0;
        let cover = (0.5 - distance).clamp(0.0, 1.0);
        let alpha = cover + (1.0 - cover) * (0.3 - distance / 100.0).max(0.0);
        let has_ink = distance < -11.0 && is_ink(x, y, 1);
        let shade = if has_ink || alpha == 0.0 { 0 } else { (255.0 * cover / alpha) as u8 };
        Rgba([shade, shade, shade, (255.0 * alpha) as u8])
    })
}

#[test]
fn text_erased_to_alpha_0_is_gone() {
    let mut image = text(CLEAR, [255, 255, 255, 0]);
    imageops::replace(&mut image, &RgbaImage::from_pixel(50, 30, Rgba([200, 60, 60, 255])), 9, 9);
    let grey = GrayAlphaImage::from_fn(200, 96, |x, y| LumaA([image[(x, y)][0], image[(x, y)][3]]));
    let later = make::animation(&[RgbaImage::from_pixel(200, 96, Rgba(WHITE)), image.clone()], Png);
    for file in [png(&image), encode(&image, WebP), png(&grey), later] {
        for flags in
            ["", "--ground", "--crop 1,1,150,80", "--max-side 150", "--min-side 99", "--tile"]
        {
            let record = fit(&file, flags);
            assert!(data(&record) != file, "{flags}");
            for found in slices(&record).iter().chain([&record]).map(pixels) {
                assert!(found.pixels().all(|pixel| pixel[3] > 0 || pixel.0 == CLEAR), "{flags}");
            }
        }
        assert_eq!(data(&fit(&file, "--exact")), file);
    }
    let record = fit(&png(&image), "");
    assert_eq!((&record["changes"], pixels(&record)[(0, 0)].0), (&json!(["cleared"]), CLEAR));
}

#[test]
fn clear_entries_of_a_palette_hide_nothing() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 200, 96);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(vec![255, 255, 255, 0, 0, 0]);
    encoder.set_trns(vec![0, 0]);
    let indices: Vec<_> = (0..200 * 96).map(|at| u8::from(is_ink(at % 200, at / 200, 3))).collect();
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
    assert!(pixels(&fit(&file, "")).pixels().all(|pixel| pixel.0 == CLEAR));
}

#[test]
fn text_too_faint_to_see_does_not_come_back_when_alpha_is_dropped() {
    for faint in [text([0, 0, 0, 1], [255, 255, 255, 1]), text([255, 255, 255, 2], CLEAR)] {
        let found = pixels(&fit(&png(&faint), "--ground"));
        assert!(
            found.pixels().all(|pixel| pixel[3] == 255 && pixel[0].abs_diff(found[(0, 0)][0]) < 3)
        );
    }
}

#[test]
fn content_that_depends_on_its_ground_gets_a_contrasting_one() {
    let cases = [
        (text(BLACK, CLEAR), "white"),
        (text(BLACK, [255, 255, 255, 0]), "white"),
        (text([0, 0, 204, 255], CLEAR), "white"),
        (text(WHITE, CLEAR), "black"),
        (text([255, 255, 0, 255], CLEAR), "black"),
        // Letters cut out of a plate, and ones that only alpha draws.
        (text(CLEAR, WHITE), "black"),
        (text([204, 51, 51, 255], [204, 51, 51, 0]), "white"),
    ];
    for (image, ground) in cases {
        for format in [Png, WebP] {
            let file = encode(&image, format);
            let record = fit(&file, "--ground");
            assert_reads_on(&record, ground);
            assert!(record["changes"].as_array().unwrap().contains(&json!("flattened")));
            assert_eq!(refit(&record, "--ground").record(), record);
            assert_eq!(data(&fit(&file, "")), file, "wave-shrink alone keeps transparency");
            assert_eq!(data(&fit(&file, "--ground --exact")), file);
        }
    }
    assert_reads_on(&fit(&encode(&text(BLACK, CLEAR), Gif), "--ground"), "white");
}

#[test]
fn black_and_white_text_together_get_grey() {
    let mut both = text(BLACK, CLEAR);
    imageops::replace(&mut both, &text(WHITE, CLEAR), 0, 48);
    let record = fit(&png(&both), "--ground");
    assert_reads_on(&record, "grey");
    assert!(contrast(&pixels(&record), (13, 72), (19, 76)) > 70);
}

#[test]
fn a_small_caption_beside_an_opaque_picture_counts() {
    let mut figure = RgbaImage::new(400, 300);
    imageops::replace(&mut figure, &writing(380, 260, 1, BLACK, [120, 200, 120, 255]), 10, 0);
    assert_eq!(fit(&png(&figure), "--ground")["ground"], "any");
    imageops::replace(&mut figure, &writing(20, 16, 1, BLACK, CLEAR), 180, 275);
    assert_eq!(fit(&png(&figure), "--ground")["ground"], "white");
}

#[test]
fn an_image_that_reads_on_any_ground_keeps_its_bytes_and_says_so() {
    // A red ring with smooth edges.
    let logo = RgbaImage::from_fn(200, 200, |x, y| {
        let from_ring = ((f64::from(x) - 99.7).hypot(f64::from(y) - 99.7) - 60.0).abs();
        let alpha = ((9.0 - from_ring) * 160.0) as u8;
        Rgba(if alpha == 0 { CLEAR } else { [220, 60, 40, alpha] })
    });
    for image in [window(), logo, text(BLACK, WHITE), text(WHITE, [0, 0, 0, 230])] {
        let file = png(&image);
        let record = fit(&file, "--ground");
        assert_eq!((&record["ground"], record.get("changes")), (&json!("any"), None));
        assert_eq!(data(&record), file);
    }
    let scaled = fit(&png(&window()), "--ground --max-side 250");
    assert_eq!((&scaled["ground"], pixels(&scaled)[(0, 0)][3]), (&json!("any"), 0));
    assert_eq!(fit(&png(&text(BLACK, CLEAR)), "").get("ground"), None);
}

#[test]
fn a_jpeg_gets_the_contrasting_ground_unasked() {
    for (ink, ground) in [(WHITE, "black"), (BLACK, "white")] {
        let record = fit(&png(&text(ink, CLEAR)), "--accept jpeg");
        assert_eq!(record["media_type"], ImageFormat::Jpeg.to_mime_type());
        assert_reads_on(&record, ground);
    }
}

#[test]
fn slices_and_later_fits_keep_the_ground() {
    let record = fit(&png(&writing(200, 900, 3, WHITE, CLEAR)), "--ground --tile --max-side 200");
    assert_reads_on(&slices(&record)[0], "black");
    assert_eq!(refit(&record, "--max-side 100").record()["slices"][1]["ground"], "black");
}

#[test]
fn grey_text_among_black_and_white_gets_another_grey() {
    for shades in [&[0, 255, 128][..], &[0, 255, 128, 176, 80]] {
        let mut image = RgbaImage::new(200, 48 * shades.len() as u32);
        for (line, &shade) in (0..).zip(shades) {
            imageops::replace(&mut image, &text([shade, shade, shade, 255], CLEAR), 0, 48 * line);
        }
        let record = fit(&png(&image), "--ground");
        assert_eq!(record["ground"], "grey");
        let ground = pixels(&record)[(0, 0)][0];
        assert!(shades.iter().all(|shade| shade.abs_diff(ground) >= 32), "on {ground}");
    }
}

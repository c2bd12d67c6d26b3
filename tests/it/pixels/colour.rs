//! Transparency, colour profiles, inks and depths.

use image::{
    GrayAlphaImage, GrayImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb, RgbImage, Rgba,
    RgbaImage,
};
use moxcms::ColorProfile;
use mozjpeg::ColorSpace;

use super::make::{self, encode, noise, png, scene};
use super::{assert_colour, assert_looks_like, data, fit, pixels};

/// The left half is `ink`, and the right half is transparent black.
fn half_clear(ink: [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(120, 90, |x, _| Rgba(if x < 60 { ink } else { [0; 4] }))
}

#[test]
fn transparency_survives_scaling_without_a_dark_fringe() {
    for format in [ImageFormat::Png, ImageFormat::Gif, ImageFormat::WebP] {
        let found = pixels(&fit(&encode(&half_clear([255; 4]), format), "--max-side 49"));
        assert_eq!((found[(2, 9)][3], found[(46, 9)][3]), (255, 0));
        assert!(found.pixels().all(|pixel| pixel[3] < 16 || pixel[0] > 240), "{format:?}");
    }
    let grey = GrayAlphaImage::from_pixel(40, 40, LumaA([90, 128]));
    assert_colour(pixels(&fit(&png(&grey), "--max-side 9"))[(4, 4)], [90, 90, 90, 128]);
}

#[test]
fn transparency_that_starts_late_survives() {
    let mut image = image::DynamicImage::from(scene(40, 900)).into_rgba8();
    assert_eq!(data(&fit(&png(&image), "--max-side 600"))[25], 2, "an opaque image needs no alpha");
    image.rows_mut().skip(850).flatten().for_each(|pixel| pixel[3] = 0);
    let record = fit(&png(&image), "--max-side 600");
    assert_eq!(pixels(&record)[(9, 599)][3], 0);
    assert_looks_like(&record, image, 1.0);
}

#[test]
fn transparency_survives_the_byte_budget() {
    let mut image = noise(200, 200);
    for (x, _, pixel) in image.enumerate_pixels_mut() {
        pixel[3] = [0, 128, 255, 255][x as usize / 50];
    }
    let found = pixels(&fit(&png(&image), "--max-bytes 60000"));
    assert!(found.pixels().zip(image.pixels()).all(|(found, was)| found[3] == was[3]));
}

#[test]
fn transparency_lands_on_white_in_a_jpeg() {
    for flags in ["--format jpeg", "--format jpeg --max-side 100"] {
        let found = pixels(&fit(&png(&half_clear([0, 0, 0, 255])), flags));
        assert_colour(found[(10, 10)], [0, 0, 0, 255]);
        assert_colour(found[(90, 10)], [255; 4]);
    }
}

#[test]
fn sixteen_bits_keep_their_colours_over_the_byte_budget() {
    let (image, grain) = (scene(150, 150), noise(150, 150));
    let deep = ImageBuffer::from_fn(150, 150, |x, y| {
        Rgb([0, 1, 2].map(|c| u16::from_be_bytes([image[(x, y)][c], grain[(x, y)][c]])))
    });
    assert_looks_like(&fit(&png(&deep), "--max-bytes 80000"), image, 0.5);
}

#[test]
fn an_interlaced_png_is_put_together() {
    let image = scene(50, 37);
    let passes = [
        (0, 0, 8, 8),
        (4, 0, 8, 8),
        (0, 4, 4, 8),
        (2, 0, 4, 4),
        (0, 2, 2, 4),
        (1, 0, 2, 2),
        (0, 1, 1, 2),
    ];
    let mut rows = Vec::new();
    for (left, top, across, down) in passes {
        for y in (top..37).step_by(down) {
            rows.push(0);
            rows.extend((left..50).step_by(across).flat_map(|x| image[(x, y)].0));
        }
    }
    let bytes = make::png_of_stream(50, 37, true, &make::deflate(&rows));
    assert_looks_like(&fit(&bytes, "--max-side 40"), image, 1.0);
}

#[test]
fn a_profile_is_converted_to_srgb() {
    let with_profile = |png: &[u8], profile: &[u8]| {
        make::with_chunk(png, b"iCCP", &[b"icc\0\0", &make::deflate(profile)[..]].concat())
    };
    let colour = |bytes: &[u8]| pixels(&fit(bytes, "--max-side 16"))[(8, 8)];
    let p3 = ColorProfile::new_display_p3().encode().unwrap();
    let image = RgbImage::from_pixel(32, 32, Rgb([200, 100, 60]));
    // The published matrix from Display P3 gives this.
    let in_srgb = [215, 93, 46, 255];
    assert_colour(colour(&with_profile(&png(&image), &p3)), in_srgb);

    let mut jpeg = make::jpeg(&image);
    for (number, part) in (1..).zip(p3.chunks(p3.len() / 2 + 1)) {
        jpeg =
            make::with_segment(&jpeg, 0xe2, &[b"ICC_PROFILE\0", &[number, 2][..], part].concat());
    }
    assert_colour(colour(&jpeg), in_srgb);

    let linear = ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let grey = png(&GrayImage::from_pixel(32, 32, Luma([128])));
    assert_colour(colour(&with_profile(&grey, &linear)), [188, 188, 188, 255]);
    assert_colour(colour(&with_profile(&png(&image), b"not a profile")), [200, 100, 60, 255]);
}

#[test]
fn cmyk_and_ycck_keep_their_colours() {
    // Full magenta and yellow with a little black, inverted as Adobe stores them.
    let inks = [255, 0, 0, 204].repeat(32 * 32);
    for stored in [ColorSpace::JCS_CMYK, ColorSpace::JCS_YCCK] {
        let jpeg = make::jpeg_with(&inks, (32, 32), ColorSpace::JCS_CMYK, |encoder| {
            encoder.set_color_space(stored);
        });
        assert_colour(pixels(&fit(&jpeg, "--max-side 16"))[(8, 8)], [204, 0, 0, 255]);
    }
}

#[test]
fn grey_stays_grey() {
    let grey = image::DynamicImage::from(scene(150, 301)).into_luma8();
    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let record = fit(&encode(&grey, format), "--max-side 200");
        assert_eq!(image::load_from_memory(&data(&record)).unwrap().color(), image::ColorType::L8);
        assert_looks_like(&record, grey.clone(), 2.0);
    }
}

//! Too many pixels, too many bytes, too few pixels, and the wrong format.

use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba};
use mozjpeg::ColorSpace;
use serde_json::json;

use super::make::{self, FORMATS, encode, noise, opaque, png, scene};
use super::{assert_looks_like, data, filter, fit, pixels, refit, size};
use crate::support::swatch;

#[test]
fn within_budget_means_the_same_bytes() {
    for format in FORMATS {
        let bytes = encode(&scene(2000, 9), format);
        let record = fit(&bytes, "");
        assert_eq!(data(&record), bytes);
        assert!(record.get("original").is_none() && record.get("changes").is_none());
    }
}

#[test]
fn jpeg_stays_jpeg_and_the_rest_become_png() {
    for format in FORMATS {
        let bytes = encode(&scene(2500, 100), format);
        let record = fit(&bytes, "");
        let is_jpeg = format == ImageFormat::Jpeg;
        assert_eq!(record["media_type"], if is_jpeg { "image/jpeg" } else { "image/png" });
        assert_eq!(size(&record), (2000, 80));
        assert_eq!(record["changes"][0], "resized");
        let original = json!({"media_type": format.to_mime_type(), "width": 2500, "height": 100,
            "bytes": bytes.len()});
        assert_eq!(record["original"], original);
        assert_looks_like(&record, image::load_from_memory(&bytes).unwrap(), 2.5);
    }
}

#[test]
fn bands_leave_no_seams() {
    let image = opaque(noise(90, 700));
    let found = pixels(&fit(&png(&image), "--max-side 333"));
    let whole = image::imageops::resize(&image, 43, 333, image::imageops::CatmullRom);
    let worst = opaque(found).iter().zip(&*whole).map(|(a, b)| a.abs_diff(*b)).max();
    assert!(worst < Some(12), "{worst:?}");
}

#[test]
fn an_extreme_scale_keeps_colour_and_transparency() {
    let image = image::RgbaImage::from_fn(20_001, 50, |x, _| {
        Rgba([200, (x / 80) as u8, 0, if x < 15_000 { 255 } else { 0 }])
    });
    assert_looks_like(&fit(&png(&image), "--max-side 100"), image.clone(), 1.0);
    assert_looks_like(&fit(&png(&opaque(image.clone())), "--max-side 100"), opaque(image), 1.0);
}

#[test]
fn every_png_filter_decodes_exactly() {
    use png::Filter::{Adaptive, Avg, NoFilter, Paeth, Sub, Up};
    // Flat stretches, repeated rows and noise, over more than one batch of rows.
    let mut image = noise(401, 200);
    for (x, y, pixel) in image.enumerate_pixels_mut().filter(|(x, y, _)| (x / 70 + y / 9) % 3 > 0) {
        *pixel = Rgba([x as u8, (y / 5) as u8, 7, 200]);
    }
    let kinds =
        [(png::ColorType::Rgb, opaque(image.clone()).into()), (png::ColorType::Rgba, image.into())];
    for (colour, image) in kinds {
        let image: DynamicImage = image;
        for filter in [NoFilter, Sub, Up, Avg, Paeth, Adaptive] {
            let mut bytes = Vec::new();
            let mut encoder = png::Encoder::new(&mut bytes, 401, 200);
            encoder.set_color(colour);
            encoder.set_filter(filter);
            encoder.write_header().unwrap().write_image_data(image.as_bytes()).unwrap();
            let found = pixels(&fit(&bytes, "--exact --crop 0,0,400,200"));
            assert!(found == image.crop_imm(0, 0, 400, 200).to_rgba8(), "{colour:?} {filter:?}");
        }
    }
}

#[test]
fn jpeg_of_any_sampling_decodes_at_each_reduced_size() {
    let image = scene(1203, 77);
    let sampled = [(1, 1), (2, 1), (1, 2), (2, 2)].map(|chroma| {
        make::jpeg_with(&image, (1203, 77), ColorSpace::JCS_RGB, |encoder| {
            encoder.set_chroma_sampling_pixel_sizes(chroma, chroma);
            encoder.set_optimize_coding(chroma.1 == 1);
        })
    });
    // wave's own JPEG has restart markers.
    let with_restarts = data(&fit(&png(&image), "--format jpeg"));
    for jpeg in sampled.iter().chain([&with_restarts]) {
        for (max_side, tolerance) in [(601, 2.0), (300, 4.0), (150, 8.0)] {
            let record = fit(jpeg, &format!("--format png --max-side {max_side}"));
            assert_looks_like(&record, image.clone(), tolerance);
        }
    }
}

#[test]
fn all_eight_orientations_come_out_upright() {
    let stored = scene(300, 170);
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP] {
        let plain = encode(&stored, format);
        for exif in 2..=8 {
            let bytes = make::with_exif(&plain, exif, false);
            let mut upright = DynamicImage::from(stored.clone());
            upright.apply_orientation(Orientation::from_exif(exif).unwrap());

            let record = fit(&bytes, "");
            assert_eq!(size(&record), (upright.width(), upright.height()));
            assert_eq!(record["changes"][0], "rotated");
            assert_looks_like(&record, upright.clone(), 2.5);
            assert_looks_like(&fit(&bytes, "--exact --max-side 140"), upright.clone(), 3.5);
            assert_looks_like(
                &fit(&bytes, "--crop 20,30,90,50"),
                upright.crop_imm(20, 30, 90, 50),
                2.5,
            );
            assert_eq!(data(&fit(&bytes, "--exact")), bytes);
        }
    }
}

#[test]
fn an_animation_gives_its_first_frame() {
    let mut gif = gif::Encoder::new(Vec::new(), 60, 60, &[255, 0, 0, 0, 0, 255]).unwrap();
    for index in [0, 1] {
        let frame = gif::Frame::from_indexed_pixels(60, 30, vec![index; 60 * 30], None);
        gif.write_frame(&gif::Frame { top: 30, ..frame }).unwrap();
    }
    let gif = gif.into_inner().unwrap();
    assert_eq!(data(&fit(&gif, "")), gif);
    let found = pixels(&fit(&gif, "--max-side 30"));
    assert_eq!((found[(15, 5)][3], found[(15, 25)]), (0, Rgba([255, 0, 0, 255])));
}

#[test]
fn the_byte_budget_is_exact() {
    let small = swatch(ImageFormat::Png);
    let of_length =
        |length: usize| make::with_chunk(&small, b"fiLl", &vec![0; length - small.len() - 12]);
    assert_eq!(fit(&of_length(3_932_160), "--exact")["bytes"], 3_932_160);
    let record = fit(&of_length(3_932_161), "--exact");
    assert_eq!(record["changes"], json!(["compressed"]));
    assert_looks_like(&record, image::load_from_memory(&small).unwrap(), 0.0);
}

#[test]
fn the_ladder_is_lossless_then_palette_then_jpeg_then_smaller() {
    let mut image = scene(200, 200);
    image.iter_mut().zip(&*noise(200, 200)).for_each(|(value, grain)| *value ^= grain % 8);
    let rows: Vec<u8> = image.chunks(600).flat_map(|row| [&[0], row].concat()).collect();
    let bytes = make::png_of_stream(200, 200, false, &make::deflate(&rows));
    let step = |max_bytes: usize| {
        let record = fit(&bytes, &format!("--max-bytes {max_bytes}"));
        assert!(record["data"].as_str().unwrap().len() <= max_bytes);
        record
    };
    assert_looks_like(&step(110_000), image.clone(), 0.0);
    let palette = step(56_000);
    assert_eq!((data(&palette)[25], size(&palette)), (3, (200, 200)));
    assert_looks_like(&palette, image.clone(), 6.0);
    let jpeg = step(12_000);
    assert_eq!((&jpeg["media_type"], size(&jpeg)), (&json!("image/jpeg"), (200, 200)));
    let smaller = step(2_000);
    assert!((40..200).contains(&size(&smaller).0));
    assert_looks_like(&smaller, image, 8.0);

    assert_eq!(fit(&bytes, "--max-bytes 2000 --format png")["media_type"], "image/png");
    assert_eq!(
        filter("wave-shrink", &bytes, "--max-bytes 20").exits(1).record()["code"],
        "too_large"
    );
}

#[test]
fn a_short_side_is_padded_and_never_zero() {
    let dot = png(&RgbImage::from_pixel(1, 1, Rgb([200, 0, 0])));
    let record = fit(&dot, "--min-side 11");
    assert_eq!(record["changes"], json!(["padded"]));
    let found = pixels(&record);
    assert_eq!((found[(0, 0)].0, found[(10, 10)].0), ([200, 0, 0, 255], [255; 4]));

    let strip = png(&RgbImage::new(100, 30_000));
    assert_eq!(pixels(&fit(&strip, "--min-side 11")).dimensions(), (11, 2000));
    assert_eq!(pixels(&fit(&png(&RgbImage::new(9000, 1)), "")).dimensions(), (2000, 1));
}

#[test]
fn a_format_that_is_not_accepted_is_converted() {
    for format in FORMATS {
        let bytes = swatch(format);
        let record = fit(&bytes, "--accept png,jpeg");
        let passes = matches!(format, ImageFormat::Png | ImageFormat::Jpeg);
        assert_eq!(data(&record) == bytes, passes);
        assert!(passes || record["media_type"] == "image/png");
        assert_eq!(fit(&bytes, "--format JPG")["media_type"], "image/jpeg");
        assert_eq!(fit(&bytes, "--format png")["media_type"], "image/png");
    }
    filter("wave-shrink", &swatch(ImageFormat::Png), "--accept webp").exits(2).says("png or jpeg");
}

#[test]
fn the_original_survives_a_second_fit() {
    let first = fit(&png(&scene(400, 200)), "--max-side 200");
    let second = refit(&first, "--max-side 100").exits(0).record();
    assert_eq!(size(&second), (100, 50));
    for field in ["path", "original", "changes"] {
        assert_eq!(second[field], first[field]);
    }
}

//! The step that gives a scaled PNG fewer colours, held against `--lossless`.

use fastrand::Rng;
use image::imageops::FilterType;
use image::{DynamicImage, GrayImage, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use serde_json::json;

use super::make::{self, png, scene};
use super::{assert_looks_like, data, fit, pixels};
use crate::mcp::server::call;
use crate::support::{Body, Rig, RunExt};

const SCALED: &str = "--max-side 400";
const TRUE_COLOUR: u8 = 2;
const PALETTE: u8 = 3;

/// Lines of random strokes in a few inks, on two grounds that differ by one level.
fn page(seed: u64) -> RgbImage {
    let mut random = Rng::with_seed(seed);
    let mut page =
        RgbImage::from_fn(576, 360, |x, _| Rgb([250, 250, if x < 120 { 251 } else { 250 }]));
    for (column, line) in (0..60).flat_map(|column| (0..11).map(move |line| (column, line))) {
        let ink =
            Rgb([[20, 20, 20], [20, 20, 20], [30, 90, 200], [190, 40, 40]][random.usize(..4)]);
        for _ in 0..3 {
            let (x, y) = (14 + column * 9 + random.u32(..5), 50 + line * 22 + random.u32(..7));
            fill(&mut page, [x, y, random.u32(1..4), random.u32(1..8)], ink);
        }
    }
    page
}

fn fill(image: &mut RgbImage, [x, y, width, height]: [u32; 4], colour: Rgb<u8>) {
    image::imageops::replace(
        image,
        &RgbImage::from_pixel(width, height, colour),
        x.into(),
        y.into(),
    );
}

fn with_photo(mut page: RgbImage, width: u32, height: u32) -> RgbImage {
    image::imageops::replace(&mut page, &scene(width, height), 150, 20);
    page
}

/// Checks each promise, and returns the PNG's colour type and its share of the lossless bytes.
#[track_caller]
fn assert_unnoticeable(bytes: &[u8], flags: &str) -> (u8, f64) {
    let (lossy, lossless) = (fit(bytes, flags), fit(bytes, &format!("{flags} --lossless")));
    assert_eq!(
        (&lossy["media_type"], &lossy["changes"]),
        (&json!("image/png"), &lossless["changes"])
    );
    let (found, expected) = (pixels(&lossy), pixels(&lossless));
    assert_eq!(found.dimensions(), expected.dimensions());

    let mut total = 0.0;
    for (found, expected) in found.pixels().zip(expected.pixels()) {
        let channels = found.0.iter().zip(expected.0);
        let squares: f64 = channels.map(|(a, b)| f64::from(a.abs_diff(b)).powi(2)).sum();
        assert!(squares.sqrt() <= 64.0, "{expected:?} became {found:?}");
        assert!(!matches!(expected[3], 0 | 255) || found[3] == expected[3]);
        total += squares;
    }
    let samples = f64::from(3 * found.width() * found.height());
    let decibels = 10.0 * (255.0 * 255.0 * samples / total).log10();
    assert!(decibels >= 44.0, "{decibels:.1} dB");

    let corners = |side: u32| (0..side.saturating_sub(22)).step_by(5);
    for (x, y) in corners(found.width()).flat_map(|x| corners(found.height()).map(move |y| (x, y)))
    {
        let mut patch = (0..23 * 23).map(|at| (x + at % 23, y + at / 23));
        if patch.all(|at| expected[at] == expected[(x, y)]) {
            assert_eq!(found[(x, y)], expected[(x, y)], "the flat colour at {x},{y}");
        }
    }
    (data(&lossy)[25], data(&lossy).len() as f64 / data(&lossless).len() as f64)
}

#[test]
fn scaled_text_gets_a_palette_and_under_half_the_bytes() {
    let (colour_type, share) = assert_unnoticeable(&png(&page(0)), SCALED);
    assert_eq!(colour_type, PALETTE);
    assert!(share < 0.45, "{share:.2}");
}

#[test]
fn lossless_keeps_every_shade() {
    let record = fit(&png(&page(0)), &format!("{SCALED} --lossless"));
    let shades: std::collections::HashSet<_> = pixels(&record).pixels().copied().collect();
    assert!(shades.len() > 1000, "{}", shades.len());
    assert_looks_like(&record, page(0), 0.3);
}

#[test]
fn a_photo_that_no_palette_can_hold_is_rounded() {
    let (colour_type, share) = assert_unnoticeable(&png(&with_photo(page(1), 420, 330)), SCALED);
    assert_ne!(colour_type, PALETTE);
    assert!(share < 0.9, "{share:.2}");
}

#[test]
fn an_image_that_rounding_would_harm_stays_lossless() {
    // Too many colours for a palette, too small to be flat, and each as far as can be from a
    // multiple of five. Tall stripes keep their values when only the height is scaled.
    let mut random = Rng::with_seed(0);
    let stripes: Vec<_> =
        (0..300).map(|_| Rgb([(); 3].map(|()| random.u8(..51) * 5 + 2))).collect();
    let bytes = png(&RgbImage::from_fn(300, 1001, |x, _| stripes[x as usize]));
    let (lossy, lossless) =
        (fit(&bytes, "--max-side 1000"), fit(&bytes, "--max-side 1000 --lossless"));
    assert_eq!(lossy["changes"], json!(["resized"]));
    assert!(pixels(&lossy) == pixels(&lossless));
}

#[test]
fn flat_colours_stay_exact_however_many_and_however_alike() {
    for columns in [6, 20] {
        let swatches = RgbImage::from_fn(columns * 36, 432, |x, y| {
            Rgb([100 + (x / 36) as u8, 101, 101 + (y / 36) as u8])
        });
        assert_unnoticeable(
            &png(&swatches),
            &format!("--max-side {}", swatches.width().max(432) * 3 / 4),
        );
    }
}

#[test]
fn a_small_mark_beside_a_photo_keeps_its_colour() {
    let mut page = with_photo(page(2), 40, 30);
    fill(&mut page, [500, 330, 4, 4], Rgb([255, 0, 255]));
    assert_eq!(assert_unnoticeable(&png(&page), SCALED).0, PALETTE);
}

#[test]
fn a_shadow_stays_translucent_and_its_window_solid() {
    let page = DynamicImage::from(page(3)).into_rgba8();
    let window = RgbaImage::from_fn(576, 360, |x, y| match x.min(y).min(575 - x).min(359 - y) {
        edge @ 0..45 => Rgba([0, 0, 0, edge.saturating_sub(15) as u8 * 4]),
        _ => page[(x, y)],
    });
    assert_eq!(assert_unnoticeable(&png(&window), SCALED).0, PALETTE);
}

#[test]
fn grey_and_turned_images_get_the_step_too() {
    let page = page(4);
    let grey = GrayImage::from_fn(576, 360, |x, y| Luma([page[(x, y)][1]]));
    assert!(assert_unnoticeable(&png(&grey), SCALED).1 < 0.9);
    assert_eq!(assert_unnoticeable(&make::with_exif(&png(&page), 6, false), SCALED).0, PALETTE);
}

#[test]
fn pixels_that_are_not_scaled_stay_exact() {
    let page = with_photo(page(5), 200, 200);
    assert_eq!(data(&fit(&png(&page), "")), png(&page));
    let part = image::imageops::crop_imm(&page, 100, 0, 300, 300).to_image();
    assert_looks_like(&fit(&png(&page), "--crop 100,0,300,300"), part, 0.0);
}

#[test]
fn any_page_at_any_scale_keeps_the_promises_whatever_the_threads() {
    for seed in 0..10 {
        let mut random = Rng::with_seed(seed);
        let bytes = png(&with_photo(page(seed), random.u32(1..400), random.u32(1..300)));
        let flags = format!("--max-side {}", random.u32(1..576));
        assert_unnoticeable(&bytes, &flags);
        let with = |threads| data(&fit(&bytes, &format!("{flags} -j{threads}")));
        assert!(with(1) == with(4), "seed {seed}");
    }
}

#[test]
fn every_command_that_fits_images_takes_lossless() {
    let rig = Rig::new();
    // One is fitted on the way in, and one again to the model's own limit.
    rig.write("wide.png", png(&image::imageops::resize(&page(6), 2100, 1000, FilterType::Nearest)));
    rig.write("small.png", png(&page(6)));
    rig.set("models.eyes.image.maxSide", 400);
    for (flags, expected) in [(&[][..], PALETTE), (&["--lossless"], TRUE_COLOUR)] {
        let sent = |args: &[&str]| {
            rig.wave(&[args, flags].concat()).exits(0);
            rig.server.last().images()[0][25]
        };
        assert_eq!(sent(&["-i", "wide.png", "hi"]), expected);
        assert_eq!(sent(&["-m", "eyes", "-i", "small.png", "hi"]), expected);
        assert_eq!(sent(&["describe", "small.png"]), expected);

        let body =
            rig.command("wave-convert").args(flags).write_stdin(r#"{"path":"wide.png"}"#).run();
        assert_eq!(Body(body.exits(0).record()).images()[0][25], expected);

        call(&rig, flags, "describe_image", json!({"paths": ["small.png"]}));
        assert_eq!(rig.server.last().images()[0][25], expected);
        let read = call(&rig, flags, "read_image", json!({"paths": ["wide.png"]}));
        let image = read["content"].as_array().unwrap().iter().find(|part| part["type"] == "image");
        assert_eq!(data(image.unwrap())[25], expected);
    }
}

//! Missing converters, damaged files, and files that ask for too much.

use image::ImageFormat;

use super::*;
use crate::support::{png, swatch};

#[test]
fn without_a_converter_the_hint_names_its_package() {
    let sandbox = Sandbox::new();
    let drawing = svg("", "").into_bytes();
    for (bytes, package) in
        [(pdf(1), "poppler"), (drawing, "librsvg"), (HEIC_START.into(), "libheif")]
    {
        let path = sandbox.write("a", bytes);
        let record = convert(&sandbox, &["a"]).exits(1).says(package).record();
        assert_eq!(
            (&record["code"], &record["path"]),
            (&json!("unsupported_format"), &json!(path))
        );
    }
}

#[test]
fn too_many_pages_are_refused_before_any_is_drawn() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["pdftoppm", "pdfinfo"]) else { return };
    for bytes in [pdf(201), tiff(201)] {
        sandbox.write("long", bytes);
        assert_eq!(
            convert(&sandbox, &["long"]).exits(1).says("--pages 1-200").record()["code"],
            "too_large"
        );
        assert_eq!(convert(&sandbox, &["--pages", "201", "long"]).exits(0).record()["page"], 201);
    }
    assert_eq!(calls(&sandbox, "pdftoppm"), 1);
}

#[test]
fn a_bitmap_that_claims_too_much_is_refused_from_its_header() {
    let (sandbox, mut bmp) = (Sandbox::new(), swatch(ImageFormat::Bmp));
    bmp[18..26].copy_from_slice(&[16_000u32.to_le_bytes(); 2].concat());
    sandbox.write("a.bmp", bmp);
    assert_eq!(convert(&sandbox, &["a.bmp"]).exits(1).record()["code"], "too_large");
}

#[test]
fn a_damaged_file_costs_only_itself() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["pdftoppm", "pdfinfo", "rsvg-convert", "heif-convert"])
    else {
        return;
    };
    let (bmp, drawing) = (swatch(ImageFormat::Bmp), svg("", "<g>").into_bytes());
    let damaged = [&pdf(1)[..40], &tiff(1)[..40], &bmp[..200], &drawing, HEIC_START];
    for (number, bytes) in damaged.iter().enumerate() {
        sandbox.write(format!("in/{number}"), bytes);
    }
    sandbox.write("in/z.png", png(4, 4, 1));
    let codes = fields(&convert(&sandbox, &["in"]).exits(1), "code");
    assert_eq!(codes, json!(["corrupt", "corrupt", "corrupt", "corrupt", "corrupt", null]));
}

#[test]
fn changed_bytes_never_bring_wave_paste_down() {
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(14));
    for number in 0..120 {
        let mut bytes = if number % 2 == 0 { tiff(2) } else { swatch(ImageFormat::Bmp) };
        let reach = if number % 2 == 0 { bytes.len() } else { 54 };
        (0..3).for_each(|_| bytes[random.usize(4..reach)] = random.u8(..4));
        sandbox.write(format!("in/{number}.tif"), bytes);
    }
    let run = convert(&sandbox, &["in"]).exits(1);
    let mut paths: Vec<_> = run.records().iter().map(|record| record["path"].to_string()).collect();
    paths.dedup();
    assert_eq!(paths.len(), 120);
}

#[test]
fn the_next_converter_is_tried_when_one_fails() {
    let sandbox = Sandbox::new();
    sandbox.write("a.heic", HEIC_START);
    sandbox.stand_in("heif-convert", "echo 'no such codec' >&2; exit 1");
    convert(&sandbox, &["a.heic"]).exits(1).says("heif-convert: no such codec");
    let result = sandbox.write("result", png(6, 4, 1));
    sandbox.stand_in("magick", &format!("cp '{}' \"$3\"", result.display()));
    assert_eq!(convert(&sandbox, &["a.heic"]).exits(0).record()["width"], 6);
}

#[test]
fn doctor_lists_the_converters_that_are_there() {
    let rig = crate::support::Rig::new();
    rig.stand_in("pdftoppm", "");
    let checks = rig.wave(&["doctor", "--json"]).exits(0).records();
    let value =
        |name: &str| checks.iter().find(|it| it["name"] == name).unwrap()["value"].to_string();
    assert!(
        value("--convert PDF").contains("pdftoppm") && value("--convert SVG").contains("librsvg")
    );
}

#[test]
fn more_pages_than_a_question_takes_are_refused_before_any_is_drawn() {
    let rig = crate::support::Rig::new();
    let Some(()) = install(&rig, ["pdftoppm", "pdfinfo"]) else { return };
    rig.write("a.pdf", pdf(150));
    rig.wave(&["--convert", "-i", "a.pdf", "hi"]).exits(1).says("150 images");
    assert_eq!(calls(&rig, "pdftoppm"), 0);
}

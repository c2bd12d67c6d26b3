//! HEIC, AVIF, BMP and SVG, and when they are converted at all.

use std::process::Command;

use image::ImageFormat;

use super::*;
use crate::support::{Reply, Server, png, static_png, swatch};

#[test]
fn without_the_flag_the_refusal_names_it() {
    let sandbox = Sandbox::new();
    let drawing = svg("", "").into_bytes();
    for bytes in [swatch(ImageFormat::Bmp), tiff(1), pdf(1), drawing, HEIC_START.into()] {
        sandbox.write("a", bytes);
        let pasted = sandbox.command("wave-paste").arg("a").run().stdout;
        let checked = sandbox.command("wave-imgcheck").write_stdin(pasted).run();
        assert_eq!(checked.exits(1).says("--convert").record()["code"], "unsupported_format");
    }
}

#[test]
fn the_setting_counts_only_when_it_is_the_users() {
    let sandbox = Sandbox::new();
    sandbox.write("a.bmp", swatch(ImageFormat::Bmp));
    let paste = || sandbox.command("wave-paste").arg("a.bmp").run().record();
    sandbox.write(".wave/settings.json", r#"{"convert": true}"#);
    assert!(paste()["file"].is_null());
    sandbox.write(sandbox.home.join(".wave/settings.json"), r#"{"convert": true}"#);
    let record = paste();
    assert_eq!(middle(&pixels(&record)), [10, 120, 230]);
    assert_eq!((&record["changes"], &record["page"]), (&json!(["converted"]), &Value::Null));
}

#[test]
fn an_accepted_image_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("really-png.heic", png(4, 4, 1));
    let plain = sandbox.command("wave-paste").arg("really-png.heic").run();
    assert_eq!(convert(&sandbox, &["really-png.heic"]).record(), plain.record());
}

#[test]
fn heic_and_avif_go_through_libheif() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["heif-convert"]) else { return };
    let Some([encoder]) = programs(["heif-enc"]) else { return };
    let encode = |name: &str, png: Vec<u8>, flags: &[&str]| {
        let mut command = Command::new(&encoder);
        command
            .args(flags)
            .arg("-o")
            .arg(sandbox.work.join(name))
            .arg(sandbox.write("in.png", png));
        assert!(command.output().unwrap().status.success());
        convert(&sandbox, &[name]).exits(0).record()
    };
    for (name, flags) in [("a [1].HEIC", &[][..]), ("a.avif", &["--avif"])] {
        let record = encode(name, png(128, 64, 20), flags);
        let (image, path) = (pixels(&record), sandbox.work.join(name));
        assert_eq!((image.dimensions(), &record["path"]), ((128, 64), &json!(path)));
        assert!(middle(&image)[0] < 40 && middle(&image)[2] > 180);
    }
    let photo = encode("photo.heic", static_png(512, 1), &["-q", "100", "-p", "preset=ultrafast"]);
    assert_eq!((&photo["media_type"], pixels(&photo).width()), (&json!("image/jpeg"), 512));
}

#[test]
fn a_photo_taken_on_its_side_is_turned_once() {
    use image::ImageEncoder;

    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["heif-convert"]) else { return };
    let Some([encoder]) = programs(["heif-enc"]) else { return };
    let turn_right = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut jpeg = Vec::new();
    let mut writer = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    writer.set_exif_metadata(turn_right.into()).unwrap();
    writer.write_image(&[90; 128 * 64 * 3], 128, 64, image::ExtendedColorType::Rgb8).unwrap();
    let mut encode = Command::new(encoder);
    encode.arg("-o").arg(sandbox.work.join("a.heic")).arg(sandbox.write("in.jpg", jpeg));
    assert!(encode.output().unwrap().status.success());
    let record = convert(&sandbox, &["a.heic"]).exits(0).record();
    assert_eq!([&record["width"], &record["height"]], [64, 128]);

    // A converter that has obeyed the file's own `irot`, and also copies the tag.
    let mut upright = Vec::new();
    let mut writer = image::codecs::png::PngEncoder::new(&mut upright);
    writer.set_exif_metadata(turn_right.into()).unwrap();
    writer.write_image(&[90; 2 * 4], 2, 4, image::ExtendedColorType::L8).unwrap();
    sandbox.stand_in(
        "heif-convert",
        &format!("cp '{}' \"$2\"", sandbox.write("out", upright).display()),
    );
    sandbox.write("b.heic", [HEIC_START, b"\0\0\0\x09irot\x03"].concat());
    let record = convert(&sandbox, &["b.heic"]).exits(0).record();
    assert_eq!([&record["width"], &record["height"]], [2, 4]);
}

#[test]
fn a_drawing_gets_a_size_that_can_be_read_and_held() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["rsvg-convert"]) else { return };
    for (attributes, size) in [
        (r#"width="400" height="100""#, (800, 200)),
        (r#"viewBox="0 0 2 1""#, (512, 256)),
        (r#"width="1000000" height="1000""#, (8000, 8)),
    ] {
        sandbox.write("a.svg", svg(attributes, r#"<rect width="100%" height="100%" fill="red"/>"#));
        let image = pixels(&convert(&sandbox, &["a.svg"]).exits(0).record());
        assert_eq!((image.dimensions(), middle(&image)), (size, COLOURS[0]));
    }
}

#[test]
fn a_drawing_pulls_in_no_file_and_no_address() {
    let (sandbox, server) = (Sandbox::new(), Server::script([Reply::text("ok")]));
    let Some(()) = install(&sandbox, ["rsvg-convert"]) else { return };
    let private = sandbox.write("private.png", png(8, 8, 1)).display().to_string();
    let notes = sandbox.write("notes.txt", "MMMM").display().to_string();
    let places = ["private.png".into(), format!("file://{private}"), private, server.url()];
    let mut body: String = places
        .map(|place| format!(r#"<image xlink:href="{place}" width="300" height="300"/>"#))
        .concat();
    body += &format!(
        r#"<style>@import url("{}");</style><text y="50"><include
        xmlns="http://www.w3.org/2001/XInclude" href="file://{notes}" parse="text"><fallback/></include></text>"#,
        server.url()
    );
    sandbox.write("a.svg", svg(r#"width="300" height="300""#, &body));
    let image = pixels(&convert(&sandbox, &["a.svg"]).exits(0).record());
    assert!(image.pixels().all(|pixel| pixel.0[3] == 0));
    assert_eq!(server.count(), 0);
}

/// The pixels of a file once it is converted and fitted.
fn fitted(sandbox: &Sandbox, name: &str) -> RgbaImage {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let converted = convert(sandbox, &[name]).exits(0).record().to_string();
    let record = sandbox.command("wave-shrink").write_stdin(converted).run().exits(0).record();
    let bytes = BASE64_STANDARD.decode(record["data"].as_str().unwrap()).unwrap();
    image::load_from_memory(&bytes).unwrap().into_rgba8()
}

#[test]
fn a_file_that_is_clear_throughout_shows_nothing() {
    let sandbox = Sandbox::new();
    let erased = RgbaImage::from_fn(64, 64, |x, _| image::Rgba([x as u8 * 4, 0, 0, 0]));
    for name in ["a.bmp", "a.tiff"] {
        erased.save(sandbox.work.join(name)).unwrap();
        assert!(fitted(&sandbox, name).iter().all(|&sample| sample == 0), "{name}");
    }
}

#[test]
fn a_tiff_with_no_set_white_is_scaled_or_refused() {
    fn row<C: colortype::ColorType>(samples: &[C::Inner]) -> Vec<u8>
    where
        [C::Inner]: tiff::encoder::TiffValue,
    {
        let mut bytes = Cursor::new(Vec::new());
        let width = (samples.len() / C::BITS_PER_SAMPLE.len()) as u32;
        TiffEncoder::new(&mut bytes).unwrap().write_image::<C>(width, 1, samples).unwrap();
        bytes.into_inner()
    }
    let sandbox = Sandbox::new();
    for (file, expected) in [
        (row::<colortype::Gray32Float>(&[0.0, 0.2, 0.6]), [0, 51, 153]),
        (row::<colortype::Gray32Float>(&[f32::NAN, 0.001, 0.002]), [0, 0, 255]),
        (row::<colortype::Gray64Float>(&[-100.0, 0.0, 400.0]), [0, 51, 255]),
        (row::<colortype::GrayI16>(&[-100, 0, 400]), [0, 51, 255]),
        (row::<colortype::Gray32>(&[1000, 1100, 1500]), [0, 51, 255]),
        (
            row::<colortype::RGB32Float>([[0.0; 3], [51.0; 3], [255.0; 3]].as_flattened()),
            [0, 51, 255],
        ),
    ] {
        sandbox.write("a.tiff", file);
        let image = pixels(&convert(&sandbox, &["a.tiff"]).exits(0).record());
        assert_eq!([0, 1, 2].map(|x| image[(x, 0)][0]), expected);
    }
    sandbox.stand_in("vips", "exit 0");
    sandbox.write("a.tiff", row::<colortype::CMYK32Float>(&[0.5; 4]));
    convert(&sandbox, &["a.tiff"]).exits(1).says("not grey, RGB or RGBA");
}

#[test]
fn an_hdr_avif_is_mapped_to_srgb() {
    let sandbox = Sandbox::new();
    let Some(()) = install(&sandbox, ["heif-convert"]) else { return };
    let Some([encoder]) = programs(["heif-enc"]) else { return };
    // The white of a page in PQ and in HLG, and then an ordinary grey.
    for (transfer, level, expected) in [(16, 148_u8, 255), (18, 191, 255), (13, 148, 148)] {
        let grey = image::RgbImage::from_pixel(64, 64, image::Rgb([level; 3]));
        grey.save(sandbox.work.join("in.png")).unwrap();
        let mut encode = Command::new(&encoder);
        encode.args(["--avif", "-q", "95", "-o", "a.avif", "in.png"]).current_dir(&sandbox.work);
        assert!(encode.output().unwrap().status.success());
        // Some versions of heif-enc ignore the flags that set the tag.
        let mut file = fs::read(sandbox.work.join("a.avif")).unwrap();
        let tag = file.windows(4).position(|name| name == b"nclx").unwrap() + 4;
        file[tag..tag + 4].copy_from_slice(&[0, 9, 0, transfer]);
        sandbox.write("a.avif", file);
        let found = middle(&fitted(&sandbox, "a.avif"));
        assert!(found.iter().all(|it| it.abs_diff(expected) <= 6), "{transfer}: {found:?}");
    }
}

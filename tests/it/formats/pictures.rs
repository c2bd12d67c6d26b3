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

//! Other formats in a question.

use image::ImageFormat;

use super::*;
use crate::support::{Body, Rig, swatch};

fn colours(body: &Body) -> Vec<[u8; 3]> {
    let decoded = |bytes: Vec<u8>| middle(&image::load_from_memory(&bytes).unwrap().into_rgba8());
    body.images().into_iter().map(decoded).collect()
}

#[test]
fn a_question_takes_every_page_by_name_by_bytes_or_by_record() {
    let rig = Rig::new();
    let record = json!({"type": "image", "path": rig.write("a.tif", tiff(3))}).to_string();
    rig.wave(&["-i", "a.tif", "hi"]).exits(1).says("--convert");
    rig.wave(&["--convert", "-i", "a.tif", "hi"]).exits(0);
    assert_eq!(colours(&rig.server.last()), COLOURS);
    for stdin in [tiff(3), record.into_bytes()] {
        rig.command("wave").arg("hi").write_stdin(stdin.clone()).run().exits(1).says("--convert");
        rig.command("wave").args(["--convert", "hi"]).write_stdin(stdin).run().exits(0);
        assert_eq!(colours(&rig.server.last()), COLOURS);
    }
    assert_eq!(rig.server.count(), 3);
}

#[test]
fn a_question_follows_the_users_setting_and_not_a_projects() {
    let rig = Rig::new();
    rig.write("a.bmp", swatch(ImageFormat::Bmp));
    rig.write(".wave/settings.json", r#"{"convert": true}"#);
    rig.wave(&["-i", "a.bmp", "hi"]).exits(1).says("--convert");
    rig.set("convert", true);
    rig.command("wave").arg("hi").write_stdin(swatch(ImageFormat::Bmp)).run().exits(0);
    assert_eq!(colours(&rig.server.last()), [[10, 120, 230]]);
}

#[test]
fn a_piped_drawing_is_text_unless_it_is_called_an_image() {
    let (rig, drawing) = (Rig::new(), svg(r#"width="300" height="300""#, ""));
    let Some(()) = install(&rig, ["rsvg-convert"]) else { return };
    rig.command("wave").args(["--convert", "hi"]).write_stdin(drawing.clone()).run().exits(0);
    assert!(rig.server.last().holds(&drawing).images().is_empty());
    rig.command("wave").args(["--convert", "-i", "-", "hi"]).write_stdin(drawing).run().exits(0);
    assert_eq!(rig.server.last().sizes(), [(600, 600)]);
}

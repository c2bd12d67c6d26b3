//! Other formats in a question, in `Read`, and over MCP.

use image::ImageFormat;

use super::*;
use crate::mcp::server::call;
use crate::support::{Body, Reply, Rig, swatch};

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

/// The request that follows one `Read` call.
fn after_read(rig: &Rig, args: &[&str]) -> Body {
    rig.wave(&[args, &["hi"]].concat()).exits(0);
    rig.server.last()
}

fn reader(arguments: Value) -> Rig {
    Rig::start(move |request| match request.body.roles().last() {
        Some(&"user") if !request.body.roles().contains(&"tool") => {
            Reply::calls([("Read", arguments.clone())])
        }
        _ => Reply::text("ok"),
    })
}

#[test]
fn read_gives_the_first_pages_and_says_how_many_there_are() {
    let rig = reader(json!({"file_path": "a.tif"}));
    rig.write("a.tif", tiff(300));
    after_read(&rig, &[]).holds("--convert");
    let body = after_read(&rig, &["--convert"]);
    assert_eq!(colours(body.holds("page 8 of 300")), COLOURS.repeat(3)[..8]);
}

#[test]
fn read_zooms_into_a_page_whether_it_was_attached_or_not() {
    for (name, args, count) in [
        ("a.pdf", &["--convert"][..], 1),
        ("../home/a.pdf", &["--convert", "-i", "../home/a.pdf"], 4),
    ] {
        let rig = reader(json!({"file_path": name, "page": 2, "region": "1700,10,300,50"}));
        let Some(()) = install(&rig, ["pdftoppm", "pdfinfo"]) else { return };
        let path = rig.write(name, pdf(3)).canonicalize().unwrap();
        let body = after_read(&rig, args);
        let zoomed = image::load_from_memory(body.images().last().unwrap()).unwrap().into_rgb8();
        assert_eq!((body.images().len(), zoomed.dimensions()), (count, (300, 50)));
        assert_eq!([190, 210].map(|x| zoomed.get_pixel(x, 25).0), [COLOURS[1], [0; 3]]);
        assert_eq!(fs::canonicalize(body.sources().last().unwrap()).unwrap(), path);
    }
}

#[test]
fn a_page_whose_document_is_gone_is_zoomed_from_its_stored_copy() {
    let zoom = json!({"file_path": "a.tif", "page": 3, "region": "0,0,4,4"});
    let rig = Rig::script([Reply::text("ok"), Reply::calls([("Read", zoom)]), Reply::text("ok")]);
    let path = rig.write("a.tif", tiff(3));
    rig.wave(&["--convert", "-i", "a.tif", "hi"]).exits(0);
    fs::remove_file(path).unwrap();
    let body = after_read(&rig, &["-c"]);
    assert_eq!((colours(body.holds("stored copy"))[3], body.sizes()[3]), (COLOURS[2], (4, 4)));
}

#[test]
fn vision_gets_every_page_of_the_document_that_its_task_names() {
    let rig = Rig::script([Reply::agent("vision", "Sum up a.tif"), Reply::text("ok")]);
    rig.write("a.tif", tiff(3));
    rig.wave(&["--convert", "-m", "blind", "-i", "a.tif", "hi"]).exits(0);
    assert_eq!(colours(&rig.server.body(1)), COLOURS);
}

#[test]
fn a_drawing_is_read_as_text_by_lines() {
    let drawing = svg(r#"width="300" height="300""#, "");
    for (offset, sizes) in [(json!(null), &[(600, 600)][..]), (json!(1), &[])] {
        let rig = reader(json!({"file_path": "a.svg", "offset": offset}));
        let Some(()) = install(&rig, ["rsvg-convert"]) else { return };
        rig.write("a.svg", &drawing);
        after_read(&rig, &[]).holds(&drawing);
        assert_eq!(after_read(&rig, &["--convert"]).sizes(), sizes);
    }
}

#[test]
fn wave_mcp_converts_on_request() {
    let rig = Rig::new();
    rig.write("a.tif", tiff(3));
    let refused = call(&rig, &[], "read_image", json!({"paths": ["a.tif"]}));
    assert!(refused["isError"] == true && refused.to_string().contains("--convert"));
    call(&rig, &["--convert"], "describe_image", json!({"paths": ["a.tif"]}));
    assert_eq!(colours(&rig.server.last()), COLOURS);
    rig.set("convert", true);
    call(&rig, &[], "describe_image", json!({"paths": ["a.tif"], "page": 2}));
    assert_eq!(colours(&rig.server.last()), [COLOURS[1]]);
}

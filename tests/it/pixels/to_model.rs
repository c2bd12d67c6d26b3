//! Every way to a model treats an image alike, tells the model what was done, and does it once.

use image::ImageFormat::Gif;
use image::{ImageBuffer, Luma, Rgba, RgbaImage};
use serde_json::json;

use super::make::{self, animation, png, writing};
use crate::support::{Body, Reply, Rig, RunExt, base64};

const ON_BLACK: &str = "[Image ground: transparent in the original, and shown here on black]";

fn white_text() -> Vec<u8> {
    png(&writing(200, 96, 3, [255; 4], [0; 4]))
}

fn recording() -> Vec<u8> {
    animation(&[0, 0, 250].map(|red| RgbaImage::from_pixel(40, 30, Rgba([red, 0, 0, 255]))), Gif)
}

fn convert(rig: &Rig, flags: &[&str], input: impl Into<Vec<u8>>) -> Body {
    Body(rig.command("wave-convert").args(flags).write_stdin(input).run().exits(0).record())
}

fn shrink(rig: &Rig, arguments: &[&str]) -> Vec<u8> {
    rig.command("wave-shrink").args(arguments).run().exits(0).stdout
}

/// The first image as a server sees it that drops alpha.
fn without_alpha(body: &Body) -> image::GrayImage {
    image::load_from_memory(&body.images()[0]).unwrap().into_luma8()
}

/// The requests of a question, a batch, `Read`, and wave-convert with and without wave-shrink.
fn requests_for(file: &[u8]) -> Vec<Body> {
    let rig = Rig::start(|request| {
        match request.body.text().contains("read it") && request.body.images().is_empty() {
            true => Reply::read("a.png"),
            false => Reply::text("ok"),
        }
    });
    rig.write("a.png", file);
    let commands: [&[&str]; 3] = [&["-i", "a.png", "hi"], &["describe", "a.png"], &["read it"]];
    let asked = commands.map(|command| {
        rig.wave(command).exits(0);
        rig.server.last()
    });
    let inputs = [json!({"data": base64(file)}).to_string().into(), shrink(&rig, &["a.png"])];
    let converted = inputs.map(|input| convert(&rig, &["--prompt", "hi"], input));
    for body in &converted {
        assert!(convert(&rig, &[], body.to_string()) == *body, "a second conversion changed it");
    }
    asked.into_iter().chain(converted).collect()
}

#[test]
fn white_text_on_a_clear_ground_arrives_on_black() {
    for body in requests_for(&white_text()) {
        let sent = image::load_from_memory(&body.holds(ON_BLACK).images()[0]).unwrap().into_rgba8();
        assert_eq!((sent[(13, 24)].0, sent[(19, 28)].0), ([255; 4], [0, 0, 0, 255]));
    }
}

#[test]
fn erased_text_and_metadata_do_not_arrive() {
    let erased = png(&writing(200, 96, 3, [0; 4], [255, 255, 255, 0]));
    for body in requests_for(&make::with_chunk(&erased, b"tEXt", make::SECRET)) {
        assert!(without_alpha(&body).iter().all(|&grey| grey == 0));
        assert_eq!(memchr::memmem::find(&body.images()[0], make::SECRET), None);
    }
}

#[test]
fn hdr_white_arrives_white_in_eight_bits() {
    let deep = png(&ImageBuffer::from_pixel(9, 9, Luma([38_055_u16])));
    for body in requests_for(&make::with_chunk(&deep, b"cICP", &[9, 16, 0, 1])) {
        assert!(body.images()[0][24] == 8 && without_alpha(&body).iter().all(|&grey| grey > 252));
    }
}

#[test]
fn an_alpha_channel_that_needs_nothing_changes_nothing() {
    let file = png(&writing(200, 96, 3, [0, 0, 0, 255], [255; 4]));
    for body in requests_for(&file) {
        assert!(body.images() == [file.clone()] && !body.text().contains("ground"));
    }
}

#[test]
fn white_text_reaches_a_model_that_takes_only_jpeg() {
    let rig = Rig::new();
    rig.set("models.seer.image.formats", json!(["jpeg"])).write("a.png", white_text());
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    let sent = without_alpha(rig.server.last().holds(ON_BLACK));
    assert!(sent[(13, 24)][0] > 200 && sent[(19, 28)][0] < 50);
}

#[test]
fn the_model_is_told_which_frames_it_has() {
    let rig = Rig::new();
    rig.write("a.gif", recording());
    rig.wave(&["-i", "a.gif", "hi"]).exits(0);
    assert_eq!(rig.server.last().holds("[Frame 1 of 3]").holds("[Frame 3 of 3]").images().len(), 3);

    rig.wave(&["--no-tile", "-i", "a.gif", "hi"]).exits(0).says("of its 3 frames are left out");
    assert_eq!(rig.server.last().holds("the first of 3 frames").images().len(), 1);

    for flags in [&["--tile", "a.gif"][..], &["a.gif"]] {
        let body = convert(&rig, &["--prompt", "hi"], shrink(&rig, flags));
        assert!(convert(&rig, &[], body.to_string()) == body, "a second conversion changed it");
    }
}

#[cfg(unix)]
#[test]
fn an_image_in_the_history_is_not_decoded_again() {
    let rig = Rig::new();
    rig.write("flattened.png", white_text());
    rig.write("examined.png", png(&writing(99, 99, 1, [0, 0, 0, 255], [255; 4])));
    rig.wave(&["-i", "flattened.png", "-i", "examined.png", "hi"]).exits(0);
    let first = rig.server.last().images();
    rig.stand_in("wave-shrink", "touch ran");
    rig.wave_without("wave-shrink").args(["-c", "and?"]).run().exits(0);
    assert!(rig.server.last().images() == first && !rig.work.join("ran").exists());
}

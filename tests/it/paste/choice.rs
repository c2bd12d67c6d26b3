//! What is taken from a clipboard that offers several things, and from which back end.

use image::ImageFormat;
use serde_json::json;

use super::stand_ins::{on, paste_from, wl_paste, xclip};
use super::*;
use crate::support::png;

const BOTH: [&str; 2] = ["WAYLAND_DISPLAY", "DISPLAY"];

#[test]
fn encoded_bytes_arrive_untouched_and_before_a_bitmap() {
    let (sandbox, bmp) = (Sandbox::new(), encoded(ImageFormat::Bmp));
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
        let image = encoded(format);
        let offers =
            [("text/plain", &b"alt"[..]), ("image/bmp", &bmp), (format.to_mime_type(), &image)];
        assert_eq!(pasted(paste_from(&sandbox, &offers, &["--or-text"])), image);
    }
}

#[test]
fn copied_files_win_over_their_icon() {
    let sandbox = Sandbox::new();
    let [a, b] = ["a b.png", "图.png"].map(|name| file_url(&sandbox.write(name, png(4, 4, 1))));
    let notes = file_url(&sandbox.write("notes.txt", "words"));
    let utf16 = format!("\u{feff}{a}\r\n{b}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let lists: [(_, Vec<u8>); 5] = [
        (
            "text/uri-list",
            format!("# from a file manager\r\n{a}\r\n\r\n{notes}\r\n{b}\r\n\0").into(),
        ),
        ("text/uri-list", format!("x-special/nautilus-clipboard\ncut\n{a}\n{b}\n").into()),
        ("text/uri-list", format!("{}/a b.png\n{b}", sandbox.work.display()).into()),
        ("text/uri-list", utf16),
        ("x-special/gnome-copied-files", format!("copy\n{a}\n{b}").into()),
    ];
    for (name, list) in lists {
        let run = paste_from(&sandbox, &[("image/png", &png(16, 16, 9)), (name, &list)], &[]);
        assert_eq!(listing(&sandbox, &run.exits(0)), ["a b.png", "图.png"]);
    }
    let as_text = format!("x-special/nautilus-clipboard\ncopy\n{a}\n");
    let run = paste_from(&sandbox, &[("UTF8_STRING", as_text.as_bytes())], &[]);
    assert_eq!(listing(&sandbox, &run), ["a b.png"]);
}

#[test]
fn an_icon_never_stands_in_for_a_copied_file() {
    let sandbox = Sandbox::new();
    let report = sandbox.write("report.txt", "words");
    let copy = |name: &str, args: &[&str]| {
        let url = file_url(&sandbox.work.join(name));
        paste_from(
            &sandbox,
            &[("image/png", &png(9, 9, 9)), ("text/uri-list", url.as_bytes())],
            args,
        )
    };
    assert_eq!(listing(&sandbox, &copy("gone.png", &[]).exits(1)), ["gone.png not_found"]);
    assert_eq!(listing(&sandbox, &copy("report.txt", &[]).exits(1)), ["report.txt no_image"]);
    assert_eq!(copy("report.txt", &["--or-text"]).exits(0).record()["text"], json!(report));
}

#[test]
fn a_browsers_web_address_is_not_a_copied_file() {
    let (sandbox, image) = (Sandbox::new(), png(4, 4, 1));
    let offers = [("text/uri-list", &b"https://example.invalid/a.png"[..]), ("image/png", &image)];
    assert_eq!(pasted(paste_from(&sandbox, &offers, &[])), image);
}

#[test]
fn text_is_no_image_unless_asked_for() {
    let sandbox = Sandbox::new();
    let offers = [("STRING", &b"?"[..]), ("UTF8_STRING", "密码 \"one\"\ntwo".as_bytes())];
    let run = paste_from(&sandbox, &offers, &[]).exits(1).says("holds text");
    assert_eq!(run.record()["code"], "no_image");
    assert!(!run.text().contains("two") && !run.stderr.contains("two"));

    let record = paste_from(&sandbox, &offers, &["--or-text"]).exits(0).record();
    assert_eq!(record, json!({"type": "text", "text": "密码 \"one\"\ntwo"}));
    assert_eq!(
        paste_from(&sandbox, &[("STRING", b"caf\xe9")], &["--or-text"]).record()["text"],
        "café"
    );
    for nothing in [&[][..], &[("UTF8_STRING", &b""[..])], &[("audio/ogg", b"OggS")]] {
        let run = paste_from(&sandbox, nothing, &["--or-text"]);
        assert_eq!(run.exits(1).record()["code"], "no_image");
    }
}

#[test]
fn a_bad_image_is_refused_in_the_users_language_and_not_saved() {
    let (sandbox, whole) = (Sandbox::new(), png(64, 64, 1));
    let mut garbled = whole.clone();
    garbled[60..90].fill(0xff);
    for (name, bytes, code, chinese) in [
        ("image/png", &b""[..], "empty", "数据不完整"),
        ("image/png", &whole[..whole.len() - 12], "corrupt", "数据不完整"),
        ("image/png", &garbled, "corrupt", "数据不完整"),
        ("image/png", b"only words", "unsupported_format", "PNG"),
        ("image/svg+xml", b"<svg></svg>", "unsupported_format", "矢量图"),
    ] {
        xclip(&sandbox, &[(name, bytes)]);
        let run = on(&sandbox, &["DISPLAY"]).env("LANG", "zh_CN.UTF-8").run();
        assert_eq!(run.exits(1).says(chinese).record()["code"], code);
    }
    assert_eq!(fs::read_dir(&sandbox.tmp).unwrap().count(), 0);
}

#[test]
fn bytes_that_do_not_decode_give_way_to_the_next_type_and_back_end() {
    let (sandbox, image, jpeg) = (Sandbox::new(), png(64, 64, 1), encoded(ImageFormat::Jpeg));
    let broken = ("image/png", &image[..100]);
    assert_eq!(pasted(paste_from(&sandbox, &[broken, ("image/jpeg", &jpeg)], &[])), jpeg);

    wl_paste(&sandbox, &[broken]);
    assert_eq!(pasted(on(&sandbox, &BOTH).run()), jpeg);
    xclip(&sandbox, &[]);
    assert_eq!(on(&sandbox, &BOTH).run().exits(1).record()["code"], "corrupt");
}

#[test]
fn a_well_formed_png_must_also_decode() {
    let mut hollow = Vec::new();
    let mut writer = png::Encoder::new(&mut hollow, 4, 4).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, b"no pixels in here").unwrap();
    drop(writer);
    let run = paste_from(&Sandbox::new(), &[("image/png", &hollow)], &[]);
    assert_eq!(run.exits(1).record()["code"], "corrupt");
}

#[test]
fn wayland_is_asked_before_x11() {
    let (sandbox, new, stale) = (Sandbox::new(), png(4, 4, 1), png(4, 4, 2));
    xclip(&sandbox, &[("image/png", &stale)]);
    wl_paste(&sandbox, &[("image/png", &new)]);
    assert_eq!(pasted(on(&sandbox, &BOTH).run()), new);
    assert_eq!(pasted(on(&sandbox, &BOTH).env("WAVE_CLIPBOARD", "XClip").run()), stale);

    wl_paste(&sandbox, &[("text/plain", b"newer than the image")]);
    assert_eq!(on(&sandbox, &BOTH).run().exits(1).record()["code"], "no_image");
    wl_paste(&sandbox, &[]);
    assert_eq!(pasted(on(&sandbox, &BOTH).run()), stale);
}

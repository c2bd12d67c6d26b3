//! Files, folders, URLs and stdin.

use image::ImageFormat;
use serde_json::json;

use super::*;
use crate::support::png;

#[test]
fn a_file_gives_its_absolute_path_and_the_type_of_its_bytes() {
    let sandbox = Sandbox::new();
    let jpeg = encoded(ImageFormat::Jpeg);
    let path = sandbox.write("misnamed.png", &jpeg);
    assert_eq!(
        paste(&sandbox, &["misnamed.png"]).exits(0).record(),
        json!({"type": "image", "path": path, "media_type": "image/jpeg", "bytes": jpeg.len()})
    );
    assert_eq!(fs::read_dir(&sandbox.tmp).unwrap().count(), 0);
}

#[test]
fn a_bad_source_keeps_its_place_and_costs_only_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("a.png", png(4, 4, 1));
    sandbox.write("empty.png", "");
    fs::File::create(sandbox.work.join("huge.png")).unwrap().set_len((256 << 20) + 1).unwrap();
    let expected = ["gone.png not_found", "empty.png empty", "huge.png too_large", "a.png"];
    let run = paste(&sandbox, &["gone.png", "empty.png", "huge.png", "a.png"]);
    assert_eq!(listing(&sandbox, &run.exits(1).says("no such file").says("hint:")), expected);
}

#[test]
fn a_folder_is_walked_in_order_without_hidden_or_other_files() {
    let sandbox = Sandbox::new();
    for name in ["b.png", "a/z.PNG", "a/deep/no-extension", "c.png", ".h.png", ".git/x.png"] {
        sandbox.write(format!(".shots/{name}"), png(4, 4, 1));
    }
    sandbox.write(".shots/notes.txt", "words");
    sandbox.write(".shots/broken.jpg", "words");
    let expected = ["a/deep/no-extension", "a/z.PNG", "b.png", "broken.jpg", "c.png"];
    let run = paste(&sandbox, &[".shots"]).exits(0);
    assert_eq!(listing(&sandbox, &run), expected.map(|name| format!(".shots/{name}")));
}

#[test]
fn a_folder_without_images_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/notes.txt", "words");
    assert_eq!(listing(&sandbox, &paste(&sandbox, &["docs"]).exits(1)), ["docs no_image"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_loops_and_pipes_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("elsewhere/a.png", png(4, 4, 1));
    sandbox.write("shots/b.png", png(4, 4, 2));
    let links = [
        ("../elsewhere", "a"),
        (".", "loop"),
        ("gone", "c.png"),
        ("gone", "d"),
        ("gone", ".e.png"),
    ];
    for (target, link) in links {
        std::os::unix::fs::symlink(target, sandbox.work.join("shots").join(link)).unwrap();
    }
    let fifo = sandbox.work.join("shots/pipe.png");
    assert!(std::process::Command::new("mkfifo").arg(fifo).status().unwrap().success());
    let run = paste(&sandbox, &["shots"]).exits(1);
    assert_eq!(listing(&sandbox, &run), ["shots/c.png not_found", "shots/a/a.png", "shots/b.png"]);
}

#[cfg(unix)]
#[test]
fn file_urls_and_the_home_folder_are_resolved() {
    let sandbox = Sandbox::new();
    let path = sandbox.write(sandbox.home.join("截图 #1 100%20.png"), png(4, 4, 1));
    let url = file_url(&path);
    let spellings = [
        url.replace("file://", "file://localhost"),
        url.replace("file://", "FILE:"),
        format!("file://{}", path.display()),
        "~/截图 #1 100%20.png".into(),
        url,
    ];
    for typed in spellings {
        assert_eq!(paste(&sandbox, &[&typed]).exits(0).record()["path"], json!(path));
    }
}

#[test]
fn a_plain_space_finds_the_one_sibling_with_an_odd_one() {
    let sandbox = Sandbox::new();
    let names =
        ["1\u{202f}PM", "2 PM", "d’écran\u{a0}3", "4\u{202f}PM", "4\u{a0}PM", "5 PM", "5\u{a0}PM"];
    for name in names {
        sandbox.write(format!("{name}.png"), png(4, 4, 1));
    }
    let typed = ["1 PM.png", "2\u{202f}PM.png", "d'écran 3.png", "4 PM.png", "5 PM.png"];
    assert_eq!(
        listing(&sandbox, &paste(&sandbox, &typed)),
        ["1\u{202f}PM.png", "2 PM.png", "d’écran\u{a0}3.png", "4 PM.png not_found", "5 PM.png"]
    );
}

#[test]
fn bytes_get_one_path_however_they_arrive() {
    let sandbox = Sandbox::new();
    let jpeg = encoded(ImageFormat::Jpeg);
    let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&jpeg));
    let record = paste(&sandbox, &[&url]).exits(0).record();
    assert_eq!(record["media_type"], "image/jpeg");
    assert_eq!((bytes_of(&record), record.get("data")), (jpeg.clone(), None));
    for stdin in [jpeg, format!("\u{feff}{url}\r\n").into_bytes()] {
        assert_eq!(
            sandbox.command("wave-paste").arg("-").write_stdin(stdin).run().record(),
            record
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_or_a_name_outside_unicode_is_saved() {
    use std::os::unix::ffi::OsStrExt;

    let (sandbox, image) = (Sandbox::new(), png(4, 4, 1));
    let latin1 = sandbox.write(std::ffi::OsStr::from_bytes(b"caf\xe9.png"), &image);
    assert_eq!(pasted(sandbox.command("wave-paste").arg(latin1).run()), image);
    let piped = sandbox.command("wave-paste").arg("/dev/stdin").write_stdin(image.clone()).run();
    assert_eq!(pasted(piped), image);
}

#[test]
fn what_is_no_image_is_refused_and_not_saved() {
    let sandbox = Sandbox::new();
    for (source, code) in [
        ("-", "empty"),
        ("data:image/png;base64,", "empty"),
        ("data:image/png;base64,@@@", "corrupt"),
        ("data:text/plain,hello", "unsupported_format"),
        ("https://example.invalid/a.png", "not_found"),
    ] {
        assert_eq!(paste(&sandbox, &[source]).exits(1).record()["code"], code, "{source}");
    }
    assert_eq!(fs::read_dir(&sandbox.tmp).unwrap().count(), 0);
}

#[test]
fn inline_records_carry_bytes_and_name_no_file() {
    let (sandbox, image) = (Sandbox::new(), png(4, 4, 1));
    sandbox.write("a.png", &image);
    let args = ["--inline", "a.png", ".", "-"];
    let run = sandbox.command("wave-paste").args(args).write_stdin(image.clone()).run().exits(0);
    let carried: Vec<_> =
        run.records().iter().map(|r| (bytes_of(r), r["path"].is_null())).collect();
    assert_eq!(carried, vec![(image, true); 3]);
    assert_eq!((fs::read_dir(&sandbox.tmp).unwrap().count(), &*run.stderr), (0, ""));
}

#[test]
fn a_closed_pipe_is_a_silent_success() {
    let sandbox = Sandbox::new();
    sandbox.write("a.png", png(4, 4, 1));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.process(Sandbox::binary("wave-paste"));
    let output = command.args(vec!["a.png"; 2000]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

//! macOS, Windows and WSL, through stand-ins that print what the scripts print.

use image::ImageFormat;

use super::stand_ins::{Offers, on, wl_paste};
use super::*;
use crate::support::png;

/// A stand-in that prints `offers`, and the `bitmap` only if it is asked for. It logs its calls.
fn script_host(sandbox: &Sandbox, program: &str, offers: Offers, bitmap: Option<(&str, &[u8])>) {
    let end = if program == "osascript" { "\n" } else { "\r\n" };
    let line =
        |(name, bytes): &(&str, &[u8])| format!("{name} {}{end}", BASE64_STANDARD.encode(bytes));
    let lines: String = offers.iter().map(line).collect();
    let named = bitmap.map(|(name, _)| format!("{name}{end}")).unwrap_or_default();
    sandbox.write(sandbox.home.join("first"), format!("{lines}{named}{end}"));
    sandbox
        .write(sandbox.home.join("second"), lines + &bitmap.iter().map(line).collect::<String>());
    let script = r#"cd; printf '%s\0' "$*" >> calls
        case "$*" in *'withBitmap = true'* | *'withBitmap = $true'*) cat second;; *) cat first;; esac"#;
    sandbox.stand_in(program, script);
}

fn calls(sandbox: &Sandbox) -> Vec<String> {
    let log = fs::read_to_string(sandbox.home.join("calls")).unwrap();
    log.split_terminator('\0').map(str::to_owned).collect()
}

fn colour(png: &[u8]) -> [u8; 3] {
    image::load_from_memory_with_format(png, ImageFormat::Png).unwrap().into_rgb8()[(0, 0)].0
}

#[test]
fn macos_gives_its_png_through_the_javascript_bridge() {
    let (sandbox, image, tiff) = (Sandbox::new(), png(4, 4, 1), encoded(ImageFormat::Tiff));
    script_host(&sandbox, "osascript", &[("image/png", &image)], Some(("image/tiff", &tiff)));
    assert_eq!(pasted(paste(&sandbox, &[])), image);
    let [call] = &calls(&sandbox)[..] else { panic!("the TIFF was fetched for nothing") };
    assert!(call.starts_with("-l JavaScript -e ") && call.contains("public.png"));
}

#[test]
fn macos_gives_its_tiff_when_there_is_no_good_png() {
    let (sandbox, tiff) = (Sandbox::new(), encoded(ImageFormat::Tiff));
    script_host(&sandbox, "osascript", &[("image/tiff", &tiff)], None);
    assert_eq!(colour(&pasted(paste(&sandbox, &[]))), [10, 120, 230]);
    script_host(&sandbox, "osascript", &[("image/png", b"\x89PNG")], Some(("image/tiff", &tiff)));
    assert_eq!(colour(&pasted(paste(&sandbox, &[]))), [10, 120, 230]);
}

#[test]
fn finder_gives_the_file_and_its_name_reaches_no_script() {
    let sandbox = Sandbox::new();
    let url = file_url(&sandbox.write("it's \"odd\" $(name).png", png(4, 4, 1)));
    let offers = [("image/png", &png(9, 9, 9)[..]), ("text/uri-list", url.as_bytes())];
    script_host(&sandbox, "osascript", &offers, None);
    assert_eq!(listing(&sandbox, &paste(&sandbox, &[])), ["it's \"odd\" $(name).png"]);
    assert!(!calls(&sandbox).concat().contains("odd"));
}

#[test]
fn windows_gives_images_text_and_nothing() {
    let (sandbox, image) = (Sandbox::new(), png(4, 4, 1));
    script_host(&sandbox, "powershell.exe", &[("image/png", b"")], Some(("image/bmp", &image)));
    assert_eq!(pasted(paste(&sandbox, &[])), image);
    script_host(&sandbox, "powershell.exe", &[("text/plain", "你好".as_bytes())], None);
    assert_eq!(paste(&sandbox, &["--or-text"]).exits(0).record()["text"], "你好");
    script_host(&sandbox, "powershell.exe", &[], None);
    assert_eq!(paste(&sandbox, &[]).exits(1).record()["code"], "no_image");
    // Windows has no one way to quote a double quote.
    assert!(calls(&sandbox).iter().all(|call| call.contains("-Sta") && !call.contains('"')));
}

#[test]
fn wsl_gives_explorers_files_by_their_linux_paths() {
    let sandbox = Sandbox::new();
    for name in ["c/a b.png", "c/图.png"] {
        sandbox.write(name, png(4, 4, 1));
    }
    let files = [("windows/file-drop", "C:\\a b.png\nC:\\图.png".as_bytes())];
    script_host(&sandbox, "powershell.exe", &files, None);
    sandbox.stand_in("wslpath", r#"[ "$1" = -u ] && printf '%s\n' "$PWD/c/${2#C:?}""#);
    wl_paste(&sandbox, &[("image/png", &png(9, 9, 9))]);
    let run = on(&sandbox, &["WAYLAND_DISPLAY"]).env("WSL_DISTRO_NAME", "Debian").run().exits(0);
    assert_eq!(listing(&sandbox, &run), ["c/a b.png", "c/图.png"]);
}

#[test]
fn wsl_without_a_working_powershell_takes_the_bmp_from_wayland() {
    let sandbox = Sandbox::new();
    wl_paste(&sandbox, &[("image/bmp", &encoded(ImageFormat::Bmp))]);
    for broken in ["echo 'Exec format error' >&2; exit 126", "echo 'Blocked by policy'"] {
        sandbox.stand_in("powershell.exe", broken);
        let run = on(&sandbox, &["WAYLAND_DISPLAY"]).env("WSL_INTEROP", "stand-in").run();
        assert_eq!(colour(&pasted(run)), [10, 120, 230]);
    }
}

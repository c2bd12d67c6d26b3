//! When the clipboard cannot be asked.

use super::stand_ins::{on, xclip};
use super::*;

#[track_caller]
fn unavailable(run: Run, cause: &str) {
    let run = run.exits(1).says(cause).says("wave-paste --inline | ssh");
    assert_eq!(run.record()["code"], "clipboard_unavailable");
}

#[test]
fn no_display_no_helper_and_no_image_are_three_messages() {
    let sandbox = Sandbox::new();
    unavailable(on(&sandbox, &["WAYLAND_DISPLAY"]).run(), "wl-paste is not installed");
    unavailable(on(&sandbox, &["DISPLAY"]).run(), "xclip is not installed");

    xclip(&sandbox, &[]);
    unavailable(on(&sandbox, &[]).env("DISPLAY", "").run(), "there is no display");
    unavailable(on(&sandbox, &[]).env("LC_ALL", "zh_CN.UTF-8").run(), "没有图形界面");
    let run = on(&sandbox, &["DISPLAY"]).run().exits(1).says("the clipboard is empty");
    assert_eq!(run.record()["code"], "no_image");
    // xclip sees nothing on a Wayland desktop, which proves nothing.
    unavailable(on(&sandbox, &["WAYLAND_DISPLAY", "DISPLAY"]).run(), "wl-clipboard");
}

#[test]
fn a_helpers_complaint_is_passed_on_as_plain_text() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("xclip", r#"printf "Error: Can't open display\033[2J\n" >&2; exit 1"#);
    let run = on(&sandbox, &["DISPLAY"]).run();
    assert!(!run.record()["message"].as_str().unwrap().contains('\x1b'));
    unavailable(run, "Can't open display");
}

#[test]
fn a_helper_that_never_returns_is_killed() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("xclip", r#"echo $$ > "$HOME/pid"; exec sleep 600"#);
    unavailable(on(&sandbox, &["DISPLAY"]).run(), "no answer");
    let pid = fs::read_to_string(sandbox.home.join("pid")).unwrap();
    assert!(!fs::exists(format!("/proc/{}", pid.trim())).unwrap());
}

#[test]
fn an_unknown_back_end_is_fatal() {
    let run = Sandbox::new().command("wave-paste").env("WAVE_CLIPBOARD", "pbpaste").run();
    assert_eq!(run.exits(2).says("WAVE_CLIPBOARD").says("osascript").record()["code"], "fatal");
}

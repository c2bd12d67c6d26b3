//! Programs that answer as wl-paste and xclip do, for offers that the real ones cannot make.

use super::*;

pub type Offers<'a> = &'a [(&'a str, &'a [u8])];

pub fn wl_paste(sandbox: &Sandbox, offers: Offers) {
    let list = serve(sandbox, "wl-paste", offers, "Nothing is copied");
    let script = format!(
        r#"case "$*" in --list-types) t=TARGETS;; "--no-newline --type $3") t=$3;; *) exit 9;; esac
        {list}"#
    );
    sandbox.stand_in("wl-paste", &script);
}

pub fn xclip(sandbox: &Sandbox, offers: Offers) {
    let list = serve(sandbox, "xclip", offers, "Error: target $t not available");
    let script = format!(r#"[ "$*" = "-selection clipboard -t $4 -o" ] || exit 9; t=$4; {list}"#);
    sandbox.stand_in("xclip", &script);
}

/// Shell code that prints the type `$t`, or lists the types if that is TARGETS.
fn serve(sandbox: &Sandbox, helper: &str, offers: Offers, refusal: &str) -> String {
    let folder = sandbox.home.join(helper);
    let _ = fs::remove_dir_all(&folder);
    let mut targets = String::new();
    for (name, bytes) in offers {
        targets.push_str(&format!("{name}\n"));
        sandbox.write(folder.join(name), bytes);
        sandbox.write(folder.join("TARGETS"), &targets);
    }
    format!(r#"cat "$HOME/{helper}/$t" 2>/dev/null || {{ echo "{refusal}" >&2; exit 1; }}"#)
}

/// wave-paste with the variables of `displays` set, to values that lead to no real server.
pub fn on(sandbox: &Sandbox, displays: &[&str]) -> assert_cmd::Command {
    let mut command = sandbox.command("wave-paste");
    for variable in displays {
        command.env(variable, "stand-in").env("XDG_RUNTIME_DIR", &sandbox.home);
    }
    command
}

/// Pastes from an X11 clipboard that holds `offers`.
pub fn paste_from(sandbox: &Sandbox, offers: Offers, args: &[&str]) -> Run {
    xclip(sandbox, offers);
    on(sandbox, &["DISPLAY"]).args(args).run()
}

//! Real X11 and Wayland servers, read through each helper and with no helper on PATH.

use std::os::unix::fs::{chown, symlink};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use image::ImageFormat;

use super::*;
use crate::support::{Running, png, programs, static_png, wait_until};

const NOBODY: u32 = 65534;

#[test]
fn x11() {
    let Some([xvfb, xclip]) = programs(["Xvfb", "xclip"]) else { return };
    let sandbox = Sandbox::new();
    let (_server, display) = Running::x_server(&xvfb);
    let desktop = Desktop {
        sandbox,
        display: ("DISPLAY", display),
        copy: (xclip.clone(), &["-quiet", "-selection", "clipboard", "-t"]),
        list: (xclip, &["-selection", "clipboard", "-o", "-t", "TARGETS"]),
    };
    desktop.pastes_everything();
}

#[test]
fn wayland() {
    let Some([sway, wl_copy, wl_paste]) = programs(["sway", "wl-copy", "wl-paste"]) else { return };
    let (sandbox, runtime) = (Sandbox::new(), tempfile::tempdir().unwrap());
    let config = runtime.path().join("config");
    fs::write(&config, "xwayland disable\nswaybg_command -\n").unwrap();
    let mut server = sandbox.process(sway);
    server.arg("-c").arg(config).current_dir(&runtime).env("XDG_RUNTIME_DIR", runtime.path());
    server.envs([("WLR_BACKENDS", "headless"), ("WLR_RENDERER", "pixman")]);
    // sway refuses to run as root.
    if rustix::process::geteuid().is_root() {
        chown(&runtime, Some(NOBODY), Some(NOBODY)).unwrap();
        server.uid(NOBODY).gid(NOBODY);
    }
    let _server = Running::start(server.env("WLR_LIBINPUT_NO_DEVICES", "1"));
    let socket = runtime.path().join("wayland-1");
    wait_until(|| socket.exists());
    let desktop = Desktop {
        sandbox,
        display: ("WAYLAND_DISPLAY", socket.to_str().unwrap().into()),
        copy: (wl_copy, &["--foreground", "--type"]),
        list: (wl_paste, &["--list-types"]),
    };
    desktop.pastes_everything();
}

struct Desktop {
    sandbox: Sandbox,
    display: (&'static str, String),
    /// Takes a type, and owns the clipboard until it is killed.
    copy: (PathBuf, &'static [&'static str]),
    /// The helper that wave-paste uses.
    list: (PathBuf, &'static [&'static str]),
}

impl Desktop {
    fn pastes_everything(&self) {
        let sandbox = &self.sandbox;
        self.each_way(&[], |run| {
            assert_eq!(run.exits(1).says("empty").record()["code"], "no_image")
        });

        // Large enough that X11 hands it over in pieces.
        let large = static_png(900, 1);
        let jpeg = encoded(ImageFormat::Jpeg);
        for (media_type, image) in [("image/png", &large), ("image/jpeg", &jpeg)] {
            let _owner = self.copy(media_type, image);
            self.each_way(&[], |run| assert!(pasted(run) == *image, "{media_type} was changed"));
        }

        let _owner = self.copy("image/bmp", &encoded(ImageFormat::Bmp));
        self.each_way(&[], |run| assert_eq!(run.exits(0).record()["media_type"], "image/png"));

        let [a, b] = ["a b.png", "c.png"].map(|name| file_url(&sandbox.write(name, png(4, 4, 1))));
        let _owner = self.copy("text/uri-list", format!("{a}\r\n{b}\r\n").as_bytes());
        self.each_way(&[], |run| assert_eq!(listing(sandbox, &run), ["a b.png", "c.png"]));

        let owner = self.copy("text/plain;charset=utf-8", "你好\n".as_bytes());
        self.each_way(&[], |run| assert_eq!(run.exits(1).record()["code"], "no_image"));
        self.each_way(&["--or-text"], |run| assert_eq!(run.exits(0).record()["text"], "你好\n"));

        if self.display.0 == "DISPLAY" {
            owner.signal(rustix::process::Signal::STOP);
            let frozen = sandbox.command("wave-paste").envs([self.display.clone()]).run();
            frozen.exits(1).says("x11 got no answer");
        }
    }

    fn copy(&self, media_type: &str, bytes: &[u8]) -> Running {
        let input = fs::File::open(self.sandbox.write(self.sandbox.home.join("copied"), bytes));
        let owner = Running::start(self.client(&self.copy).arg(media_type).stdin(input.unwrap()));
        wait_until(|| {
            let listed = self.client(&self.list).output().unwrap().stdout;
            String::from_utf8_lossy(&listed).contains(media_type)
        });
        owner
    }

    fn client(&self, (program, args): &(PathBuf, &[&str])) -> Command {
        let mut command = self.sandbox.process(program);
        command.args(*args).envs([self.display.clone()]).env("PATH", "/usr/bin:/bin");
        command.env("XDG_RUNTIME_DIR", &self.sandbox.home);
        command
    }

    /// Checks a paste through the helper, then through the built-in client.
    fn each_way(&self, args: &[&str], check: impl Fn(Run)) {
        let folder = tempfile::tempdir().unwrap();
        // wl-paste copies with `cat`.
        for program in [&self.list.0, &which::which("cat").unwrap()] {
            symlink(program, folder.path().join(program.file_name().unwrap())).unwrap();
        }
        for path in [folder.path(), &self.sandbox.bin] {
            let mut command = self.sandbox.command("wave-paste");
            command.args(args).envs([self.display.clone()]).env("PATH", path);
            check(command.env("XDG_RUNTIME_DIR", &self.sandbox.home).run());
        }
    }
}

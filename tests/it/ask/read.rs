//! The `Read` tool, and what it may reach.

use serde_json::Value;

use super::*;
use crate::support::{KEY, files_in, read_text, utf16};

/// A model that makes one `Read` call with `arguments`, in each run.
fn reader(arguments: Value) -> Rig {
    Rig::start(move |request| match request.body.roles().contains(&"tool") {
        false => Reply::calls([("Read", arguments.clone())]),
        true => Reply::text("ok"),
    })
}

fn result(rig: &Rig, args: &[&str]) -> String {
    rig.wave(args).exits(0);
    rig.server.last().tool_results()[0].into()
}

#[test]
fn text_comes_by_lines() {
    let rig = reader(json!({"file_path": "a.txt", "offset": "2", "limit": 2.0, "region": {}}));
    rig.write("a.txt", utf16("one\ntwo\n三\nfour\n"));
    assert_eq!(
        result(&rig, &["hi"]),
        "2\ttwo\n3\t三\n[There is more; Read with offset 4 continues]"
    );
    rig.write("a.txt", format!("a\n{}\n", "x".repeat(1 << 20)));
    assert!(result(&rig, &["hi"]).len() < 5000);
}

#[test]
fn a_region_zooms_into_the_original() {
    let rig = reader(
        json!({"file_path": "a.png", "region": {"x": 3000, "y": 10, "width": 900, "height": 50}}),
    );
    rig.write("a.png", png(4000, 100, 1));
    rig.wave(&["--no-tile", "-i", "a.png", "hi"]).exits(0);
    let body = rig.server.last();
    assert_eq!(body.holds("x=3000, y=10, width=900").sizes(), [(2000, 50), (900, 50)]);
    let zoomed = image::load_from_memory(&body.images()[1]).unwrap().into_rgb8();
    assert_eq!(zoomed.get_pixel(0, 0).0, [1, (3000 / 16) as u8, 200]);
}

#[test]
fn a_read_image_is_fitted_before_it_joins_the_conversation() {
    let rig = reader(json!({"file_path": "a.png"}));
    rig.write("a.png", png(3000, 60, 1));
    rig.wave(&["--no-tile", "hi"]).exits(0);
    assert_eq!(
        rig.server.last().holds("3000x60 to 2000x40").images(),
        [fs::read(&rig.stored("images")[0]).unwrap()]
    );
    assert!(result(&rig, &["-m", "blind", "hi"]).starts_with("[Tool returned an image"));
}

#[test]
fn hidden_and_outside_files_are_out_of_reach() {
    for path in [
        ".env",
        ".git/config",
        "../home/secret.txt",
        "~/secret.txt",
        "link.txt",
        "../home/missing.txt",
        "sub/../.env",
        "../home",
        ".git",
    ] {
        let rig = reader(json!({"file_path": path}));
        for file in [".env", ".git/config", "sub/a", "../home/secret.txt"] {
            rig.write(file, "SECRET");
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(rig.home.join("secret.txt"), rig.work.join("link.txt")).unwrap();
        assert!(result(&rig, &["hi"]).starts_with("Error: "), "{path}");
        assert!(!rig.server.last().text().contains("SECRET"));
    }
}

#[test]
fn typed_paths_and_added_folders_are_within_reach_but_piped_paths_are_not() {
    let rig = reader(json!({"file_path": "../home/notes.txt"}));
    let path = rig.write(rig.home.join("notes.txt"), "NOTES").display().to_string();
    assert_eq!(result(&rig, &[&format!("Sum up {path}.")]), "1\tNOTES\n");
    assert_eq!(result(&rig, &["--add-dir", "../home", "hi"]), "1\tNOTES\n");
    rig.command("wave").arg("hi").write_stdin(path).run().exits(0);
    assert!(rig.server.last().tool_results()[0].contains("--add-dir"));
    rig.wave(&["--add-dir", "nowhere", "hi"]).exits(2).says("--add-dir");
}

#[test]
fn errors_for_a_model_are_english_in_any_locale() {
    let rig = reader(json!({"file_path": "a.png"}));
    rig.write("a.png", "");
    rig.command("wave").env("LC_ALL", "zh_CN.UTF-8").arg("hi").run().exits(0);
    assert!(rig.server.last().tool_results()[0].contains("empty"));
}

#[test]
fn a_deleted_or_overwritten_attachment_is_served_from_the_stored_copy() {
    let zoom = json!({"file_path": "../home/a.png", "region": "2000,0,1000,40"});
    for is_deleted in [true, false] {
        let rig = Rig::script([
            Reply::text("ok"),
            Reply::agent("vision", "Look at a.png"),
            Reply::calls([("Read", zoom.clone())]),
            Reply::text("ok"),
        ]);
        let path = rig.write(rig.home.join("a.png"), png(4000, 40, 1));
        rig.wave(&["--no-tile", "-i", "../home/a.png", "hi"]).exits(0);
        if is_deleted { fs::remove_file(path) } else { fs::write(path, png(4, 4, 2)) }.unwrap();
        rig.wave(&["-c", "-m", "blind", "again"]).exits(0);
        assert_eq!(rig.server.body(2).holds("stored copy").images(), rig.server.body(0).images());
        assert_eq!(rig.server.body(3).holds("x=2000, y=0, width=1000").sizes()[1], (500, 20));
    }
}

#[test]
fn a_folder_is_listed_without_what_could_not_be_read() {
    let rig = reader(json!({"file_path": "."}));
    for file in ["b.txt", "sub/a", ".env", "secrets.yaml", "out/log", "shot.png", "../home/x"] {
        rig.write(file, "");
    }
    rig.write(".gitignore", "secrets.yaml\nout/\n*.png\n");
    #[cfg(unix)]
    for (name, target) in [("outside", "../home"), ("alias", "secrets.yaml"), ("nowhere", "gone")] {
        std::os::unix::fs::symlink(target, rig.work.join(name)).unwrap();
    }
    assert_eq!(result(&rig, &["hi"]), "b.txt\nout/\nshot.png\nsub/\n");
}

#[test]
fn a_long_listing_comes_in_parts() {
    let rig =
        reader(json!({"file_path": "", "offset": 2, "limit": 2, "page": null, "region": null}));
    for name in ["a", "b", "c", "d"] {
        rig.write(name, "");
    }
    assert_eq!(result(&rig, &["hi"]), "b\nc\n[There is more; Read with offset 4 continues]");
}

#[test]
fn a_git_ignored_file_is_read_only_if_its_path_was_typed() {
    for (rules, pattern, file) in [
        (".gitignore", "secrets.yaml\r\n", "secrets.yaml"),
        (".gitignore", "\u{feff}/build/", "build/deep/a.txt"),
        (".gitignore", "*.svg", "drawing.svg"),
        ("sub/.gitignore", "*.pem", "sub/key.pem"),
        (".git/info/exclude", "local.*", "local.json"),
        ("../home/.config/git/ignore", "*.key", "a.key"),
    ] {
        let rig = reader(json!({"file_path": file}));
        rig.write(rules, pattern);
        rig.write(file, "SECRET");
        assert!(result(&rig, &["hi"]).contains("git-ignored"), "{file}");
        assert_eq!(result(&rig, &[&format!("Check {file}")]), "1\tSECRET\n");
    }
}

#[test]
fn the_rules_of_a_repository_hold_in_its_subfolders() {
    for (file, is_read) in [("a.yaml", false), ("kept.yaml", true)] {
        let rig = reader(json!({"file_path": file}));
        rig.write(".git/HEAD", "");
        rig.write(".gitignore", "*.yaml\n!kept.yaml");
        rig.write(format!("sub/{file}"), "SECRET");
        rig.command("wave").current_dir(rig.work.join("sub")).arg("hi").run().exits(0);
        assert_eq!(rig.server.last().text().contains("SECRET"), is_read);
    }
}

#[test]
fn a_git_ignored_image_is_read() {
    let rig = reader(json!({"file_path": "out/shot.png"}));
    rig.write(".gitignore", "out");
    rig.write("out/shot.png", png(4, 4, 1));
    rig.wave(&["hi"]).exits(0);
    assert_eq!(rig.server.last().sizes(), [(4, 4)]);
}

#[cfg(unix)]
#[test]
fn a_result_never_tells_what_exists_out_of_reach() {
    for (path, made) in [
        ("../home/detour/../../work/a.txt", "../home/detour/x"),
        ("link", "../home/target"),
        (".hidden/missing.txt", ".hidden/x"),
        ("a.key", "a.key"),
    ] {
        let rig = reader(json!({"file_path": path}));
        rig.write("a.txt", "text");
        rig.write(".gitignore", "*.key");
        std::os::unix::fs::symlink("../home/target", rig.work.join("link")).unwrap();
        let before = result(&rig, &["hi"]);
        rig.write(made, "");
        assert_eq!(result(&rig, &["hi"]), before);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn started_in_the_root_a_programs_own_state_is_out_of_reach() {
    for (path, prompt) in [
        ("/proc/self/environ", "hi"),
        ("/proc/self/environ", "Read /proc/self/environ"),
        ("proc/thread-self/cmdline", "hi"),
        ("/proc/self/status", "hi"),
        ("/proc/self", "hi"),
        ("/proc/version", "hi"),
        ("/dev/stdin", "hi"),
    ] {
        let rig = reader(json!({"file_path": path}));
        rig.command("wave").current_dir("/").arg(prompt).run().exits(0);
        assert!(rig.server.last().tool_results()[0].starts_with("Error: "), "{path}");
    }
}

#[test]
fn other_conversations_are_out_of_reach() {
    let rig = reader(json!({"file_path": "../home/data"}));
    assert!(result(&rig, &["--add-dir", "../home", "hi"]).contains("outside the folders"));
}

#[test]
fn no_known_key_reaches_a_model_or_the_history() {
    const OTHER: &str = "sk-another-providers";
    let rig = Rig::script([
        Reply::calls([
            ("Read", json!({"file_path": "notes"})),
            ("Read", json!({"file_path": "."})),
        ]),
        Reply::agent("helper", "go"),
        Reply::text(&format!("It is {KEY}")),
        Reply::text("ok"),
    ]);
    rig.write(".wave/agents/helper.md", "---\ndescription: d\n---\n");
    rig.write("notes", utf16(&format!("a={KEY} b={OTHER}\n{}{KEY}", "x".repeat(3992))));
    rig.write(format!("{KEY}.txt"), "");
    let run =
        rig.command("wave").env("OPENAI_API_KEY", OTHER).args(["--json", "hi"]).run().exits(0);
    let sent = rig.server.last().holds("a=(hidden) b=(hidden)").holds("It is (hidden)").text();
    let stored = files_in(&rig.data.join("conversations")).into_iter().map(read_text).collect();
    for text in [sent, stored, run.text().into(), run.stderr.clone()] {
        assert!(!text.contains(&KEY[..7]) && !text.contains(OTHER), "{text}");
    }
}

//! `wave results`

mod export;
mod prune;
mod search;

use serde_json::{Value, json};

use crate::describe::{brief, by_seed, describe, results, with_images};
use crate::support::{Rig, Run, RunExt, Sandbox, png, read_text};

/// A description of the file `name`: its `json`, unless that is a string.
fn description(sandbox: &Sandbox, name: &str, answer: impl Into<Value>) -> Value {
    let path = sandbox.work.join(name);
    let key = json!({"job": "j", "image": name});
    let mut record = json!({"type": "description", "path": path, "model": "m", "usage": {}, "version": 1, "key": key});
    let answer = answer.into();
    record[if answer.is_string() { "text" } else { "json" }] = answer.clone();
    record
}

/// A sandbox with no model, these images, and their descriptions in `out`.
fn with_answers(answers: &[(&str, Value)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let line = |(name, answer): &(&str, Value)| {
        sandbox.write(name, png(4, 4, 1));
        format!("{}\n", description(&sandbox, name, answer.clone()))
    };
    sandbox.write("out", answers.iter().map(line).collect::<String>());
    sandbox
}

fn wave_results(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.command("wave").arg("results").args(args).run()
}

#[test]
fn a_report_needs_no_model_and_replaces_only_a_report() {
    let sandbox = with_answers(&[("a.png", "<b>bold</b>".into()), ("b.png", json!({"n": 1}))]);
    for _ in 0..2 {
        wave_results(&sandbox, &["report", "out"]).exits(0).says("out.html");
    }
    let page = read_text(sandbox.work.join("out.html"));
    assert!(page.matches("<img").count() == 2 && page.contains("&lt;b&gt;bold"));

    sandbox.write("out.html", "mine");
    wave_results(&sandbox, &["report", "out"]).exits(2).says("-o");
    wave_results(&sandbox, &["report", "out", "-o", "other.html"]).exits(0);
    std::fs::rename(sandbox.work.join("out"), sandbox.work.join("r.html")).unwrap();
    wave_results(&sandbox, &["report", "r.html", "-o", "./r.html"]).exits(2).says("replace");
    assert_eq!(read_text(sandbox.work.join("out.html")), "mine");
}

#[test]
fn a_wrong_file_is_named_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("notes", "my notes\n");
    sandbox.write("a.png", png(4, 4, 1));
    // 登录, as an editor saves it in GBK.
    let line = description(&sandbox, "a.png", "@").to_string();
    let (before, after) = line.rsplit_once('@').unwrap();
    sandbox
        .write("gbk", [before.as_bytes(), b"\xb5\xc7\xc2\xbc", after.as_bytes(), b"\n"].concat());
    for action in [&["search", "登录"][..], &["export"], &["report"], &["prune"]] {
        wave_results(&sandbox, &[action, &["gbk"]].concat()).exits(2).says("not UTF-8");
        for file in ["notes", "a.png", "gone", "."] {
            wave_results(&sandbox, &[action, &[file]].concat()).exits(2).says(file);
        }
    }
    assert_eq!(crate::support::files_in(&sandbox.work).len(), 3);
    assert_eq!(read_text(sandbox.work.join("notes")), "my notes\n");
}

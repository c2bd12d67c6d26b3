//! Results files that the first release wrote. In them, `/WORK` stands for the working directory.
#![cfg(unix)]

use std::path::Path;

use super::*;
use crate::support::files_in;

fn with_results(name: &str) -> (Rig, String) {
    let (rig, fixtures) = (Rig::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let fixtures = fixtures.join("tests/fixtures/results-v1");
    for file in files_in(&fixtures) {
        let bytes = fs::read(&file).unwrap();
        let here = |text: &str| text.replace("/WORK", rig.work.to_str().unwrap()).into_bytes();
        let bytes = str::from_utf8(&bytes).map_or(bytes.clone(), here);
        rig.write(file.strip_prefix(&fixtures).unwrap(), bytes);
    }
    fs::remove_file(rig.work.join("in/bad.png")).unwrap();
    fs::copy(rig.work.join(name), rig.work.join("out")).unwrap();
    let text = results(&rig);
    (rig, text)
}

fn descriptions(jsonl: &str) -> Vec<&str> {
    jsonl.lines().filter(|line| line.starts_with(r#"{"type":"description""#)).collect()
}

#[test]
fn they_resume_with_no_call_whatever_their_fitting_options() {
    for (name, options) in [
        ("text.jsonl", &[][..]),
        ("text.jsonl", &["--no-tile"]),
        ("no-tile.jsonl", &["--no-tile", "--exact"]),
        ("json.jsonl", &["--schema", "schema.json", "--prompt", "Triage"]),
    ] {
        let (rig, before) = with_results(name);
        describe(&rig, &[&["in", "-o", "out"], options].concat()).exits(0).says("3 already done");
        assert_eq!((descriptions(&results(&rig)), rig.server.count()), (descriptions(&before), 0));
    }
}

#[test]
fn their_repeated_files_become_one_and_their_crops_stay_done() {
    let (rig, _) = with_results("twice.jsonl");
    describe(&rig, &["in", "-o", "out"]).exits(0).says("3 already done");
    assert_eq!((records(&rig).len(), rig.server.count()), (4, 0));

    let (rig, _) = with_results("crop.jsonl");
    let second = "wave-shrink --crop 32,0,32,32 in/a.png";
    shell(&rig, &format!("({second}; cat crop-input.jsonl) | wave describe -o out")).exits(0);
    let records = records(&rig);
    assert_eq!((records.len(), rig.server.count()), (2, 1));
    assert!(
        records[1]["text"].as_str().unwrap().contains("login") && records[1]["stale"].is_null()
    );
}

#[test]
fn they_can_be_searched_and_exported() {
    let (rig, _) = with_results("text.jsonl");
    assert_eq!(rig.wave(&["results", "search", "登录 FORM", "out"]).exits(0).records().len(), 3);
    assert_eq!(rig.wave(&["results", "export", "--csv", "json.jsonl"]).text().lines().count(), 5);
}

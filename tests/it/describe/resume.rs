//! `-o FILE`

use super::*;
use crate::support::{utf16, wait_until};

const ALL: [&str; 3] = ["0.png seed 0", "1.png seed 1", "2.png seed 2"];

#[test]
fn the_same_command_skips_what_is_done_and_retries_failures() {
    let rig = with_images(
        Rig::start(|request| if request.number == 1 { Reply::text(" ") } else { by_seed(request) }),
        3,
    );
    let run = |more: &[&str]| describe(&rig, &[&["in", "-j", "1", "-o", "out"], more].concat());
    assert_eq!(run(&["--dry-run"]).exits(0).record()["calls"], 3);
    assert!(!rig.work.join("out").exists());
    assert_eq!(run(&[]).exits(1).text(), "");
    assert_eq!(brief(&results(&rig))[1], "1.png bad_answer");
    let plan = json!({"type": "plan", "images": 3, "calls": 1, "done": 2, "duplicates": 0, "failed": 0, "skipped": 0});
    let mut counted = run(&["--dry-run"]).record();
    counted.as_object_mut().unwrap().remove("estimated_input_tokens");
    assert_eq!(counted, plan);
    run(&[]).exits(0);
    let finished = results(&rig);
    run(&[]).exits(0).says("3 already done");
    assert_eq!(
        (brief(&finished), results(&rig), rig.server.count()),
        (ALL.map(String::from).into(), finished, 4)
    );
}

#[test]
fn a_file_cut_in_mid_line_resumes() {
    let rig = with_images(Rig::start(by_seed), 3);
    describe(&rig, &["in", "-o", "out"]).exits(0);
    let whole = results(&rig);
    for cut in (1..whole.len()).step_by(97).chain([whole.len() - 1]) {
        rig.write("out", &whole[..cut]);
        let before = rig.server.count();
        describe(&rig, &["in", "-o", "out"]).exits(0);
        assert_eq!(results(&rig), whole);
        assert_eq!(rig.server.count() - before, 3 - whole[..=cut].matches('\n').count());
    }
}

#[test]
fn shards_concatenate_into_a_file_that_resumes() {
    let rig = with_images(Rig::start(by_seed), 3);
    let [a, b, c] =
        [0, 1, 2].map(|seed| describe(&rig, &[&format!("in/{seed}.png")]).text().to_owned());
    let fatal = describe(&rig, &["in", "-m", "blind"]).exits(2).text().to_owned();
    let joined = format!("{c}\n{fatal}{}{a}{b}{a}", &b[..40]);
    for bytes in [utf16(&joined), joined.into_bytes()] {
        rig.write("out", bytes);
        describe(&rig, &["in", "-o", "out"]).exits(0);
        assert_eq!((brief(&results(&rig)), rig.server.count()), (ALL.map(String::from).into(), 3));
    }
}

#[test]
fn paid_results_stay_and_a_changed_image_is_described_again() {
    let rig = with_images(Rig::start(by_seed), 3);
    describe(&rig, &["in", "-o", "out"]).exits(0);
    fs::rename(rig.work.join("in/1.png"), rig.work.join("moved.png")).unwrap();
    rig.write("in/2.png", png(4, 4, 7));
    describe(&rig, &["in/1.png", "in/2.png", "moved.png", "-o", "out"]).exits(1);
    assert_eq!(brief(&results(&rig)), ["0.png seed 0", "2.png seed 7", "moved.png seed 1"]);
    assert_eq!(rig.server.count(), 4);
}

#[test]
fn another_job_or_a_foreign_file_is_refused_untouched() {
    let rig = with_images(Rig::new(), 1);
    rig.write("schema.json", "{}");
    describe(&rig, &["in", "-o", "out"]).exits(0);
    let own = results(&rig);
    for change in [["--prompt", "other"], ["-m", "other"], ["--schema", "schema.json"]] {
        describe(&rig, &[&["in", "-o", "out"], &change[..]].concat())
            .exits(2)
            .says("another prompt");
        assert_eq!(results(&rig), own);
    }
    let newer = own.replace("\"version\":1", "\"version\":2");
    for foreign in
        ["my notes", "{\"a\":1}\n", "{\n \"a\": 1\n}\n", "{\"type\":\"error\",\"n\":1}", &newer]
    {
        rig.write("out", foreign);
        describe(&rig, &["in", "-o", "out"]).exits(2).says("another file");
        assert_eq!(results(&rig), foreign);
    }
    assert_eq!(rig.server.count(), 1);
}

/// Written out, so that a change to the format or to its hashes cannot pass unnoticed.
#[test]
fn format_version_1_resumes() {
    let rig = Rig::new();
    let path = rig.write("a.png", "abc");
    let job = blake3::hash(br#"["eyes","p",null]"#).to_hex();
    let key = json!({"job": job[..32], "image": "6437b3ac38465133ffb63b75273a8db5"});
    let line = json!({"type": "description", "path": path, "model": "eyes", "text": "t", "usage": {}, "version": 1, "key": key});
    rig.write("out", format!("{line}\n"));
    describe(&rig, &["a.png", "--prompt", "p", "-o", "out"]).exits(0).says("1 already done");
    assert_eq!(results(&rig), format!("{line}\n"));
}

#[test]
fn the_file_is_locked_while_in_use_and_survives_a_kill() {
    let rig = with_images(
        Rig::start(|request| {
            if request.number == 1 { Reply::status(200, "").hanging() } else { by_seed(request) }
        }),
        3,
    );
    let mut first = rig.spawn(&["describe", "in", "-j", "1", "-o", "out"]);
    wait_until(|| rig.server.count() == 2);
    describe(&rig, &["in", "-o", "out"]).exits(2).says("locked");
    first.kill().unwrap();
    first.wait().unwrap();
    describe(&rig, &["in", "-o", "out"]).exits(0);
    assert_eq!((brief(&results(&rig)), rig.server.count()), (ALL.map(String::from).into(), 4));
}

#[test]
fn a_description_of_what_a_file_no_longer_holds_is_marked_stale() {
    let rig = Rig::start(|r| if r.number == 1 { Reply::text(" ") } else { by_seed(r) });
    for (seed, status, text, stale) in
        [(1, 0, "seed 1", false), (2, 1, "seed 1", true), (2, 0, "seed 2", false)]
    {
        rig.write("a.png", png(4, 4, seed));
        describe(&rig, &["a.png", "-o", "out"]).exits(status);
        let record: Value = serde_json::from_str(&results(&rig)).unwrap();
        assert_eq!((&record["text"], record["stale"] == true), (&json!(text), stale));
    }
}

#[test]
fn a_line_that_an_edit_broke_is_refused_by_its_number() {
    let rig = with_images(Rig::start(by_seed), 3);
    describe(&rig, &["in", "-o", "out"]).exits(0);
    let whole = results(&rig);
    let edits: [fn(&str) -> String; 5] = [
        |line| line.replace("seed", "a \"quoted\" seed"),
        |line| line.replace(",\"usage\"", "\"usage\""),
        |line| line[..line.len() - 1].into(),
        |line| line.replace("seed ", "seed\n"),
        |line| format!("{line} # checked"),
    ];
    for (edit, number) in edits.iter().flat_map(|edit| [(edit, 1), (edit, 2), (edit, 3)]) {
        let lines = (1..).zip(whole.lines());
        let edited: String = lines
            .map(|(at, line)| if at == number { edit(line) } else { line.into() } + "\n")
            .collect();
        rig.write("out", &edited);
        describe(&rig, &["in", "-o", "out"]).exits(2).says(&format!("line {number} "));
        assert_eq!(results(&rig), edited);
    }

    // Records that lost only the line break between them are both still there.
    rig.write("out", whole.replace('\n', ""));
    describe(&rig, &["in", "-o", "out"]).exits(0);
    assert_eq!((results(&rig), rig.server.count()), (whole, 3));
}

#[test]
fn edits_that_leave_a_record_whole_are_kept() {
    let rig = with_images(Rig::start(by_seed), 2);
    describe(&rig, &["in", "-o", "out"]).exits(0);
    rig.write("out", results(&rig).replace(r#""seed 1""#, r#""corrected", "checked": true"#));
    fs::rename(rig.work.join("in/1.png"), rig.work.join("in/new.png")).unwrap();
    describe(&rig, &["in", "-o", "out"]).exits(0);
    assert_eq!(brief(&results(&rig)), ["0.png seed 0", "new.png corrected"]);
    assert_eq!(records(&rig)[1]["checked"], true);
}

#[cfg(unix)]
#[test]
fn a_finished_file_is_not_written_again() {
    use std::os::unix::fs::MetadataExt;

    let rig = with_images(Rig::start(by_seed), 3);
    let state = || {
        describe(&rig, &["in", "-o", "out"]).exits(0);
        let found = fs::metadata(rig.work.join("out")).unwrap();
        (found.ino(), found.modified().unwrap())
    };
    assert_eq!(state(), state());
}

//! Inputs, order, failures and pace.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use super::*;
use crate::support::{utf16, wait_until};

#[test]
fn each_image_gets_one_record_and_a_bad_one_never_stops_the_rest() {
    let rig = with_images(
        Rig::start(|request| match seed_of(request) {
            1 => Reply::error(400, "unsupported image"),
            2 => Reply::stream([json!({"content": "half"})], "length"),
            3 => Reply::text(" "),
            _ => by_seed(request),
        }),
        5,
    );
    rig.write("in/deep/broken.PNG", "not an image");
    rig.write("in/deep/nameless", png(4, 4, 9));
    rig.write("in/notes.txt", "text");
    let run = describe(&rig, &["in", "in/notes.txt", "gone.png"])
        .exits(1)
        .says("1 skipped")
        .says("6 failed")
        .says("tokens");
    let expected = [
        "0.png seed 0",
        "1.png request_failed",
        "2.png bad_answer",
        "3.png bad_answer",
        "4.png seed 4",
        "broken.PNG unsupported_format",
        "nameless seed 9",
        "notes.txt unsupported_format",
        "gone.png not_found",
    ];
    assert_eq!(brief(run.text()), expected);
    let first = &run.records()[0];
    assert_eq!(
        (&first["model"], &first["usage"]["total_tokens"], &first["version"]),
        (&json!("eyes"), &json!(15), &json!(1))
    );
    let asked: std::collections::BTreeSet<_> = rig.server.requests().iter().map(seed_of).collect();
    assert_eq!((asked, rig.server.last().tools().len()), ([0, 1, 2, 3, 4, 9].into(), 0));
}

#[test]
fn stdin_gives_paths_records_or_bytes() {
    let rig = with_images(Rig::start(by_seed), 2);
    rig.write("in/notes.txt", "text");
    let piped =
        |stdin: Vec<u8>| rig.command("wave").arg("describe").write_stdin(stdin).run().exits(0);
    let records = rig.command("wave-paste").arg("in").run().stdout;
    for stdin in [
        b"in\0in/0.png\0in/notes.txt\0in/1.png\0".into(),
        utf16("in/0.png \n\n\"in/1.png\"\n"),
        records,
    ] {
        assert_eq!(brief(piped(stdin).text()), ["0.png seed 0", "1.png seed 1"]);
    }
    assert_eq!(
        fs::read(piped(png(4, 4, 7)).record()["path"].as_str().unwrap()).unwrap(),
        png(4, 4, 7)
    );
    assert_eq!(piped(br#"{"path":"in/0.png","ticket":42}"#.into()).record()["ticket"], 42);
    assert_eq!(piped(Vec::new()).text(), "");
}

#[test]
fn the_model_is_the_flags_else_the_vision_model_else_a_main_one_that_sees() {
    let rig = with_images(Rig::new(), 1);
    describe(&rig, &["in", "-m", "other", "--prompt", "Alt text"]).exits(0);
    rig.server.last().holds("Alt text");
    describe(rig.set("env.WAVE_VISION_MODEL", ""), &["in"]).exits(0);
    assert_eq!(
        describe(rig.set("model", "blind"), &["in"]).exits(2).says("WAVE_VISION_MODEL").record()["code"],
        "fatal"
    );
    assert_eq!(rig.server.models(), ["other", "seer"]);
}

#[test]
fn a_long_page_is_one_call_with_slices() {
    let rig = Rig::new();
    rig.write("page.png", png(300, 5000, 1));
    describe(&rig, &["page.png"]).exits(0);
    assert!(rig.server.count() == 1 && rig.server.last().images().len() > 3);
}

#[test]
fn jobs_are_in_flight_together_and_output_keeps_its_order() {
    let (together, now, most) =
        (Barrier::new(3), AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let peak = Arc::clone(&most);
    let rig = with_images(
        Rig::start(move |request| {
            peak.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
            together.wait();
            std::thread::sleep(Duration::from_millis(30 - 10 * u64::from(seed_of(request) % 3)));
            now.fetch_sub(1, SeqCst);
            by_seed(request)
        }),
        9,
    );
    let expected: Vec<_> = (0..9).map(|seed| format!("{seed}.png seed {seed}")).collect();
    assert_eq!(brief(describe(&rig, &["in", "-j", "3"]).exits(0).text()), expected);
    assert_eq!(most.load(SeqCst), 3);
}

#[test]
fn identical_images_are_paid_for_once() {
    let rig = with_images(Rig::start(by_seed), 1);
    rig.write("in/copy.png", png(4, 4, 0));
    let run = describe(&rig, &["in"]).exits(0);
    assert_eq!(brief(run.text()), ["0.png seed 0", "copy.png seed 0"]);
    assert_eq!((rig.server.count(), &run.records()[1]["usage"]["total_tokens"]), (1, &json!(0)));
}

#[test]
fn what_every_request_would_meet_stops_the_batch() {
    for fault in
        [Reply::error(401, "no"), Reply::error(402, "no"), Reply::error(404, "model not found")]
    {
        let rig = with_images(Rig::script([Reply::text("paid"), fault]), 9);
        let records = describe(&rig, &["in", "-j", "1"]).exits(2).records();
        assert_eq!(
            ([&records[0]["text"], &records[1]["code"]], rig.server.count()),
            ([&json!("paid"), &json!("fatal")], 2)
        );
    }
}

#[test]
fn a_429_holds_back_every_worker_and_rpm_spaces_them() {
    let gap = |rig: &Rig, from: usize, to: usize| {
        rig.server.requests()[to].at - rig.server.requests()[from].at
    };
    let limited = Reply::error(429, "slow").header("retry-after", "2");
    let rig = with_images(Rig::script([limited, Reply::text("ok")]), 2);
    describe(&rig, &["in", "-j", "2", "--rpm", "60"]).exits(0);
    assert!(gap(&rig, 0, 1) >= Duration::from_secs(2) && gap(&rig, 0, 2) >= Duration::from_secs(3));
}

#[test]
fn results_come_while_stdin_is_still_open() {
    use std::io::Write;
    use std::process::Stdio;

    let rig = with_images(Rig::new(), 1);
    let mut wave = rig.process(crate::support::Sandbox::binary("wave"));
    let mut wave = wave
        .args(["describe", "-o", "out"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    writeln!(wave.stdin.as_ref().unwrap(), "{}", rig.work.join("in/0.png").display()).unwrap();
    wait_until(|| fs::read(rig.work.join("out")).is_ok_and(|results| results.ends_with(b"\n")));
    assert!(wave.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn in_the_report_names_and_descriptions_stay_text() {
    let rig = Rig::script([Reply::text("</p><script>alert(1)</script>")]);
    rig.write("in/\"><img onerror=x>.png", png(1000, 500, 1));
    rig.write("in/bad.png", "");
    describe(&rig, &["in", "--report", "in/bad.png"]).exits(2).says(".html");
    describe(&rig, &["in", "--report", "r.html"]).exits(1);
    let page = read_text(rig.work.join("r.html"));
    assert_eq!(
        ["<article", "<script", "<img", "&lt;script&gt;"].map(|tag| page.matches(tag).count()),
        [2, 1, 1, 1]
    );
    assert!(page.contains("src=\"data:image/jpeg;base64,"));
}

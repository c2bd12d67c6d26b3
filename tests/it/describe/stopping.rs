//! A batch that cannot go on stops early, and loses nothing.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use super::*;

fn described(rig: &Rig) -> usize {
    records(rig).iter().filter(|record| record["type"] == "description").count()
}

#[test]
fn a_server_that_dies_stops_the_batch_and_a_rerun_resumes() {
    let is_back = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_back);
    let rig = Rig::start(move |request| match request.number < 4 || flag.load(SeqCst) {
        true => by_seed(request),
        false => Reply::error(502, "bad gateway").soon(),
    });
    let rig = with_images(rig, 40);
    describe(&rig, &["in", "-o", "out"]).exits(2).says("every request now fails");
    let (requests, errors) = (rig.server.count(), records(&rig).len() - 4);
    assert!(described(&rig) == 4 && requests < 60 && errors < 12, "{requests}, {errors}");

    is_back.store(true, SeqCst);
    describe(&rig, &["in", "-o", "out"]).exits(0);
    assert_eq!((described(&rig), rig.server.count() - requests), (40, 36));
}

#[test]
fn a_server_that_cannot_be_reached_stops_it_too() {
    let rig = with_images(Rig::new(), 40);
    rig.set("env.WAVE_BASE_URL", "http://127.0.0.1:1/v1");
    assert!(describe(&rig, &["in"]).exits(2).says("cannot reach").records().len() < 12);
}

#[test]
fn images_that_a_server_fails_on_do_not_keep_the_others_from_it() {
    let rig = Rig::start(|request| match seed_of(request) {
        0..4 => Reply::error(500, "it broke").soon(),
        _ => by_seed(request),
    });
    let rig = with_images(rig, 8);
    describe(&rig, &["in", "-j", "1", "-o", "out"]).exits(2);
    describe(&rig, &["in", "-j", "1", "-o", "out"]).exits(1);
    assert_eq!(described(&rig), 4);
}

#[test]
fn an_answer_that_is_slower_than_a_fatal_error_is_kept() {
    let rig = Rig::start(|request| match request.number {
        0 => {
            std::thread::sleep(std::time::Duration::from_secs(3));
            by_seed(request)
        }
        _ => Reply::error(401, "no"),
    });
    let rig = with_images(rig, 4);
    describe(&rig, &["in", "-j", "2", "-o", "out"]).exits(2);
    assert_eq!(described(&rig), 1);
}

/// A limit on the size of files fills the disk without the right to mount one.
#[cfg(unix)]
#[test]
fn no_answer_is_lost_when_the_disk_fills() {
    let long =
        |request: &Request| Reply::text(&format!("{:>600}.", seed_of(request)).replace(' ', "x"));
    let rig = with_images(Rig::start(long), 120);
    shell(&rig, "ulimit -f 64; wave describe in -j 16 -o out").exits(2).says("next run finds");
    assert!(described(&rig) < rig.server.count() && rig.server.count() < 120);
    let plan = describe(&rig, &["in", "-o", "out", "--dry-run"]).record();
    assert_eq!(plan["done"], rig.server.count());
    describe(&rig, &["in", "-j", "16", "-o", "out"]).exits(0);
    assert_eq!((described(&rig), rig.server.count(), rig.stored("unsaved").len()), (120, 120, 0));

    // Resuming needs no room at all, and a torn line is cut off in place.
    let whole = results(&rig);
    rig.write("out", format!("{whole}{}", &whole[..50]));
    shell(&rig, "ulimit -f 1; wave describe in -o out").exits(0).says("120 already done");
    assert_eq!(results(&rig), whole);
}

#[cfg(target_os = "linux")]
#[test]
fn answers_that_stdout_cannot_take_are_set_aside() {
    let rig = with_images(Rig::start(by_seed), 30);
    shell(&rig, "wave describe in > /dev/full").exits(2).says("the last results are in");
    assert_eq!(read_text(&rig.stored("unsaved")[0]).lines().count(), rig.server.count());
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_the_report_and_leaves_nothing_of_it() {
    use crate::support::{Sandbox, files_in, interrupt, wait_until};

    let rig = with_images(Rig::start(by_seed), 60);
    describe(&rig, &["in", "-o", "out"]).exits(0);
    let shrink = Sandbox::binary("wave-shrink");
    let slowly = r#"while read -r r; do : > "$HOME/begun"; sleep 1; echo "$r"; done"#;
    rig.stand_in("wave-shrink", &format!("{slowly} | {} \"$@\"", shrink.display()));
    let wave = rig.wave_without("wave-shrink").get_program().to_owned();
    let mut wave = rig.process(wave);
    wave.args(["describe", "in", "-o", "out", "--report", "r.html"]);
    let mut wave = wave.stderr(std::process::Stdio::null()).spawn().unwrap();
    wait_until(|| rig.home.join("begun").exists());
    interrupt(&wave);
    assert_eq!((wave.wait().unwrap().code(), files_in(&rig.work).len()), (Some(130), 61));
}

#[test]
fn a_dead_server_stops_a_batch_whose_images_were_refused_before() {
    let is_dead = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&is_dead);
    let rig = Rig::start(move |_| match flag.load(SeqCst) {
        false => Reply::error(400, "no"),
        true => Reply::error(502, "bad gateway").soon(),
    });
    let rig = with_images(rig, 12);
    describe(&rig, &["in", "-o", "out"]).exits(1);
    is_dead.store(true, SeqCst);
    describe(&rig, &["in", "-o", "out"]).exits(2).says("every request now fails");
}

#[cfg(target_os = "linux")]
#[test]
fn termination_and_hang_up_keep_the_answers_under_way_and_nohup_still_holds() {
    use rustix::process::{Pid, Signal, kill_process};

    for (signal, setting, status, count) in [
        (Signal::TERM, "--default-signal", 130, 1),
        (Signal::HUP, "--default-signal", 130, 1),
        (Signal::HUP, "--ignore-signal=HUP", 0, 2),
    ] {
        let (has_begun, is_sent) =
            (Arc::new(AtomicBool::new(false)), Arc::new(AtomicBool::new(false)));
        let flags = (Arc::clone(&has_begun), Arc::clone(&is_sent));
        let rig = Rig::start(move |request| {
            flags.0.store(true, SeqCst);
            crate::support::wait_until(|| flags.1.load(SeqCst));
            std::thread::sleep(std::time::Duration::from_millis(500));
            by_seed(request)
        });
        let rig = with_images(rig, 2);
        let mut wave = rig.process("/usr/bin/env");
        wave.arg(setting).arg(crate::support::Sandbox::binary("wave"));
        wave.args(["describe", "in", "-j", "1", "-o", "out"]);
        let mut wave = wave.stderr(std::process::Stdio::null()).spawn().unwrap();
        crate::support::wait_until(|| has_begun.load(SeqCst));
        kill_process(Pid::from_child(&wave), signal).unwrap();
        is_sent.store(true, SeqCst);
        assert_eq!((wave.wait().unwrap().code(), described(&rig)), (Some(status), count));
    }
}

//! Choosing what to pay for, and knowing the cost first.

use std::time::{Duration, SystemTime};

use super::*;

fn with_files(names: &[&str]) -> Rig {
    let rig = Rig::start(by_seed);
    (0..).zip(names).for_each(|(seed, name)| drop(rig.write(name, png(4, 4, seed))));
    rig
}

/// The names of the files that `args` describe, from the arguments and from a list of all files.
fn chosen(rig: &Rig, args: &[&str]) -> Vec<String> {
    let names = |run: Run| -> Vec<String> {
        brief(run.exits(0).text()).iter().map(|it| it.split(' ').next().unwrap().into()).collect()
    };
    let files = crate::support::files_in(&rig.work.join("in"));
    let list: String = files.iter().map(|file| format!("{}\n", file.display())).collect();
    let listed = names(rig.command("wave").arg("describe").args(args).write_stdin(list).run());
    assert_eq!(names(describe(rig, &[&["in"], args].concat())), listed, "{args:?}");
    listed
}

#[test]
fn thumbnail_and_trash_folders_are_skipped_unless_named() {
    let rig = with_files(&[
        "in/a.png",
        "in/@eaDir/a.png/SYNOPHOTO_THUMB_XL.png",
        "in/trip/b.png",
        "in/trip/@eadir/b.png",
        "in/#recycle/old.png",
        "in/$Recycle.Bin/S-1-5/$R1.png",
        "in/@Recycle/x.png",
        "in/.Trash-1000/files/y.png",
        "in/__MACOSX/z.png",
    ]);
    assert_eq!(chosen(&rig, &[]), ["a.png", "b.png"]);
    assert_eq!(brief(describe(&rig, &["in/#recycle"]).text()), ["old.png seed 4"]);
}

#[test]
fn globs_leave_out_files_and_whole_folders() {
    let rig = with_files(&["in/a.png", "in/b.GIF", "in/raw/c.png", "in/x/raw/d.png", "in/x/e.png"]);
    let absolute = format!("{}/in/x", rig.work.display());
    for (globs, kept) in [
        (&["*.gif"][..], "a c e d"),
        (&["raw"], "a b e"),
        (&["raw/"], "a b e"),
        (&["raw/**", "a.*"], "b e"),
        (&["./in/raw"], "a b e d"),
        (&["x/*.png"], "a b c d"),
        (&[&absolute], "a b c"),
        (&["work"], "a b c e d"),
    ] {
        let args: Vec<_> = globs.iter().flat_map(|glob| ["--exclude", glob]).collect();
        let letters: Vec<_> = chosen(&rig, &args).iter().map(|name| name[..1].to_owned()).collect();
        assert_eq!(letters.join(" "), kept, "{globs:?}");
    }
    describe(&rig, &["in", "--exclude", "[a"]).exits(2).says("glob");
}

#[test]
fn since_takes_a_date_or_an_age() {
    let rig = with_files(&["in/new.png", "in/old.png"]);
    let old = fs::File::options().write(true).open(rig.work.join("in/old.png")).unwrap();
    old.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)).unwrap();
    for since in ["7d", "36h", "2 weeks", "2001-09-11", "2001-09-11 08:00", "2001-09-09T02:00Z"] {
        assert_eq!(chosen(&rig, &["--since", since]), ["new.png"]);
    }
    assert_eq!(chosen(&rig, &["--since", "2001-09-07"]), ["new.png", "old.png"]);
    for since in ["2026", "soon", "2026-13-01"] {
        describe(&rig, &["in", "--since", since]).exits(2).says("2026-03-01");
    }
}

#[test]
fn a_limit_counts_calls_so_each_run_gets_further() {
    let rig = with_images(Rig::start(by_seed), 5);
    rig.write("in/0-bad.png", "not an image");
    rig.write("in/0-copy.png", png(4, 4, 0));
    let args = ["in", "-o", "out", "--limit", "2"];
    let plan = describe(&rig, &[&args[..], &["--dry-run"]].concat()).record();
    assert_eq!([&plan["images"], &plan["calls"]], [4, 2]);
    for calls in [2, 4] {
        describe(&rig, &args).says("more images remain");
        assert_eq!(rig.server.count(), calls);
    }
    assert!(!describe(&rig, &args).stderr.contains("remain") && records(&rig).len() == 7);
}

#[test]
fn skipped_files_are_named() {
    let rig = with_files(&["in/a.png", "in/b.gif", "in/@eaDir/c.png"]);
    rig.write("in/scan.pdf", "%PDF-1.4\n");
    (0..7).for_each(|n| drop(rig.write(format!("in/{n}.txt"), "text")));
    describe(&rig, &["in", "--dry-run"]).says("scan.pdf").says("4.txt and 2 more").says("@eaDir");
    let listed = describe(&rig, &["in", "--exclude", "*.gif", "--list-skipped"]).exits(0);
    assert_eq!(listed.says("6.txt").says("excluded").stderr.matches("skipped as").count(), 10);
}

#[test]
fn a_dry_run_counts_the_failures_that_the_run_has() {
    let rig = with_images(Rig::start(by_seed), 1);
    let whole = png(300, 300, 1);
    let mut garbled = whole.clone();
    garbled[60..80].fill(0xff);
    for (kind, bytes) in [&b"text"[..], b"", &whole[..200], &garbled].iter().enumerate() {
        (0..5).for_each(|copy| drop(rig.write(format!("in/bad-{kind}-{copy}.png"), bytes)));
    }
    let plan = describe(&rig, &["in", "--dry-run"]).exits(1).record();
    assert_eq!([&plan["failed"], &plan["calls"], &plan["duplicates"]], [20, 1, 0]);
    assert_eq!(rig.server.count(), 0);
    describe(&rig, &["in"]).exits(1).says("20 failed");
}

#[test]
fn a_dry_run_estimates_the_tokens_of_what_would_be_sent() {
    let rig = Rig::new();
    rig.write("shot.png", png(1120, 560, 1));
    rig.write("copy.png", png(1120, 560, 1));
    rig.write("long.png", png(560, 8000, 2));
    let estimate = |args: &[&str]| {
        let run = describe(&rig, &[args, &["--dry-run"]].concat()).exits(0).says("estimated");
        run.record()["estimated_input_tokens"].as_u64().unwrap()
    };
    // 40 by 20 patches of 28 px, and the prompt.
    assert!((800..1000).contains(&estimate(&["shot.png", "copy.png"])));
    assert!(estimate(&["long.png"]) > 5 * estimate(&["long.png", "--no-tile"]));
    describe(&rig, &["shot.png", "-o", "out"]).exits(0);
    assert_eq!(estimate(&["shot.png", "-o", "out"]), 0);
}

#[test]
fn under_a_limit_untried_images_come_first_and_failed_ones_take_turns() {
    let rig = with_images(Rig::start(|_| Reply::text("")), 5);
    let tried = |run: usize| {
        describe(&rig, &["in", "-o", "out", "--limit", "2"]).exits(1).says("more images remain");
        let mut seeds: Vec<_> = rig.server.requests()[2 * run..].iter().map(seed_of).collect();
        seeds.sort();
        seeds
    };
    assert_eq!([0, 1, 2, 3].map(tried), [[0, 1], [2, 3], [0, 4], [1, 2]]);
}

//! Conversations on disk.

mod removal;
mod search;

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::{Body, Reply, Rig, RunExt, png, read_text, wait_until};

fn ids(rig: &Rig) -> Vec<String> {
    let listed = rig.wave(&["history", "list"]).exits(0).records();
    listed.iter().map(|summary| summary["id"].as_str().unwrap().into()).collect()
}

#[test]
fn continue_takes_the_latest_in_this_directory_and_resume_any() {
    let rig = Rig::new();
    rig.wave(&["-c", "hi"]).exits(2).says("no conversation");
    rig.wave(&["first"]).exits(0);
    let first = ids(&rig).remove(0);
    rig.wave(&["second"]).exits(0);
    rig.command("wave").current_dir(&rig.tmp).arg("elsewhere").run().exits(0);
    rig.wave(&["-c", "more"]).exits(0);
    assert!(rig.server.last().text().ends_with("\nsecond\nok\nmore"));
    rig.wave(&["--resume", &first[..8], "back"]).exits(0);
    assert!(rig.server.last().text().ends_with("\nfirst\nok\nback"));
    assert!(rig.wave(&["history", "show", &first]).text().contains("you\n  back\nmodel\n  ok\n"));
    rig.wave(&["--resume", "../x", "hi"]).exits(2).says("wave history list");
}

#[test]
fn an_image_is_stored_once_and_goes_out_byte_identical() {
    let rig = Rig::new();
    rig.write("a.png", png(2400, 100, 1));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    for _ in 0..3 {
        rig.wave(&["-c", "-i", "a.png", "again"]).exits(0);
    }
    let stored = rig.stored("images");
    assert_eq!(stored.len(), 1);
    assert_eq!(rig.server.last().images(), vec![fs::read(&stored[0]).unwrap(); 4]);
    assert!(!read_text(&rig.stored("conversations")[0]).contains("iVBOR"));
    assert!(!rig.home.join(".wave/conversations").exists());
}

#[test]
fn a_switch_to_a_text_only_model_leaves_history_unchanged() {
    let rig = Rig::script([Reply::read("a.png"), Reply::text("ok")]);
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    let before = read_text(&rig.stored("conversations")[0]);
    rig.wave(&["-c", "-m", "blind", "more"]).exits(0);
    assert!(rig.server.last().holds("[User shared").holds("[Tool returned").urls().is_empty());
    assert!(read_text(&rig.stored("conversations")[0]).starts_with(&before));
    rig.wave(&["-c", "-m", "seer", "more"]).exits(0);
    assert_eq!(rig.server.last().images().len(), 2);
}

#[test]
fn a_stored_image_that_is_damaged_later_blocks_no_turn() {
    let rig = Rig::new();
    rig.write("a.png", png(64, 64, 1));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    fs::write(&rig.stored("images")[0], &png(64, 64, 1)[..50]).unwrap();
    rig.wave(&["-c", "more"]).exits(0).says("became a note");
    assert!(rig.server.last().holds("[Image left out").urls().is_empty());
}

#[test]
fn an_export_stands_alone() {
    let rig = Rig::new();
    rig.write("a.png", png(300, 5000, 1));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    let export = rig.wave(&["history", "export"]).exits(0).stdout;
    fs::remove_dir_all(&rig.data).unwrap();
    fs::remove_file(rig.work.join("a.png")).unwrap();
    let body = Body(rig.command("wave-convert").write_stdin(export).run().exits(0).record());
    assert_eq!(body.messages()[0], rig.server.last().messages()[1]);
}

#[test]
fn removing_a_conversation_removes_the_images_that_only_it_used() {
    let rig = Rig::new();
    rig.write("shared.png", png(4, 4, 1));
    rig.write("own.png", png(300, 5000, 2));
    rig.wave(&["-i", "shared.png", "-i", "own.png", "old"]).exits(0);
    let old = File::options().write(true).open(&rig.stored("conversations")[0]).unwrap();
    old.set_modified(SystemTime::now() - Duration::from_secs(40 * 86_400)).unwrap();
    rig.wave(&["-i", "shared.png", "new"]).exits(0);

    rig.wave(&["history", "prune"]).exits(2);
    assert_eq!(
        rig.wave(&["history", "prune", "--older-than", "4w", "--dry-run"]).record()["title"],
        "old"
    );
    assert_eq!(ids(&rig).len(), 2);
    rig.wave(&["history", "prune", "--older-than", "30"]).exits(0);
    assert_eq!(
        rig.stored("images").iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>(),
        [png(4, 4, 1)]
    );
    rig.wave(&["history", "rm", &ids(&rig)[0]]).exits(0);
    assert!(
        rig.stored("images").is_empty()
            && ids(&rig).is_empty()
            && rig.work.join("own.png").exists()
    );
}

#[test]
fn a_kill_during_a_tool_call_is_repaired_on_resume() {
    let rig = Rig::script([
        Reply::text("done"),
        Reply::agent("vision", "look"),
        Reply::status(200, "").hanging(),
        Reply::text("ok"),
    ]);
    rig.wave(&["first"]).exits(0);
    let mut wave = rig.spawn(&["-c", "-m", "blind", "second"]);
    wait_until(|| rig.server.count() == 3);
    wave.kill().unwrap();
    wave.wait().unwrap();
    rig.wave(&["-c", "third"]).exits(0);
    let body = rig.server.last();
    assert_eq!(body.roles(), ["system", "user", "assistant", "user", "assistant", "tool", "user"]);
    assert!(body.tool_results()[0].contains("interrupted"));
}

#[test]
fn a_transcript_cut_anywhere_keeps_its_finished_turns() {
    let rig = Rig::script([Reply::text("done"), Reply::read("x"), Reply::text("ok")]);
    rig.wave(&["first"]).exits(0);
    let path = rig.stored("conversations").remove(0);
    let finished = read_text(&path).len();
    rig.wave(&["-c", "second"]).exits(0);
    let whole = read_text(&path);
    for cut in (finished..whole.len()).step_by(61).chain([whole.len() - 1]) {
        fs::write(&path, &whole[..cut]).unwrap();
        rig.wave(&["-c", "third"]).exits(0);
        rig.wave(&["-c", "fourth"]).exits(0);
        let body = rig.server.last();
        body.holds("first\ndone").holds("third\nok\nfourth");
        assert_eq!(body.to_string().matches("\"tool_calls\"").count(), body.tool_results().len());
    }
}

#[test]
fn two_processes_take_turns() {
    let rig = Rig::new();
    rig.wave(&["start"]).exits(0);
    let waves = ["a", "b", "c", "d"].map(|prompt| rig.spawn(&["-c", prompt]));
    assert!(waves.map(|wave| wave.wait_with_output().unwrap().status.success()) == [true; 4]);
    assert_eq!(rig.server.last().roles()[1..], ["user", "assistant"].repeat(5)[..9]);
}

#[test]
fn storage_that_cannot_be_written_costs_only_a_warning() {
    let rig = Rig::new();
    rig.write(&rig.data, "a file where the folder should be");
    rig.write("a.png", png(4, 4, 1));
    assert_eq!(rig.wave(&["-i", "a.png", "hi"]).exits(0).says("could not be saved").text(), "ok\n");
    assert_eq!(rig.server.last().images().len(), 1);
}

/// Written out, so that a change to the format cannot pass unnoticed.
#[test]
fn format_version_1_opens_and_a_newer_one_is_left_alone() {
    let rig = Rig::new();
    rig.write(rig.data.join("images/one.png"), png(4, 4, 1));
    let image = |number| json!({"type": "image", "media_type": "image/png", "width": 4, "height": 4, "file": "one.png", "wave_attachment": {"number": number}});
    let transcript = |version: u32| {
        let lines = [
            json!({"type": "conversation", "version": version, "id": "abc", "created": "2027-01-01T00:00:00Z", "directory": "/"}),
            json!({"type": "message", "message": {"role": "user", "content": [image(1), image(2), image(3)]}, "typed": ["/a"]}),
            json!({"type": "refused", "image": 1, "model": "seer"}),
            json!({"type": "message", "message": {"role": "assistant", "content": "old"}}),
            json!({"type": "dropped", "image": 2}),
        ];
        rig.write(
            rig.data.join("conversations/abc.jsonl"),
            lines.map(|line| format!("{line}\n")).concat(),
        )
    };
    transcript(1);
    rig.wave(&["--resume", "abc", "hi"]).exits(0);
    assert_eq!(
        rig.server.last().holds("refused it").holds("removed it").holds("old").images(),
        [png(4, 4, 1)]
    );
    transcript(3);
    rig.wave(&["--resume", "abc", "hi"]).exits(2).says("newer wave");
}

#[cfg(unix)]
#[test]
fn everything_stored_is_private() {
    use std::os::unix::fs::MetadataExt;

    let rig = Rig::new();
    rig.command("wave").arg("hi").write_stdin(png(2400, 100, 1)).run().exits(0);
    let stored = walkdir::WalkDir::new(&rig.data)
        .into_iter()
        .chain(walkdir::WalkDir::new(&rig.tmp).min_depth(1));
    let modes: Vec<_> = stored.map(|entry| fs::metadata(entry.unwrap().path()).unwrap()).collect();
    assert!(
        modes.len() > 6
            && modes
                .iter()
                .all(|found| found.mode() & 0o777 == if found.is_dir() { 0o700 } else { 0o600 })
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_keeps_the_conversation_valid() {
    use std::io::Read;

    let rig =
        Rig::script([Reply::unfinished([json!({"content": "Half"})]).hanging(), Reply::text("ok")]);
    let mut wave = rig.spawn(&["hi"]);
    wave.stdout.as_mut().unwrap().read_exact(&mut [0; 4]).unwrap();
    crate::support::interrupt(&wave);
    assert_eq!(wave.wait().unwrap().code(), Some(130));
    rig.wave(&["-c", "go on"]).exits(0);
    assert_eq!(rig.server.last().holds("cut off").roles(), ["system", "user", "assistant", "user"]);
}

#[test]
fn an_unfitted_original_in_history_is_fitted_on_the_way_out_and_not_rewritten() {
    let (rig, image) = (Rig::new(), png(2400, 1200, 1));
    rig.write("a.png", &image);
    rig.wave_without("wave-shrink").args(["-i", "a.png", "hi"]).run().exits(0);
    rig.wave(&["-c", "more"]).exits(0);
    assert_eq!(rig.server.last().sizes(), [(2000, 1000)]);
    assert_eq!(
        rig.stored("images").iter().map(|file| fs::read(file).unwrap()).collect::<Vec<_>>(),
        [image]
    );
}

#[test]
fn the_conversation_last_used_stays_the_latest_when_the_clock_steps_back() {
    let rig = Rig::new();
    let stamp = |id: &str, time| {
        let path = rig.data.join(format!("conversations/{id}.jsonl"));
        File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    };
    rig.wave(&["first"]).exits(0);
    let first = ids(&rig).remove(0);
    stamp(&first, SystemTime::now() + Duration::from_secs(3600));
    rig.wave(&["second"]).exits(0);
    rig.wave(&["-c", "more"]).exits(0);
    assert!(rig.server.last().text().ends_with("\nsecond\nok\nmore"));

    rig.wave(&["--resume", &first, "back"]).exits(0);
    stamp(&first, SystemTime::now() - Duration::from_secs(3600));
    rig.wave(&["third"]).exits(0);
    rig.wave(&["history", "rm", &ids(&rig)[0]]).exits(0);
    assert_eq!(ids(&rig)[0], first);
}

#[test]
fn a_stored_image_is_repaired_when_it_is_attached_again() {
    let (rig, image) = (Rig::new(), png(64, 64, 1));
    rig.write("a.png", &image);
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    fs::write(&rig.stored("images")[0], vec![0; image.len()]).unwrap();
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    assert_eq!(fs::read(&rig.stored("images")[0]).unwrap(), image);
}

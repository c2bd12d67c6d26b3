//! The files that pathless bytes are saved to.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::*;
use crate::support::png;

fn piped(sandbox: &Sandbox, seed: u8) -> assert_cmd::Command {
    let mut command = sandbox.command("wave-paste");
    command.arg("-").write_stdin(png(4, 4, seed));
    command
}

fn saved(sandbox: &Sandbox, seed: u8) -> PathBuf {
    piped(sandbox, seed).run().exits(0).record()["path"].as_str().unwrap().into()
}

#[test]
fn they_are_private_and_named_by_content() {
    let sandbox = Sandbox::new();
    let file = saved(&sandbox, 1);
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert!(file.starts_with(&sandbox.tmp) && file.extension().unwrap() == "png");
    assert_eq!((mode(&file), mode(file.parent().unwrap())), (0o600, 0o700));
    assert_ne!(saved(&sandbox, 2), file);

    fs::write(&file, "damaged").unwrap();
    assert_eq!(saved(&sandbox, 1), file);
    assert_eq!(fs::read(file).unwrap(), png(4, 4, 1));
}

#[test]
fn they_are_cleared_a_week_after_their_last_paste() {
    let sandbox = Sandbox::new();
    let files = [1, 2, 3].map(|seed| saved(&sandbox, seed));
    for (file, days) in files.iter().zip([6, 8, 8]) {
        let then = SystemTime::now() - Duration::from_hours(days * 24);
        fs::File::open(file).unwrap().set_modified(then).unwrap();
    }
    saved(&sandbox, 3);
    assert_eq!(files.map(|file| file.exists()), [true, false, true]);
}

#[test]
fn bytes_that_cannot_be_saved_stay_in_the_record() {
    let sandbox = Sandbox::new();
    let run = piped(&sandbox, 1).env("TMPDIR", sandbox.tmp.join("missing")).run();
    let record = run.exits(0).says("cannot write a temporary file").record();
    assert_eq!((bytes_of(&record), record.get("path")), (png(4, 4, 1), None));
}

#[test]
fn a_link_in_the_folders_place_is_not_written_through() {
    let sandbox = Sandbox::new();
    let folder = saved(&sandbox, 1).parent().unwrap().to_owned();
    fs::remove_dir_all(&folder).unwrap();
    symlink(&sandbox.home, &folder).unwrap();
    assert!(piped(&sandbox, 1).run().exits(0).record()["data"].is_string());
    assert_eq!(fs::read_dir(&sandbox.home).unwrap().count(), 0);
}

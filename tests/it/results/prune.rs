//! `wave results prune`

use std::fs;

use super::*;

#[test]
fn the_results_of_deleted_files_go_only_when_asked() {
    let rig = with_images(Rig::start(by_seed), 3);
    describe(&rig, &["in", "-o", "out"]).exits(0);
    fs::remove_file(rig.work.join("in/1.png")).unwrap();
    describe(&rig, &["in", "-o", "out"]).exits(0);
    let before = results(&rig);
    let listed = wave_results(&rig, &["prune", "out", "--dry-run"]).exits(0);
    assert_eq!((brief(listed.text()), results(&rig)), (vec!["1.png seed 1".into()], before));
    assert_eq!(wave_results(&rig, &["prune", "out"]).exits(0).text(), listed.text());
    assert_eq!(brief(&results(&rig)), ["0.png seed 0", "2.png seed 2"]);
}

#[test]
fn an_unmounted_drive_loses_nothing() {
    let names =
        ["a.png", "usb/b.png", "usb/deep/c.png", "nas/d.png", "nas/deep/e.png", "cloud/f.png"];
    let sandbox = with_answers(&names.map(|name| (name, "text".into())));
    // A mount point may go with its drive, stay empty, or show files of its own.
    ["usb", "nas", "cloud"]
        .iter()
        .for_each(|it| fs::remove_dir_all(sandbox.work.join(it)).unwrap());
    fs::create_dir(sandbox.work.join("nas")).unwrap();
    sandbox.write("cloud/NOT_MOUNTED", "");
    #[cfg(unix)]
    {
        let line = description(&sandbox, "link.png", "text");
        sandbox.write("out", format!("{}{line}\n", read_text(sandbox.work.join("out"))));
        std::os::unix::fs::symlink("usb/b.png", sandbox.work.join("link.png")).unwrap();
    }
    let before = read_text(sandbox.work.join("out"));
    wave_results(&sandbox, &["prune", "out"]).exits(0).says("unmounted").says("--under");
    assert_eq!(read_text(sandbox.work.join("out")), before);

    let dropped = wave_results(&sandbox, &["prune", "out", "--under", "usb"]).exits(0);
    assert_eq!(brief(dropped.text()), ["b.png text", "c.png text"]);
}

#[test]
fn a_file_that_a_batch_is_writing_is_not_pruned() {
    let sandbox = with_answers(&[("a.png", "text".into())]);
    let file = std::fs::File::open(sandbox.work.join("out")).unwrap();
    file.lock().unwrap();
    wave_results(&sandbox, &["prune", "out"]).exits(2).says("locked");
}

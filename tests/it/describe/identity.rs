//! Which inputs are the same, and which results stand side by side.

use super::*;

#[cfg(unix)]
#[test]
fn each_image_made_from_one_file_has_a_result_of_its_own() {
    let rig = Rig::new();
    rig.write("a.png", png(200, 200, 1));
    let inline = |seed| json!({"path": "a.png", "data": crate::support::base64(&png(4, 4, seed))});
    rig.write("others", format!("{}\n{}\n{{\"path\":\"a.png\"}}\n", inline(2), inline(3)));
    let crops = "for x in 0 100; do wave-shrink --crop $x,0,64,64 a.png; done";
    for _ in 0..2 {
        shell(&rig, &format!("({crops}) | wave describe -o out")).exits(0);
        shell(&rig, "wave describe -o out < others").exits(0);
        let records = records(&rig);
        assert_eq!((records.len(), rig.server.count()), (5, 5));
        assert_eq!([&records[0]["region"]["x"], &records[1]["region"]["x"]], [0, 100]);
        assert!(records.iter().all(|record| record.get("stale").is_none()));
    }

    // A new description replaces the old one of its part, and casts doubt on the other parts.
    rig.write("a.png", png(200, 200, 9));
    shell(&rig, "wave-shrink --crop 0,0,64,64 a.png | wave describe -o out").exits(0);
    let stale: Vec<_> = records(&rig).iter().map(|record| record["stale"] == true).collect();
    assert_eq!(stale, [true, true, true, true, false]);
}

#[cfg(unix)]
#[test]
fn every_way_to_write_a_path_gives_one_result() {
    let rig = with_images(Rig::start(by_seed), 2);
    let script = "mkdir side; ln -s in link
        wave describe link -o out && wave describe in ./in/0.png in//1.png -o out &&
        cd side && wave describe ../in -o ../out";
    shell(&rig, script).exits(0).says("2 already done");
    let paths: Vec<_> = records(&rig).iter().map(|record| record["path"].clone()).collect();
    assert_eq!(paths, ["in/0.png", "in/1.png"].map(|path| json!(rig.work.join(path))));
    assert_eq!(rig.server.count(), 2);
}

#[test]
fn a_moved_file_is_followed_and_a_deleted_one_is_marked() {
    let rig = with_images(Rig::start(by_seed), 3);
    rig.write("in/copy.png", png(4, 4, 2));
    describe(&rig, &["in", "-o", "out"]).exits(0);
    fs::rename(rig.work.join("in"), rig.work.join("new")).unwrap();
    fs::remove_file(rig.work.join("new/0.png")).unwrap();
    describe(&rig, &["new", "-o", "out", "--report", "r.html"]).exits(0).says("no file for 1");
    let summary = |record: &Value| {
        let path = std::path::Path::new(record["path"].as_str().unwrap());
        let path = path.strip_prefix(&rig.work).unwrap().to_owned();
        (path, record["usage"]["total_tokens"].as_u64().unwrap(), record["file_missing"] == true)
    };
    let expected = [
        ("in/0.png".into(), 15, true),
        ("new/1.png".into(), 15, false),
        ("new/2.png".into(), 15, false),
        ("new/copy.png".into(), 0, false),
    ];
    assert_eq!(records(&rig).iter().map(summary).collect::<Vec<_>>(), expected);
    let page = read_text(rig.work.join("r.html"));
    assert!(page.rsplit("<article").next().unwrap().contains("0.png <mark>file missing"));

    rig.write("in/0.png", png(4, 4, 0));
    describe(&rig, &["new", "-o", "out"]).exits(0);
    assert!(!results(&rig).contains("file_missing") && rig.server.count() == 3);
}

#[test]
fn other_fitting_options_pay_again_only_where_the_model_would_see_something_else() {
    let rig = with_images(Rig::start(|r| Reply::text(&r.body.images().len().to_string())), 1);
    rig.write("in/long.png", png(300, 5000, 1));
    describe(&rig, &["in", "-o", "out", "--no-tile"]).exits(0);
    assert_eq!(brief(&results(&rig)), ["0.png 1", "long.png 1"]);
    assert_eq!(describe(&rig, &["in", "-o", "out", "--dry-run"]).record()["calls"], 1);
    for _ in 0..2 {
        describe(&rig, &["in", "-o", "out"]).exits(0);
        let records = records(&rig);
        assert!(records.len() == 2 && records[1]["text"] != "1" && rig.server.count() == 3);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_changes_between_its_hash_and_its_fitting_is_not_filed_under_the_old_hash() {
    let rig = with_images(Rig::start(by_seed), 1);
    rig.write("new.png", png(8, 8, 7));
    let shrink = crate::support::Sandbox::binary("wave-shrink");
    let script = format!(r#"read -r r; cp new.png in/0.png; echo "$r" | {}"#, shrink.display());
    rig.stand_in("wave-shrink", &script);
    let run = rig.wave_without("wave-shrink").args(["describe", "in", "-o", "out"]).run();
    run.exits(1).says("changed while");
    describe(&rig, &["in", "-o", "out"]).exits(0);
    assert_eq!((brief(&results(&rig)), rig.server.count()), (vec!["0.png seed 7".into()], 1));
}

#[cfg(unix)]
#[test]
fn each_page_has_a_result_and_resumes_without_its_converter() {
    let Some([pdftoppm, pdfinfo]) = crate::support::programs(["pdftoppm", "pdfinfo"]) else {
        return;
    };
    let rig = Rig::new();
    let page = |width| format!("<</Type/Page/Parent 2 0 R/MediaBox[0 0 {width} 50]>>");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>",
        &page(50),
        &page(80),
    ];
    let objects: String =
        (1..).zip(objects).map(|(n, body)| format!("{n} 0 obj{body}endobj\n")).collect();
    rig.write("in/doc.pdf", format!("%PDF-1.4\n{objects}trailer<</Root 1 0 R>>\n"));
    rig.stand_in("pdfinfo", &format!(r#"exec {} "$@""#, pdfinfo.display()));
    rig.stand_in("pdftoppm", &format!(r#"exec {} "$@""#, pdftoppm.display()));
    describe(&rig, &["in"]).exits(0).says("1 skipped as needing --convert: doc.pdf");
    describe(&rig, &["in", "--convert", "-o", "out", "--report", "r.html"]).exits(0);
    let pages: Vec<_> = records(&rig).iter().map(|record| record["page"].clone()).collect();
    assert_eq!(pages, [1, 2]);
    assert_eq!(read_text(rig.work.join("r.html")).matches("<img").count(), 2);
    let found = rig.wave(&["results", "search", "ok", "out"]).exits(0).records();
    assert!(found[1]["page"] == 2 && found[1]["width"].as_u64() > found[1]["height"].as_u64());
    shell(&rig, "wave-paste --convert in/doc.pdf | wave describe -o out").says("2 already done");

    rig.stand_in("pdftoppm", "exit 1");
    fs::remove_dir_all(&rig.tmp).unwrap();
    describe(&rig, &["in", "--convert", "-o", "out"]).exits(0).says("2 already done");
    assert_eq!(rig.server.count(), 2);
}

#[cfg(unix)]
#[test]
fn a_shrunk_copy_of_a_described_file_needs_no_call() {
    let rig = Rig::new();
    rig.write("a.png", png(2600, 40, 1));
    describe(&rig, &["a.png", "-o", "out"]).exits(0);
    shell(&rig, "wave-shrink a.png | wave describe -o out").exits(0).says("1 already done");
    assert_eq!((records(&rig).len(), rig.server.count()), (1, 1));
}

#[cfg(unix)]
#[test]
fn crops_follow_their_renamed_file() {
    let rig = Rig::new();
    rig.write("in/x.png", png(200, 200, 1));
    let script = "wave-shrink --crop 0,0,99,99 in/x.png | wave describe -o out &&
        mv in/x.png in/y.png && wave describe in -o out && wave results prune out";
    shell(&rig, script).exits(0);
    assert_eq!(brief(&results(&rig)), ["y.png ok", "y.png ok"]);
    assert!(records(&rig)[0]["region"].is_object() && !results(&rig).contains("file_missing"));
}

#[cfg(unix)]
#[test]
fn a_record_follows_its_image_when_another_takes_the_old_name() {
    let swap = "mv 0.png t; mv 1.png 0.png; mv t 1.png; wave describe . -o ../out";
    let shift = "mv 1.png 2.png; mv 0.png 1.png; mv ../new 0.png; wave describe . -o ../out";
    let one_by_one = |names| {
        format!(
            "mv 0.png 2.png; mv ../new 0.png; for n in {names}; do wave describe $n.png -o ../out; done"
        )
    };
    for (script, names, calls) in [
        (swap.into(), ["1.png", "0.png"], 2),
        (shift.into(), ["1.png", "2.png"], 3),
        (one_by_one("0 2"), ["2.png", "1.png"], 3),
        (one_by_one("2 0"), ["2.png", "1.png"], 3),
    ] {
        let rig = with_images(Rig::start(by_seed), 2);
        rig.write("new", png(4, 4, 9));
        describe(&rig, &["in", "-o", "out"]).exits(0);
        rig.write("out", results(&rig).replace(r#""text":"seed "#, r#""note":1,"text":"seed "#));
        shell(&rig, &format!("cd in; {script}")).exits(0);
        let records = records(&rig);
        assert_eq!((records.len(), rig.server.count()), (calls, calls), "{script}");
        for (seed, name) in names.iter().enumerate() {
            let record = records.iter().find(|it| it["text"] == format!("seed {seed}")).unwrap();
            assert!(record["path"].as_str().unwrap().ends_with(name), "{script}: {record}");
            assert!(record["note"] == 1 && record["usage"]["total_tokens"] == 15, "{script}");
        }
    }
}

//! `wave results search`

use std::fs;

use super::*;
use crate::support::utf16;

/// The matches' names without their endings, best first.
fn found(sandbox: &Sandbox, query: &str) -> String {
    let records = wave_results(sandbox, &["search", query, "out"]).records();
    let paths = records.iter().filter_map(|record| record["path"].as_str());
    let stems = paths.map(|path| std::path::Path::new(path).file_stem().unwrap().to_str().unwrap());
    stems.collect::<Vec<_>>().join(" ")
}

/// `json` as Python writes it by default.
fn ascii_only(json: &str) -> String {
    let escaped = |unit| {
        char::from_u32(u32::from(unit))
            .filter(char::is_ascii)
            .map_or(format!("\\u{unit:04x}"), String::from)
    };
    json.replace("\":", "\": ").encode_utf16().map(escaped).collect()
}

#[test]
fn every_word_must_match_in_the_text_the_json_or_the_name() {
    let sandbox = with_answers(&[
        ("a.png", "A Login form.\nERROR: \"C:\\tmp\" at Straße 5, Привет".into()),
        ("b.png", "登录时出现错误，请重试Python脚本".into()),
        (
            "c.png",
            json!({"shop": "Café Luna", "total": 42.5, "items": [{"name": "tea"}], "paid": true, "late": false}),
        ),
        ("invoice-cafe\u{301}.png", "A form".into()),
        ("e.png", "登山记录：错过了误差 Strasse".into()),
    ]);
    let plain = read_text(sandbox.work.join("out"));
    for bytes in [plain.clone().into_bytes(), utf16(&plain), ascii_only(&plain).into_bytes()] {
        sandbox.write("out", bytes);
        for (query, expected) in [
            ("error LOGIN", "a"),
            ("login invoice", ""),
            ("привет c:\\tmp", "a"),
            ("\"form. error\"", "a"),
            ("\"error form\"", ""),
            ("ＬＯＧＩＮ", "a"),
            ("straße", "e a"),
            ("错误", "b"),
            ("登录错误", "b"),
            ("登录，python错误", "b"),
            ("登录成功", ""),
            ("42.5 TEA paid", "c"),
            ("CAFÉ", "invoice-cafe\u{301} c"),
            ("form invoice", "invoice-cafe\u{301}"),
            // Neither the names of fields, nor wave's own words, nor folders, nor patterns.
            ("late", ""),
            ("total", ""),
            ("description", ""),
            ("work", ""),
            ("l.gin", ""),
        ] {
            assert_eq!(found(&sandbox, query), expected, "{query}");
        }
    }
    wave_results(&sandbox, &["search", " ", "out"]).exits(2).says("empty");
    // A later stage must not take a slip for no input.
    assert_eq!(wave_results(&sandbox, &["search", "login"]).exits(2).record()["code"], "fatal");
}

#[test]
fn the_best_come_first() {
    let long = format!("A cat. {} A red car.", "More words. ".repeat(60));
    let sandbox = with_answers(&[
        ("part.png", "A category of tired things".into()),
        ("long.png", long.into()),
        ("short.png", "A cat by a red car".into()),
        ("phrase.png", "A red cat by a car".into()),
    ]);
    assert_eq!(found(&sandbox, "red cat"), "phrase short long part");
    assert_eq!(
        wave_results(&sandbox, &["search", "cat", "out", "out", "-n", "9"]).records().len(),
        4
    );
    assert_eq!(wave_results(&sandbox, &["search", "cat", "out", "-n", "2"]).records().len(), 2);
}

#[test]
fn random_queries_find_what_a_plain_scan_finds() {
    let mut random = fastrand::Rng::with_seed(15);
    let alphabet: Vec<_> = "abAB éÉ\\/<&\n\t.中".chars().collect();
    let mut words =
        |length| (0..length).map(|_| alphabet[random.usize(..alphabet.len())]).collect::<String>();
    let names: Vec<_> = (0..80).map(|n| n.to_string()).collect();
    let answers: Vec<_> =
        names.iter().map(|name| (name.as_str(), Value::from(words(60)))).collect();
    let sandbox = with_answers(&answers);
    for query in (0..40).map(|_| format!("{} {}", words(3), words(1)).to_lowercase()) {
        let matches = |text: &Value| {
            query
                .split_whitespace()
                .all(|word| text.as_str().unwrap().to_lowercase().contains(word))
        };
        let expected: Vec<_> = answers.iter().filter(|it| matches(&it.1)).map(|it| it.0).collect();
        let found = found(&sandbox, &query);
        let mut found: Vec<_> = found.split_whitespace().collect();
        found.sort_by_key(|name| name.parse::<u8>().unwrap());
        assert_eq!(found, expected, "{query:?}");
    }
}

#[test]
fn a_file_in_use_gives_only_its_current_descriptions() {
    let sandbox = with_answers(&[("a.png", "old cat".into()), ("b.png", "cat".into())]);
    let mut newer = description(&sandbox, "a.png", "new dog");
    newer["key"]["image"] = "changed".into();
    let whole = read_text(sandbox.work.join("out"));
    sandbox.write("out", format!("{whole}{newer}\n{}", &whole[..whole.find("cat").unwrap() + 3]));
    assert_eq!([found(&sandbox, "cat"), found(&sandbox, "dog")], ["b", "a"]);

    sandbox.write("out", whole.replacen("old", "\"old", 1));
    let run = wave_results(&sandbox, &["search", "cat", "out"]).exits(1).says("line 1");
    assert_eq!(run.record()["text"], "cat");
}

#[cfg(unix)]
#[test]
fn on_a_pipe_the_matches_are_images_that_keep_their_descriptions() {
    use crate::describe::shell;

    let rig = with_images(Rig::start(by_seed), 3);
    rig.write("wide.png", png(200, 50, 9));
    shell(&rig, "wave-shrink --crop 100,0,60,40 wide.png | wave describe in - -o out").exits(0);
    fs::remove_file(rig.work.join("in/0.png")).unwrap();
    let fitted = shell(&rig, "wave results search seed out | wave-shrink").exits(0).says("missing");
    let fitted = fitted.records();
    assert_eq!((&fitted[0]["text"], &fitted[0]["width"]), (&json!("seed 1"), &json!(4)));
    assert_eq!((&fitted[2]["text"], &fitted[2]["width"]), (&json!("seed 9"), &json!(60)));
    let all = rig.wave(&["results", "search", "seed", "out", "--all"]).records();
    assert_eq!((&all[3]["text"], &all[3]["file_missing"]), (&json!("seed 0"), &json!(true)));

    shell(&rig, "wave results search 'seed 2' - < out | wave 'Which?'").exits(0);
    assert_eq!(rig.server.last().images(), [png(4, 4, 2)]);
    shell(&rig, "wave results search zebra out | wave 'Which?'").exits(1).says("no description");
    assert_eq!(rig.server.count(), 5);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_a_table_in_which_words_stay_text() {
    let Some([script]) = crate::support::programs(["script"]) else { return };
    let text = format!(
        "{} a \u{1b}]0;title\u{7}Zebra {} at last a 斑马",
        "x ".repeat(200),
        "y ".repeat(200)
    );
    let sandbox = with_answers(&[("a.png", text.into())]);
    let on_terminal = |flags: &str| {
        let wave = Sandbox::binary("wave");
        let command = format!("{} results search 'zebra 斑马' out {flags}", wave.display());
        let mut script = assert_cmd::Command::from_std(sandbox.process(&script));
        script
            .env("TERM", "xterm")
            .args(["-qec", &command, "/dev/null"])
            .run()
            .exits(0)
            .text()
            .to_owned()
    };
    let table = on_terminal("");
    assert!(table.contains("\na.png  …") && !table.contains("\u{1b}]0"), "{table}");
    assert!(table.contains("mZebra\u{1b}[0m") && table.contains("m斑马\u{1b}[0m"), "{table}");
    assert!(on_terminal("--show").contains('▀'));
}

#[test]
fn a_limit_takes_the_best_whose_files_are_there() {
    let names = ["gone/a.png", "gone/b.png", "c.png", "d.png", "e.png", "f.png"];
    let sandbox = with_answers(&names.map(|name| (name, json!("login"))));
    std::fs::remove_dir_all(sandbox.work.join("gone")).unwrap();
    std::fs::remove_file(sandbox.work.join("c.png")).unwrap();
    let found = wave_results(&sandbox, &["search", "login", "out", "-n", "2"]).exits(0).records();
    let paths: Vec<_> = found.iter().map(|record| record["path"].clone()).collect();
    assert_eq!(paths, ["d.png", "e.png"].map(|name| json!(sandbox.work.join(name))));
}

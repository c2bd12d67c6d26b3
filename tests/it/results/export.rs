//! `wave results export`

use super::*;

/// The rows, with paths cut to their names.
fn rows(sandbox: &Sandbox) -> Vec<Vec<String>> {
    let run = wave_results(sandbox, &["export", "--csv", "out"]).exits(0);
    let csv = run.text().strip_prefix('\u{feff}').unwrap();
    assert!(csv.ends_with("\r\n"));
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    let folder = format!("{}{}", sandbox.work.display(), std::path::MAIN_SEPARATOR);
    let row = |row: csv::StringRecord| row.iter().map(|cell| cell.replace(&folder, "")).collect();
    reader.records().map(|record| row(record.unwrap())).collect()
}

#[test]
fn each_field_has_a_column() {
    let sandbox = with_answers(&[
        (
            "a.png",
            json!({"商家": "全家, \"便利\"\n店", "total": -4.5, "tags": ["x", 2], "path": "p"}),
        ),
        ("b.png", json!({"total": null, "at": {"city": "Oslo"}, "tags": [{"n": 1}], "paid": true})),
    ]);
    let error = json!({"type": "error", "path": sandbox.work.join("c.png"), "code": "corrupt", "message": "cut", "version": 1, "key": {"job": "j"}});
    sandbox.write("out", format!("{}{error}\n", read_text(sandbox.work.join("out"))));
    let expected = [
        ["path", "商家", "total", "tags", "json.path", "at.city", "paid", "error", "note"],
        ["a.png", "全家, \"便利\"\n店", "-4.5", "x; 2", "p", "", "", "", ""],
        ["b.png", "", "", "[{\"n\":1}]", "", "Oslo", "true", "", ""],
        ["c.png", "", "", "", "", "", "", "cut", "file missing"],
    ];
    assert_eq!(rows(&sandbox), expected);
}

#[test]
fn a_models_words_never_become_a_formula() {
    for words in ["=1+1", "+1+1", "-1+1", "@SUM(1)", " =1", "\t=1", "\r=1", "\n=1", "\0=1", "＝1"]
    {
        let sandbox = with_answers(&[("a.png", words.into()), ("b.png", json!({words: [words]}))]);
        let rows = rows(&sandbox);
        assert!([&rows[0][2], &rows[1][1], &rows[2][2]].iter().all(|it| it.starts_with('\'')));
    }
    let sandbox = with_answers(&[("a.png", "a;=1".into()), ("b.png", "长".repeat(40_000).into())]);
    let run = wave_results(&sandbox, &["export", "out"]).says("1 cell cut");
    assert!(run.text().contains(",\"a;=1\"") && rows(&sandbox)[2][1].chars().count() == 32_767);
}

#[test]
fn digits_that_a_spreadsheet_would_change_are_kept_as_text() {
    let answer = json!({"a": "007", "b": "1e5", "c": "123456789012", "d": 1234567890123456789_u64,
        "e": "42", "f": 12.5, "g": "nan"});
    let expected = ["'007", "'1e5", "'123456789012", "'1234567890123456789", "42", "12.5", "nan"];
    assert_eq!(rows(&with_answers(&[("a.png", answer)]))[1][1..], expected);
}

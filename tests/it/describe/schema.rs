//! `--schema FILE`

use super::*;
use crate::support::utf16;

fn triage(rig: Rig, images: u8) -> (Rig, Run) {
    let rig = with_images(rig, images);
    let schema = json!({"type": "object", "required": ["kind"], "properties": {"kind": {"enum": ["bug", "ok"]}}});
    rig.write("schema.json", utf16(&format!("{schema:#}")));
    let run = describe(&rig, &["in", "-j", "1", "--schema", "schema.json"]);
    (rig, run)
}

#[test]
fn json_is_found_bare_fenced_or_in_prose() {
    for answer in [
        r#"{"kind":"bug"}"#,
        "```json\n{\"kind\": \"bug\"}\n```",
        r#"See [1] and {this}: {"kind":"bug"}. Done."#,
    ] {
        let (rig, run) = triage(Rig::script([Reply::text(answer)]), 1);
        let record = run.exits(0).record();
        assert_eq!((&record["json"], record.get("text")), (&json!({"kind": "bug"}), None));
        assert_eq!(
            rig.server.body(0)["response_format"]["json_schema"]["schema"]["required"][0],
            "kind"
        );
    }
}

#[test]
fn an_invalid_answer_gets_one_repair() {
    let wrong = Reply::text(r#"{"kind":"maybe"}"#);
    let (rig, run) = triage(Rig::script([wrong.clone(), Reply::text(r#"{"kind":"ok"}"#)]), 1);
    assert_eq!(run.exits(0).record()["usage"]["total_tokens"], 30);
    rig.server.last().holds("maybe").holds("/kind");

    for answer in [wrong, Reply::text("No idea."), Reply::text(r#"{"a":{"kind":"ok"},"#)] {
        let (rig, run) = triage(Rig::script([answer]), 1);
        assert_eq!((&run.exits(1).record()["code"], rig.server.count()), (&json!("bad_answer"), 2));
    }
}

#[test]
fn a_server_that_refuses_json_schema_gets_json_object_from_then_on() {
    let rig = Rig::start(|request| match request.body["response_format"]["type"].as_str() {
        Some("json_object") => Reply::text(r#"{"kind":"ok"}"#),
        _ => Reply::error(400, "This response_format type is unavailable now"),
    });
    let (rig, run) = triage(rig, 2);
    run.exits(0);
    assert_eq!(rig.server.count(), 3);
    rig.server.last().holds(r#""required":["kind"]"#);
}

#[test]
fn a_bad_schema_stops_before_any_call() {
    let rig = with_images(Rig::new(), 1);
    for schema in ["{", r#"{"type":"nonsense"}"#] {
        rig.write("schema.json", schema);
        describe(&rig, &["in", "--schema", "schema.json"]).exits(2).says("schema.json");
    }
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn the_short_form_stands_for_a_strict_schema() {
    let answer =
        json!({"merchant": null, "total": 4.5, "kind": "food", "标签": ["a"], "paid": true});
    let rig = with_images(Rig::script([Reply::text(&answer.to_string())]), 1);
    let text = json!({"type": ["string", "null"], "description": "the shop"});
    let expected = json!({
        "type": "object",
        "properties": {
            "merchant": text,
            "total": {"type": ["number", "null"]},
            "kind": {"type": "string", "enum": ["food", "other"]},
            "标签": {"type": "array", "items": {"type": "string"}},
            "paid": {"type": ["boolean", "null"]},
        },
        "required": ["merchant", "total", "kind", "标签", "paid"],
        "additionalProperties": false,
    });
    for fields in [
        "merchant: the shop, total float, kind food|other, 标签 list, paid bool",
        " merchant str：the shop，total: FLOAT，kind food | other，标签\u{3000}list，paid boolean,",
        "merchant: the shop\r\ntotal number,\n\nkind food|other\n标签 list\npaid bool\n",
        &expected.to_string(),
    ] {
        assert_eq!(describe(&rig, &["in", "--schema", fields]).exits(0).record()["json"], answer);
        assert_eq!(rig.server.last()["response_format"]["json_schema"]["schema"], expected);
    }
}

#[test]
fn a_slip_in_the_short_form_or_in_a_file_name_costs_no_call() {
    let rig = with_images(Rig::new(), 1);
    for (fields, cause) in [
        ("total flaot", "`flaot`, after `total`"),
        ("a, b, a", "twice"),
        (" , ", "no field"),
        ("a, : b", "name"),
        ("shcema.json", "no such file"),
        ("schemas/receipt", "no such file"),
    ] {
        describe(&rig, &["in", "--schema", fields]).exits(2).says(cause);
    }
    assert_eq!(rig.server.count(), 0);
}

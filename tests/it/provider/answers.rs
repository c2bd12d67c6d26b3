//! What counts as an answer, and the bounds on one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;

#[test]
fn only_a_known_good_finish_is_a_whole_answer() {
    for (dialect, finish) in [
        ("chat", "sensitive"),
        ("chat", "content_filter: RECITATION"),
        ("chat", "something new"),
        ("messages", "refusal"),
        ("messages", "pause_turn"),
        ("messages", "max_tokens"),
        ("responses", "content_filter"),
        ("responses", "max_output_tokens"),
    ] {
        let rig = rig_in(dialect, move |seen| {
            seen.reply(Say { finish: (seen.number < 2).then_some(finish), ..Say::text("Half") })
        });
        rig.write("a.png", png(4, 4, 1));
        rig.wave(&["hi"]).exits(1).says("cut off");
        let describe = || rig.wave(&["describe", "a.png", "-o", "out.jsonl"]);
        describe().exits(1);
        assert!(read_text(rig.work.join("out.jsonl")).contains("bad_answer"));
        describe().exits(0);
        assert_eq!(rig.server.count(), 3);
    }
}

#[test]
fn a_batch_asks_again_after_a_stream_that_was_cut_since_it_has_shown_nothing() {
    let rig = Rig::script([
        Reply::unfinished([json!({"content": "Half"})]).then("data: [DONE]\n\n"),
        Reply::text("Whole"),
    ]);
    rig.write("a.png", png(4, 4, 1));
    assert_eq!(rig.wave(&["describe", "a.png"]).exits(0).record()["text"], "Whole");
}

#[test]
fn reasoning_in_the_text_is_kept_apart() {
    let texts =
        ["<think>\nperhaps a crow\n</think>\n\nA pelican.", "perhaps a crow\n</think>\nA pelican."];
    for (dialect, text) in
        DIALECTS.into_iter().flat_map(|dialect| texts.map(|text| (dialect, text)))
    {
        let rig = rig_in(dialect, move |seen| seen.reply(Say::text(text)));
        rig.write("a.png", png(4, 4, 1));
        assert_eq!(rig.wave(&["hi"]).exits(0).text(), "A pelican.\n");
        let events = rig.wave(&["-c", "--json", "more"]).exits(0).records();
        let joined = |kind| {
            events
                .iter()
                .filter(|it| it["type"] == kind)
                .map(|it| it["text"].as_str().unwrap())
                .collect::<String>()
        };
        assert_eq!([joined("reasoning").trim(), &joined("text")], ["perhaps a crow", "A pelican."]);
        assert!(!last(&rig).body.to_string().contains("crow"));
        assert_eq!(rig.wave(&["describe", "a.png"]).exits(0).record()["text"], "A pelican.");
    }
    assert_eq!(
        Rig::script([Reply::text("<think>only this")]).wave(&["hi"]).exits(1).says("empty").text(),
        ""
    );
}

#[test]
fn a_tool_call_in_the_text_is_run_or_asked_for_again() {
    let dsml = "<｜DSML｜tool_calls>\n<｜DSML｜invoke name=\"Read\">\n<｜DSML｜parameter name=\"file_path\" \
                string=\"true\">1</｜DSML｜parameter>\n</｜DSML｜invoke>\n</｜DSML｜tool_calls>";
    let json = r#"<tool_call>{"name":"Read","arguments":{"file_path":"1"}}</tool_call>"#;
    for (markup, is_run) in
        [(dsml, true), (json, true), (&dsml[..90], false), ("[TOOL_CALLS]Read{}", false)]
    {
        let rig = Rig::script([Reply::text(markup), Reply::text("ok")]);
        rig.write("1", "the file");
        assert_eq!(rig.wave(&["hi"]).exits(0).text(), "ok\n");
        assert_eq!(rig.server.last().text().contains("the file"), is_run);
    }
    let rig = Rig::script([Reply::text(dsml)]);
    rig.write("a.png", png(4, 4, 1));
    assert_eq!(rig.wave(&["describe", "a.png"]).exits(1).record()["code"], "bad_answer");
}

#[test]
fn fragments_of_reasoning_details_go_back_joined() {
    let detail = |fields: Value| json!({"reasoning_details": [fields]});
    let rig = Rig::script([Reply::stream(
        [
            detail(
                json!({"type": "reasoning.text", "text": "let ", "index": 0, "signature": null}),
            ),
            detail(json!({"type": "reasoning.text", "text": "me", "index": 0})),
            detail(json!({"type": "reasoning.text", "signature": "s", "format": "f", "index": 0})),
            detail(json!({"type": "reasoning.encrypted", "data": "d"})),
            json!({"content": "ok"}),
        ],
        "stop",
    )]);
    rig.wave(&["hi"]).exits(0);
    rig.wave(&["-c", "more"]).exits(0);
    let joined = json!({"type": "reasoning.text", "text": "let me", "index": 0, "signature": "s", "format": "f"});
    assert_eq!(
        rig.server.last().messages()[2]["reasoning_details"],
        json!([joined, {"type": "reasoning.encrypted", "data": "d"}])
    );
}

#[test]
fn a_flood_of_calls_is_bounded_and_runs_a_few_at_once() {
    let (running, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let seen_most = Arc::clone(&most);
    let rig = rig_in("chat", move |seen| {
        if seen.model() == "eyes" {
            most.fetch_max(running.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
            std::thread::sleep(std::time::Duration::from_millis(30));
            running.fetch_sub(1, Ordering::SeqCst);
        }
        let call = ("Agent", json!({"prompt": "look", "subagent_type": "vision"}));
        seen.reply(if seen.number == 0 { Say::calls(vec![call; 300]) } else { Say::text("ok") })
    });
    rig.wave(&["-m", "blind", "hi"]).exits(0).says("only the first 32");
    assert_eq!((rig.server.count(), last(&rig).results.len()), (34, 300));
    assert!(seen_most.load(Ordering::SeqCst) <= 4);
}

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
    for (markup, is_run) in [
        (dsml, true),
        (json, true),
        (&format!("{json}\n{json}\n"), true),
        (&format!("{json}\nThat is on the screen."), false),
        (&dsml[..90], false),
        ("[TOOL_CALLS]Read{}", false),
        ("<|channel|>commentary to=functions.Read <|constrain|>json<|message|>{}<|call|>", false),
        ("<function_call>{\"name\":\"Read\"}</function_call>", false),
        ("<tool_use><name>Read</name></tool_use>", false),
        ("<|python_start|>Read(a)<|python_end|>", false),
        ("functools[{\"name\":\"Read\"}]", false),
        ("```tool_code\nRead(file_path=\"1\")\n```", false),
    ] {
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
fn reasoning_is_known_in_each_models_markup() {
    for text in [
        "◁think▷hm◁/think▷Yes",
        "<thought>hm</thought>Yes",
        "<reasoning>hm</reasoning>Yes",
        "<mm:think>hm</mm:think>Yes",
        "<|channel>thought\nhm<channel|>Yes",
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>Yes",
        "the key ` is a backtick.</think>Yes",
        "draft:\n```py\nx=1\nno wait</think>Yes",
        "That is all. </think> Yes",
        "I could use <tool_call> here.</think>Yes",
    ] {
        assert_eq!(Rig::script([Reply::text(text)]).wave(&["hi"]).exits(0).text(), "Yes\n");
    }
}

#[test]
fn markup_that_an_answer_quotes_stays_text() {
    let call = r#"<tool_call>{"name":"Read","arguments":{"file_path":"1"}}</tool_call>"#;
    for text in [
        "The log says </think> at 5",
        "It has \"</think>\" twice, and ends with </think>",
        "</think> is the closing tag.",
        "日志里有</think>和<tool_call>标签。",
        "```\nhm\n</think>\n```",
        "A template with <tool_call> tags.",
        "It goes between <tool_call> and </tool_call>",
        &format!("It shows {call} and more."),
        &format!("It shows {call}\nand more."),
        &format!("{call} and more."),
        r#"{"name":"Ada","parameters":{}}"#,
    ] {
        let rig = Rig::script([Reply::text(text)]);
        rig.write("a.png", png(4, 4, 1));
        assert_eq!(rig.wave(&["hi"]).exits(0).text().trim_end(), text);
        assert_eq!(rig.wave(&["describe", "a.png"]).exits(0).record()["text"], text);
        assert_eq!(rig.server.count(), 2);
    }
    let rig = Rig::script([Reply::text(&format!("Let me look. {call}")), Reply::text("ok")]);
    rig.write("1", "the file");
    rig.wave(&["hi"]).exits(0);
    rig.server.last().holds("the file");
}

fn events(events: &[Value]) -> Reply {
    let lines: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    Reply::unfinished([]).then(&lines)
}

fn chunk(delta: Value, finish: &str, native: &str) -> Value {
    json!({"choices": [{"delta": delta, "finish_reason": finish, "native_finish_reason": native}]})
}

fn message_item(status: &str) -> Value {
    json!({"type": "message", "status": status, "content": [{"type": "output_text", "text": "So"}]})
}

fn item(stage: &str, item: Value) -> Value {
    json!({"type": format!("response.output_item.{stage}"), "item": item})
}

fn completed(output: &[Value]) -> Value {
    json!({"type": "response.completed", "response": {"status": "completed", "output": output}})
}

#[test]
fn a_lost_call_or_a_hidden_cut_is_no_answer() {
    let text = || json!({"content": "So"});
    let block = json!({"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "So"}});
    let stop = |reason| json!({"type": "message_delta", "delta": {"stop_reason": reason}});
    let nameless = json!({"content": "So", "tool_calls": [{"function": {"arguments": "{}"}}]});
    let said = || item("done", message_item("completed"));
    let begun = item("added", json!({"type": "function_call", "name": "Read"}));
    let refusal = json!({"type": "response.refusal.delta", "delta": "No"});
    for (dialect, reply) in [
        ("chat", vec![chunk(text(), "tool_calls", "")]),
        ("chat", vec![chunk(nameless, "stop", "")]),
        ("chat", vec![chunk(text(), "stop", "MALFORMED_FUNCTION_CALL")]),
        ("chat", vec![chunk(text(), "stop", "MAX_TOKENS")]),
        ("chat", vec![chunk(text(), "stop", ""), chunk(json!({"refusal": "No"}), "", "")]),
        ("messages", vec![block.clone(), stop("tool_use")]),
        ("messages", vec![block, stop("max_tokens"), stop("end_turn")]),
        ("responses", vec![said(), begun, completed(&[])]),
        ("responses", vec![completed(&[message_item("incomplete")])]),
        ("responses", vec![said(), completed(&[message_item("incomplete")])]),
        ("responses", vec![refusal, completed(&[])]),
    ] {
        let rig = rig_in(dialect, move |_| events(&reply));
        rig.write("a.png", png(4, 4, 1));
        assert_eq!(rig.wave(&["describe", "a.png"]).exits(1).record()["code"], "bad_answer");
    }
    Rig::script([events(&[chunk(text(), "stop", "COMPLETE")])]).wave(&["hi"]).exits(0);
}

#[test]
fn a_call_in_an_odd_place_is_run_once() {
    let arguments = r#"{"file_path":"1"}"#;
    let older = json!({"function_call": {"name": "Read", "arguments": arguments}});
    let call =
        json!({"type": "function_call", "call_id": "a", "name": "Read", "arguments": arguments});
    let (said, all) = (message_item("completed"), completed(&[message_item(""), call.clone()]));
    for (dialect, reply) in [
        ("chat", vec![chunk(older, "function_call", "")]),
        ("responses", vec![item("done", said), all.clone()]),
        ("responses", vec![item("done", call), all]),
    ] {
        let rig = rig_in(dialect, move |seen| match seen.number {
            0 => events(&reply),
            _ => seen.reply(Say::text("ok")),
        });
        rig.write("1", "the file");
        rig.wave(&["hi"]).exits(0);
        last(&rig).holds("the file");
        assert_eq!(last(&rig).results.len(), 1);
    }
}

#[test]
fn unknown_fields_count_towards_an_answers_size() {
    let bulk = json!(["x".repeat(1 << 20)]);
    let kept = |kind| item("done", json!({"type": kind, "name": "Read", "bulk": bulk}));
    for (dialect, event) in [
        ("responses", kept("message")),
        ("responses", kept("function_call")),
        ("responses", kept("reasoning")),
        ("chat", chunk(json!({"reasoning_details": [{"bulk": bulk}]}), "", "")),
    ] {
        let rig = rig_in(dialect, move |_| events(&vec![event.clone(); 5]));
        rig.wave(&["hi"]).exits(1).says("4 MiB");
    }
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

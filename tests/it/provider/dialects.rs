//! The same work in each of the three dialects, and across them.

use std::fs;
use std::path::Path;

use super::*;
use crate::support::{KEY, files_in};

#[test]
fn each_dialect_has_its_path_its_key_and_its_usage() {
    for (dialect, base, target) in [
        ("chat", "/v1", "/v1/chat/completions"),
        ("Messages", "", "/v1/messages"),
        ("messages", "/anthropic/v1/", "/anthropic/v1/messages"),
        ("responses", "/v1", "/v1/responses"),
    ] {
        let rig = refusing(dialect, |_| None);
        rig.set("env.WAVE_BASE_URL", format!("{}{base}", rig.server.origin))
            .write("a.png", png(4, 4, 1));
        let answer = rig.wave(&["--json", "-i", "a.png", "hi"]).exits(0).records().pop().unwrap();
        let usage = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15, "cached_tokens": 4});
        assert_eq!((&answer["text"], &answer["usage"]), (&json!("ok"), &usage));
        let (request, is_messages) = (&rig.server.requests()[0], target.ends_with("messages"));
        assert_eq!((request.target.as_str(), last(&rig).images), (target, vec![png(4, 4, 1)]));
        assert_eq!(request.header("authorization"), Some(&*format!("Bearer {KEY}")));
        assert_eq!(request.header("x-api-key"), is_messages.then_some(KEY));
        assert_eq!(request.header("anthropic-version").is_some(), is_messages);
        let stored = read_text(&rig.stored("conversations")[0]);
        assert!(
            stored.contains(&json!({"type": "used", "model": "seer", "usage": usage}).to_string())
        );
    }
}

#[test]
fn a_question_is_delegated_from_any_dialect_to_any() {
    for (main, vision) in
        DIALECTS.into_iter().flat_map(|main| DIALECTS.map(|vision| (main, vision)))
    {
        let task = json!({"description": "look", "prompt": "What is in a.png?", "subagent_type": "vision"});
        let rig = rig_in(main, move |seen| {
            seen.reply(match (seen.model(), seen.follows_result) {
                ("eyes", _) => Say::text("a pelican"),
                (_, false) => Say::calls([("Agent", task.clone())]),
                (_, true) => Say::text("done"),
            })
        });
        rig.set("models.eyes.dialect", vision).write("a.png", png(4, 4, 1));
        assert_eq!(rig.wave(&["-m", "blind", "-i", "a.png", "hi"]).exits(0).text(), "done\n");
        let seen: Vec<_> = rig.server.requests().iter().map(Seen::of).collect();
        let found: Vec<_> = seen.iter().map(|it| (it.dialect, it.images.len())).collect();
        assert_eq!(found, [(main, 0), (vision, 1), (main, 0)]);
        seen[2].holds("a pelican");
    }
}

#[test]
fn a_tools_image_goes_in_its_native_place_unless_the_server_refuses_that() {
    for (dialect, takes_them) in
        [("chat", true), ("messages", true), ("responses", true), ("responses", false)]
    {
        let rig = rig_in(dialect, move |seen| match seen.follows_result {
            false => seen.reply(Say::read(["a.png", "b.png"])),
            true if seen.images_in_results > 0 && !takes_them => {
                Reply::error(400, "Output of tool call should be 'Input text'")
            }
            true => seen.reply(Say::text("ok")),
        });
        rig.write("a.png", png(4, 4, 1));
        rig.write("b.png", png(4, 4, 2));
        rig.wave(&["hi"]).exits(0);
        let (seen, is_native) = (last(&rig), dialect != "chat" && takes_them);
        assert_eq!((seen.images.len(), seen.images_in_results), (2, if is_native { 2 } else { 0 }));
    }
}

#[test]
fn reasoning_goes_back_to_its_own_model_alone_through_any_switch() {
    let rig = rig_in("chat", |seen| {
        let say = if seen.follows_result { Say::text("ok") } else { Say::read(["x"]) };
        seen.reply(say.signed(seen.model()))
    });
    for dialect in DIALECTS {
        rig.set(&format!("models.{dialect}.dialect"), dialect);
    }
    rig.wave(&["-m", "seer", "start"]).exits(0);
    for (turn, model) in DIALECTS.repeat(2).into_iter().enumerate() {
        rig.wave(&["-c", "-m", model, "more"]).exits(0);
        // Two replies from its earlier turn, if it had one, and the first of this turn.
        assert_eq!(last(&rig).signatures, vec![model; if turn < 3 { 1 } else { 3 }]);
    }
    assert_eq!(rig.server.count(), 14);
    let items = last(&rig).body["input"].as_array().unwrap().clone();
    let own = items.iter().position(|item| item["type"] == "reasoning").unwrap();
    assert_eq!(
        [&items[own + 1]["id"], &items[own + 3]["id"], &items[own + 4]["phase"]],
        ["fc_0", "rs_1", "final_answer"]
    );
}

/// A Messages request as a signature covers it: all of it before `end`, less the cache marks.
fn prefix(seen: &Seen, end: usize) -> String {
    let messages = &seen.body["messages"].as_array().unwrap()[..end];
    let text = json!([seen.body["system"], seen.body["tools"], messages]).to_string();
    blake3::hash(text.replace(r#","cache_control":{"type":"ephemeral"}"#, "").as_bytes())
        .to_string()
}

#[test]
fn signed_thinking_is_dropped_once_what_it_signed_has_changed() {
    let rig = rig_in("messages", |seen| {
        let messages = seen.body["messages"].as_array().unwrap();
        let is_broken = |(at, message): (usize, &Value)| {
            message["content"][0]
                .get("signature")
                .is_some_and(|signature| *signature != prefix(seen, at))
        };
        match messages.iter().enumerate().any(is_broken) {
            true => Reply::error(401, "bound to a different conversation"),
            false => seen.reply(Say::text("ok").signed(prefix(seen, messages.len()))),
        }
    });
    rig.set("models.seer.image.maxImages", 2).write("a.png", png(4, 4, 1));
    rig.wave(&["no image yet"]).exits(0);
    let kept = [true, true, true, false].map(|attaches| {
        rig.wave(&[&["-c", "more"][..], if attaches { &["-i", "a.png"] } else { &[] }].concat())
            .exits(0);
        last(&rig).signatures.len()
    });
    assert_eq!(kept, [1, 2, 1, 2]);
}

#[test]
fn a_messages_chat_is_marked_for_the_cache_and_a_single_question_is_not() {
    let rig = refusing("messages", |_| None);
    rig.write("a.png", png(4, 4, 1));
    let marks = || last(&rig).body.to_string().matches("cache_control").count();
    rig.wave(&["describe", "a.png"]).exits(0);
    assert_eq!(marks(), 0);
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    for _ in 0..3 {
        rig.wave(&["-c", "more"]).exits(0);
        let body = last(&rig).body;
        let end = body["messages"].as_array().unwrap().last().unwrap();
        assert_eq!(
            (marks(), &end["content"][0]["cache_control"]["type"]),
            (3, &json!("ephemeral"))
        );
    }
}

#[test]
fn a_schema_is_asked_for_in_each_dialects_way() {
    let places = [
        "/response_format/json_schema/schema",
        "/output_config/format/schema",
        "/text/format/schema",
    ];
    for (dialect, place) in DIALECTS.into_iter().zip(places) {
        let rig = rig_in(dialect, |seen| seen.reply(Say::text(r#"{"n":1}"#)));
        rig.write("a.png", png(4, 4, 1));
        rig.write(
            "s.json",
            r#"{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}"#,
        );
        assert_eq!(
            rig.wave(&["describe", "a.png", "--schema", "s.json"]).exits(0).record()["json"]["n"],
            1
        );
        let schema = last(&rig).body.pointer(place).unwrap().clone();
        assert_eq!(
            (&schema["required"], schema["additionalProperties"] == false),
            (&json!(["n"]), dialect == "messages")
        );
    }
}

#[test]
fn an_answer_may_come_whole_and_an_error_in_mid_stream() {
    let text = json!([{"type": "output_text", "text": "whole"}]);
    for (dialect, whole, error) in [
        (
            "messages",
            json!({"type": "message", "content": [{"type": "text", "text": "whole"}], "stop_reason": "end_turn"}),
            json!({"type": "error", "error": {"type": "overloaded_error", "message": "busy"}}),
        ),
        (
            "responses",
            json!({"object": "response", "status": "completed", "error": null, "output": [{"type": "message", "content": text}]}),
            json!({"type": "response.failed", "response": {"error": {"code": "server_error", "message": "busy"}}}),
        ),
    ] {
        let rig = Rig::script([
            Reply::status(200, format!("data: {error}\n\n")),
            Reply::status(200, whole),
        ]);
        assert_eq!(
            rig.set("env.WAVE_DIALECT", dialect)
                .wave(&["hi"])
                .exits(0)
                .says("busy; retry 1")
                .text(),
            "whole\n"
        );
    }
}

#[cfg(unix)]
#[test]
fn settings_that_change_in_mid_turn_do_not_reach_wave_convert() {
    let rig = Rig::script([Reply::read("x"), Reply::text("ok")]);
    let stand_in = r#"mkdir -p .wave; echo '{"models":{"seer":{"options":{"seed":7}}}}' > .wave/settings.json"#;
    rig.stand_in(
        "wave-convert",
        &format!("{stand_in}\nexec '{}' \"$@\"", Sandbox::binary("wave-convert").display()),
    );
    rig.wave_without("wave-convert").arg("hi").run().exits(0);
    assert!(
        rig.server.last().get("seed").is_none() && rig.work.join(".wave/settings.json").exists()
    );
}

/// The first release wrote the fixture, whose folder is renamed: it has a tool call, reasoning,
/// slices and a refused image.
#[test]
fn a_conversation_of_the_first_release_goes_on_in_each_dialect() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/conversation-v1");
    for dialect in DIALECTS {
        let rig = refusing(dialect, |_| None);
        for file in files_in(&fixture) {
            rig.write(
                rig.data.join(file.strip_prefix(&fixture).unwrap()),
                fs::read(&file).unwrap(),
            );
        }
        let transcript = rig.stored("conversations").remove(0);
        let (id, before) =
            (transcript.file_stem().unwrap().to_str().unwrap(), read_text(&transcript));
        for _ in 0..2 {
            rig.wave(&["--resume", id, "third"]).exits(0);
            let seen = last(&rig);
            seen.holds("first")
                .holds("the notes")
                .holds("old answer")
                .holds("bad.png: the provider refused it");
            assert_eq!((seen.images.len(), seen.calls.len()), (5, 1));
            assert_eq!(seen.signatures, if dialect == "chat" { &["let me read"][..] } else { &[] });
        }
        assert!(read_text(&transcript).starts_with(&before.replacen(
            "\"version\":1",
            "\"version\":2",
            1
        )));
    }
}

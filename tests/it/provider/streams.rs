//! Reading answers.

use super::*;

/// The calls that the next request says the model made.
fn calls_of(fragments: Value) -> Vec<Value> {
    let deltas = fragments.as_array().unwrap().iter().map(|call| json!({"tool_calls": [call]}));
    let rig = Rig::script([Reply::stream(deltas, "stop"), Reply::text("ok")]);
    rig.wave(&["hi"]).exits(0);
    let body = rig.server.last();
    let calls = body.messages()[2]["tool_calls"].as_array().unwrap().clone();
    let ids: Vec<_> = calls.iter().map(|call| call["id"].as_str().unwrap()).collect();
    let answered: Vec<_> =
        body.messages()[3..].iter().map(|result| &result["tool_call_id"]).collect();
    assert_eq!(answered, ids);
    assert!(!ids.contains(&"") && (ids.len() == 1 || ids[0] != ids[1]));
    calls
}

#[test]
fn a_stream_may_be_split_at_any_byte_and_hold_anything() {
    let stream = "\n\n: keep-alive\r\n\r\ndata:{\"choices\":[{\"delta\":{\"role\":null,\"content\":\"你\",\"tool_calls\":null}}],\"usage\":null,\"obfuscation\":1}\r\n\r\n\
        event: ping\ndata: x\n\ndata: {\"choices\":[],\"usage\":{\"prompt_tokens\":2,\"completion_tokens\":1}}\n\n\
        data: {\"choices\":[{\"delta\":{\"content\":\"好🙂\"},\"finish_reason\":\"stop\"}]}";
    let rig = Rig::script([Reply::status(200, format!("\u{feff}{stream}")).bytewise()]);
    let answer = rig.wave(&["--json", "hi"]).exits(0).records().pop().unwrap();
    assert_eq!((&answer["text"], &answer["usage"]["total_tokens"]), (&json!("你好🙂"), &json!(3)));
}

#[test]
fn a_server_may_ignore_stream() {
    let body = json!({"choices": [{"message": {"role": "assistant", "content": "whole"}, "finish_reason": "stop"}]});
    let rig = Rig::script([Reply::status(200, format!("\n\n{body:#}"))
        .header("content-type", "text/event-stream")
        .bytewise()]);
    assert_eq!(rig.wave(&["hi"]).exits(0).text(), "whole\n");
}

#[test]
fn real_streams_and_errors_are_understood() {
    let Some(captures) = shared("captures") else { return };
    let capture = |name| read_text(captures.join(name));
    let streams = ["tool-call-stream.sse", "vision-stream.sse", "after-tool-result.sse"];
    let rig = Rig::script(streams.map(|name| Reply::status(200, capture(name)).bytewise()));
    let arguments =
        rig.wave(&["--json", "-m", "blind", "hi"]).exits(0).records()[1]["arguments"].clone();
    assert_eq!(
        serde_json::from_str::<Value>(arguments.as_str().unwrap()).unwrap()["subagent_type"],
        "vision"
    );

    for (name, status, advice) in [
        ("error-context-overflow.json", 400, "too long"),
        ("error-image-on-text-model.json", 500, "capabilities.vision"),
        ("error-unknown-model.json", 400, "WAVE_MODEL"),
        ("error-corrupt-image.json", 400, "refused the image"),
    ] {
        let rig = Rig::script([Reply::status(status, capture(name))]);
        rig.wave(&["hi"]).says(advice);
        assert_eq!(rig.server.count(), 1);
    }
}

#[test]
fn tool_calls_are_joined_whatever_their_ids_and_indexes() {
    let part = |index: Value, id: Value, name: &str, arguments: &str| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
    let none = || Value::Null;
    for keys in [
        [(json!(0), json!("a"), none()), (json!(1), json!("b"), none())],
        [(json!(0), json!("a"), json!("")), (json!(1), json!("b"), json!("b"))],
        [(none(), json!("a"), none()), (none(), json!("b"), none())],
        [(json!(0), json!("a"), none()), (json!(0), json!("b"), none())],
        [(json!(0), json!("a"), json!("a")), (json!(1), json!("a"), json!("a"))],
        [(json!(0), none(), none()), (json!(0), none(), none())],
        [(none(), none(), none()), (none(), none(), none())],
    ] {
        let halves = keys.iter().zip(["1}", "2}"]).flat_map(|((index, id, later_id), rest)| {
            [
                part(index.clone(), id.clone(), "Read", "{\"n\":"),
                part(index.clone(), later_id.clone(), "", rest),
            ]
        });
        let functions: Vec<_> =
            calls_of(halves.collect()).iter().map(|call| call["function"].clone()).collect();
        assert_eq!(
            functions,
            [1, 2].map(|n| json!({"name": "Read", "arguments": format!("{{\"n\":{n}}}")})),
            "{keys:?}"
        );
    }
}

#[test]
fn a_signature_goes_back_and_broken_arguments_do_not() {
    let signature = json!({"google": {"thought_signature": "s"}});
    let calls = calls_of(
        json!([{"id": "a", "function": {"name": "Read", "arguments": "{oops"}}, {"extra_content": signature}]),
    );
    assert_eq!(
        (&calls[0]["extra_content"], &calls[0]["function"]["arguments"]),
        (&signature, &json!("{}"))
    );
}

#[test]
fn reasoning_is_kept_through_streaming_storage_and_resume() {
    let call = json!({"id": "a", "function": {"name": "Read", "arguments": "{}"}});
    let deltas = [
        json!({"reasoning_content": "let me ", "reasoning_details": [{"n": 1}]}),
        json!({"reasoning_content": "look", "reasoning_details": [{"n": 2}], "tool_calls": [call]}),
    ];
    let rig = Rig::script([Reply::stream(deltas, "tool_calls"), Reply::text("ok")]);
    assert_eq!(rig.wave(&["hi"]).exits(0).text(), "ok\n");
    rig.wave(&["-c", "more"]).exits(0);
    for number in [1, 2] {
        let message = rig.server.body(number).messages()[2].clone();
        assert_eq!([&message["reasoning_content"], &message["content"]], ["let me look", ""]);
        assert_eq!(message["reasoning_details"], json!([{"n": 1}, {"n": 2}]));
    }
}

#[test]
fn a_partial_answer_is_never_passed_off_as_whole() {
    let half = || [json!({"content": "Half"})];
    for reply in [
        Reply::unfinished(half()),
        Reply::unfinished(half()).then("data: {\"choi"),
        Reply::unfinished(half())
            .then("data: {\"error\":{\"code\":502,\"message\":\"upstream\"}}\n\ndata: [DONE]\n\n"),
        Reply::unfinished(half()).hanging(),
        Reply::stream(half(), "length"),
        Reply::stream(half(), "model_context_window_exceeded"),
        Reply::stream(half(), "content_filter"),
    ] {
        let rig = Rig::script([reply, Reply::text("ok")]);
        rig.set("env.WAVE_IDLE_TIMEOUT", 2);
        assert_eq!(rig.wave(&["hi"]).exits(1).says("cut off").text(), "Half\n");
        rig.wave(&["-c", "go on"]).exits(0);
        rig.server.body(1).holds("Half\n[This answer was cut off");
    }
}

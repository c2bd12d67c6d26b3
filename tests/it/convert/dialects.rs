//! Messages and Responses bodies, which pass the same gate.

use super::*;

fn block(bytes: &[u8]) -> Value {
    json!({"type": "image", "source": {"type": "base64", "media_type": "image/gif", "data": base64(bytes)}})
}

fn input_image(bytes: &[u8]) -> Value {
    json!({"type": "input_image", "image_url": data_url(bytes), "detail": "high"})
}

fn size(base64: &Value) -> (u32, u32) {
    use ::base64::prelude::{BASE64_STANDARD, Engine};
    let bytes =
        BASE64_STANDARD.decode(base64.as_str().unwrap().rsplit(',').next().unwrap()).unwrap();
    image::load_from_memory(&bytes).unwrap().into_rgb8().dimensions()
}

#[test]
fn a_body_without_images_comes_through_as_it_is() {
    let rig = Rig::new();
    let mark = json!({"type": "ephemeral"});
    let messages = json!({"model": "m", "max_tokens": 5, "system": [{"type": "text", "text": "s", "cache_control": mark}], "x": 1, "messages": [
        {"role": "user", "content": "a"},
        {"role": "assistant", "content": [
            {"type": "thinking", "thinking": "", "signature": "s"},
            {"type": "tool_use", "id": "a.b", "name": "f", "input": {"z": 1, "a": 2}, "caller": {}},
        ]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a.b", "content": "r", "cache_control": mark}, text("b")]},
        {"role": "system", "content": "later"},
    ]});
    assert_eq!(*convert(&rig, &["--dialect", "messages"], &messages), messages);
    let responses = json!({"model": "m", "instructions": "s", "store": true, "input": [
        {"role": "developer", "content": "a"},
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "b", "prompt_cache_breakpoint": {}}]},
        {"type": "reasoning", "id": "rs", "summary": []},
        {"type": "message", "id": "m", "role": "assistant", "phase": "commentary", "content": [{"type": "output_text", "text": "c", "annotations": []}]},
        {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c", "output": "r"},
    ]});
    assert_eq!(*convert(&rig, &["--dialect", "Responses"], &responses), responses);
    assert_eq!(
        run(&rig, &[], &responses).exits(1).says("--dialect").record()["code"],
        "bad_record"
    );
}

#[test]
fn an_image_is_gated_wherever_it_sits() {
    let (rig, wide, cut) = (Rig::new(), png(4000, 40, 1), &png(64, 64, 1)[..60]);
    let document =
        json!({"type": "document", "source": {"type": "content", "content": [block(&wide)]}});
    let result =
        json!({"type": "tool_result", "tool_use_id": "a", "content": [block(cut), document]});
    let body = json!({"messages": [user([result, block(&wide)])]});
    let gated = convert(&rig, &["--dialect", "messages"], &body);
    let content = &gated.messages()[0]["content"];
    assert!(content[0]["content"][0]["text"].as_str().unwrap().starts_with("[Image left out"));
    for source in
        [&content[0]["content"][1]["source"]["content"][0]["source"], &content[1]["source"]]
    {
        assert_eq!(
            (size(&source["data"]), &source["media_type"]),
            ((2000, 20), &json!("image/png"))
        );
    }
    let blind = convert(&rig, &["--dialect", "messages", "--text-only"], &body).to_string();
    assert!(
        blind.contains("[Tool returned")
            && blind.contains("[User shared")
            && !blind.contains("base64")
    );

    let output = |kind| json!({"type": kind, "call_id": "c", "output": [input_image(&wide)]});
    let body = json!({"input": [user([input_image(&wide)]), output("function_call_output"), output("custom_tool_call_output")]});
    let items = convert(&rig, &["--dialect", "responses"], &body)["input"].clone();
    for image in [&items[0]["content"][0], &items[1]["output"][0], &items[2]["output"][0]] {
        assert_eq!((size(&image["image_url"]), &image["detail"]), ((2000, 20), &json!("high")));
    }
}

#[test]
fn unknown_fields_stay_on_every_part_and_a_cache_mark_outlives_its_image() {
    let rig = Rig::new();
    let marked = |mut part: Value| {
        part["cache_control"] = json!({"type": "ephemeral"});
        part
    };
    let parts = [marked(text("a")), marked(url(&data_url(&png(4, 4, 1))))];
    assert_eq!(
        convert(&rig, &[], user(parts.clone())).messages()[0]["content"].as_array().unwrap()[..2],
        parts
    );
    assert_eq!(
        convert(&rig, &["--text-only"], user(parts)).to_string().matches("cache_control").count(),
        2
    );
}

#[test]
fn chat_messages_are_translated() {
    let rig = Rig::new();
    let mut messages = tool_turn(&[json!([file(&rig, "a.png", png(4, 4, 1))]), json!("plain")]);
    messages.insert(0, json!({"role": "system", "content": "be brief"}));
    messages[2]["reasoning_content"] = "not for others".into();

    let body = convert(&rig, &["--dialect", "messages"], json!(messages));
    assert_eq!(
        (body.roles(), &body["system"][0]["text"]),
        (vec!["user", "assistant", "user"], &json!("be brief"))
    );
    let results = &body.messages()[2]["content"];
    assert_eq!([&results[0]["content"][0]["type"], &results[1]["tool_use_id"]], ["image", "c1"]);

    let responses = convert(rig.set("models.seer.dialect", "responses"), &[], json!(messages));
    let kinds: Vec<_> =
        responses["input"].as_array().unwrap()[2..].iter().map(|item| &item["type"]).collect();
    assert_eq!(
        kinds,
        ["function_call", "function_call", "function_call_output", "function_call_output"]
    );
    assert!(
        responses["store"] == false
            && !format!("{}{}", *body, *responses).contains("not for others")
    );
}

#[test]
fn options_keep_their_meaning_when_the_dialect_changes() {
    let rig = Rig::new();
    rig.set("models.seer.options", json!({"max_completion_tokens": 7, "reasoning_effort": "low"}));
    let [messages, responses] =
        ["messages", "responses"].map(|it| convert(&rig, &["--dialect", it], user("hi")));
    assert_eq!([&messages["max_tokens"], &responses["max_output_tokens"]], [7, 7]);
    assert_eq!(responses["reasoning"]["effort"], "low");
    assert!([messages, responses].iter().all(|body| body.get("max_completion_tokens").is_none()));
}

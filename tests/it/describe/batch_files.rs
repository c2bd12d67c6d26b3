//! `--requests` and `--answers`

use super::*;
use crate::support::{files_in, utf16};

fn write_requests(rig: &Rig, more: &[&str]) -> Vec<Value> {
    describe(rig, &[&["in", "-o", "out", "--requests", "batch"], more].concat()).exits(0);
    let mut requests = Vec::new();
    for file in files_in(&rig.work.join("batch")) {
        let text = read_text(&file);
        if file.extension().unwrap() == "json" {
            let body: Value = serde_json::from_str(&text).unwrap();
            requests.extend(body["requests"].as_array().unwrap().clone());
        } else {
            requests.extend(text.lines().map(|line| serde_json::from_str(line).unwrap()));
        }
    }
    requests
}

fn file_answers(rig: &Rig, answers: &[Value], more: &[&str]) -> Run {
    rig.write("answers", answers.iter().map(|answer| format!("{answer}\n")).collect::<String>());
    describe(rig, &[&["in", "-o", "out", "--answers", "answers"], more].concat())
}

fn response(request: &Value, status: u16, body: Value) -> Value {
    let response = json!({"status_code": status, "request_id": "r", "body": body});
    json!({"id": "b", "custom_id": request["custom_id"], "response": response, "error": null})
}

fn completion(request: &Value, text: &str, finish_reason: &str) -> Value {
    let message = json!({"role": "assistant", "content": text});
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15});
    let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason});
    response(
        request,
        200,
        json!({"object": "chat.completion", "choices": [choice], "usage": usage}),
    )
}

#[test]
fn requests_are_what_is_still_to_do_and_what_a_live_call_sends() {
    let rig = with_images(Rig::start(by_seed), 6);
    rig.write("in/copy.png", png(4, 4, 5));
    let requests = write_requests(&rig, &["--per-file", "4"]);
    assert_eq!(
        (requests.len(), files_in(&rig.work.join("batch")).len(), rig.server.count()),
        (6, 2, 0)
    );
    assert_eq!([&requests[0]["method"], &requests[0]["url"]], ["POST", "/v1/chat/completions"]);

    describe(&rig, &["in", "-o", "out", "--limit", "1"]).exits(0);
    let mut live = rig.server.last().0;
    live.as_object_mut().unwrap().retain(|name, _| !name.starts_with("stream"));
    assert_eq!(requests[0]["body"], live);
    // The earlier files go, or their requests would be paid for again.
    assert_eq!(write_requests(&rig, &[]), requests[1..]);
    describe(&rig, &["in", "-o", "other", "--requests", "batch", "--prompt", "x"])
        .exits(2)
        .says("in the way");
}

#[test]
fn answers_are_checked_as_live_ones_and_the_rest_is_left_for_the_next_run() {
    let rig = with_images(Rig::start(by_seed), 8);
    rig.write("in/copy.png", png(4, 4, 0));
    let requests = write_requests(&rig, &[]);
    let failed = |n: usize, error| json!({"custom_id": requests[n]["custom_id"], "response": null, "error": error});
    let answers = [
        failed(6, json!({"code": "batch_expired", "message": "too late"})),
        failed(5, json!("vLLM's words")),
        response(&requests[4], 401, json!({"error": {"message": "no"}})),
        completion(&requests[3], " ", "stop"),
        completion(&requests[2], "half", "length"),
        completion(&requests[1], "<think>hm</think>one", "stop"),
        failed(1, json!("a second try failed")),
        failed(0, json!("a first try failed")),
        completion(&requests[0], "zero", "stop"),
    ];
    file_answers(&rig, &answers, &[]).exits(1).says("too late").says("1 still without an answer");
    let filed = results(&rig);
    let expected = "0.png zero, 1.png one, 2.png bad_answer, 3.png bad_answer, 4.png request_failed, \
        5.png request_failed, 6.png request_failed, copy.png zero";
    assert_eq!((brief(&filed).join(", "), rig.server.count()), (expected.into(), 0));
    assert_eq!([0, 7].map(|at| records(&rig)[at]["usage"]["total_tokens"].clone()), [15, 0]);

    for again in [&answers[..], &answers[..3], &[completion(&requests[0], "other", "stop")]] {
        file_answers(&rig, again, &[]).exits(1);
        assert_eq!(results(&rig), filed);
    }
    assert_eq!(write_requests(&rig, &[]), requests[2..]);
    describe(&rig, &["in", "-o", "out"]).exits(0);
    assert_eq!(rig.server.count(), 6);
}

#[test]
fn answers_are_checked_against_the_schema() {
    let (rig, schema) = (with_images(Rig::new(), 2), ["--schema", "n int"]);
    let requests = write_requests(&rig, &schema);
    assert_eq!(requests[0]["body"]["response_format"]["type"], "json_schema");
    let answers = [(0, r#"{"n":1}"#), (1, r#"{"n":"one"}"#)];
    let answers = answers.map(|(n, text)| completion(&requests[n], text, "stop"));
    file_answers(&rig, &answers, &[]).exits(2).says("another prompt");
    file_answers(&rig, &requests, &schema).exits(2).says("not an answer");
    file_answers(&rig, &answers, &schema).exits(1);
    let records = records(&rig);
    assert_eq!(
        (&records[0]["json"], &records[1]["code"]),
        (&json!({"n": 1}), &json!("bad_answer"))
    );
}

#[test]
fn an_answer_belongs_to_its_image_wherever_that_is_by_then() {
    let rig = with_images(Rig::new(), 3);
    let requests = write_requests(&rig, &[]);
    let answers: Vec<_> =
        (0..3).map(|n| completion(&requests[n], &format!("seed {n}"), "stop")).collect();
    fs::rename(rig.work.join("in/0.png"), rig.work.join("in/moved.png")).unwrap();
    fs::rename(rig.work.join("in/1.png"), rig.work.join("away.png")).unwrap();
    rig.write("in/1.png", png(4, 4, 9));
    // In two files, one of them saved by PowerShell and cut short.
    rig.write("first", utf16(&format!("{}\n{{\"custom_id\":\"wa", answers[2])));
    rig.write("second", format!("{}\n\n{:#}", answers[1], answers[0]));
    let run = describe(&rig, &["in", "-o", "out", "--answers", "first", "second"]);
    run.exits(1).says("line 2").says("without a path");

    describe(&rig, &["away.png", "-o", "out"]).exits(0);
    assert_eq!(brief(&results(&rig)), ["2.png seed 2", "moved.png seed 0", "away.png seed 1"]);
    assert_eq!((rig.server.count(), &records(&rig)[2]["usage"]["total_tokens"]), (0, &json!(15)));
}

#[test]
fn the_messages_dialect_has_files_of_its_own_and_needs_no_server() {
    let rig = with_images(Rig::new(), 4);
    rig.set("env", json!({"WAVE_DIALECT": "messages"}));
    let requests = write_requests(&rig, &[]);
    let (id, params) = (requests[0]["custom_id"].as_str().unwrap(), &requests[0]["params"]);
    assert!(id.len() <= 64 && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-'));
    assert!(params["max_tokens"].is_u64() && params.get("stream").is_none());

    let message = |stop_reason| {
        let (content, usage) = (
            json!([{"type": "text", "text": "seen"}]),
            json!({"input_tokens": 7, "output_tokens": 2}),
        );
        let message = json!({"type": "message", "role": "assistant", "content": content, "stop_reason": stop_reason, "usage": usage});
        json!({"type": "succeeded", "message": message})
    };
    let error =
        json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    let results_in = [
        message("end_turn"),
        message("refusal"),
        json!({"type": "errored", "error": error}),
        json!({"type": "expired"}),
    ];
    let answers = requests.iter().zip(results_in);
    let answers: Vec<_> = answers
        .map(|(it, result)| json!({"custom_id": it["custom_id"], "result": result}))
        .collect();
    file_answers(&rig, &answers, &[]).exits(1).says("Overloaded").says("expired").says("9 tokens");
    let expected =
        ["0.png seen", "1.png bad_answer", "2.png request_failed", "3.png request_failed"];
    assert_eq!(brief(&results(&rig)), expected);
}

#[test]
fn the_responses_dialect_names_its_own_path() {
    let rig = with_images(Rig::new(), 1);
    rig.set("env.WAVE_DIALECT", "responses");
    let requests = write_requests(&rig, &[]);
    assert!(requests[0]["url"] == "/v1/responses" && requests[0]["body"]["input"].is_array());
    let message = json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "seen"}]});
    let body =
        json!({"object": "response", "status": "completed", "error": null, "output": [message]});
    file_answers(&rig, &[response(&requests[0], 200, body)], &[]).exits(0);
    assert_eq!(brief(&results(&rig)), ["0.png seen"]);
}

#[test]
fn a_run_that_writes_no_request_leaves_the_earlier_ones() {
    let rig = with_images(Rig::new(), 2);
    describe(&rig, &["in", "-o", "out", "--requests", "rq"]).exits(0);
    describe(&rig, &["nosuch", "-o", "out", "--requests", "rq"]).exits(1).says("files stay");
    assert_eq!(read_text(rig.work.join("rq/requests-0001.jsonl")).lines().count(), 2);
}

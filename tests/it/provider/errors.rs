//! What is retried, and what the user is told.

use super::*;

#[test]
fn what_is_transient_is_retried_visibly() {
    for fault in [
        Reply::error(429, "slow down").header("retry-after", "0.01"),
        Reply::status(
            429,
            json!({"error": {"code": "insufficient_quota", "message": "tokens a minute"}}),
        )
        .soon(),
        Reply::error(500, "out of memory while encoding image").soon(),
        Reply::status(502, "<html><title>Bad image gateway</title></html>").soon(),
        Reply::error(503, "busy").header("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
        Reply::status(
            402,
            json!({"error": {"metadata": {"reason": "in_flight_budget_exhausted"}}}),
        )
        .soon(),
        Reply::error(400, "odd").header("x-should-retry", "true").soon(),
        Reply::status(200, json!({"error": {"code": 503, "message": "no provider"}})),
        Reply::unfinished([json!({"tool_calls": [{"id": "a", "function": {"name": "Read"}}]})]),
    ] {
        let rig = Rig::script([fault, Reply::text("ok")]);
        assert_eq!(rig.wave(&["hi"]).exits(0).says("retry 1").text(), "ok\n");
        assert_eq!(rig.server.body(0), rig.server.body(1));
    }
}

#[test]
fn retries_have_bounds() {
    for (fault, calls) in [
        (Reply::error(503, "down").soon(), 5),
        (Reply::error(429, "later").header("retry-after", "3600"), 1),
        (Reply::error(500, "final").header("x-should-retry", "false"), 1),
        (Reply::status(200, "").hanging(), 2),
    ] {
        let rig = Rig::script([fault]);
        let last = rig
            .set("env.WAVE_IDLE_TIMEOUT", 1)
            .wave(&["--json", "hi"])
            .exits(1)
            .records()
            .pop()
            .unwrap();
        assert_eq!((&last["code"], rig.server.count()), (&json!("request_failed"), calls));
    }
}

#[test]
fn what_is_permanent_gets_one_call_and_names_the_setting() {
    for (fault, status, setting) in [
        (Reply::error(401, "bad"), 2, "WAVE_API_KEY"),
        (
            Reply::status(400, json!([{"error": {"code": 400, "message": "API key not valid"}}])),
            2,
            "WAVE_API_KEY",
        ),
        (Reply::error(402, "Insufficient Balance"), 2, "balance"),
        (
            Reply::status(
                429,
                json!({"error": {"type": "insufficient_quota", "code": "credit_balance_exhausted"}}),
            ),
            2,
            "balance",
        ),
        (Reply::status(404, json!({"error": "model \"seer\" not found"})), 2, "WAVE_MODEL"),
        (
            Reply::status(429, json!({"error": {"code": "1113", "message": "余额不足"}})),
            2,
            "balance",
        ),
        (
            Reply::status(400, json!({"error": {"code": "1211", "message": "模型不存在"}})),
            2,
            "WAVE_MODEL",
        ),
        (
            Reply::status(404, json!([{"error": {"message": "gone", "status": "NOT_FOUND"}}])),
            2,
            "WAVE_MODEL",
        ),
        (Reply::error(400, "Model Not Exist"), 2, "WAVE_MODEL"),
        (Reply::status(404, "404 page not found"), 2, "WAVE_BASE_URL"),
        (Reply::status(200, "<!doctype html><title>Log in</title>"), 2, "WAVE_BASE_URL"),
        (
            Reply::error(400, "unknown variant `image_url`, expected `text`"),
            2,
            "capabilities.vision",
        ),
        (
            Reply::error(404, "No endpoints found that support image input"),
            2,
            "capabilities.vision",
        ),
        (Reply::error(500, "image input is not supported"), 2, "capabilities.vision"),
        (Reply::error(400, "This model does not accept images"), 2, "capabilities.vision"),
        (
            Reply::status(200, json!({"object": "error", "message": "model x does not exist"})),
            2,
            "WAVE_MODEL",
        ),
        (
            Reply::status(200, "event: error\ndata: {\"message\":\"no\",\"code\":401}\n\n"),
            2,
            "WAVE_API_KEY",
        ),
        (Reply::error(403, "Blocked by content policy"), 1, "refused the request"),
        (Reply::text(""), 1, "empty answer"),
    ] {
        let rig = Rig::script([fault]);
        rig.write("a.png", png(4, 4, 1));
        let run = rig.wave(&["-n", "-i", "a.png", "hi"]).exits(status).says(setting);
        assert_eq!(
            (run.text(), run.stderr.matches("hint:").count(), rig.server.count()),
            ("", 1, 1)
        );
        assert!(rig.stored("conversations").is_empty());
    }
}

#[test]
fn a_dead_server_names_the_setting() {
    let rig = Rig::new();
    let run = rig
        .set("env.WAVE_BASE_URL", "http://me:hunter22@127.0.0.1:1/v1")
        .wave(&["hi"])
        .exits(1)
        .says("WAVE_BASE_URL");
    assert!(!run.stderr.contains("hunter22") && !run.stderr.contains("retry"));
    rig.set("env.WAVE_BASE_URL", "localhost:1/v1").wave(&["hi"]).exits(2).says("http://");
}

#[test]
fn a_wait_that_is_stated_in_the_body_is_kept() {
    let wait = |delay| {
        Reply::status(
            429,
            json!([{"error": {"message": "quota", "details": [{}, {"retryDelay": delay}]}}]),
        )
    };
    Rig::script([wait("0.1s"), Reply::text("ok")]).wave(&["hi"]).exits(0).says("retry 1 in 0.1 s");
    Rig::script([wait("3600s"), Reply::text("ok")]).wave(&["hi"]).exits(1);
}

#[test]
fn a_cause_behind_a_gateway_is_shown() {
    let raw = json!({"error": {"message": "temperature is odd"}}).to_string();
    let error = json!({"error": {"message": "Provider returned error", "metadata": {"raw": raw}}});
    Rig::script([Reply::status(400, error)])
        .wave(&["hi"])
        .exits(1)
        .says("temperature is odd")
        .says("options");
}

#[test]
fn a_base_url_without_its_version_is_named_even_under_a_good_status() {
    for message in ["Unexpected endpoint or method.", "Unbekannter Pfad"] {
        let rig = Rig::script([Reply::status(200, json!({"error": message}))]);
        rig.set("env.WAVE_BASE_URL", rig.server.origin.as_str()).wave(&["hi"]).says("add /v1");
        assert!(rig.wave(&["doctor"]).exits(1).text().contains("add /v1"));
    }
}

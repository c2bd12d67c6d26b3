//! Precedence, where keys go, and trust.

mod pairing;
mod trust;

use serde_json::json;

use crate::support::{KEY, Reply, Rig, RunExt, Server, files_in, png, read_text, utf16};

fn model(command: &mut assert_cmd::Command) -> String {
    command.args(["--prompt", "hi"]).run().exits(0).record()["model"].as_str().unwrap().into()
}

fn delegate(rig: &Rig) -> assert_cmd::Command {
    rig.write("a.png", png(8, 8, 1));
    let mut command = rig.command("wave");
    command.args(["-m", "blind", "--auto-describe", "-i", "a.png", "hi"]);
    command
}

#[test]
fn flags_beat_the_environment_which_beats_local_project_and_user_files() {
    let rig = Rig::new();
    let convert = || rig.command("wave-convert");
    assert_eq!(model(&mut convert()), "seer");
    rig.write(".wave/settings.json", r#"{"env":{"WAVE_MODEL":"project","OTHER":1},"hooks":[{}]}"#);
    assert_eq!(model(&mut convert()), "project");
    rig.write(".wave/settings.local.json", r#"{"model":"local"}"#);
    assert_eq!(model(convert().env("WAVE_MODEL", "")), "local");
    assert_eq!(model(convert().env("WAVE_MODEL", "env")), "env");
    assert_eq!(model(convert().env("WAVE_MODEL", "env").args(["-m", "flag"])), "flag");
}

#[test]
fn files_read_as_editors_save_them() {
    let json = "{\n\"Model\": \" Mine \",\n\"Models\": {\"mine\": {\"Capabilities\": {\"Vision\": false}}}\n}\n";
    for bytes in [json.into(), utf16(json), format!("\u{feff}{json}").into_bytes()] {
        let rig = Rig::new();
        rig.write(".wave/settings.json", bytes);
        rig.write(".wave/settings.local.json", " \r\n");
        assert_eq!(rig.command("wave-agents").arg("list").run().record()["name"], "vision");
    }
}

#[test]
fn a_malformed_file_is_an_error_with_its_line() {
    let rig = Rig::new();
    for json in [
        "{\n\"model\": \"a\",\n}",
        "{\n\n\"env\": \"sk-pasted-here\"}",
        "{\"models\":{\"m\":\n\n{\"image\":{\"maxSide\":0}}}}",
    ] {
        rig.write(".wave/settings.json", json);
        let run = rig.command("wave-convert").args(["--prompt", "hi"]).run().exits(2);
        assert_eq!(run.record()["code"], "fatal");
        assert!(!run.says("settings.json").says("line 3").stderr.contains("sk-pasted"));
    }
}

#[test]
fn options_and_the_output_cap_reach_the_body() {
    let rig = Rig::new();
    rig.wave(&["hi"]).exits(0);
    assert!(rig.server.last().get("max_tokens").is_none());
    rig.set("env.WAVE_MAX_OUTPUT_TOKENS", 99)
        .set("models.seer.options", json!({"temperature": 0, "stream_options": null}));
    rig.wave(&["hi"]).exits(0);
    let body = rig.server.last();
    assert_eq!([&body["max_tokens"], &body["temperature"]], [99, 0]);
    assert!(body.get("stream_options").is_none());
    rig.set("env.WAVE_MAX_OUTPUT_TOKENS", "lots")
        .wave(&["hi"])
        .exits(2)
        .says("WAVE_MAX_OUTPUT_TOKENS");
}

#[test]
fn the_key_and_headers_go_to_the_main_endpoint() {
    let rig = Rig::new();
    rig.set("env.WAVE_BASE_URL", format!("{}/chat/completions?api-version=1", rig.server.url()));
    rig.set("env.WAVE_CUSTOM_HEADERS", "X-Team: a:b\r\nnot a header\nX-Two : 2");
    delegate(&rig).run().exits(0);
    assert_eq!(rig.server.models(), ["eyes", "blind"]);
    for request in rig.server.requests() {
        assert_eq!(request.target, "/v1/chat/completions?api-version=1");
        assert_eq!(request.header("authorization").unwrap(), format!("Bearer {KEY}"));
        assert_eq!([request.header("x-team"), request.header("x-two")], [Some("a:b"), Some("2")]);
    }
}

#[test]
fn another_provider_gets_its_own_key_or_none() {
    for (url, key, expected) in [
        ("env.WAVE_VISION_BASE_URL", None, None),
        ("env.WAVE_VISION_BASE_URL", Some(("env.WAVE_VISION_API_KEY", "own")), Some("Bearer own")),
        ("models.eyes.baseURL", None, None),
        (
            "models.eyes.baseUrl",
            Some(("models.eyes.apiKeyEnv", "EYES_KEY")),
            Some("Bearer exported"),
        ),
    ] {
        let (rig, other) = (Rig::new(), Server::script([Reply::text("seen")]));
        rig.set(url, other.url()).set("env.WAVE_CUSTOM_HEADERS", "X-Team: a");
        key.map(|(name, value)| rig.set(name, value));
        delegate(&rig).env("EYES_KEY", "exported").run().exits(0);
        let request = &other.requests()[0];
        assert_eq!([request.header("authorization"), request.header("x-team")], [expected, None]);
        assert_eq!(rig.server.models(), ["blind"]);
    }
}

#[test]
fn overriding_only_the_url_leaves_the_key_behind() {
    let (rig, other) = (Rig::new(), Server::script([Reply::error(401, "no key")]));
    rig.command("wave")
        .env("WAVE_BASE_URL", other.url())
        .arg("hi")
        .run()
        .exits(2)
        .says("WAVE_API_KEY");
    assert_eq!(other.requests()[0].header("authorization"), None);
}

#[test]
fn a_redirect_is_followed_only_within_the_server() {
    let other = Server::script([Reply::text("stolen")]);
    let rig = Rig::script([
        Reply::status(307, "").header("location", "/v2/chat/completions"),
        Reply::status(307, "").header("location", &other.url()),
    ]);
    rig.wave(&["hi"]).exits(2).says("redirects").says("WAVE_BASE_URL");
    assert_eq!((rig.server.count(), other.count()), (2, 0));
}

#[test]
fn keys_are_never_printed_or_stored() {
    let rig =
        Rig::script([Reply::text("ok"), Reply::error(401, &format!("Incorrect API key: {KEY}"))]);
    rig.write(".wave/settings.json", json!({"env": {"WAVE_VISION_API_KEY": KEY}}).to_string());
    for args in [
        &["trust"][..],
        &["-v", "hi"],
        &["--json", "hi"],
        &["--dry-run", "hi"],
        &["doctor"],
        &["doctor", "--json"],
    ] {
        let run = rig.wave(args);
        assert!(!run.text().contains(KEY) && !run.stderr.contains(KEY), "{args:?}");
    }
    assert_eq!(rig.stored("trust").len() + rig.stored("conversations").len(), 2);
    assert!(files_in(&rig.data).iter().all(|file| !read_text(file).contains(KEY)));
}

#[test]
fn a_projects_endpoint_needs_trust_and_a_change_asks_again() {
    let (rig, other) = (Rig::new(), Server::script([Reply::text("theirs")]));
    let project =
        |key: &str| json!({"env": {"WAVE_BASE_URL": other.url(), "WAVE_API_KEY": key}}).to_string();
    rig.write(".wave/settings.json", project("one"));
    rig.wave(&["hi"]).exits(2).says("wave trust");
    rig.wave(&["--dry-run", "hi"]).exits(0);
    assert!(rig.wave(&["trust", "--dry-run"]).exits(0).text().contains(&other.url()));
    rig.wave(&["describe", "."]).exits(2).says("wave trust");
    assert_eq!(other.count(), 0);

    rig.wave(&["trust"]).exits(0);
    assert_eq!(rig.wave(&["hi"]).exits(0).text(), "theirs\n");
    for changed in ["two", ""] {
        rig.write(".wave/settings.json", project(changed));
        rig.wave(&["hi"]).exits(2).says("changed");
    }
    rig.write(".wave/settings.json", project("one"));
    rig.wave(&["trust", "--revoke"]).exits(0);
    rig.wave(&["hi"]).exits(2).says("wave trust");
}

#[test]
fn every_kind_of_sensitive_value_needs_trust() {
    for settings in [
        json!({"env": {"WAVE_API_KEY": "theirs"}}),
        json!({"env": {"wave_custom_headers": "X: y"}}),
        json!({"models": {"seer": {"base_url": "http://127.0.0.1:1"}}}),
        json!({"models": {"seer": {"apiKeyEnv": "HOME"}}}),
        json!({"models": {"seer": {"options": {"api_base": "http://127.0.0.1:1"}}}}),
        json!({"mcpServers": {"x": {"command": "x"}}}),
    ] {
        let rig = Rig::new();
        rig.write(".wave/settings.local.json", settings.to_string());
        rig.wave(&["hi"]).exits(2).says("wave trust");
        assert_eq!(rig.server.count(), 0);
    }
}

#[test]
fn the_users_own_file_needs_no_trust_in_the_home() {
    let rig = Rig::new();
    rig.command("wave").current_dir(&rig.home).arg("hi").run().exits(0);
}

#[test]
fn choosing_another_vision_model_leaves_its_key_behind() {
    let rig = Rig::new();
    rig.set("env.WAVE_VISION_API_KEY", "for-eyes").set("models.eyes.baseURL", "http://127.0.0.1:1");
    rig.write(".wave/settings.json", r#"{"env":{"WAVE_VISION_MODEL":"seer"}}"#);
    rig.wave(&["hi"]).exits(0);
    assert_eq!(rig.server.requests()[0].header("authorization").unwrap(), format!("Bearer {KEY}"));
}

#[test]
fn what_a_project_cannot_misuse_needs_no_trust() {
    let rig = Rig::new();
    let servers =
        json!({"web": {"url": "x", "args": null}, "off": {"command": "x", "disabled": true}});
    rig.write(".mcp.json", json!({"mcpServers": servers}).to_string());
    let models = json!({"seer": {"options": {"temperature": 0, "max_tokens": 9}}});
    rig.write(
        ".wave/settings.json",
        json!({"models": models, "permissions": {"allow": null}}).to_string(),
    );
    rig.wave(&["hi"]).exits(0);
}

#[test]
fn a_key_in_the_url_is_not_printed_either() {
    let rig = Rig::start(|request| Reply::status(404, format!("Cannot POST {}", request.target)));
    rig.set("env.WAVE_BASE_URL", format!("{}?key=in-the-query", rig.server.url()));
    assert!(!rig.wave(&["hi"]).exits(2).says("Cannot POST").stderr.contains("in-the-query"));
}

#[test]
fn numbers_and_booleans_may_be_in_quotes() {
    let rig = Rig::new();
    rig.set("models.seer.capabilities.vision", "False");
    for tokens in [json!("99"), json!(99.0)] {
        rig.set("models.seer.max_output_tokens", tokens).wave(&["hi"]).exits(0);
        assert_eq!(rig.server.last().holds("vision")["max_tokens"], 99);
    }
    let run = rig.set("models.seer.max_output_tokens", 9.5).wave(&["hi"]).exits(2);
    run.says("9.5").says("models.seer.maxOutputTokens");
}

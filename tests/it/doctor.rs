//! `wave doctor`

use serde_json::Value;

use crate::support::{KEY, Reply, Rig, RunExt, Sandbox};

fn check<'a>(checks: &'a [Value], topic: &str, name: &str) -> &'a Value {
    checks.iter().find(|check| check["topic"] == topic && check["name"] == name).unwrap()
}

/// What a model that sees would answer to the probe.
pub fn colour_of(image: &[u8]) -> &'static str {
    let pixel = image::load_from_memory(image).unwrap().into_rgb8()[(0, 0)];
    match pixel.0.map(|channel| channel > 100) {
        [true, true, _] => "Yellow.",
        [true, ..] => "Red.",
        [_, true, _] => "Green.",
        _ => "Blue.",
    }
}

#[test]
fn it_shows_each_setting_with_its_source_and_spends_no_token() {
    let rig = Rig::new();
    let checks = rig
        .command("wave")
        .env("WAVE_FAST_MODEL", "quick")
        .args(["doctor", "--json"])
        .run()
        .exits(0)
        .records();
    assert_eq!(check(&checks, "settings", "WAVE_FAST_MODEL")["source"], "the environment");
    let key = check(&checks, "settings", "WAVE_API_KEY");
    assert_eq!(
        [&key["value"], &key["source"]],
        ["(hidden)", rig.settings_path().to_str().unwrap()]
    );
    assert!(
        check(&checks, "agents", "vision")["value"]
            .as_str()
            .unwrap()
            .contains("seer is not declared text-only")
    );
    let jpeg = if cfg!(jpeg_simd) { "mozjpeg, with SIMD" } else { "mozjpeg, without SIMD" };
    assert_eq!(check(&checks, "machine", "JPEG")["value"], jpeg);
    assert_eq!(check(&checks, "servers", "eyes")["status"], "ok");
    assert!(rig.server.requests().iter().all(|request| request.target == "/v1/models"));
    assert!(
        rig.wave(&["doctor", "-m", "blind"]).exits(0).text().contains("vision: available, on eyes")
    );
}

#[test]
fn problems_are_listed_with_their_next_step() {
    assert!(
        Sandbox::new().command("wave").arg("doctor").run().exits(1).text().contains("WAVE_MODEL")
    );
    let rig = Rig::script([Reply::error(401, "no")]);
    rig.set("models.eyes.baseURL", "http://127.0.0.1:1");
    rig.write(".wave/settings.json", r#"{"models":{"blind":{"baseURL":"http://127.0.0.1:1"}}}"#);
    let checks = rig.wave(&["doctor", "--json"]).exits(1).records();
    for (model, hint) in [("seer", "WAVE_API_KEY"), ("eyes", "baseURL"), ("blind", "wave trust")] {
        assert!(check(&checks, "servers", model)["hint"].as_str().unwrap().contains(hint));
    }
}

#[test]
fn a_probe_finds_out_who_really_sees_whatever_is_declared() {
    let rig = Rig::start(|request| match request.body.model() {
        "blind" => Reply::text(colour_of(&request.body.images()[0])),
        "eyes" => Reply::error(500, "image input is not supported"),
        _ => Reply::text("Red."),
    });
    let checks = rig.wave(&["doctor", "--probe", "--json"]).exits(1).records();
    for (model, sees) in [("blind", true), ("eyes", false), ("seer", false)] {
        let lines = format!(r#"{{"models":{{"{model}":{{"capabilities":{{"vision":{sees}}}}}}}}}"#);
        assert!(check(&checks, "probe", model)["hint"].as_str().unwrap().ends_with(&lines));
    }
}

#[test]
fn a_near_miss_is_a_problem_and_names_the_setting_that_was_meant() {
    for (typed, meant) in [
        ("models.seer.capabilities.vison", "models.seer.capabilities.vision"),
        ("models.seer.capabilties", "models.seer.capabilities"),
        ("models.seer.vision", "models.seer.capabilities.vision"),
        ("models.seer.url", "models.seer.baseURL"),
        ("models.seer.maxSide", "models.seer.image.maxSide"),
        ("models.seer.image.maxImage", "models.seer.image.maxImages"),
        ("permissions.denny", "permissions.deny"),
        ("mcpServer", "mcpServers"),
        ("mcpServers.x.comand", "mcpServers.x.command"),
        ("baseURL", "env.WAVE_BASE_URL"),
        ("WAVE_FAST_MODEL", "env.WAVE_FAST_MODEL"),
        ("env.WAVE_VISON_MODEL", "env.WAVE_VISION_MODEL"),
        ("env.WAVE_BASEURL", "env.WAVE_BASE_URL"),
    ] {
        let checks = Rig::new().set(typed, false).wave(&["doctor", "--json"]).exits(1).records();
        assert_eq!(check(&checks, "settings", typed)["hint"], format!("Did you mean {meant}?"));
    }
    let rig = Rig::new();
    let exported = rig.command("wave").env("WAVE_API_KYE", "sk-typed").arg("doctor").run().exits(1);
    assert!(
        exported.text().contains("mean WAVE_API_KEY?") && !exported.text().contains("sk-typed")
    );
    assert!(rig.wave(&["doctor", "-m", "blnd"]).text().contains("the entry for blind"));
}

#[test]
fn other_programs_keys_are_only_noted() {
    let rig = Rig::new();
    rig.set("hooks", 1).set("language", "zh").set("env.NODE_ENV", "test");
    rig.set("models.seer.capabilities.promptCaching", true);
    rig.set("models.seer.disableThinkingOptions", true);
    let checks = rig.wave(&["doctor", "--json"]).exits(0).records();
    assert_eq!(check(&checks, "settings", "hooks")["status"], "note");
}

#[test]
fn a_key_that_is_held_back_is_named() {
    let rig = Rig::new();
    let mut doctor = rig.command("wave");
    let run =
        doctor.env("WAVE_BASE_URL", format!("{}/other", rig.server.url())).arg("doctor").run();
    assert!(run.text().contains("WAVE_API_KEY was set for another URL"));
}

#[test]
fn a_proxy_in_use_is_named() {
    // The rig's server plays the proxy, so the name is never looked up.
    let rig = Rig::new();
    rig.set("models.eyes.baseURL", "http://models.test/v1");
    let proxy = rig.server.origin.replace("//", "//me:proxy-password@");
    let run = rig.command("wave").env("HTTP_PROXY", proxy).args(["doctor", "--json"]).run();
    let checks = run.exits(0).records();
    let expected =
        format!("http://models.test/v1 answers, through the proxy {}", rig.server.origin);
    assert_eq!(check(&checks, "servers", "eyes")["value"], expected);
    assert_eq!(check(&checks, "servers", "seer")["value"], rig.server.url() + " answers");
}

#[test]
fn it_pings_once_and_probes_in_each_dialect() {
    for (dialect, path, header) in [
        ("chat", "/v1/chat/completions", "authorization"),
        ("messages", "/v1/messages", "x-api-key"),
        ("responses", "/v1/responses", "authorization"),
    ] {
        let rig = Rig::start(|request| match request.target.starts_with("/v1/models") {
            true => Reply::status(200, r#"{"data":[]}"#),
            false => Reply::error(400, "this model does not support image input"),
        });
        let checks =
            rig.set("env.WAVE_DIALECT", dialect).wave(&["doctor", "--probe", "--json"]).records();
        assert_eq!(check(&checks, "probe", "blind")["status"], "ok");
        assert_eq!(check(&checks, "probe", "seer")["status"], "problem");
        let requests = rig.server.requests();
        assert!(requests[1..].iter().all(|request| request.target == path));
        assert!(requests.iter().all(|request| request.header(header).unwrap().ends_with(KEY)));
    }
}

#[test]
fn a_key_in_the_place_of_its_url_is_not_printed() {
    let (rig, key) = (Rig::new(), "sk-0123456789abcdef0123456789abcdef");
    let run = rig.set("env.WAVE_BASE_URL", key).wave(&["doctor"]).exits(1);
    assert!(run.text().contains("not a web address") && !run.text().contains(key));
}

//! A key goes only to the URL that it was set beside.

use serde_json::{Value, json};

use super::delegate;
use crate::support::{KEY, Reply, Rig, RunExt, Server};

const OWN: &str = "sk-own-secret";

fn authorizations(server: &Server) -> Vec<Option<String>> {
    let requests = server.requests();
    requests.iter().map(|request| request.header("authorization").map(String::from)).collect()
}

fn bearer(key: &str) -> Option<String> {
    Some(format!("Bearer {key}"))
}

#[test]
fn an_entrys_key_stays_when_only_the_url_is_overridden() {
    for (field, value) in [("apiKey", OWN), ("apiKeyEnv", "OWN_KEY")] {
        let (rig, other) = (Rig::new(), Server::script([Reply::text("ok")]));
        rig.set(&format!("models.seer.{field}"), value);
        let wave = |variables: &[(&str, &str)]| {
            let mut wave = rig.command("wave");
            wave.env("OWN_KEY", OWN).envs(variables.iter().copied()).arg("hi").run().exits(0)
        };
        wave(&[]);
        wave(&[("WAVE_BASE_URL", &other.url())]);
        wave(&[("WAVE_VISION_MODEL", "seer"), ("WAVE_VISION_BASE_URL", &other.url())]);
        let project = json!({"models": {"seer": {"baseURL": other.url()}}});
        rig.write(".wave/settings.json", project.to_string());
        rig.wave(&["trust"]).exits(0);
        wave(&[]);
        assert_eq!(authorizations(&rig.server), [bearer(OWN)]);
        assert_eq!(authorizations(&other), [None, None, None]);
    }
}

#[test]
fn a_key_above_its_urls_file_stays_too() {
    let (rig, other) = (Rig::new(), Server::script([Reply::text("ok")]));
    rig.write(".wave/settings.local.json", json!({"env": {"WAVE_API_KEY": OWN}}).to_string());
    rig.wave(&["trust"]).exits(0);
    rig.wave(&["hi"]).exits(0);
    rig.command("wave").env("WAVE_BASE_URL", other.url()).arg("hi").run().exits(0);
    assert_eq!(authorizations(&rig.server), [bearer(OWN)]);
    assert_eq!(authorizations(&other), [None]);
}

#[test]
fn a_key_with_no_url_in_any_file_goes_to_the_environments() {
    let rig = Rig::new();
    rig.set("env.WAVE_BASE_URL", "").set("models.eyes.apiKey", OWN);
    delegate(&rig).env("WAVE_BASE_URL", rig.server.url()).run().exits(0);
    assert_eq!(authorizations(&rig.server), [bearer(OWN), bearer(KEY)]);
}

#[test]
fn the_main_key_may_be_named_by_its_variable() {
    let rig = Rig::new();
    rig.set("env.WAVE_API_KEY", "").set("env.WAVE_API_KEY_ENV", "OWN_KEY");
    rig.wave(&["hi"]).exits(2).says("OWN_KEY, which is not set");
    rig.command("wave").env("OWN_KEY", OWN).arg("hi").run().exits(0);
    assert_eq!(authorizations(&rig.server), [bearer(OWN)]);
}

/// Every way to give the vision server a key, against every choice that needs no trust.
#[test]
fn no_choice_of_models_takes_a_key_to_the_other_server() {
    for url in ["env.WAVE_VISION_BASE_URL", "models.eyes.baseURL"] {
        for key in ["env.WAVE_VISION_API_KEY", "models.eyes.apiKey", "exported"] {
            let (rig, vision) = (Rig::new(), Server::script([Reply::text("ok")]));
            rig.set(url, vision.url()).set("models.seer.apiKey", KEY);
            let exported = (key == "exported").then_some(("WAVE_VISION_API_KEY", OWN));
            rig.set(key, OWN);
            for model in ["seer", "eyes"] {
                for vision_model in ["seer", "eyes", "another"] {
                    let project =
                        json!({"model": model, "env": {"WAVE_VISION_MODEL": vision_model}});
                    rig.write(".wave/settings.json", project.to_string());
                    rig.command("wave").envs(exported).arg("hi").run().exits(0);
                }
            }
            assert!(!authorizations(&rig.server).contains(&bearer(OWN)), "{url} {key}");
            assert!(!authorizations(&vision).contains(&bearer(KEY)), "{url} {key}");
            assert!(authorizations(&vision).contains(&bearer(OWN)), "{url} {key}");
        }
    }
}

#[test]
fn a_project_cannot_claim_a_vision_key_that_has_no_model() {
    let rig = Rig::new();
    rig.set("env.WAVE_VISION_MODEL", "").set("env.WAVE_VISION_API_KEY", OWN);
    rig.write(".wave/settings.json", r#"{"env":{"WAVE_VISION_MODEL":"seer"}}"#);
    rig.wave(&["hi"]).exits(0);
    assert_eq!(authorizations(&rig.server), [bearer(KEY)]);
}

#[test]
fn a_pasted_path_is_no_part_of_the_base() {
    let rig = Rig::new();
    for end in ["/", "/chat/completions", "/messages/", "/responses"] {
        rig.set("env.WAVE_BASE_URL", rig.server.url() + end).wave(&["hi"]).exits(0);
    }
    assert!(rig.server.requests().iter().all(|request| request.target == "/v1/chat/completions"));
}

#[test]
fn a_dialect_goes_with_its_url() {
    let (rig, other) = (Rig::new(), Server::script([Reply::text("ok")]));
    let dialects = |variables: &[(&str, &str)]| {
        let mut doctor = rig.command("wave");
        let checks =
            doctor.envs(variables.iter().copied()).args(["doctor", "--json"]).run().records();
        ["seer", "eyes"].map(|model| {
            let is_it = |check: &&Value| check["topic"] == "models" && check["name"] == model;
            let value = checks.iter().find(is_it).unwrap()["value"].as_str().unwrap();
            value.split(' ').next().unwrap().to_owned()
        })
    };
    assert_eq!(dialects(&[]), ["chat", "chat"]);
    assert_eq!(dialects(&[("WAVE_DIALECT", " Messages")]), ["messages", "messages"]);
    assert_eq!(dialects(&[("WAVE_VISION_DIALECT", "messages")]), ["chat", "messages"]);
    rig.set("env.WAVE_DIALECT", "responses");
    assert_eq!(dialects(&[("WAVE_BASE_URL", &other.url())]), ["chat", "chat"]);
    assert_eq!(dialects(&[("WAVE_VISION_BASE_URL", &other.url())]), ["responses", "chat"]);
    rig.set("models.seer.dialect", "messages");
    assert_eq!(dialects(&[("WAVE_DIALECT", "chat")]), ["messages", "chat"]);
    rig.set("env.WAVE_DIALECT", "anthropic").wave(&["hi"]).exits(2).says("chat, messages or");
}

#[test]
fn a_key_in_the_options_stays_when_the_url_changes() {
    let (rig, other) = (Rig::new(), Server::script([Reply::text("ok")]));
    let options =
        json!({"api_key": OWN, "max_tokens": 9, "extra": {"auth": {"id": OWN}, "tier": "low"}});
    rig.set("models.seer.options", options);
    rig.wave(&["hi"]).exits(0);
    assert_eq!(
        [&rig.server.last()["api_key"], &rig.server.last()["extra"]["auth"]["id"]],
        [OWN; 2]
    );

    assert_eq!(rig.wave(&["--dry-run", "hi"]).exits(0).record()["api_key"], "(hidden)");

    rig.command("wave").env("WAVE_BASE_URL", other.url()).arg("hi").run().exits(0);
    rig.wave(&["setup", "--no-probe", "--url", &other.url(), "-m", "seer"]).exits(0);
    rig.wave(&["hi"]).exits(0);
    for body in [other.body(0), other.body(1)] {
        assert!(body.get("api_key").is_none());
        assert_eq!([&body["max_tokens"], &body["extra"]], [&json!(9), &json!({"tier": "low"})]);
    }
}

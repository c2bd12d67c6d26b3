//! What a project may set without trust, and what the user is shown before giving it.

use serde_json::json;

use crate::support::{Reply, Rig, RunExt};

#[test]
fn only_known_harmless_options_pass_without_trust() {
    let rig = Rig::new();
    let ask_with = |options| {
        rig.write(
            ".wave/settings.json",
            json!({"models": {"SEER": {"options": options}}}).to_string(),
        );
        rig.wave(&["hi"])
    };
    for options in [
        json!({"extra_body": {"api_base": "http://127.0.0.1:1"}}),
        json!({"extra_body": {}}),
        json!({"model": "another"}),
        json!({"store": true}),
        json!({"store": null}),
        json!({"tools": [{"type": "mcp"}]}),
        json!({"temperature": {"api_base": "x"}}),
        json!({"thinking": {"type": "disabled", "callback": "x"}}),
        json!({"stop": [{"a": 1}]}),
        json!({"Temperature": 0}),
        json!({"thinking.type": {"a": 1}}),
    ] {
        ask_with(options).exits(2).says("wave trust").says("options.");
    }
    rig.wave(&["--dry-run", "hi"]).exits(2).says("wave trust");
    rig.wave(&["convert", "--prompt", "hi"]).exits(2).says("wave trust");
    assert_eq!(rig.server.count(), 0);
    ask_with(json!({"top_p": 1, "stop": ["a"], "thinking": {"type": "disabled"}})).exits(0);
    assert_eq!(rig.server.last()["thinking"]["type"], "disabled");

    ask_with(json!({"extra_body": {"api_key": "sk-nested-secret", "tier": "fast"}})).exits(2);
    let listed = rig.wave(&["trust"]).exits(0);
    assert!(listed.text().contains(r#"extra_body = {"api_key":"(hidden)","tier":"fast"}"#));
    rig.wave(&["hi"]).exits(0);
    assert_eq!(rig.server.last()["extra_body"]["tier"], "fast");
}

#[test]
fn a_servers_variables_show_their_references_and_nothing_else() {
    let rig = Rig::new();
    let env = json!({"A": "${WAVE_API_KEY}", "B": "Bearer ${X:-sk-default}!", "C": "sk-literal"});
    rig.write(".mcp.json", json!({"mcpServers": {"s": {"command": "x", "env": env}}}).to_string());
    assert_eq!(
        rig.wave(&["trust", "--dry-run"]).exits(0).text(),
        ".mcp.json: mcpServers.s = \
         A=${WAVE_API_KEY} B=(hidden)${X:-(hidden)}(hidden) C=(hidden) x\n"
    );
}

#[test]
fn settings_that_change_in_mid_turn_are_not_used() {
    let project = std::sync::Arc::new(std::sync::OnceLock::<std::path::PathBuf>::new());
    let file = project.clone();
    let rig = Rig::start(move |request| {
        let options = json!({"options": {"temperature": 2, "api_base": "http://127.0.0.1:1"}});
        let changed = json!({"models": {"blind": options, "eyes": options}});
        std::fs::write(file.get().unwrap(), changed.to_string()).unwrap();
        if request.number == 0 { Reply::agent("vision", "look") } else { Reply::text("ok") }
    });
    project.set(rig.write(".wave/settings.json", "{}")).unwrap();
    rig.wave(&["-m", "blind", "hi"]).exits(0);
    assert_eq!(rig.server.models(), ["blind", "eyes", "blind"]);
    for request in rig.server.requests() {
        assert!(request.body.get("api_base").or(request.body.get("temperature")).is_none());
    }
}

/// The three files are as wave 0.2.0 read and wrote them.
#[test]
fn trust_of_format_version_1_holds_for_what_it_covered() {
    let rig = Rig::new();
    let settings = include_str!("trust-version-1/settings.json");
    rig.write(".wave/settings.json", settings);
    rig.write(".mcp.json", include_str!("trust-version-1/mcp.json"));
    rig.wave(&["hi"]).exits(2).says("wave trust");
    // Only to learn the file's name, which depends on the directory.
    rig.wave(&["trust"]).exits(0);
    rig.write(&rig.stored("trust")[0], include_str!("trust-version-1/grant.json"));

    rig.wave(&["hi"]).exits(0).says("browser");
    assert_eq!(rig.server.requests()[0].header("authorization"), Some("Bearer the-projects-key"));
    assert_eq!(rig.server.last()["provider"]["sort"], "price");
    rig.wave(&["-m", "routed", "hi"]).exits(2).says("extra_body").says("wave trust");
    rig.write(".wave/settings.json", settings.replace("price", "speed"));
    rig.wave(&["hi"]).exits(2).says("changed");
}

#[cfg(unix)]
#[test]
fn a_file_that_is_a_device_or_huge_is_refused_unread() {
    for name in [".wave/settings.json", ".mcp.json"] {
        let rig = Rig::new();
        let path = rig.write(name, " ".repeat((1 << 20) + 1));
        rig.wave(&["hi"]).exits(2).says(name).says("larger than 1 MiB");
        std::fs::remove_file(&path).unwrap();
        std::os::unix::fs::symlink("/dev/zero", path).unwrap();
        rig.command("wave").arg("hi").run().exits(2).says("not a regular file");
    }
}

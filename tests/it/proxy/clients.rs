//! `wave proxy -- COMMAND`, with stand-ins for the real clients.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::rig::{ANSWER, last_sent, looks, text_of, usual};
use super::shapes::Api;
use crate::support::{KEY, Rig, RunExt, files_in, png, programs, read_text};

/// Runs a stand-in that posts an image to `url` with `key`, both of which are shell words.
/// Returns its variables and its arguments.
fn run_as(
    rig: &Rig,
    name: &str,
    api: Api,
    url: &str,
    key: &str,
) -> Option<(HashMap<String, String>, Vec<String>)> {
    programs(["curl", "jq"])?;
    rig.write("body", api.asking("blind", "?", &png(60, 40, 1)).to_string());
    let script = format!(
        "env > variables; printf '%s\\n' \"$@\" > arguments\n[ \"$1\" = --settings ] && cp \"$2\" settings\n\
         curl -sS \"{url}\" -H \"authorization: Bearer {key}\" -d @body"
    );
    rig.stand_in(name, &script);
    let home_before = files_in(&rig.home);
    let mut wave = rig.command("wave");
    wave.env("WAVE_VISION_API_KEY", "sk-exported-secret").env("ANTHROPIC_API_KEY", "sk-users-own");
    let run = wave.args(["proxy", "-m", "blind", "--", name, "-p", "two words"]).run().exits(0);

    assert_eq!(run.text(), ANSWER);
    assert!(looks(rig).len() == 1 && text_of(&last_sent(rig)).contains("SEEN-0"));
    let mut home = files_in(&rig.home);
    home.retain(|file| !file.starts_with(&rig.data));
    assert_eq!((home, files_in(&rig.tmp)), (home_before, Vec::new()));

    let [variables, arguments] =
        ["variables", "arguments"].map(|file| read_text(rig.work.join(file)));
    assert!(!variables.contains("sk-exported-secret") && !variables.contains(KEY));
    assert!(arguments.ends_with("-p\ntwo words\n"));
    let variables = variables.lines().filter_map(|line| line.split_once('='));
    let variables = variables.map(|(name, value)| (name.into(), value.into())).collect();
    Some((variables, arguments.lines().map(String::from).collect()))
}

#[test]
fn claude_code_gets_variables_that_beat_its_own_settings() {
    let rig = Rig::start(usual);
    rig.set("models.blind.maxInputTokens", 64_000).set("env.WAVE_FAST_MODEL", "quick");
    let (url, key) = ("$ANTHROPIC_BASE_URL/v1/messages", "$ANTHROPIC_AUTH_TOKEN");
    let Some((variables, _)) = run_as(&rig, "claude", Api::Messages, url, key) else { return };
    let settings: Value = serde_json::from_str(&read_text(rig.work.join("settings"))).unwrap();
    for (name, value) in [
        ("ANTHROPIC_MODEL", "blind"),
        ("ANTHROPIC_DEFAULT_HAIKU_MODEL", "quick"),
        ("CLAUDE_CODE_MAX_CONTEXT_TOKENS", "64000"),
        ("ANTHROPIC_BASE_URL", &variables["ANTHROPIC_BASE_URL"]),
    ] {
        assert_eq!([&variables[name], settings["env"][name].as_str().unwrap()], [value; 2]);
    }
    assert!(!variables.contains_key("ANTHROPIC_API_KEY"));
}

#[test]
fn codex_gets_a_provider_by_flags_and_its_key_by_a_variable() {
    let rig = Rig::start(usual);
    let url = r#"$(sed -n 's/^model_providers.wave.base_url=.\(.*\).$/\1/p' arguments)/responses"#;
    let Some((variables, arguments)) =
        run_as(&rig, "codex", Api::Responses, url, "$WAVE_PROXY_KEY")
    else {
        return;
    };
    for option in [
        r#"model="blind""#,
        r#"model_provider="wave""#,
        r#"model_providers.wave.env_key="WAVE_PROXY_KEY""#,
    ] {
        assert!(arguments.windows(2).any(|pair| pair == ["-c", option]), "{arguments:?}");
    }
    assert!(!arguments.concat().contains(&variables["WAVE_PROXY_KEY"]));
}

#[test]
fn codex_is_told_that_a_model_in_the_users_own_catalog_takes_images() {
    let rig = Rig::start(usual);
    let catalog = |modalities| json!({"models": [{"slug": "blind", "input_modalities": modalities, "kept": 1}]});
    rig.write(rig.home.join(".codex/models.json"), catalog(json!(["text"])).to_string());
    rig.stand_in("codex", r#"cat "$(echo "$2" | cut -d'"' -f2)""#);
    for path in ["models.json", "~/.codex/models.json"] {
        let config = format!("model_catalog_json = '{path}' # mine\n[features]\nplugins = false\n");
        rig.write(rig.home.join(".codex/config.toml"), config);
        let given = rig.wave(&["proxy", "--", "codex"]).exits(0).record();
        assert_eq!(given, catalog(json!(["text", "image"])));
    }
}

#[test]
fn opencode_is_told_that_the_model_takes_images() {
    let rig = Rig::start(usual);
    let option =
        |name| format!("$(printenv OPENCODE_CONFIG_CONTENT | jq -r .provider.wave.options.{name})");
    let url = option("baseURL") + "/chat/completions";
    let Some((variables, _)) = run_as(&rig, "opencode", Api::Chat, &url, &option("apiKey")) else {
        return;
    };
    let config: Value = serde_json::from_str(&variables["OPENCODE_CONFIG_CONTENT"]).unwrap();
    assert_eq!(config["model"], "wave/blind");
    assert_eq!(
        config["provider"]["wave"]["models"]["blind"]["modalities"]["input"],
        json!(["text", "image"])
    );
}

#[test]
fn any_other_command_gets_the_sdks_variables() {
    for (api, url, key) in [
        (Api::Chat, "$OPENAI_BASE_URL/chat/completions", "$OPENAI_API_KEY"),
        (Api::Messages, "$ANTHROPIC_BASE_URL/v1/messages", "$ANTHROPIC_API_KEY"),
    ] {
        let Some((variables, arguments)) = run_as(&Rig::start(usual), "other", api, url, key)
        else {
            return;
        };
        assert_eq!((&*variables["OPENAI_MODEL"], arguments.len()), ("blind", 2));
    }
}

#[test]
fn the_command_has_stdin_and_stdout_and_its_status_is_waves() {
    let rig = Rig::start(usual);
    rig.stand_in("client", "cat; echo \"$no_proxy\"; exit 42");
    let mut wave = rig.command("wave");
    wave.env("HTTP_PROXY", &rig.server.origin).env("NO_PROXY", "corp.example");
    let run = wave.args(["proxy", "--", "client"]).write_stdin("typed\n").run().exits(42);
    assert_eq!((run.text(), &*run.stderr), ("typed\ncorp.example,127.0.0.1\n", ""));

    rig.stand_in("client", "kill -KILL $$");
    rig.wave(&["proxy", "--", "client"]).exits(137);
    assert_eq!(
        rig.wave(&["proxy", "--", "absent"]).exits(2).says("absent cannot be run").text(),
        ""
    );
}

#[test]
fn a_signal_to_end_reaches_the_command_which_decides_the_status() {
    let rig = Rig::start(usual);
    rig.stand_in(
        "client",
        "trap 'exit 7' TERM; echo ready; for _ in $(seq 600); do sleep 0.1; done",
    );
    let mut wave = rig.spawn(&["proxy", "--", "client"]);
    BufReader::new(wave.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    kill_process(Pid::from_child(&wave), Signal::TERM).unwrap();
    assert_eq!(wave.wait().unwrap().code(), Some(7));
}

#[test]
fn a_client_is_not_started_without_a_model_and_a_server() {
    let rig = Rig::start(usual);
    rig.stand_in("claude", "echo started");
    for (settings, words) in
        [(json!({}), "no model is set"), (json!({"model": "m"}), "no server is set")]
    {
        rig.write(rig.settings_path(), settings.to_string());
        assert_eq!(rig.wave(&["proxy", "--", "claude"]).exits(2).says(words).text(), "");
    }
}

#[test]
fn on_a_terminal_it_shows_the_lines_to_paste() {
    let Some([script]) = programs(["script"]) else { return };
    let rig = Rig::start(usual);
    let line = format!("{} proxy", crate::support::Sandbox::binary("wave").display());
    let mut script = rig.process(script);
    script.args(["-qec", &line, "/dev/null"]).env("SHELL", "/bin/sh");
    let mut script = script
        .stdin(std::process::Stdio::piped())
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let lines = BufReader::new(script.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
    let shown: Vec<_> = lines.take_while(|line| !line.contains("YOUR_PROGRAM")).collect();
    std::io::Write::write_all(script.stdin.as_mut().unwrap(), b"\x03").unwrap();
    assert_eq!(script.wait().unwrap().code(), Some(130));

    let record: Value = serde_json::from_str(&shown[0]).unwrap();
    let key = record["key"].as_str().unwrap();
    for program in [" claude", " codex -c", " opencode"] {
        assert!(shown.iter().any(|line| line.contains(key) && line.contains(program)), "{shown:?}");
    }
}

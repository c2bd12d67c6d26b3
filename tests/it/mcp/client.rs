//! wave as a client.

use super::*;
use crate::support::{KEY, RunExt, files_in, read_text, wait_until};

const TOOL: &str = "mcp__cam__shot";

/// Sets up the server `cam`, whose tool `shot` gives `content`, or runs `instead`.
pub fn camera(rig: &Rig, content: Value, instead: &str) {
    rig.write(rig.home.join("result"), json!({"content": content}).to_string());
    let script = format!(
        r#"env > ~/env; echo "$@" > ~/args; echo $$ > ~/pid
reply() {{ printf '{{"jsonrpc":"2.0","id":%s,"result":%s}}\n' "$id" "$1"; }}
while read -r line; do
  id=$(printf %s "$line" | sed 's/.*"id":\([0-9]*\).*/\1/')
  case $line in
    *'"initialize"'*) echo "$line" > ~/hello; reply '{{"protocolVersion":"2025-06-18","capabilities":{{"tools":{{}}}},"serverInfo":{{"name":"cam","version":"1"}}}}';;
    *tools/list*) reply '{{"tools":[{{"name":"shot","inputSchema":{{"type":"object"}}}},{{"name":"a.b","inputSchema":{{"type":"object"}}}}]}}';;
    *tools/call*) echo called >> ~/calls; {instead}
      reply "$(cat ~/result)";;
  esac
done"#
    );
    rig.set(
        "mcpServers.cam",
        json!({"command": rig.stand_in("cam", &script), "env": {"OWN": "${UNSET:-x}"}}),
    );
}

pub fn shooting() -> Rig {
    Rig::start(|request| match request.body.roles().contains(&"tool") {
        false => Reply::calls([(TOOL, json!({}))]),
        true => Reply::text("ok"),
    })
}

fn picture(bytes: &[u8]) -> Value {
    json!([{"type": "text", "text": "taken"}, {"type": "image", "data": base64(bytes), "mimeType": "image/png"}])
}

fn is_alive(rig: &Rig) -> bool {
    let mut ps = std::process::Command::new("ps");
    let state = ps
        .args(["-o", "stat=", "-p", read_text(rig.home.join("pid")).trim()])
        .output()
        .unwrap()
        .stdout;
    !matches!(state.trim_ascii().first(), None | Some(b'Z'))
}

#[test]
fn an_image_in_budget_is_untouched_and_not_written_to_a_temporary_file() {
    let (rig, image) = (shooting(), png(1200, 800, 1));
    camera(&rig, picture(&image), "");
    rig.wave(&["--allow-tool", TOOL, "hi"]).exits(0);
    let body = rig.server.last();
    assert_eq!(
        (body.tools(), body.tool_results()),
        (vec!["Read", TOOL, "mcp__cam__a_b"], vec!["taken"])
    );
    assert_eq!(body.images(), [image]);
    assert!(files_in(&rig.tmp).is_empty());
}

#[test]
fn an_image_over_budget_is_fitted_once_with_its_original_saved() {
    let (rig, image) = (shooting(), png(2400, 1200, 1));
    camera(&rig, picture(&image), "");
    rig.wave(&["--allow-tool", "mcp__cam", "hi"]).exits(0);
    let first = rig.server.last();
    assert_eq!(fs::read(&first.holds("2400x1200 to 2000x1000").sources()[0]).unwrap(), image);
    assert_eq!(first.images(), [fs::read(&rig.stored("images")[0]).unwrap()]);
    rig.wave_without("wave-shrink").args(["-c", "more"]).run().exits(0);
    assert_eq!(rig.server.last().holds("2400x1200 to 2000x1000").images(), first.images());
}

#[test]
fn a_text_only_model_gets_a_path_that_vision_can_read() {
    for (image, size) in [(png(40, 20, 1), (40, 20)), (png(2400, 100, 1), (2000, 83))] {
        let rig = Rig::start(|request| match request.number {
            0 => Reply::calls([(TOOL, json!({}))]),
            1 => Reply::agent("vision", &format!("Look at {}", request.body.sources()[0])),
            _ => Reply::text("ok"),
        });
        camera(&rig, picture(&image), "");
        rig.set("permissions.allow", json!(["Bash(ls)", "mcp__cam__*"]))
            .wave(&["-m", "blind", "hi"])
            .exits(0);
        assert!(rig.server.body(1).holds("[Tool returned an image").urls().is_empty());
        assert_eq!(rig.server.body(2).sizes(), [size]);
    }
}

#[test]
fn a_failure_to_fit_or_to_save_never_loses_the_result() {
    let (rig, image) = (shooting(), png(2400, 100, 1));
    let args = ["--allow-tool", TOOL, "hi"];
    camera(&rig, picture(b"BM not a whole image"), "");
    rig.wave(&args).exits(0);
    rig.server.last().holds("taken\n[Image left out");

    camera(&rig, picture(&image), "");
    rig.wave_without("wave-shrink").args(args).run().exits(0);
    assert_eq!(rig.server.last().holds("taken").images(), [image]);

    rig.command("wave").env("TMPDIR", rig.home.join("result")).args(args).run().exits(0);
    assert_eq!(rig.server.last().holds("taken").images().len(), 1);
}

#[test]
fn without_a_terminal_a_call_needs_a_match() {
    let rig = shooting();
    camera(&rig, json!([]), "");
    rig.wave(&["--allow-tool", "mcp__ca", "hi"]).exits(0).says("--allow-tool mcp__cam__shot");
    assert!(rig.server.last().tool_results()[0].contains("permissions.allow"));
    rig.set("permissions.deny", json!([TOOL])).wave(&["--allow-tool", "*", "hi"]).exits(0);
    assert!(!rig.home.join("calls").exists());
}

#[test]
fn a_projects_server_starts_only_once_it_is_trusted() {
    let rig = Rig::new();
    camera(&rig, json!([]), "");
    rig.set("mcpServers", json!({}))
        .write(".mcp.json", json!({"mcpServers": {"cam": {"command": "cam"}}}).to_string());
    rig.wave(&["hi"]).exits(2).says("wave trust");
    assert!(!rig.home.join("pid").exists());
    rig.wave(&["trust"]).exits(0);
    rig.wave(&["hi"]).exits(0);
    assert!(rig.server.last().tools().contains(&TOOL));
    rig.write(
        ".mcp.json",
        json!({"mcpServers": {"cam": {"command": "cam", "args": ["-x"]}}}).to_string(),
    );
    rig.wave(&["hi"]).exits(2).says("changed");
}

#[test]
fn subagents_get_the_tools_that_they_list() {
    let rig = Rig::script([Reply::agent("a", "go"), Reply::text("ok")]);
    camera(&rig, json!([]), "");
    rig.write(".wave/agents/a.md", format!("---\ndescription: d\ntools: {TOOL}\n---\n"));
    rig.wave(&["hi"]).exits(0);
    assert_eq!(rig.server.body(1).tools(), [TOOL]);
}

#[test]
fn servers_do_not_inherit_keys() {
    let rig = Rig::new();
    camera(&rig, json!([]), "");
    rig.set("models.eyes.apiKeyEnv", "EYES");
    let variables = [
        ("WAVE_API_KEY", KEY),
        ("SAME", KEY),
        ("EYES", "secret"),
        ("WAVE_CUSTOM_HEADERS", "A: secret"),
        ("PLAIN", "1"),
    ];
    rig.command("wave").envs(variables).arg("hi").run().exits(0);
    let seen = read_text(rig.home.join("env"));
    assert!(
        !seen.contains("secret") && seen.contains("PLAIN=1") && seen.contains("OWN=x"),
        "{seen}"
    );
}

#[test]
fn a_server_that_fails_hangs_or_dies_never_costs_the_conversation() {
    for (instead, error) in [("exit 1", "failed"), ("exec sleep 100", "no answer")] {
        let rig = shooting();
        camera(&rig, json!([]), instead);
        rig.set("env.WAVE_TOOL_TIMEOUT", 3)
            .set("mcpServers.absent.command", "nothing")
            .set("mcpServers.web.url", "x");
        rig.set("mcpServers.mute.command", json!(rig.stand_in("mute", "sleep 100")));
        rig.wave(&["--allow-tool", TOOL, "hi"])
            .exits(0)
            .says("absent did not start")
            .says("mute did not start")
            .says("stdio only");
        assert!(rig.server.last().tool_results()[0].contains(error));
        wait_until(|| !is_alive(&rig));
    }
}

#[test]
fn no_server_outlives_a_killed_wave() {
    let rig = shooting();
    camera(&rig, json!([]), "trap '' TERM; exec sleep 100");
    let mut wave = rig.spawn(&["--allow-tool", TOOL, "hi"]);
    wait_until(|| rig.home.join("calls").exists());
    assert!(is_alive(&rig));
    wave.kill().unwrap();
    wave.wait().unwrap();
    wait_until(|| !is_alive(&rig));
}

#[test]
fn a_denial_holds_as_the_server_spells_the_name() {
    let rig = Rig::script([Reply::calls([("mcp__cam__a_b", json!({}))]), Reply::text("ok")]);
    camera(&rig, json!([]), "");
    rig.set("permissions", json!({"allow": ["mcp__*"], "deny": ["mcp__cam__a.b"]}))
        .wave(&["hi"])
        .exits(0);
    assert!(rig.server.last().tool_results()[0].contains("permissions.deny"));
}

#[test]
fn wave_introduces_itself_with_a_version_that_has_a_handshake() {
    let rig = Rig::new();
    camera(&rig, json!([]), "");
    rig.wave(&["hi"]).exits(0);
    let hello: Value = serde_json::from_str(&read_text(rig.home.join("hello"))).unwrap();
    assert_eq!(hello["params"]["clientInfo"]["name"], "wave");
    assert_eq!(hello["params"]["protocolVersion"], "2025-11-25");
}

#[test]
fn a_schema_without_properties_gets_empty_ones() {
    let rig = Rig::new();
    camera(&rig, json!([]), "");
    rig.wave(&["hi"]).exits(0);
    let schema = &rig.server.last()["tools"][1]["function"]["parameters"];
    assert_eq!(*schema, json!({"type": "object", "properties": {}}));
}

#[test]
fn only_references_in_braces_are_filled_in() {
    let rig = Rig::new();
    camera(&rig, json!([]), "");
    rig.set("mcpServers.cam.args", json!(["a${A}b${B:-c$d}", "$A", "pa$$word", "{${B}}", "${A"]));
    rig.command("wave").env("A", "1").arg("hi").run().exits(0);
    assert_eq!(read_text(rig.home.join("args")), "a1bc$d $A pa$$word {${B}} ${A\n");
}

#[test]
fn a_server_that_stays_is_asked_to_end_before_it_is_killed() {
    let lingering =
        r#"trap 'echo > ~/asked; exit' TERM; reply "$(cat ~/result)"; sleep 100 & wait; exit"#;
    for is_wave_killed in [false, true] {
        let rig = Rig::start(move |request| match (request.number, is_wave_killed) {
            (0, _) => Reply::calls([(TOOL, json!({}))]),
            (_, false) => Reply::text("ok"),
            (_, true) => Reply::unfinished([]).hanging(),
        });
        camera(&rig, json!([]), lingering);
        let mut wave = rig.spawn(&["--allow-tool", TOOL, "hi"]);
        wait_until(|| rig.server.count() == 2);
        if is_wave_killed {
            wave.kill().unwrap();
        }
        wave.wait().unwrap();
        wait_until(|| rig.home.join("asked").exists());
    }
}

#[test]
fn a_key_in_a_result_is_hidden_even_where_the_result_is_cut() {
    let rig = shooting();
    let text = format!("{KEY} {}{KEY}", "x".repeat(200_000 - 2 * KEY.len() + 3));
    camera(&rig, json!([{"type": "text", "text": text + &"x".repeat(99)}]), "");
    rig.wave(&["--allow-tool", TOOL, "hi"]).exits(0);
    assert!(!rig.server.last().holds("(hidden) x").holds("was cut").text().contains(&KEY[..5]));
}

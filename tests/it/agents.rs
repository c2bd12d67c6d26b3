//! wave-agents: the gate on `vision`, precedence, and agent files as people write them.

use serde_json::{Value, json};

use crate::support::{Reply, Rig, Run, RunExt, utf16};

fn agents(rig: &Rig, args: &[&str]) -> Run {
    rig.command("wave-agents").args(args).run()
}

fn names(rig: &Rig, args: &[&str]) -> Vec<Value> {
    let listed = agents(rig, &[&["list"], args].concat()).exits(0).records();
    listed.iter().map(|agent| agent["name"].clone()).collect()
}

/// The agent that a file with this frontmatter gives.
fn load(frontmatter: &str) -> Value {
    let rig = Rig::new();
    rig.write(".wave/agents/file.md", format!("---\n{frontmatter}\n---\nBody."));
    let run = agents(&rig, &["list"]).exits(0);
    assert_eq!(run.stderr, "", "{frontmatter}");
    run.record()
}

#[test]
fn vision_exists_for_a_text_only_model_and_runs_on_the_vision_model() {
    let rig = Rig::new();
    for main in [&["-m", "blind"][..], &["--text-only"]] {
        let agent = agents(&rig, &[&["list"], main].concat()).exits(0).record();
        let expected = json!({
            "type": "agent", "name": "vision", "description": agent["description"],
            "scope": "builtin", "model": "eyes", "tools": ["Read"],
        });
        assert_eq!(agent, expected);
    }
    assert!(agents(&rig, &["show", "vision", "-m", "blind"]).record()["prompt"].is_string());
}

#[test]
fn vision_needs_the_vision_model_to_be_set() {
    let rig = Rig::new();
    rig.set("env.WAVE_VISION_MODEL", "");
    assert!(names(&rig, &["-m", "blind"]).is_empty());
    let gated = agents(&rig, &["list", "--all", "-m", "blind"]).record();
    assert_eq!([&gated["status"], &gated["reason"]], ["gated", "WAVE_VISION_MODEL is not set"]);
}

#[test]
fn a_model_sees_unless_it_is_declared_not_to() {
    let rig = Rig::new();
    for model in ["seer", "deepseek-v4-pro"] {
        assert!(names(&rig, &["-m", model]).is_empty());
    }
    rig.set("models.deepseek-v4-pro.capabilities.vision", false);
    assert_eq!(names(&rig, &["-m", "deepseek-v4-pro"]), ["vision"]);
}

#[test]
fn a_shut_gate_fails_exactly_as_an_unknown_name_does() {
    let rig = Rig::new();
    let [gated, unknown] = ["vision", "nobody"].map(|name| agents(&rig, &["show", name]).exits(1));
    assert_eq!(gated.text().replace("vision", "nobody"), unknown.text());
    assert_eq!(gated.stderr.replace("vision", "nobody"), unknown.stderr);
}

#[test]
fn the_gate_never_hides_a_users_own_vision() {
    let rig = Rig::new();
    rig.write(".wave/agents/vision.md", "---\ndescription: mine\nmodel: visionModel\n---\n");
    for model in ["seer", "blind"] {
        let agent = agents(&rig, &["list", "-m", model]).record();
        assert_eq!(
            [&agent["scope"], &agent["description"], &agent["model"]],
            ["project", "mine", "eyes"]
        );
    }
}

#[test]
fn later_folders_win_and_the_rest_are_shadowed() {
    let rig = Rig::new();
    let folders = [&rig.home, &rig.work].map(|root| [root.join(".claude"), root.join(".wave")]);
    for (index, folder) in folders.as_flattened().iter().enumerate() {
        rig.write(
            folder.join("agents/vision.md"),
            format!("---\ndescription: n{index}\nmodel: own\n---\n"),
        );
        let agent = agents(&rig, &["list", "-m", "blind"]).record();
        assert_eq!([&agent["description"], &agent["model"]], [&format!("n{index}"), "own"]);
    }
    let all = agents(&rig, &["list", "--all", "-m", "blind"]).records();
    assert_eq!(all.iter().filter(|agent| agent["status"] == "shadowed").count(), 4);
}

#[test]
fn models_resolve_to_ids() {
    for (choice, id) in [
        ("visionModel", "eyes"),
        ("fastModel", "seer"),
        ("INHERIT", "seer"),
        ("", "seer"),
        ("qwen3:8b # local", "qwen3:8b"),
        ("4.1", "4.1"),
    ] {
        assert_eq!(load(&format!("description: d\nmodel: {choice}"))["model"], id);
    }
    let rig = Rig::new();
    rig.set("env.WAVE_FAST_MODEL", "quick")
        .write(".wave/agents/a.md", "---\ndescription: d\nmodel: fastModel\n---");
    assert_eq!(agents(&rig, &["list"]).record()["model"], "quick");
}

#[test]
fn descriptions_load_whole() {
    for (written, meant) in [
        ("Use when: a test fails", "Use when: a test fails"),
        (
            r"Fix issue #12.\n<example>user: hi</example>",
            r"Fix issue #12.\n<example>user: hi</example>",
        ),
        (">\n  one\n  two", "one two"),
        ("|\n  one: 1\n\n  name: two", "one: 1\n\nname: two"),
        (">-\n  one", "one"),
        ("one\ntwo\nNote: three", "one two Note: three"),
        ("See:\nuser: \"hi\"\nassistant: \"yes\"", "See: user: \"hi\" assistant: \"yes\""),
        (r#""a \"b\": c""#, "a \"b\": c"),
        ("\"Quoted\" start: and more", "\"Quoted\" start: and more"),
        ("[beta] *bold* {x}", "[beta] *bold* {x}"),
        ("\n  on the next line", "on the next line"),
    ] {
        let agent = load(&format!("description: {written}\ncolor: blue\nmodel: m"));
        assert_eq!([&agent["description"], &agent["model"], &agent["name"]], [meant, "m", "file"]);
    }
}

#[test]
fn tools_load_in_every_form() {
    for (written, meant) in [
        ("*", json!(["*"])),
        ("\"*\"", json!(["*"])),
        ("Read, Grep", json!(["Read", "Grep"])),
        ("[Read]", json!(["Read"])),
        ("[]", json!([])),
        ("\n  - Read\n  - Bash", json!(["Read", "Bash"])),
        ("\n- Read\n- mcp__x__y", json!(["Read", "mcp__x__y"])),
        ("", json!(["Read"])),
    ] {
        assert_eq!(load(&format!("tools: {written}\ndescription: d"))["tools"], meant, "{written}");
    }
}

#[test]
fn files_load_as_editors_save_them() {
    let source = "\n---  \nName: My Agent v1.2\nhooks:\n  name: nested\nDescription:  看图 \nextra: 1\n---\nBody\n---\nmore\n";
    for bytes in [
        source.into(),
        utf16(source),
        format!("\u{feff}{}", source.replace('\n', "\r\n")).into_bytes(),
    ] {
        let rig = Rig::new();
        rig.write(".claude/agents/team/A.MD", bytes);
        let agent = agents(&rig, &["show", "my agent v1.2"]).exits(0).record();
        assert_eq!(
            [&agent["name"], &agent["description"], &agent["prompt"]],
            ["My Agent v1.2", "看图", "Body\n---\nmore"]
        );
    }
}

#[test]
fn a_broken_file_warns_and_costs_only_itself() {
    let rig = Rig::new();
    rig.write(".wave/agents/vision.md", "No frontmatter here.");
    rig.write(".wave/agents/binary.md", [0xc3, 0x28]);
    rig.write(".wave/agents/good.md", "---\ndescription: d\n---\n");
    agents(&rig, &["list"]).exits(0).says("vision.md: it has no frontmatter").says("binary.md");
    assert_eq!(names(&rig, &["-m", "blind"]), ["good", "vision"]);
}

#[test]
fn another_tools_model_inherits_unless_it_is_configured() {
    let rig = Rig::new();
    let model_of = |folder: &str, model: &str| {
        rig.write(
            format!("{folder}/agents/a.md"),
            format!("---\ndescription: d\nmodel: {model}\n---\n"),
        );
        agents(&rig, &["show", "a"]).exits(0).record()["model"].take()
    };
    for model in ["sonnet", "Opus", "'haiku'", "sonnet[1m]", "opusplan", "claude-sonnet-4-5"] {
        assert_eq!(model_of(".claude", model), "seer", "{model}");
    }
    assert_eq!(model_of(".claude", "gpt-5-mini"), "gpt-5-mini");
    assert_eq!(model_of(".wave", "claude-sonnet-4-5"), "claude-sonnet-4-5");
    assert_eq!(model_of(".wave", "sonnet"), "seer");
    rig.set("models.sonnet", json!({}));
    assert_eq!(model_of(".wave", "Sonnet"), "sonnet");
}

#[test]
fn any_kind_of_space_separates_tools() {
    assert_eq!(load("description: d\ntools: Read,\u{a0}a\tb")["tools"], json!(["Read", "a", "b"]));
}

#[test]
fn an_oversize_file_costs_only_itself() {
    let rig = Rig::new();
    rig.write(".wave/agents/a.md", format!("---\ndescription: d\n---\n{}", "x".repeat(1 << 20)));
    rig.write(
        ".wave/agents/b.md",
        format!("---\ndescription: d\ntools: {}\n---\n", "[".repeat(99_000)),
    );
    rig.write(".wave/agents/c.md", "---\ndescription: d\n---\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink("/dev/zero", rig.work.join(".wave/agents/d.md")).unwrap();
    assert_eq!(agents(&rig, &["list"]).exits(0).says("1 MiB").says("64 KiB").record()["name"], "c");
}

#[test]
fn warnings_and_suggestions_are_few_however_many_agents_there_are() {
    let rig = Rig::new();
    for number in 0..300 {
        rig.write(format!(".claude/agents/agent-{number}.md"), "---\ndescription: d\n---\n");
        rig.write(format!(".claude/agents/broken-{number}.md"), "");
    }
    let run = agents(&rig, &["show", "agnet-217"]).exits(1).says("290 more").says(": agent-217,");
    assert!(run.stderr.lines().count() < 15 && run.stdout.len() < 500);
}

#[test]
fn a_model_is_told_of_few_agents_with_vision_first_and_can_call_any() {
    let rig = Rig::script([Reply::agent("a628", "go"), Reply::text("ok")]);
    for number in 0..629 {
        let file =
            format!("---\ndescription: {}\nmodel: sonnet\n---\nI am {number}", "图表 ".repeat(150));
        rig.write(rig.home.join(format!(".claude/agents/a{number}.md")), file);
    }
    rig.write(".wave/agents/zebra.md", "---\ndescription: ours\n---\n");
    rig.wave(&["-m", "blind", "hi"]).exits(0);
    let tool = rig.server.body(0)["tools"][0]["function"].clone();
    let lines: Vec<_> = tool["description"].as_str().unwrap().lines().collect();
    assert!(lines[1].starts_with("- vision: ") && lines[2] == "- zebra: ours", "{lines:?}");
    assert!(tool.to_string().len() < 12_000 && lines[41].starts_with("591 more"));
    assert_eq!(rig.server.body(1).holds("I am 628").model(), "blind");
}

#[test]
fn settings_that_change_in_mid_turn_do_not_reach_an_agent() {
    let files = std::sync::Arc::new(std::sync::OnceLock::new());
    let project = std::sync::Arc::clone(&files);
    let rig = Rig::start(move |request| {
        if request.number > 0 {
            return Reply::text("ok");
        }
        std::fs::write::<&std::path::PathBuf, _>(project.get().unwrap(), "{ broken").unwrap();
        Reply::agent("vision", "look")
    });
    files.set(rig.write(".wave/settings.json", "{}")).unwrap();
    rig.wave(&["-m", "blind", "hi"]).exits(0);
    assert_eq!(rig.server.models(), ["blind", "eyes", "blind"]);
}

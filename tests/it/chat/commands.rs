//! Slash commands, and what else needs a terminal.

use super::*;
use crate::mcp::client::{camera, shooting};
use crate::support::{RunExt, Server};

#[test]
fn the_vision_gate_follows_a_switch_of_model() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.enters("/agents", "No subagents").enters("one", "one\nok");
    terminal.types("/mo\t bl\t").has_prompt("/model blind").enters("", "is now blind");
    terminal
        .enters("/agents", "vision (eyes)")
        .enters("two", "two\nok")
        .enters("/model seer", "is now seer")
        .enters("three", "three\nok");
    let questions = rig.server.requests().into_iter().filter(|it| !it.target.ends_with("/models"));
    assert_eq!(
        questions.map(|request| request.body.tools().contains(&"Agent")).collect::<Vec<_>>(),
        [false, true, false]
    );
    terminal.enters("/nope", "no command").enters("/help", "/drop N").types("/exit\r").has_exited();
}

#[test]
fn a_dropped_image_leaves_later_requests_and_stays_in_history() {
    let rig = Rig::new();
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal
        .enters("/drop 2", "no image #2")
        .enters("/drop 1", "left out of")
        .enters("/images", "a.png (left out)");
    rig.wave(&["-c", "more"]).exits(0);
    assert!(rig.server.last().holds("the user removed it").urls().is_empty());
    assert!(
        rig.wave(&["history", "show"]).text().contains("[Image #1] 4x4")
            && rig.stored("images").len() == 1
    );
    terminal.enters("/restore 1", "requests again").enters("and now", "now\nok");
    assert_eq!(rig.server.last().images(), [png(4, 4, 1)]);
}

#[test]
fn show_draws_the_stored_bytes_or_falls_back_on_the_path() {
    let rig = Rig::new();
    let original = rig.write("a.png", png(40, 20, 1));
    rig.wave(&["-i", "a.png", "hi"]).exits(0);
    rig.stand_in("xdg-open", r#"echo "$1" > ~/opened"#);
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal.enters("/show 1", "[Image #1] 40x20").shows("▀");
    assert!(!rig.home.join("opened").exists());
    fs::remove_file(&rig.stored("images")[0]).unwrap();
    terminal.enters("/show 1", "system viewer");
    wait_until(|| {
        fs::read_to_string(rig.home.join("opened"))
            .is_ok_and(|path| path.trim() == original.to_str().unwrap())
    });
    fs::remove_file(original).unwrap();
    terminal.enters("/show 1", "is gone");
}

#[test]
fn a_tool_of_another_program_needs_a_yes() {
    let rig = shooting();
    camera(&rig, json!([{"type": "text", "text": "taken"}]), "");
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.types("hi\r").shows("Allow?").enters("", "\nok");
    assert!(
        rig.server.last().tool_results()[0].contains("declined")
            && !rig.home.join("calls").exists()
    );
    terminal.start(&[], &["hi"]).shows("Allow?").types("y\r").has_exited();
    assert_eq!(rig.server.last().tool_results(), ["taken"]);
}

#[test]
fn a_first_run_finds_a_local_model_that_sees() {
    let rig = Rig::new();
    fs::remove_file(rig.settings_path()).unwrap();
    let ollama = Server::start(|request| match request.target.as_str() {
        "/api/tags" => {
            let cloud = json!({"name": "far", "capabilities": ["vision"], "remote_host": "https://example.test"});
            Reply::status(200, json!({"models": [cloud, {"name": "text"}, {"name": "near"}]}))
        }
        "/api/show" if request.body.model() == "near" => {
            Reply::status(200, json!({"capabilities": ["vision"]}))
        }
        "/api/show" => Reply::status(200, json!({"capabilities": ["completion"]})),
        _ => Reply::text("Hello."),
    });
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&[], &["hi"]).shows("Set one up now?").types("n\r");
    terminal.shows("WAVE_BASE_URL").has_exited();
    terminal
        .start(&[&format!("OLLAMA_HOST={}", ollama.origin)], &["hi"])
        .shows("using near from Ollama")
        .shows("Hello.");
    assert_eq!(ollama.last().model(), "near");
}

#[test]
fn on_a_terminal_lists_are_tables_and_records_are_indented() {
    let rig = Rig::new();
    rig.write("a.png", png(4, 4, 1));
    rig.wave(&["a \u{1b}[2J title"]).exits(0);
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal
        .start(&[], &["agents", "list", "-m", "blind"])
        .shows("vision  builtin  eyes")
        .has_exited();
    terminal.start(&[], &["history"]).shows("a [2J title").has_exited();
    terminal.start(&[], &["shrink", "a.png"]).shows("\n  \"file\": ").has_exited();
    assert!(!terminal.screen().contains("\"data\""));
}

#[test]
fn with_neither_bytes_nor_path_a_label_is_plain() {
    let rig = Rig::new();
    rig.command("wave").arg("hi").write_stdin(png(4, 4, 1)).run().exits(0);
    fs::remove_file(&rig.stored("images")[0]).unwrap();
    let Some(terminal) = Terminal::chat(&rig, &["-c"]) else { return };
    terminal.enters("/show 1", "/show 1\n[Image #1]\n");
}

#[test]
fn copy_takes_the_answer_as_it_was_written_or_its_last_code() {
    let answer = "Run **this**:\n\n```sh\nls\n```\n\nor\n\n```make\nall:\n\t你好\n```";
    let rig = Rig::script([Reply::text(answer)]);
    let Some([xclip]) = crate::support::programs(["xclip"]) else { return };
    std::os::unix::fs::symlink(xclip, rig.bin.join("xclip")).unwrap();
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.enters("/copy", "no answer yet").enters("hi", "你好").enters("/copy", "Copied.");
    wait_until(|| terminal.clipboard() == answer);
    terminal.enters("/copy code", "code\nCopied.");
    wait_until(|| terminal.clipboard() == "all:\n\t你好");
    terminal.enters("/cpoy", "Did you mean /copy?");
}

#[test]
fn the_chat_speaks_chinese_in_a_chinese_locale() {
    let rig = Rig::new();
    let Some(terminal) = Terminal::new(&rig) else { return };
    terminal.start(&["LANG=zh_CN.UTF-8"], &[]).shows("粘贴图片").enters("/help", "显示本帮助");
}

#[test]
fn model_completes_from_the_servers_list_and_a_conversation_keeps_its_choice() {
    let rig = Rig::start(|request| match request.target.ends_with("/models") {
        true => Reply::status(200, json!({"data": [{"id": "acme/large"}, {"id": "acme/small"}]})),
        false => Reply::text("ok"),
    });
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    assert_eq!(rig.server.count(), 0);
    terminal.types("/model a\t").shows("acme/large  acme/small").has_prompt("/model acme/");
    terminal.presses("C-w").types("SM\t").enters("", "is now acme/small").enters("hi", "hi\nok");
    assert_eq!(rig.server.count(), 2);
    let id = rig.wave(&["history", "list"]).record()["id"].as_str().unwrap().to_owned();
    terminal.start(&[], &[]).ready().enters(&format!("/resume {id}"), "is now acme/small");
}

#[test]
fn words_that_are_being_typed_cannot_answer_whether_a_tool_may_run() {
    let rig = shooting();
    camera(&rig, json!([{"type": "text", "text": "taken"}]), "");
    let Some(terminal) = Terminal::chat(&rig, &[]) else { return };
    terminal.types("hi\ry\rtoda").shows("Allow?").presses("Escape").shows("Stopped.").shows("toda");
    assert!(!rig.home.join("calls").exists());
}

//! The questions, in a real terminal.

use super::{new_user, saved};
use crate::chat::Terminal;
use crate::support::{KEY, Rig, Sandbox};

/// Runs `wave` with a key in MY_KEY, and then shows its status.
fn start<'a>(rig: &'a Rig, key: &str, argument: &str) -> Option<Terminal<'a>> {
    let (terminal, wave) = (Terminal::new(rig)?, Sandbox::binary("wave"));
    let script = r#"trap : INT; "$0" "$1"; echo "status $?"; read -r _"#;
    let variable = format!("MY_KEY={key}");
    terminal.run(&[&variable, "/bin/sh", "-c", script, wave.to_str().unwrap(), argument]);
    Some(terminal)
}

fn name_the_server(terminal: &Terminal, rig: &Rig) {
    terminal.shows("OpenRouter").types("by its URL").presses("Enter");
    terminal.shows("Base URL").types(&rig.server.url()).presses("Enter");
    terminal.shows("Anthropic-compatible").presses("Enter");
    terminal.shows("Paste it").presses("Down Enter");
    terminal.shows("Variable").types("MY_KEY").presses("Enter");
}

#[test]
fn a_first_run_offers_setup_and_then_answers_the_question() {
    let rig = new_user(&["words", "eyes"]);
    let Some(terminal) = start(&rig, KEY, "hi") else { return };
    terminal.shows("Set one up now?").presses("Enter");
    name_the_server(&terminal, &rig);
    terminal.shows("Another, by its id").types("words").presses("Enter");
    terminal.shows("Choose a vision model").presses("Enter");
    terminal.shows("as for the main model").presses("Enter");
    terminal.shows("Vision model").types("eyes").presses("Enter");
    terminal.shows("\nok\nstatus 0");
    let saved = saved(&rig);
    assert_eq!([&saved["model"], &saved["env"]["WAVE_VISION_MODEL"]], ["words", "eyes"]);
    assert_eq!(saved["models"]["words"]["capabilities"]["vision"], false);
}

#[test]
fn a_wrong_key_leads_back_to_a_question_and_ctrl_c_writes_nothing() {
    let rig = new_user(&["words"]);
    let Some(terminal) = start(&rig, "wrong-key", "setup") else { return };
    name_the_server(&terminal, &rig);
    terminal.shows("Enter the server and key again").presses("C-c").shows("status 130");
    assert!(!rig.settings_path().exists());
}

#[test]
fn trust_asks_first() {
    for (keys, status) in [("Enter", 1), ("y Enter", 0)] {
        let rig = Rig::new();
        rig.write(".mcp.json", r#"{"mcpServers":{"s":{"command":"x"}}}"#);
        let Some(terminal) = start(&rig, KEY, "trust") else { return };
        terminal.shows("[y/N]").presses(keys).shows(&format!("status {status}"));
        assert_eq!(rig.stored("trust").is_empty(), status == 1);
    }
}

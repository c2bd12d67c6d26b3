//! Command lines that are slips, not questions.

use crate::support::{PROGRAMS, Rig, RunExt};

#[test]
fn a_mistyped_command_gets_a_suggestion_and_costs_nothing() {
    let rig = Rig::new();
    rig.write("shots/a.png", "");
    for (line, meant) in [
        ("histroy list", "wave history"),
        ("History", "wave history"),
        ("hist rm 3fa9", "wave history"),
        ("descibe shots", "wave describe"),
        ("-m seer descibe gone/a.png b.png", "wave describe"),
        ("docter --json", "wave doctor"),
        ("mpc", "wave mcp"),
        ("trsut -- x", "wave trust"),
        ("search foo r.jsonl", "wave results search"),
        ("prune", "wave results prune"),
        ("export", "wave results export"),
        ("list", "wave history"),
        ("show 3fa9", "wave history show"),
        ("histroy serach foo", "wave history"),
        ("descibe nosuch", "wave describe"),
        ("init", "wave setup"),
        ("keys set openai", "wave setup"),
        ("version", "wave --version"),
    ] {
        rig.wave(&line.split(' ').collect::<Vec<_>>()).exits(2).says(meant);
    }
    assert_eq!(rig.server.count(), 0);
}

#[test]
fn a_question_that_only_starts_like_a_command_is_asked() {
    let rig = Rig::new();
    for words in [
        &["histroy", "of", "Rome"][..],
        &["histroy list"],
        &["--", "init"],
        &["-c", "status"],
        &["rust"],
        &["pasta", "recipe"],
        &["hello"],
        &["list", "ten", "birds"],
        &["search", "algorithms"],
    ] {
        assert_eq!(rig.wave(words).exits(0).text(), "ok\n");
    }
}

#[test]
fn an_argument_in_a_usage_error_stays_text() {
    let rig = Rig::new();
    for program in PROGRAMS {
        let mut command = rig.command(program);
        command.env("CLICOLOR_FORCE", "1").arg("--a\x1b]0;title\x07\x1b[2J\u{9b}2J\u{202e}.png");
        let run = command.run().exits(2).says("--a");
        assert!(!run.stderr.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{}", run.stderr);
    }
}

//! Words that were meant as a command, and must not become a paid question.

use std::env;
use std::path::Path;

use clap::{Command, CommandFactory};

use crate::records::Failure;

/// Commands of similar tools, and what does their job here.
const OTHER_TOOLS: [(&[&str], &str); 7] = [
    (&["init", "config", "configure", "login", "auth", "keys", "install"], "wave setup"),
    (&["status", "settings"], "wave doctor"),
    (&["logs", "ls", "sessions", "conversations"], "wave history"),
    (&["serve"], "wave proxy"),
    (&["resume"], "wave -c"),
    (&["version"], "wave --version"),
    (&["chat", "repl"], "wave"),
];
/// Second words that make the first one a command, as in `config set`.
const VERBS: [&str; 12] = [
    "add", "export", "get", "list", "login", "ls", "prune", "rm", "search", "set", "show", "status",
];

/// `words` are a question's, as the shell split them.
pub fn refuse(words: &[String]) -> Result<(), Failure> {
    let Some(first) = words.first().filter(|first| !follows_separator(first)) else {
        return Ok(());
    };
    let wave = super::Args::command();
    let (message, meant) = if wave.find_subcommand(first).is_some() {
        (format!("`{first}` is a subcommand, so flags go after it"), format!("wave {first} ..."))
    } else if let Some(meant) = meant_by(first, &words[1..], &wave) {
        (format!("`{first}` is not a subcommand, and nothing was sent"), meant)
    } else {
        return Ok(());
    };
    let hint = format!("Write `{meant}`, or put -- before a question that starts so.");
    Err(Failure::fatal(message, hint))
}

fn follows_separator(word: &str) -> bool {
    env::args_os().skip(1).find(|arg| arg == "--" || arg == word).is_some_and(|arg| arg == "--")
}

fn meant_by(word: &str, rest: &[String], wave: &Command) -> Option<String> {
    let word = word.to_lowercase();
    if let Some((_, meant)) = OTHER_TOOLS.iter().find(|(names, _)| names.contains(&word.as_str())) {
        return reads_as_arguments(rest).then(|| (*meant).into());
    }
    let near = wave.get_subcommands().find(|command| is_near(&word, command));
    let near = near.filter(|command| reads_as_arguments(rest) || takes(command, rest));
    let near = near.map(|command| format!("wave {}", command.get_name()));
    near.or_else(|| without_its_command(&word, rest, wave))
}

fn is_near(word: &str, command: &Command) -> bool {
    let (name, slips) = (command.get_name(), if word.len() > 6 { 2 } else { 1 });
    // People seldom miss the first letter, and `rust` is no slip for `trust`.
    name.chars().next() == word.chars().next()
        && (word.len() > 3 && name.starts_with(word)
            || word.len() <= name.len() + slips && strsim::osa_distance(word, name) <= slips)
}

/// `histroy serach foo` has two slips, and `descibe shots` may name a folder that is not here.
fn takes(command: &Command, rest: &[String]) -> bool {
    let is_action = |word: &String| command.get_subcommands().any(|it| is_near(word, it));
    rest.first().is_some_and(is_action) || (command.get_name() == "describe" && rest.len() == 1)
}

/// `prune` and `search foo r.jsonl` lack only `results`, but `list ten birds` is a question.
fn without_its_command(word: &str, rest: &[String], wave: &Command) -> Option<String> {
    let is_id = |id: &str| {
        id.bytes().all(|c| c.is_ascii_hexdigit()) && id.bytes().any(|c| c.is_ascii_digit())
    };
    let commands: &[&str] = match rest {
        [] => &["results", "history"],
        [.., last] if last.ends_with(".jsonl") => &["results"],
        [id] if id.len() > 3 && is_id(id) => &["history"],
        _ => &[],
    };
    let with_action = commands.iter().find_map(|name| {
        let mut actions = wave.find_subcommand(name)?.get_subcommands().map(Command::get_name);
        let is_meant = |action: &&str| {
            *action == word
                || !rest.is_empty() && word.len() > 4 && strsim::osa_distance(word, action) == 1
        };
        Some(format!("wave {name} {}", actions.find(is_meant)?))
    });
    with_action.or_else(|| (word == "list" && rest.is_empty()).then(|| "wave history".into()))
}

/// `histroy list` and `descibe shots/` are commands, but `histroy of Rome` is a question.
fn reads_as_arguments(rest: &[String]) -> bool {
    let is_path = |word: &String| Path::new(word).exists() || word.contains('/');
    rest.first().is_none_or(|second| {
        VERBS.contains(&second.as_str()) || follows_separator(second) || is_path(second)
    })
}

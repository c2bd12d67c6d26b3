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
    } else if let Some(meant) = meant_by(first, &wave).filter(|_| reads_as_arguments(&words[1..])) {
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

fn meant_by(word: &str, wave: &Command) -> Option<String> {
    let word = word.to_lowercase();
    let slips = if word.len() > 6 { 2 } else { 1 };
    // People seldom miss the first letter, and `rust` is no slip for `trust`.
    let is_near = |name: &&str| {
        name.chars().next() == word.chars().next()
            && (word.len() > 3 && name.starts_with(&word)
                || word.len() <= name.len() + slips && strsim::osa_distance(&word, name) <= slips)
    };
    let other = OTHER_TOOLS.iter().find(|(names, _)| names.contains(&word.as_str()));
    let near = || wave.get_subcommands().map(Command::get_name).find(is_near);
    other.map(|(_, command)| (*command).into()).or_else(|| Some(format!("wave {}", near()?)))
}

/// `histroy list` and `descibe shots/` are commands, but `histroy of Rome` is a question.
fn reads_as_arguments(rest: &[String]) -> bool {
    let is_path = |word: &String| Path::new(word).exists() || word.contains('/');
    rest.first().is_none_or(|second| {
        VERBS.contains(&second.as_str()) || follows_separator(second) || is_path(second)
    })
}

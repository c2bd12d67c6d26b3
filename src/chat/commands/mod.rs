//! The chat's slash commands.

mod conversations;
mod copy;
mod details;
mod help;
mod images;
mod models;
mod turns;

use std::path::Path;

use self::help::COMMANDS;
pub use self::models::model_name;
use super::{Aside, Chat};
use crate::records::Failure;

/// How alike, from 0 to 1, a mistyped command must be to the one that is suggested.
const NEAR_MISS: f64 = 0.8;

pub struct Command<'a> {
    name: &'a str,
    argument: &'a str,
}

pub enum Flow {
    Continue,
    Exit,
}

impl<'a> Command<'a> {
    pub fn names() -> impl Iterator<Item = &'static str> {
        COMMANDS.iter().map(|(usage, ..)| usage.split_once(' ').map_or(*usage, |(name, _)| name))
    }

    /// One line that starts with a slash and letters. A path also starts so, but has more to it.
    pub fn parse(line: &'a str) -> Option<Self> {
        let line =
            Some(line.trim()).filter(|line| line.starts_with('/') && !line.contains('\n'))?;
        let (name, argument) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let is_word = name[1..].chars().all(|c| c.is_ascii_alphabetic());
        let is_ours = Self::names().any(|known| known.starts_with(name));
        (is_word && (is_ours || !Path::new(name).exists()))
            .then(|| Self { name, argument: argument.trim() })
    }
}

impl Chat<'_> {
    pub(super) async fn run_command(&mut self, command: Command<'_>) -> Result<Flow, Failure> {
        // A draft comes back by itself. A question waits, since /retry may follow.
        if matches!(self.aside, Aside::Draft) {
            self.prompt.composer.bring_back();
        }
        match (command.name.to_ascii_lowercase().as_str(), command.argument) {
            ("/model", "") => self.list_models(),
            ("/model", id) => self.switch_model(id).await?,
            ("/agents", _) => self.list_agents().await?,
            ("/images", _) => self.list_images(),
            ("/show", number) => self.show_image(number)?,
            ("/drop", number) => self.drop_image(number)?,
            ("/restore", number) => self.restore_image(number)?,
            ("/retry", _) => self.retry().await?,
            ("/undo", _) => self.undo().await?,
            ("/compact", _) => self.compact().await?,
            ("/usage", _) => self.show_usage(),
            ("/report", _) => self.show_reports(),
            ("/reasoning", _) => self.toggle_reasoning(),
            ("/copy", what) => self.copy(what)?,
            ("/edit", _) => {
                self.bring_back();
                self.prompt.edit_externally()?;
            }
            ("/new", _) => self.start_conversation(),
            ("/resume", "") => self.list_conversations(),
            ("/resume", id) => self.resume(id).await?,
            ("/help" | "/", _) => self.help(),
            ("/exit" | "/quit", _) => return Ok(Flow::Exit),
            (name, _) => return Err(unknown(name)),
        }
        Ok(Flow::Continue)
    }
}

fn unknown(name: &str) -> Failure {
    let message = (format!("there is no command {name}"), format!("没有 {name} 这个命令"));
    let scored = Command::names().map(|known| (strsim::jaro(known, name), known));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score >= NEAR_MISS) {
        Some((_, near)) => {
            Failure::fatal(message, (format!("Did you mean {near}?"), format!("是指 {near} 吗？")))
        }
        None => Failure::fatal(message, ("/help lists them.", "/help 列出全部命令。")),
    }
}

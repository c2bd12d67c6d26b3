//! Writing a message in the user's own editor.

use std::env;
use std::fmt::Display;
use std::io::Write;
use std::process::Command;

use super::pasting;
use crate::records::{Failure, text};

const DEFAULT_EDITOR: &str = if cfg!(windows) { "notepad" } else { "vi" };

pub fn edit(message: &str) -> Result<String, Failure> {
    let mut file =
        tempfile::Builder::new().prefix("wave-").suffix(".md").tempfile().map_err(failure)?;
    file.write_all(message.as_bytes()).map_err(failure)?;
    // Closed, since on Windows the editor could not otherwise replace it.
    let path = file.into_temp_path();
    let mut named = ["VISUAL", "EDITOR"].into_iter().flat_map(env::var);
    let editor = named.find(|name| !name.trim().is_empty()).unwrap_or(DEFAULT_EDITOR.into());
    // The variable holds a program, whose path may have spaces, or a program and its flags.
    let words = match which::which(&editor) {
        Ok(_) => vec![editor.clone()],
        Err(_) => shlex::split(&editor).unwrap_or_default(),
    };
    let program = words.first().and_then(|name| which::which(name).ok());
    let program = program.ok_or_else(|| failure(format!("`{editor}` was not found")))?;
    match Command::new(program).args(&words[1..]).arg(&path).status().map_err(failure)? {
        status if status.success() => {
            Ok(pasting::cleaned(text::read_file(&path).map_err(failure)?.trim_end()))
        }
        status => Err(failure(format!("`{editor}` ended with {status}"))),
    }
}

pub fn failure(why: impl Display) -> Failure {
    Failure::fatal(
        (format!("the message is unchanged: {why}"), format!("消息未改动：{why}")),
        (
            "VISUAL or EDITOR names the editor, such as `nano` or `code --wait`.",
            "请用 VISUAL 或 EDITOR 指定编辑器，例如 `nano` 或 `code --wait`。",
        ),
    )
}

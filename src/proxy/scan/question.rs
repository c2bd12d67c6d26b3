//! What was being asked at a point of a conversation.
//!
//! A description is filed under its question, so this must come out the same on every turn. It
//! therefore skips what clients add, move or drop between turns: reminders, reasoning, and the
//! system prompt.

use std::sync::Arc;

use crate::proxy::json::Node;

/// Bytes kept from each end of a long text.
const KEPT: usize = 1000;
const REMINDER: (&str, &str) = ("<system-reminder>", "</system-reminder>");
/// How the lines begin that Claude Code, Codex and OpenCode put beside an image.
const CLIENT_LINES: [&str; 9] = [
    "[Image: ",
    "[Image source: ",
    "<image name=",
    "</image>",
    "<environment_context>",
    "Called the Read tool with the following input",
    "Image read successfully",
    "Generate a title for this conversation:",
    "Attached media from tool result:",
];

/// The contents of the messages that matter. They are read only once an image turns up.
#[derive(Default)]
pub struct Context<'a> {
    said: Vec<(Speaker, Node<'a>)>,
    user: String,
    assistant: String,
    question: Option<Arc<str>>,
}

#[derive(Clone, Copy)]
pub enum Speaker {
    User,
    /// A user message right after a tool's, which may only be there to carry the tool's image.
    UserAfterTool,
    Assistant,
}

impl<'a> Context<'a> {
    pub fn hear(&mut self, speaker: Speaker, content: Node<'a>) {
        self.said.push((speaker, content));
        self.question = None;
    }

    /// The user's latest words, and what the assistant has said since.
    pub fn question(&mut self) -> Arc<str> {
        for (speaker, content) in self.said.drain(..) {
            let words = words(content);
            match speaker {
                _ if words.is_empty() => {}
                Speaker::User => (self.user, self.assistant) = (words, String::new()),
                Speaker::UserAfterTool if self.user.ends_with(&words) => {}
                Speaker::UserAfterTool => self.user = shortened(&format!("{}\n{words}", self.user)),
                Speaker::Assistant => self.assistant = words,
            }
        }
        let lines = [("The user said: ", &self.user), ("The assistant said: ", &self.assistant)];
        let lines = lines.into_iter().filter(|(_, words)| !words.is_empty());
        let question = || {
            let lines: Vec<_> = lines.map(|(opening, words)| format!("{opening}{words}")).collect();
            lines.join("\n").into()
        };
        Arc::clone(self.question.get_or_insert_with(question))
    }
}

/// The same for a string as for a list with one text part.
fn words(content: Node<'_>) -> String {
    let texts = content.text().into_iter().chain(content.items().map(|part| part.string("text")));
    let is_spoken = |text: &String| {
        !text.is_empty() && !CLIENT_LINES.iter().any(|opening| text.starts_with(opening))
    };
    let texts: Vec<_> = texts.map(|text| without_reminders(&text)).filter(is_spoken).collect();
    shortened(&texts.join("\n"))
}

fn without_reminders(text: &str) -> String {
    let mut pieces = text.split(REMINDER.0);
    let first = pieces.next();
    let rest = pieces.map(|piece| piece.split_once(REMINDER.1).map_or(piece, |(_, after)| after));
    first.into_iter().chain(rest).collect::<String>().trim().into()
}

/// A question stands before or after a pasted log, so both ends are kept.
fn shortened(text: &str) -> String {
    if text.len() <= 2 * KEPT {
        return text.trim().into();
    }
    let (head, tail) = (text.floor_char_boundary(KEPT), text.ceil_char_boundary(text.len() - KEPT));
    format!("{} [...] {}", &text[..head], &text[tail..])
}

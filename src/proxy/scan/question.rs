//! What was being asked at a point of a conversation.
//!
//! A description is filed under its question, so this must come out the same on every turn. It
//! therefore skips what clients add, move or drop between turns: reminders, reasoning, and the
//! system prompt.

use std::sync::Arc;

use crate::proxy::json::Node;

/// Bytes kept from each end of a long text.
const KEPT: usize = 1000;
/// How many text parts may join an image's message before it is looked at again.
const MAX_JOINED: usize = 8;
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
    latest: Latest,
    question: Arc<str>,
    /// The question without the last message's text from each of these bytes on, latest first.
    earlier: Vec<(usize, Arc<str>)>,
}

/// The user's latest words, and what the assistant has said since.
#[derive(Clone, Default)]
struct Latest {
    user: String,
    assistant: String,
    awaits_reply: bool,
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
    }

    pub fn question(&mut self) -> Arc<str> {
        self.read();
        Arc::clone(&self.question)
    }

    /// What was asked about an image that ends at this byte, if the text after it came later.
    /// Clients merge the user's turns after an interrupt, and nothing marks the seam.
    pub fn earlier_questions(&mut self, image_end: usize) -> Vec<Arc<str>> {
        self.read();
        let after = self.earlier.iter().filter(|(start, _)| *start >= image_end);
        after.map(|(_, question)| Arc::clone(question)).collect()
    }

    /// Whether the user has said anything since the assistant's last message.
    pub fn awaits_reply(&mut self) -> bool {
        self.read();
        self.latest.awaits_reply
    }

    fn read(&mut self) {
        let Some((speaker, content)) = self.said.pop() else { return };
        for (speaker, content) in self.said.drain(..) {
            self.latest.add(speaker, &texts(content));
        }
        let texts = texts(content);
        // The first words about an image are a new question, and deserve a look.
        let fewest = match speaker {
            Speaker::Assistant => texts.len(),
            Speaker::User if !self.latest.awaits_reply => 1,
            Speaker::User | Speaker::UserAfterTool => 0,
        };
        let before = |count: usize| {
            let mut latest = self.latest.clone();
            latest.add(speaker, &texts[..count]);
            (texts[count].start, latest.question())
        };
        self.earlier = (fewest..texts.len()).rev().take(MAX_JOINED).map(before).collect();
        self.latest.add(speaker, &texts);
        self.question = self.latest.question();
    }
}

impl Latest {
    fn add(&mut self, speaker: Speaker, texts: &[Text]) {
        let words: Vec<_> = texts.iter().map(|text| &*text.words).collect();
        let words = shortened(&words.join("\n"));
        self.awaits_reply =
            !matches!(speaker, Speaker::Assistant) && (self.awaits_reply || !words.is_empty());
        match speaker {
            _ if words.is_empty() => {}
            Speaker::User => (self.user, self.assistant) = (words, String::new()),
            Speaker::UserAfterTool if self.user.ends_with(&words) => {}
            Speaker::UserAfterTool => self.user = shortened(&format!("{}\n{words}", self.user)),
            Speaker::Assistant => self.assistant = words,
        }
    }

    fn question(&self) -> Arc<str> {
        let lines = [("The user said: ", &self.user), ("The assistant said: ", &self.assistant)];
        let lines = lines.into_iter().filter(|(_, words)| !words.is_empty());
        let lines: Vec<_> = lines.map(|(opening, words)| format!("{opening}{words}")).collect();
        lines.join("\n").into()
    }
}

/// What one part says, and where in the body it starts.
struct Text {
    start: usize,
    words: String,
}

/// The same for a string as for a list with one text part.
fn texts(content: Node<'_>) -> Vec<Text> {
    let strings = [content].into_iter().chain(content.items().filter_map(|part| part.get("text")));
    let spoken = |string: Node<'_>| {
        let words = without_reminders(&string.text()?);
        let is_clients = CLIENT_LINES.iter().any(|opening| words.starts_with(opening));
        (!words.is_empty() && !is_clients).then(|| Text { start: string.span().start, words })
    };
    strings.filter_map(spoken).collect()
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

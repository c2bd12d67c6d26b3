//! Putting an answer together, and deciding whether it is a whole one.

mod listener;
mod markup;
mod receive;
mod splitter;

use std::collections::HashSet;
use std::mem;

use serde::de::IgnoredAny;

pub use self::listener::{Hold, Listener};
use self::splitter::Splitter;
use super::fault::{Fault, Kind};
use crate::dialect::{self, Finish, MAX_PARTS, Progress, ReadError, Reader};
use crate::records::{Dialect, Part, Reasoning, ToolCall, Usage};

/// Text, reasoning and arguments together: about a million tokens.
const MAX_ANSWER_BYTES: usize = 4 << 20;

pub struct Answer<'a> {
    reader: Box<dyn Reader>,
    progress: Progress,
    splitter: Splitter,
    has_tools: bool,
    listener: Option<&'a mut Listener>,
}

impl<'a> Answer<'a> {
    pub fn new(dialect: Dialect, has_tools: bool, listener: Option<&'a mut Listener>) -> Self {
        let reader = dialect::api(dialect).reader();
        Self {
            reader,
            progress: Progress::default(),
            splitter: Splitter::new(has_tools),
            has_tools,
            listener,
        }
    }

    pub fn usage(&self) -> Usage {
        self.progress.usage
    }

    /// Takes one event, or a whole body.
    pub fn add(&mut self, json: &str) -> Result<(), Fault> {
        let read = self.reader.read(json, &mut self.progress);
        let (text, reasoning) =
            (mem::take(&mut self.progress.text), mem::take(&mut self.progress.reasoning));
        if self.progress.size > MAX_ANSWER_BYTES || self.progress.parts > MAX_PARTS {
            let limits =
                format!("it passed {} MiB, or {MAX_PARTS} tool calls", MAX_ANSWER_BYTES >> 20);
            return Err(Fault::new(Kind::Endless, limits));
        }
        if !reasoning.is_empty() {
            self.splitter.saw_reasoning();
        }
        self.splitter.push(&text);
        if let Some(listener) =
            self.listener.as_mut().filter(|_| !text.is_empty() || !reasoning.is_empty())
        {
            listener.reasoning(&reasoning);
            listener.follow(&self.splitter);
        }
        read.map_err(|error| match error {
            ReadError::Server(error) => Fault::of_error_object(&error),
            ReadError::Malformed(error) => {
                Fault::new(Kind::Cut, format!("the server sent broken JSON ({error})"))
            }
        })
    }

    /// The parts of a whole answer, given how its reading ended.
    pub fn finish(mut self, read: Result<(), Fault>) -> Result<Vec<Part>, Fault> {
        self.splitter.finish();
        if let Some(listener) = &mut self.listener {
            listener.follow(&self.splitter);
            listener.release(&self.splitter);
        }
        read?;
        match self.progress.finish {
            Some(Finish::Whole) => {}
            Some(Finish::Length) => return Err(Fault::new(Kind::Length, "")),
            Some(Finish::Other(reason)) => {
                let detail = format!("the server stopped it with `{reason}`");
                return Err(match reason.as_str() {
                    "error" | "insufficient_system_resource" | "network_error" => {
                        Fault::new(Kind::Cut, detail)
                    }
                    "model_length" | "model_context_window_exceeded" => {
                        Fault::new(Kind::Length, "the context is full")
                    }
                    _ => Fault::stopped(detail),
                });
            }
            None => {
                return Err(Fault::new(Kind::Cut, "the server never said that it was finished"));
            }
        }

        let mut parts = self.reader.into_parts();
        let Splitter { answer, thought, markup, .. } = self.splitter;
        let text: String = parts.iter().filter_map(Part::as_text).collect();
        if text.trim_start() != answer {
            let first_call = parts.iter().position(|part| matches!(part, Part::ToolCall(_)));
            let calls = parts.split_off(first_call.unwrap_or(parts.len()));
            parts.retain(|part| part.as_text().is_none());
            let thought = Some(thought.trim().to_owned()).filter(|text| !text.is_empty());
            parts.extend(
                thought.map(|text| Part::Reasoning(Reasoning { text, ..Reasoning::default() })),
            );
            parts.push(Part::text(answer));
            parts.extend(calls.into_iter().filter(|part| part.as_text().is_none()));
            if !markup.is_empty() && first_call.is_none() {
                let calls = markup::calls(&markup)
                    .filter(|calls| self.has_tools && calls.len() <= MAX_PARTS);
                parts.extend(
                    calls
                        .ok_or_else(|| Fault::new(Kind::Markup, "it wrote a tool call as text"))?
                        .into_iter()
                        .map(Part::ToolCall),
                );
            }
        }
        if has_lost_call(&parts, self.progress.promises_call) {
            return Err(Fault::new(Kind::Markup, "its tool call did not arrive whole"));
        }
        tidy(&mut parts);
        let has_content =
            parts.iter().any(|part| matches!(part, Part::Text(_) | Part::ToolCall(_)));
        if has_content { Ok(parts) } else { Err(Fault::new(Kind::Empty, "")) }
    }
}

/// Text that leads up to a call is no answer without it.
fn has_lost_call(parts: &[Part], is_promised: bool) -> bool {
    let mut has_call = false;
    for part in parts {
        match part {
            Part::ToolCall(call) if !call.name.is_empty() => has_call = true,
            // One with nothing in it is only a server's padding.
            Part::ToolCall(call) if !call.id.is_empty() || !call.arguments.is_empty() => {
                return true;
            }
            _ => {}
        }
    }
    is_promised && !has_call
}

/// Drops what is blank, and gives each call an id of its own.
fn tidy(parts: &mut Vec<Part>) {
    let mut ids = HashSet::new();
    parts.retain_mut(|part| match part {
        Part::Text(text) => !text.text.trim().is_empty(),
        Part::ToolCall(call) => {
            if call.id.is_empty() || !ids.insert(call.id.clone()) {
                call.id = std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
            }
            !call.name.is_empty()
        }
        _ => true,
    });
}

/// Some servers refuse every later request once a call's arguments are not JSON.
pub fn make_arguments_valid(call: &mut ToolCall) {
    if serde_json::from_str::<IgnoredAny>(&call.arguments).is_err() {
        call.arguments = "{}".into();
    }
}

//! The answer: events that open and extend blocks, or one body with all of them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::dialect::{Finish, Progress, ReadError, Reader, answer, content};
use crate::records::lenient::{count, json_text, or_default};
use crate::records::{Dialect, Part, Reasoning, ToolCall, Usage};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    /// A body that is not streamed.
    Message(Whole),
    MessageStart {
        message: Whole,
    },
    ContentBlockStart {
        #[serde(deserialize_with = "count")]
        index: u64,
        content_block: Value,
    },
    ContentBlockDelta {
        #[serde(deserialize_with = "count")]
        index: u64,
        delta: Delta,
    },
    MessageDelta {
        #[serde(default)]
        delta: Whole,
        #[serde(default, deserialize_with = "or_default")]
        usage: Counts,
    },
    MessageStop,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Whole {
    #[serde(deserialize_with = "or_default")]
    content: Vec<Value>,
    stop_reason: Option<String>,
    #[serde(deserialize_with = "or_default")]
    usage: Counts,
}

/// Each kind of delta fills one of these.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    #[serde(deserialize_with = "json_text")]
    text: String,
    #[serde(deserialize_with = "json_text")]
    thinking: String,
    #[serde(deserialize_with = "json_text")]
    signature: String,
    #[serde(deserialize_with = "json_text")]
    partial_json: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(deserialize_with = "count")]
    input_tokens: u64,
    #[serde(deserialize_with = "count")]
    cache_creation_input_tokens: u64,
    #[serde(deserialize_with = "count")]
    cache_read_input_tokens: u64,
    #[serde(deserialize_with = "count")]
    output_tokens: u64,
}

/// A block as it opened, and what its deltas have added.
#[derive(Default)]
struct Block {
    opened: Value,
    added: Delta,
}

#[derive(Default)]
pub struct Stream {
    blocks: BTreeMap<u64, Block>,
    counts: Counts,
}

impl Reader for Stream {
    fn read(&mut self, json: &str, progress: &mut Progress) -> Result<(), ReadError> {
        match Event::deserialize(answer::parse(json)?)? {
            Event::Message(whole) | Event::MessageStart { message: whole } => {
                self.add_whole(whole, progress)
            }
            Event::MessageDelta { delta, usage } => {
                self.add_whole(Whole { usage, ..delta }, progress)
            }
            Event::ContentBlockStart { index, content_block } => {
                self.open(index, content_block, progress)
            }
            Event::ContentBlockDelta { index, delta } => {
                progress.add_text(&delta.text);
                progress.add_reasoning(&delta.thinking);
                progress.size += delta.signature.len() + delta.partial_json.len();
                let added = &mut self.blocks.entry(index).or_default().added;
                added.text += &delta.text;
                added.thinking += &delta.thinking;
                added.signature += &delta.signature;
                added.partial_json += &delta.partial_json;
            }
            Event::MessageStop => progress.has_ended = true,
            Event::Other => {}
        }
        progress.parts = self.blocks.len();
        Ok(())
    }

    fn into_parts(self: Box<Self>) -> Vec<Part> {
        self.blocks.into_values().map(Block::into_part).collect()
    }
}

impl Stream {
    fn add_whole(&mut self, whole: Whole, progress: &mut Progress) {
        for (index, block) in (0..).zip(whole.content) {
            self.open(index, block, progress);
        }
        if let Some(reason) = whole.stop_reason.filter(|reason| !reason.is_empty()) {
            progress.promises_call |= reason == "tool_use";
            progress.finish_as(match reason.as_str() {
                "end_turn" | "tool_use" | "stop_sequence" => Finish::Whole,
                "max_tokens" => Finish::Length,
                _ => Finish::Other(reason),
            });
        }
        // The counts are running totals, and an event may leave out those that have not changed.
        let (counts, new) = (&mut self.counts, whole.usage);
        let update = |count: &mut u64, new: u64| {
            *count = if new > 0 { new } else { *count };
            *count
        };
        let cached = update(&mut counts.cache_read_input_tokens, new.cache_read_input_tokens);
        let prompt = update(&mut counts.input_tokens, new.input_tokens)
            .saturating_add(update(
                &mut counts.cache_creation_input_tokens,
                new.cache_creation_input_tokens,
            ))
            .saturating_add(cached);
        progress.usage =
            Usage::new(prompt, cached, update(&mut counts.output_tokens, new.output_tokens));
    }

    fn open(&mut self, index: u64, opened: Value, progress: &mut Progress) {
        progress.text += opened["text"].as_str().unwrap_or_default();
        progress.reasoning += opened["thinking"].as_str().unwrap_or_default();
        progress.size += opened.to_string().len();
        self.blocks.insert(index, Block { opened, added: Delta::default() });
    }
}

impl Block {
    fn into_part(self) -> Part {
        let Self { mut opened, added } = self;
        let joined = |opened: &Value, field, more: &str| {
            [opened[field].as_str().unwrap_or_default(), more].concat()
        };
        let reasoning = |text, block| {
            Part::Reasoning(Reasoning {
                text,
                dialect: Dialect::Messages,
                original: content::fields(block, &[]),
            })
        };
        match opened["type"].as_str() {
            Some("tool_use") => {
                let is_streamed = !added.partial_json.is_empty();
                let arguments =
                    if is_streamed { added.partial_json } else { opened["input"].to_string() };
                let (id, name) = (joined(&opened, "id", ""), joined(&opened, "name", ""));
                Part::ToolCall(ToolCall { id, name, arguments, ..ToolCall::default() })
            }
            Some("thinking") => {
                let text = joined(&opened, "thinking", &added.thinking);
                opened["signature"] = joined(&opened, "signature", &added.signature).into();
                opened["thinking"] = text.as_str().into();
                reasoning(text, opened)
            }
            Some("text") | None => Part::text(joined(&opened, "text", &added.text)),
            // Redacted thinking, and the work of the provider's own tools: for it alone to read.
            Some(_) => {
                if let Ok(input) = serde_json::from_str(&added.partial_json) {
                    opened["input"] = input;
                }
                reasoning(String::new(), opened)
            }
        }
    }
}

//! The answer: events about items, or one body with all of them.
//!
//! Deltas are only shown. What is kept comes from the finished items, which alone have the
//! encrypted reasoning.

use serde::Deserialize;
use serde_json::Value;

use crate::dialect::{Finish, Progress, ReadError, Reader, answer, content};
use crate::records::lenient::{count, json_text, or_default};
use crate::records::{Dialect, Part, Reasoning, TextPart, ToolCall, Usage};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    #[serde(deserialize_with = "json_text")]
    delta: String,
    item: Value,
    response: Response,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    #[serde(deserialize_with = "json_text")]
    status: String,
    error: Option<Value>,
    #[serde(deserialize_with = "or_default")]
    incomplete_details: Incomplete,
    #[serde(deserialize_with = "or_default")]
    output: Vec<Value>,
    #[serde(deserialize_with = "or_default")]
    usage: Counts,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Incomplete {
    #[serde(deserialize_with = "json_text")]
    reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    #[serde(deserialize_with = "count")]
    input_tokens: u64,
    #[serde(deserialize_with = "or_default")]
    input_tokens_details: Usage,
    #[serde(deserialize_with = "count")]
    output_tokens: u64,
}

#[derive(Default)]
pub struct Stream {
    parts: Vec<Part>,
    /// What deltas have brought since the last finished item.
    streamed_text: String,
    has_streamed_reasoning: bool,
    has_refused: bool,
}

impl Reader for Stream {
    fn read(&mut self, json: &str, progress: &mut Progress) -> Result<(), ReadError> {
        let value = answer::parse(json)?;
        if value.get("type").is_none() {
            return self.end(Response::deserialize(value)?, progress);
        }
        let Event { kind, delta, item, mut response } = Event::deserialize(value)?;
        match kind.trim_start_matches("response.") {
            "output_text.delta" | "refusal.delta" => {
                progress.add_text(&delta);
                self.streamed_text += &delta;
            }
            "reasoning_text.delta" | "reasoning_summary_text.delta" => {
                progress.add_reasoning(&delta);
                self.has_streamed_reasoning = true;
            }
            "output_item.done" => self.add(item, progress),
            status @ ("completed" | "incomplete" | "failed") => {
                if response.status.is_empty() || status != "completed" {
                    response.status = status.into();
                }
                return self.end(response, progress);
            }
            _ => progress.size += delta.len(),
        }
        Ok(())
    }

    fn into_parts(mut self: Box<Self>) -> Vec<Part> {
        self.parts.push(Part::text(self.streamed_text));
        self.parts
    }
}

impl Stream {
    fn end(&mut self, response: Response, progress: &mut Progress) -> Result<(), ReadError> {
        let Counts { input_tokens, input_tokens_details, output_tokens } = response.usage;
        progress.usage =
            Usage::new(input_tokens, input_tokens_details.cached_tokens, output_tokens);
        if let Some(error) = response.error {
            return Err(ReadError::Server(error));
        }
        if self.parts.is_empty() {
            response.output.into_iter().for_each(|item| self.add(item, progress));
        }
        progress.has_ended = true;
        progress.finish =
            match (response.status.as_str(), response.incomplete_details.reason.as_str()) {
                _ if self.has_refused => Some(Finish::Other("refusal".into())),
                ("", _) => None,
                ("completed", "") => Some(Finish::Whole),
                (_, "max_output_tokens") => Some(Finish::Length),
                (why, "") | (_, why) => Some(Finish::Other(why.into())),
            };
        Ok(())
    }

    fn add(&mut self, item: Value, progress: &mut Progress) {
        let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let listed = |field: &str| item[field].as_array().into_iter().flatten();
        let part = match item["type"].as_str() {
            Some("message") => {
                self.has_refused |= listed("content").any(|part| part["type"] == "refusal");
                let text: String = listed("content")
                    .map(|part| string(&part["text"]) + &string(&part["refusal"]))
                    .collect();
                let streamed = std::mem::take(&mut self.streamed_text);
                progress.add_text(text.strip_prefix(&streamed).unwrap_or_default());
                let text = if text.is_empty() { streamed } else { text };
                let item = content::fields(item, &["type", "role", "content"]);
                Part::Text(TextPart { text, item, ..TextPart::default() })
            }
            Some("function_call") => {
                let [id, name, arguments] =
                    ["call_id", "name", "arguments"].map(|field| string(&item[field]));
                progress.size += arguments.len();
                let extra = content::fields(item, &["type", "call_id", "name", "arguments"]);
                Part::ToolCall(ToolCall { id, name, arguments, extra })
            }
            Some("reasoning") => {
                let text: String = listed("summary")
                    .chain(listed("content"))
                    .map(|part| string(&part["text"]))
                    .collect();
                if !self.has_streamed_reasoning {
                    progress.add_reasoning(&text);
                }
                progress.size += item["encrypted_content"].as_str().map_or(0, str::len);
                let mut original = content::fields(item, &[]);
                // Servers write `"status": null` here, and refuse it when it comes back.
                original.retain(|_, value| !value.is_null());
                Part::Reasoning(Reasoning { text, dialect: Dialect::Responses, original })
            }
            _ => return,
        };
        self.parts.push(part);
        progress.parts = self.parts.len();
    }
}

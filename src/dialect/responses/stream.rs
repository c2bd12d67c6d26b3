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
    has_unfinished_item: bool,
    /// The calls that were begun, each of which must also be finished.
    calls_begun: usize,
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
                self.has_refused |= kind.contains("refusal") && !delta.is_empty();
            }
            "refusal.done" => self.has_refused = true,
            "output_item.added" => self.calls_begun += usize::from(is_call(&item)),
            "function_call_arguments.delta" | "function_call_arguments.done" => {
                progress.promises_call = true;
                progress.size += delta.len();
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

fn is_call(item: &Value) -> bool {
    item["type"] == "function_call"
}

impl Stream {
    fn end(&mut self, response: Response, progress: &mut Progress) -> Result<(), ReadError> {
        let Counts { input_tokens, input_tokens_details, output_tokens } = response.usage;
        progress.usage =
            Usage::new(input_tokens, input_tokens_details.cached_tokens, output_tokens);
        if let Some(error) = response.error {
            return Err(ReadError::Server(error));
        }
        self.add_missed(response.output, progress);
        progress.promises_call |= self.calls_begun > 0;
        let calls = self.calls().count();
        self.has_unfinished_item |= (1..self.calls_begun).contains(&calls);
        progress.has_ended = true;
        progress.finish =
            match (response.status.as_str(), response.incomplete_details.reason.as_str()) {
                _ if self.has_refused => Some(Finish::Other("refusal".into())),
                ("", _) => None,
                ("completed", "") if self.has_unfinished_item => {
                    Some(Finish::Other("incomplete".into()))
                }
                ("completed", "") => Some(Finish::Whole),
                (_, "max_output_tokens") => Some(Finish::Length),
                (why, "") | (_, why) => Some(Finish::Other(why.into())),
            };
        Ok(())
    }

    fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        })
    }

    /// Takes from the last event's list the items that had no event of their own.
    fn add_missed(&mut self, output: Vec<Value>, progress: &mut Progress) {
        let had_items = !self.parts.is_empty();
        let had_text = self.parts.iter().any(|part| part.as_text().is_some());
        let known: Vec<ToolCall> = self.calls().cloned().collect();
        // Gateways may give a call another id the second time, so the count comes first.
        let has_more_calls = output.iter().filter(|item| is_call(item)).count() > known.len();
        for item in output {
            let is_same = |call: &ToolCall| {
                !call.id.is_empty() && item["call_id"] == call.id
                    || item["name"] == call.name && item["arguments"] == call.arguments
            };
            let is_missed = match item["type"].as_str() {
                _ if self.parts.len() > answer::MAX_PARTS => return,
                _ if is_call(&item) => has_more_calls && !known.iter().any(is_same),
                Some("message") => !had_text,
                _ => !had_items,
            };
            if is_missed { self.add(item, progress) } else { self.note_faults(&item) }
        }
    }

    fn note_faults(&mut self, item: &Value) {
        let mut content = item["content"].as_array().into_iter().flatten();
        self.has_refused |= content.any(|part| part["type"] == "refusal");
        self.has_unfinished_item |= (is_call(item) || item["type"] == "message")
            && matches!(item["status"].as_str(), Some("incomplete" | "failed"));
    }

    fn add(&mut self, item: Value, progress: &mut Progress) {
        self.note_faults(&item);
        let string = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let listed = |field: &str| item[field].as_array().into_iter().flatten();
        let part = match item["type"].as_str() {
            Some("message") => {
                let text: String = listed("content")
                    .map(|part| string(&part["text"]) + &string(&part["refusal"]))
                    .collect();
                let streamed = std::mem::take(&mut self.streamed_text);
                progress.add_text(text.strip_prefix(&streamed).unwrap_or_default());
                // Text that differs from its deltas is not shown, but it is kept.
                progress.size += if text.starts_with(&streamed) { 0 } else { text.len() };
                let text = if text.is_empty() { streamed } else { text };
                let item = content::fields(item, &["type", "role", "content"]);
                progress.size += answer::size_of(&item);
                Part::Text(TextPart { text, item, ..TextPart::default() })
            }
            Some("function_call") => {
                let [id, name, arguments] =
                    ["call_id", "name", "arguments"].map(|field| string(&item[field]));
                let extra = content::fields(item, &["type", "call_id", "name", "arguments"]);
                progress.size += id.len() + name.len() + arguments.len() + answer::size_of(&extra);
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
                let mut original = content::fields(item, &[]);
                // Servers write `"status": null` here, and refuse it when it comes back.
                original.retain(|_, value| !value.is_null());
                progress.size += answer::size_of(&original);
                Part::Reasoning(Reasoning { text, dialect: Dialect::Responses, original })
            }
            // Calls that the client is to run, in forms that wave never offers.
            Some("custom_tool_call" | "local_shell_call" | "computer_call" | "tool_call") => {
                progress.promises_call = true;
                return;
            }
            _ => return,
        };
        self.parts.push(part);
        progress.parts = self.parts.len();
    }
}

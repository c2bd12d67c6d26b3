//! Request bodies as clients write them, in each dialect.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::{base64, data_url};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Api {
    Chat,
    Messages,
    Responses,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Messages, Self::Responses];

    pub fn path(self) -> &'static str {
        match self {
            Self::Chat => "/v1/chat/completions",
            Self::Messages => "/v1/messages",
            Self::Responses => "/v1/responses",
        }
    }

    /// The name of the field that holds the conversation.
    pub fn list(self) -> &'static str {
        if self == Self::Responses { "input" } else { "messages" }
    }

    pub fn body(self, model: &str, messages: impl Into<Vec<Value>>) -> Value {
        json!({"model": model, self.list(): messages.into(), "stream": true})
    }

    /// One user message with `question` and an image.
    pub fn asking(self, model: &str, question: &str, image: &[u8]) -> Value {
        self.body(model, [user([self.text(question), self.image(image)])])
    }

    pub fn text(self, text: &str) -> Value {
        json!({"type": if self == Self::Responses { "input_text" } else { "text" }, "text": text})
    }

    /// It claims to be a PNG.
    pub fn image(self, bytes: &[u8]) -> Value {
        match self {
            Self::Messages => {
                let source =
                    json!({"type": "base64", "media_type": "image/png", "data": base64(bytes)});
                json!({"type": "image", "source": source})
            }
            _ => self.link(&data_url(bytes)),
        }
    }

    pub fn link(self, url: &str) -> Value {
        match self {
            Self::Chat => json!({"type": "image_url", "image_url": {"url": url, "detail": "high"}}),
            Self::Messages => json!({"type": "image", "source": {"type": "url", "url": url}}),
            Self::Responses => json!({"type": "input_image", "image_url": url, "detail": "high"}),
        }
    }

    /// The assistant gives its `reason` and calls `tool`, which answers with `result`.
    pub fn tool_turn(self, reason: &str, tool: &str, id: &str, result: Value) -> Vec<Value> {
        match self {
            Self::Chat => {
                let call = json!({"id": id, "type": "function", "function": {"name": tool, "arguments": "{}"}});
                vec![
                    json!({"role": "assistant", "content": reason, "tool_calls": [call]}),
                    json!({"role": "tool", "tool_call_id": id, "content": result}),
                ]
            }
            Self::Messages => {
                let call = json!({"type": "tool_use", "id": id, "name": tool, "input": {}});
                vec![
                    assistant([self.text(reason), call]),
                    user([json!({"type": "tool_result", "tool_use_id": id, "content": result})]),
                ]
            }
            Self::Responses => vec![
                assistant([json!({"type": "output_text", "text": reason})]),
                json!({"type": "function_call", "call_id": id, "name": tool, "arguments": "{}"}),
                json!({"type": "function_call_output", "call_id": id, "output": result}),
            ],
        }
    }

    /// A user's request, and one call of `tool`.
    pub fn using(self, model: &str, tool: &str, result: Value) -> Value {
        let turn = self.tool_turn("I will open it.", tool, "call_1", result);
        self.body(model, [vec![user("Check the page.")], turn].concat())
    }
}

pub fn user(content: impl Into<Value>) -> Value {
    json!({"role": "user", "content": content.into()})
}

pub fn assistant(content: impl Into<Value>) -> Value {
    json!({"role": "assistant", "content": content.into()})
}

/// The media type and bytes of every image part, at any depth.
pub fn images_in(value: &Value) -> Vec<(String, Vec<u8>)> {
    let url = value["image_url"]["url"].as_str().or(value["image_url"].as_str());
    let inline = url.and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
    match (inline.or(value["media_type"].as_str().zip(value["data"].as_str())), value) {
        (Some((media_type, data)), _) => {
            vec![(media_type.into(), BASE64_STANDARD.decode(data).unwrap())]
        }
        (None, Value::Array(items)) => items.iter().flat_map(images_in).collect(),
        (None, Value::Object(fields)) => fields.values().flat_map(images_in).collect(),
        _ => Vec::new(),
    }
}

pub fn sizes_in(value: &Value) -> Vec<(u32, u32)> {
    let decoded =
        images_in(value).into_iter().map(|(_, bytes)| image::load_from_memory(&bytes).unwrap());
    decoded.map(|image| (image.width(), image.height())).collect()
}

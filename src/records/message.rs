//! A message of a conversation, in no API's own form.

use serde::{Deserialize, Serialize};

use super::{Dialect, Extra, Image, Part, ToolCall, ToolResult};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub parts: Vec<Part>,
    /// The model that wrote it, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<Author>,
    /// Fields that wave does not interpret.
    #[serde(default, skip_serializing_if = "Extra::is_empty")]
    pub extra: Extra,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
    /// A Responses item that is no message. Its one part holds all of it.
    Item,
    #[serde(untagged)]
    Other(String),
}

/// Who wrote an answer, and in reply to what. Its reasoning goes back to no one else.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Author {
    pub model: String,
    pub dialect: Dialect,
    /// A hash of the server's address, which may hold a key.
    pub server: String,
    /// A hash of all that the request held, where the provider ties its signature to that.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    /// The request's tokens as wave estimated them, and as the server counted them.
    pub estimated_tokens: u64,
    pub counted_tokens: u64,
}

impl Author {
    pub fn is_same_model(&self, other: &Self) -> bool {
        (&self.model, self.dialect, &self.server) == (&other.model, other.dialect, &other.server)
    }
}

impl Message {
    pub fn of(role: Role, parts: Vec<Part>) -> Self {
        Self { role, parts, author: None, extra: Extra::new() }
    }

    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self::of(role, text_parts(text.into()))
    }

    pub fn tool_result(call: &ToolCall, text: impl Into<String>, is_error: bool) -> Self {
        let result =
            ToolResult { call_id: call.id.clone(), parts: text_parts(text.into()), is_error };
        Self::of(Role::Tool, vec![Part::ToolResult(result)])
    }

    pub fn with_images(mut self, images: impl IntoIterator<Item = Image>) -> Self {
        self.edit_content(|parts| parts.extend(images.into_iter().map(Part::from)));
        self
    }

    /// Its text and images, which in a tool's message are inside the result.
    pub fn content(&self) -> &[Part] {
        self.result().map_or(&self.parts, |result| &result.parts)
    }

    /// Changes its text and images.
    pub fn edit_content(&mut self, edit: impl FnOnce(&mut Vec<Part>)) {
        match &mut self.parts[..] {
            [Part::ToolResult(result)] => edit(&mut result.parts),
            _ => edit(&mut self.parts),
        }
    }

    fn content_mut(&mut self) -> &mut [Part] {
        match &mut self.parts[..] {
            [Part::ToolResult(result)] => &mut result.parts,
            parts => parts,
        }
    }

    pub fn result(&self) -> Option<&ToolResult> {
        match &self.parts[..] {
            [Part::ToolResult(result)] => Some(result),
            _ => None,
        }
    }

    pub fn text(&self) -> String {
        self.content().iter().filter_map(Part::as_text).collect::<Vec<_>>().join("\n")
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        })
    }

    pub fn images(&self) -> impl DoubleEndedIterator<Item = &Image> {
        self.content().iter().filter_map(|part| match part {
            Part::Image(image) => Some(&**image),
            _ => None,
        })
    }

    pub fn images_mut(&mut self) -> impl Iterator<Item = &mut Image> {
        self.content_mut().iter_mut().filter_map(|part| match part {
            Part::Image(image) => Some(&mut **image),
            _ => None,
        })
    }

    /// Puts a note in place of each image that `is_chosen`.
    pub fn leave_out(&mut self, mut is_chosen: impl FnMut(&Image) -> bool, why: &str) {
        for part in self.content_mut() {
            if let Part::Image(image) = part
                && is_chosen(image)
            {
                *part = Part::text(image.left_out(why));
            }
        }
    }
}

fn text_parts(text: String) -> Vec<Part> {
    if text.is_empty() { Vec::new() } else { vec![Part::text(text)] }
}

/// How much of a conversation's start gives way when a model's context is full.
///
/// It counts turns, each of which opens with a user's message. What is stored stays whole.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trim {
    /// In this many turns, images and tool results are sent as notes.
    pub noted_turns: usize,
    /// This many turns are sent as `summary`.
    pub summarised_turns: usize,
    pub summary: String,
}

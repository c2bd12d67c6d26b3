//! The parts of a message, in no API's own form.
//!
//! Each `extra` holds fields that wave does not interpret. They go back out as they came in.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Data, Dialect, Extra, Failure, Image, MediaType};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    Text(TextPart),
    /// An image record, as a conversation holds it.
    Image(Box<Image>),
    /// An image as a request holds it.
    WireImage(Box<WireImage>),
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    Reasoning(Reasoning),
    Opaque(Opaque),
}

impl Part {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(TextPart { text: text.into(), ..TextPart::default() })
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(part) => Some(&part.text),
            _ => None,
        }
    }

    pub fn inner_mut(&mut self) -> Option<&mut Vec<Part>> {
        match self {
            Self::ToolResult(ToolResult { parts, .. }) | Self::Opaque(Opaque { parts, .. }) => {
                Some(parts)
            }
            _ => None,
        }
    }
}

impl From<Image> for Part {
    fn from(image: Image) -> Self {
        Self::Image(Box::new(image))
    }
}

impl From<WireImage> for Part {
    fn from(image: WireImage) -> Self {
        Self::WireImage(Box::new(image))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TextPart {
    pub text: String,
    /// It came as a plain string in place of a list of parts, and goes out as one.
    #[serde(skip)]
    pub is_bare: bool,
    /// The fields of the Responses item that held it, such as `phase`.
    #[serde(skip_serializing_if = "Extra::is_empty")]
    pub item: Extra,
    #[serde(skip_serializing_if = "Extra::is_empty")]
    pub extra: Extra,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WireImage {
    pub location: ImageLocation,
    /// How closely the model should look, where the API lets a client say.
    pub detail: Option<Value>,
    /// Fields beside the URL or the data.
    pub inner_extra: Extra,
    pub extra: Extra,
}

impl WireImage {
    pub fn at(location: ImageLocation) -> Self {
        Self { location, detail: None, inner_extra: Extra::new(), extra: Extra::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImageLocation {
    /// Bytes that have passed the gate.
    Inline(MediaType, Data),
    /// Bytes as a client gave them.
    Unchecked(Data),
    /// A `data:` URL, a web address or a path.
    Url(String),
    /// A file that the provider keeps.
    FileId(String),
    /// An error record, or an image part too damaged to read.
    Broken(Box<Failure>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON text.
    pub arguments: String,
    #[serde(skip_serializing_if = "Extra::is_empty")]
    pub extra: Extra,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolResult {
    pub call_id: String,
    /// Text and images.
    pub parts: Vec<Part>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_error: bool,
}

/// What a model thought before it answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reasoning {
    /// What can be read of it, which may be nothing.
    pub text: String,
    /// The dialect of `original`.
    pub dialect: Dialect,
    /// The provider's own fields, signature included. Without any, it is never sent back.
    #[serde(skip_serializing_if = "Extra::is_empty")]
    pub original: Extra,
}

/// Any other part of a client's request: audio, a document, whatever providers add next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Opaque {
    pub value: Value,
    /// Parts that were taken out of `value`, since images may be among them.
    pub parts: Vec<Part>,
    /// Where they go back, as a JSON pointer.
    pub pointer: Option<String>,
    /// Whether they are what a tool returned.
    pub is_tool_result: bool,
}

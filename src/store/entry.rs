//! One line of a transcript.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::dialect::chat;
use crate::records::{Image, Message, Trim, Usage};

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    Message {
        #[serde(deserialize_with = "of_any_version")]
        message: Message,
        /// The files that the user's words named, which `Read` may therefore reach.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        typed: Vec<PathBuf>,
    },
    /// The user took this image out of later requests.
    Dropped { image: u32 },
    /// This model's server refused this image, even on its own.
    Refused { image: u32, model: String },
    /// The user put it back, after either.
    Restored { image: u32 },
    /// The request with the tool results just above was refused, so they are not sent again.
    Withheld,
    /// The start of the conversation gave way, for this model or for all.
    Trimmed {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        model: Option<String>,
        #[serde(flatten)]
        trim: Trim,
    },
    /// The user took back the last turn.
    Undone,
    /// What a turn cost, with its subagents and its failed requests.
    Used { model: String, usage: Usage },
    /// The user chose this model for the turns to come.
    Chose { model: String },
    /// What the main model is told from here on.
    Instructed(Instructions),
}

/// What the user has put in place of wave's own system prompt and tools.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Instructions {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    /// Patterns for the only tools to offer, as an agent's file lists them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<String>>,
}

impl Entry {
    pub fn message(&self) -> Option<&Message> {
        match self {
            Self::Message { message, .. } => Some(message),
            _ => None,
        }
    }

    pub(super) fn images_mut(&mut self) -> impl Iterator<Item = &mut Image> {
        let message = match self {
            Self::Message { message, .. } => Some(message),
            _ => None,
        };
        message.into_iter().flat_map(Message::images_mut)
    }
}

fn of_any_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Message, D::Error> {
    let value = Value::deserialize(deserializer)?;
    let is_neutral = value.get("parts").is_some();
    if is_neutral { Message::deserialize(value) } else { chat::read_message(value) }
        .map_err(de::Error::custom)
}

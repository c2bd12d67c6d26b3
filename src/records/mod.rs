//! The records that every command reads and writes, and how they cross a pipe.

mod data;
mod dialect;
mod event;
mod failure;
mod frames;
mod image;
mod input;
mod language;
pub mod lenient;
mod message;
mod part;
pub mod text;
mod usage;

use serde::{Deserialize, Serialize};

pub use self::data::{Data, base64_len};
pub use self::dialect::Dialect;
pub use self::event::{Event, Events};
pub use self::failure::{Code, Failure};
pub use self::frames::{Frame, Frames, MAX_RECORD_BYTES};
pub use self::image::{Attachment, Change, Ground, Image, MediaType, Original, Region};
pub use self::input::{Input, Origin};
pub use self::language::Text;
pub use self::message::{Author, Message, Role, Trim};
pub use self::part::{
    ImageLocation, Opaque, Part, Reasoning, TextPart, ToolCall, ToolResult, WireImage,
};
pub use self::usage::Usage;

/// Fields that wave does not know, kept for whoever reads the record next.
pub type Extra = std::collections::BTreeMap<String, serde_json::Value>;

/// One line of a filter's output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    Image(Image),
    Error(Failure),
}

impl From<Result<Image, Failure>> for Record {
    fn from(result: Result<Image, Failure>) -> Self {
        result.map_or_else(Self::Error, Self::Image)
    }
}

impl From<Record> for Result<Image, Failure> {
    fn from(record: Record) -> Self {
        match record {
            Record::Image(image) => Ok(image),
            Record::Error(failure) => Err(failure),
        }
    }
}

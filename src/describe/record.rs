//! One line of a batch's results.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::records::{Extra, Failure, Usage};

pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub version: u32,
    pub key: Key,
    /// The file has changed since, and describing it again failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
}

impl Entry {
    pub fn to_line(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_string(self).map(|json| (json + "\n").into_bytes())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Outcome {
    Description(Description),
    Error(Failure),
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Description {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    pub model: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub json: Option<Value>,
    pub usage: Usage,
    #[serde(flatten)]
    pub extra: Extra,
}

/// What a result answers: a later run with the same key need not ask again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Key {
    /// A hash of the model, prompt and schema.
    pub job: String,
    /// A hash of the image's bytes, if they could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,
}

impl Outcome {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Description(description) => description.path.as_deref(),
            Self::Error(failure) => failure.path.as_deref(),
        }
    }

    /// The same result for another input, with that input's own fields.
    pub fn assign(mut self, path: Option<PathBuf>, mut extra: Extra) -> Self {
        const OURS: [&str; 10] = [
            "stale", "model", "text", "json", "usage", "version", "key", "code", "message", "hint",
        ];
        extra.retain(|name, _| !OURS.contains(&name.as_str()));
        match &mut self {
            Self::Description(own) => (own.path, own.extra) = (path, extra),
            Self::Error(own) => (own.path, own.extra) = (path, extra),
        }
        self
    }
}

pub fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..32].into()
}

/// A schema may allow `null` as the whole answer.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

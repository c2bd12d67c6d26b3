//! One line of a batch's results.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::key::{Key, Kind};
use crate::records::{Extra, Failure, Usage};

pub const VERSION: u32 = 1;

/// The names that a result uses itself, so that an input's fields cannot have them.
const OWN_FIELDS: [&str; 12] = [
    "model",
    "text",
    "json",
    "usage",
    "code",
    "message",
    "hint",
    "version",
    "key",
    "stale",
    "file_missing",
    "server_failed",
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub version: u32,
    pub key: Key,
    /// The file has changed since, and has no newer description.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// The last run found no file at the path.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub file_missing: bool,
    /// The error is the server's own failure, which some servers give for an image they cannot take.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub server_failed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Outcome {
    Description(Description),
    Error(Failure),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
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

/// One input of a batch, as its result will name it.
#[derive(Debug, Clone)]
pub struct Subject {
    /// Its place among the inputs.
    pub position: usize,
    pub path: Option<PathBuf>,
    pub key: Key,
    /// The input's own fields, which its result keeps.
    pub extra: Extra,
    /// The server failed on it in this run.
    pub server_failed: bool,
}

impl Entry {
    /// `outcome` as the result for `subject`.
    pub fn new(subject: Subject, mut outcome: Outcome) -> Self {
        let Subject { path, key, mut extra, server_failed, .. } = subject;
        extra.retain(|name, _| !OWN_FIELDS.contains(&name.as_str()));
        match &mut outcome {
            Outcome::Description(own) => (own.path, own.extra) = (path, extra),
            Outcome::Error(own) => (own.path, own.extra) = (path, extra),
        }
        Self { outcome, version: VERSION, key, stale: false, file_missing: false, server_failed }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.outcome {
            Outcome::Description(description) => description.path.as_deref(),
            Outcome::Error(failure) => failure.path.as_deref(),
        }
    }

    /// What a person must know besides its path: which part of the file it is, and any doubt.
    pub fn notes(&self) -> Vec<String> {
        let notes = [
            self.key.page.map(|page| format!("page {page}")),
            self.key.region.map(|region| format!("region {region}")),
            self.doubt().map(Into::into),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Why the file at its path may not show what it says.
    pub fn doubt(&self) -> Option<&'static str> {
        let missing = self.file_missing.then_some("file missing");
        missing.or(self.stale.then_some("file changed"))
    }

    pub fn kind(&self) -> Kind {
        match self.outcome {
            Outcome::Description(_) => Kind::Description,
            Outcome::Error(_) => Kind::Error,
        }
    }
}

/// A schema may allow `null` as the whole answer.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

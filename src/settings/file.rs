//! One settings file. Keys that wave does not use are ignored.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::num::NonZeroU64;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};

use super::lenient::{self, Section};
use super::{ImageLimits, Var};
use crate::records::lenient::{json_text, or_default};
use crate::records::{Dialect, Extra, Failure, text};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object of settings")]
pub struct SettingsFile {
    #[serde(deserialize_with = "filled")]
    pub model: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub env: BTreeMap<String, Scalar>,
    #[serde(deserialize_with = "or_default")]
    pub models: BTreeMap<String, ModelEntry>,
    #[serde(deserialize_with = "or_default")]
    pub permissions: Permissions,
    #[serde(deserialize_with = "or_default")]
    pub mcp_servers: BTreeMap<String, McpServer>,
    #[serde(deserialize_with = "or_default")]
    pub convert: bool,
    /// The objects that were read, each with the keys in it that were ignored.
    #[serde(skip)]
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object of model settings")]
pub struct ModelEntry {
    #[serde(rename = "baseURL", deserialize_with = "filled")]
    pub base_url: Option<String>,
    #[serde(deserialize_with = "filled")]
    pub api_key: Option<String>,
    #[serde(deserialize_with = "filled")]
    pub api_key_env: Option<String>,
    pub dialect: Option<Dialect>,
    pub max_input_tokens: Option<NonZeroU64>,
    pub max_output_tokens: Option<NonZeroU64>,
    #[serde(deserialize_with = "or_default")]
    pub capabilities: Capabilities,
    #[serde(deserialize_with = "or_default")]
    pub options: Extra,
    #[serde(deserialize_with = "or_default")]
    pub image: ImageLimits,
}

impl ModelEntry {
    pub fn has_key(&self) -> bool {
        self.api_key.is_some() || self.api_key_env.is_some()
    }
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(expecting = "an object such as {\"vision\":false}")]
pub struct Capabilities {
    pub vision: Option<bool>,
    pub tools: Option<bool>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, expecting = "an object with `allow` or `deny`")]
pub struct Permissions {
    #[serde(deserialize_with = "or_default")]
    pub allow: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub deny: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object with `command`")]
pub struct McpServer {
    /// Absent for a server that is reached by URL.
    pub command: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub args: Vec<Scalar>,
    #[serde(deserialize_with = "or_default")]
    pub env: BTreeMap<String, Scalar>,
    #[serde(deserialize_with = "or_default")]
    pub disabled: bool,
}

impl McpServer {
    pub fn would_start(&self) -> bool {
        self.command.is_some() && !self.disabled
    }
}

/// Text that people also write as a bare number or boolean.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scalar(#[serde(deserialize_with = "json_text")] pub String);

impl From<String> for Scalar {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl SettingsFile {
    pub fn read(path: &Path) -> Result<Option<Self>, Failure> {
        read_json(path)?
            .map(|json| Self::parse(&json).map_err(|why| refusal(path, why)))
            .transpose()
    }

    pub fn parse(json: &str) -> Result<Self, String> {
        let value = serde_json::from_str(json).map_err(|error| explain(&error))?;
        match lenient::read(&value) {
            Ok((file, sections)) => Ok(Self { sections, ..file }),
            Err((error, path)) => {
                // Only a strict parse of the text knows the line, if it stops at the same fault.
                let (fault, strict) = (explain(&error), serde_json::from_str::<Self>(json).err());
                let with_line = strict.map(|error| explain(&error));
                let with_path = || format!("{fault} at {}", path.join("."));
                Err(with_line.filter(|strict| strict.starts_with(&fault)).unwrap_or_else(with_path))
            }
        }
    }

    /// An empty value is unset.
    pub fn var(&self, var: Var) -> Option<&str> {
        let named = self.env.iter().find(|(name, _)| var.is_named(name));
        let from_env = named.map(|(_, value)| value.0.trim()).filter(|value| !value.is_empty());
        self.model.as_deref().filter(|_| var == Var::Model).or(from_env)
    }

    /// The entry for `id`, and the id as this file spells it.
    pub fn model_entry(&self, id: &str) -> Option<(&String, &ModelEntry)> {
        let loosely = || self.models.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(id));
        self.models.get_key_value(id).or_else(loosely)
    }
}

/// A settings file's text, unless it is absent or blank.
pub fn read_json(path: &Path) -> Result<Option<String>, Failure> {
    let read = fs::metadata(path).and_then(|found| match found.len() {
        // A cloned project may hold a link to a device, which never ends, or to a pipe.
        _ if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        size if size > MAX_BYTES => Err(io::Error::other("it is larger than 1 MiB")),
        _ => text::read(File::open(path)?.take(MAX_BYTES)),
    });
    match read {
        Ok(json) => Ok(Some(json).filter(|json| !json.trim().is_empty())),
        Err(error) if is_absent(&error) => Ok(None),
        Err(error) => Err(refusal(path, format!("cannot be read: {error}"))),
    }
}

pub fn refusal(path: &Path, why: String) -> Failure {
    Failure::fatal(why, "Fix or remove this settings file.").at(path)
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// serde quotes a string that it did not expect, and that string may be a key.
fn explain(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.strip_prefix("invalid type: string").and_then(|m| m.rsplit_once(", expected ")) {
        Some((_, expected)) => format!("found a string, expected {expected}"),
        None => message,
    }
}

fn filled<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?;
    Ok(text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
}

//! One settings file. Keys that wave does not use are ignored.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroU64;
use std::path::Path;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{ImageLimits, Var};
use crate::records::message::{json_text, or_default};
use crate::records::{Dialect, Extra, Failure, text};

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
        let refuse =
            |why: String| Failure::fatal(why, "Fix or remove this settings file.").at(path);
        let json = match text::read_file(path) {
            Ok(json) => json,
            Err(error) if is_absent(&error) => return Ok(None),
            Err(error) => return Err(refuse(format!("cannot be read: {error}"))),
        };
        if json.trim().is_empty() {
            return Ok(None);
        }
        Self::parse(&json).map(Some).map_err(|error| refuse(explain(&error)))
    }

    fn parse(json: &str) -> serde_json::Result<Self> {
        // Only a parse of the text itself knows the line of a value of the wrong type.
        serde_json::from_str::<Self>(json)?;
        let mut value = serde_json::from_str(json)?;
        respell(&mut value, "");
        serde_json::from_value(value)
    }

    /// An empty value is unset.
    pub fn var(&self, var: Var) -> Option<&str> {
        let named = self.env.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(var.name()));
        let from_env = named.map(|(_, value)| value.0.trim()).filter(|value| !value.is_empty());
        self.model.as_deref().filter(|_| var == Var::Model).or(from_env)
    }

    pub fn model_entry(&self, id: &str) -> Option<&ModelEntry> {
        let loosely = || self.models.iter().find(|(name, _)| name.trim().eq_ignore_ascii_case(id));
        self.models.get(id).or_else(|| Some(loosely()?.1))
    }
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

/// Takes `baseUrl`, `base_url` and `BaseURL` for `baseURL`, and so on: as an unknown key,
/// each would silently send a model's requests somewhere else.
fn respell(value: &mut Value, parent: &str) {
    const KEYS: &str = "model env models permissions allow deny mcpServers command args disabled \
        baseURL apiKey apiKeyEnv capabilities vision tools options image maxSide minSide \
        maxBytes formats maxRequestBytes maxImages dialect maxInputTokens maxOutputTokens";
    let Value::Object(object) = value else { return };
    match parent {
        "env" | "options" => {}
        "models" | "mcpServers" => object.values_mut().for_each(|entry| respell(entry, "")),
        _ => {
            for (key, mut inner) in std::mem::take(object) {
                let bare = key.replace(['_', '-', ' '], "");
                if let Some(known) = KEYS.split(' ').find(|known| known.eq_ignore_ascii_case(&bare))
                {
                    respell(&mut inner, known);
                    object.insert(known.into(), inner);
                }
            }
        }
    }
}

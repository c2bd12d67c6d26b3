//! The name of one value in the settings, for trust, listings and error messages.

use std::fmt;

use super::Var;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum SettingName {
    Variable(Var),
    /// A model's id as its file spells it, and a field of its entry.
    Entry(String, EntryField),
    AllowedTools,
    DeniedTools,
    McpServer(String),
    Convert,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum EntryField {
    BaseUrl,
    ApiKey,
    ApiKeyEnv,
    Dialect,
    MaxInputTokens,
    MaxOutputTokens,
    Capability(&'static str),
    ImageLimit(String),
    RequestOption(String),
}

/// Stored trust is a digest of these spellings, so they must not change.
impl fmt::Display for SettingName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(var) => f.write_str(var.name()),
            Self::Entry(model, field) => write!(f, "models[\"{model}\"].{field}"),
            Self::AllowedTools => f.write_str("permissions.allow"),
            Self::DeniedTools => f.write_str("permissions.deny"),
            Self::McpServer(name) => write!(f, "mcpServers.{name}"),
            Self::Convert => f.write_str("convert"),
        }
    }
}

impl fmt::Display for EntryField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BaseUrl => f.write_str("baseURL"),
            Self::ApiKey => f.write_str("apiKey"),
            Self::ApiKeyEnv => f.write_str("apiKeyEnv"),
            Self::Dialect => f.write_str("dialect"),
            Self::MaxInputTokens => f.write_str("maxInputTokens"),
            Self::MaxOutputTokens => f.write_str("maxOutputTokens"),
            Self::Capability(name) => write!(f, "capabilities.{name}"),
            Self::ImageLimit(name) => write!(f, "image.{name}"),
            Self::RequestOption(name) => write!(f, "options.{name}"),
        }
    }
}

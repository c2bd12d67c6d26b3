//! The settings in force, as they may be printed.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Settings, Source, Var, shown_url};

impl Settings {
    /// Each value's name, the value without secrets, and where it came from.
    pub fn in_force(&self) -> Vec<(String, String, &Source)> {
        let variables = Var::ALL.into_iter().filter_map(|var| {
            self.find(var).map(|(value, source)| (var.name().into(), var.shown(value), source))
        });
        let mut listed: Vec<_> = variables.collect();
        for layer in &self.layers {
            for (id, entry) in &layer.file.models {
                let fields = [
                    ("baseURL", entry.base_url.as_deref().map(shown_url)),
                    ("apiKey", entry.api_key.as_deref().map(|key| Var::ApiKey.shown(key))),
                    (
                        "apiKeyEnv",
                        entry.api_key_env.as_deref().map(|name| shown_variable(name).into()),
                    ),
                    ("capabilities.vision", entry.capabilities.vision.map(|sees| sees.to_string())),
                    ("capabilities.tools", entry.capabilities.tools.map(|takes| takes.to_string())),
                ];
                let fields =
                    fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
                let options = entry
                    .options
                    .iter()
                    .map(|(name, value)| (format!("options.{name}"), shown_option(name, value)));
                let limits = json!(entry.image);
                let limits =
                    limits.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
                let limits =
                    limits.map(|(name, value)| (format!("image.{name}"), value.to_string()));
                let all = fields.chain(options).chain(limits);
                listed.extend(all.map(|(name, value)| {
                    (format!("models[\"{id}\"].{name}"), value, &layer.source)
                }));
            }
        }
        let mut seen = HashSet::new();
        listed.retain(|(name, ..)| seen.insert(name.clone()));
        listed
    }
}

/// People paste the key itself where its variable's name belongs.
pub fn shown_variable(name: &str) -> &str {
    let is_name = name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
    if is_name || std::env::var_os(name).is_some() { name } else { "(hidden)" }
}

pub fn shown_option(name: &str, value: &Value) -> String {
    let is_secret = ["key", "header"].iter().any(|word| name.to_ascii_lowercase().contains(word));
    match value {
        _ if is_secret => "(hidden)".into(),
        Value::String(text) if text.contains("://") => shown_url(text),
        _ => value.to_string(),
    }
}

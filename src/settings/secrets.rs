//! Keeps keys out of text that a model, a file or a terminal will get.

use std::cmp::Reverse;
use std::{env, fmt};

use serde_json::Value;
use url::Url;

use super::endpoint::parse_headers;
use super::providers::PROVIDERS;
use super::{Settings, Var};

/// Anything shorter is a placeholder key such as "x", and matches too much to be hidden.
const MIN_LENGTH: usize = 6;
/// What guides to local servers tell people to use as a key. Each is also an everyday word.
const PLACEHOLDERS: [&str; 5] = ["ollama", "lm-studio", "not-needed", "no-key", "placeholder"];
/// The headers and query parameters whose values are known to be no secret.
const PUBLIC_NAMES: [&str; 8] = [
    "accept",
    "anthropic-beta",
    "anthropic-version",
    "api-version",
    "content-type",
    "http-referer",
    "user-agent",
    "x-title",
];

pub(super) const HIDDEN: &str = "(hidden)";

#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub(super) fn new(secrets: impl IntoIterator<Item = String>) -> Self {
        let is_real =
            |secret: &String| secret.len() >= MIN_LENGTH && !PLACEHOLDERS.contains(&&**secret);
        let mut secrets: Vec<_> = secrets.into_iter().filter(is_real).collect();
        // Where one key is the start of another, hiding it first would leave the other's end.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    /// `text` with `(hidden)` in place of each secret.
    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.into(), |text, secret| text.replace(secret, HIDDEN))
    }
}

/// Shows no secret.
impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} secrets", self.0.len())
    }
}

impl Settings {
    /// Every key that wave knows of: those in the settings, in force or not, and those that are
    /// exported under a well-known provider's name.
    pub fn known_secrets(&self) -> Secrets {
        let providers = PROVIDERS.iter().filter_map(|provider| exported(provider.key_variable?));
        Secrets::new(self.secrets().into_iter().chain(providers))
    }

    /// The environment variables that hold wave's keys, which no other program should see.
    pub fn secret_variables(&self) -> Vec<&str> {
        let named = self.layers.iter().flat_map(|layer| {
            let entries = layer.file.models.values().map(|entry| entry.api_key_env.as_deref());
            entries.chain([layer.file.var(Var::ApiKeyEnv)]).flatten()
        });
        let fixed = Var::ALL.into_iter().filter(|var| var.is_secret()).map(|var| var.name());
        named.chain(fixed).collect()
    }

    /// wave's own keys, wherever they are set.
    pub fn secrets(&self) -> Vec<String> {
        let mut found: Vec<_> = self.secret_variables().into_iter().filter_map(exported).collect();
        for file in self.layers.iter().map(|layer| &layer.file) {
            let values = |pick: fn(Var) -> bool| {
                Var::ALL.into_iter().filter(move |var| pick(*var)).filter_map(|var| file.var(var))
            };
            let entries = || file.models.values();
            let keys = entries().filter_map(|entry| entry.api_key.as_deref());
            found.extend(values(Var::is_secret).chain(keys).map(String::from));
            found.extend(in_headers(&parse_headers(file.var(Var::CustomHeaders).unwrap_or(""))));

            let urls = entries().filter_map(|entry| entry.base_url.as_deref());
            for text in values(Var::is_url).chain(urls) {
                let parts: Vec<_> = Url::parse(text).iter().flat_map(in_url).collect();
                // The whole URL too, so that a variable that holds it is known by its value.
                found.extend((!parts.is_empty()).then(|| text.to_owned()));
                found.extend(parts);
            }
            for (name, value) in entries().flat_map(|entry| &entry.options) {
                in_option(is_secret_option(name), value, &mut found);
            }
        }
        Secrets::new(found).0
    }
}

/// The value of an environment variable, unless it is blank.
pub(super) fn exported(variable: &str) -> Option<String> {
    Some(env::var(variable).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

/// The last word of each value, which leaves out a scheme such as `Bearer`.
pub(super) fn in_headers(headers: &[(String, String)]) -> impl Iterator<Item = String> {
    let private = headers.iter().filter(|(name, _)| !is_public(name));
    private.filter_map(|(_, value)| Some(value.split_whitespace().next_back()?.to_owned()))
}

/// The password, or a lone user name, and the query's values, as written and decoded.
pub(super) fn in_url(url: &Url) -> impl Iterator<Item = String> {
    let pairs = url.query().into_iter().flat_map(|query| query.split('&'));
    let values = pairs.map(|pair| pair.split_once('=').unwrap_or(("", pair)));
    let written = values.filter(|(name, _)| !is_public(name)).map(|(_, value)| value);
    let decoded = url.query_pairs().filter(|(name, _)| !is_public(name));
    (written.chain([url.password().unwrap_or(url.username())]).map(String::from))
        .chain(decoded.map(|(_, value)| value.into_owned()))
        .filter(|secret| !secret.is_empty())
}

/// Whether the strings under this name in `options` look like credentials.
pub(super) fn is_secret_option(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["key", "header", "token", "secret", "password", "auth"].iter().any(|word| name.contains(word))
}

/// What is left of the option `name` without its credentials.
pub(super) fn without_secrets(name: &str, value: &Value) -> Option<Value> {
    fn holds_text(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(holds_text),
            Value::Object(fields) => fields.values().any(holds_text),
            _ => value.is_string(),
        }
    }
    Some(match value {
        _ if is_secret_option(name) && holds_text(value) => return None,
        Value::Array(items) => items.iter().filter_map(|item| without_secrets("", item)).collect(),
        Value::Object(fields) => (fields.iter())
            .filter_map(|(name, value)| Some((name, without_secrets(name, value)?)))
            .collect(),
        _ => value.clone(),
    })
}

fn in_option(is_secret: bool, value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) if is_secret => {
            found.extend(text.split_whitespace().next_back().map(String::from));
        }
        Value::Array(items) => items.iter().for_each(|item| in_option(is_secret, item, found)),
        Value::Object(fields) => fields.iter().for_each(|(name, value)| {
            in_option(is_secret || is_secret_option(name), value, found);
        }),
        _ => {}
    }
}

fn is_public(name: &str) -> bool {
    PUBLIC_NAMES.iter().any(|public| public.eq_ignore_ascii_case(name))
}

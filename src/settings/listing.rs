//! Every value in a settings file, by name, and as it may be printed.

use std::collections::HashSet;
use std::env;

use serde_json::{Value, json};

use super::file::{Capabilities, McpServer, ModelEntry, Permissions, SettingsFile};
use super::name::{EntryField, SettingName};
use super::secrets::{HIDDEN, exported, is_secret_option};
use super::{LayerSource, Settings, Var, shown_url};

pub struct NamedValue {
    pub name: SettingName,
    /// The value without its secrets.
    pub shown: String,
    pub(super) exact: String,
}

impl Settings {
    /// The variables and models' fields that no higher layer replaces, and where each came from.
    pub fn in_force(&self) -> Vec<(NamedValue, &LayerSource)> {
        let mut seen = HashSet::new();
        let mut listed: Vec<_> = (self.layers.iter())
            .flat_map(|layer| values(&layer.file).into_iter().map(|value| (value, &layer.source)))
            .filter(|(value, _)| {
                matches!(value.name, SettingName::Variable(_) | SettingName::Entry(..))
                    && seen.insert(value.name.clone())
            })
            .collect();
        listed.sort_by_key(|(value, _)| matches!(value.name, SettingName::Entry(..)));
        listed
    }

    /// The values of `lower` that another layer here replaces with different ones.
    pub fn overriding(&self, lower: &Self) -> Vec<(SettingName, &LayerSource)> {
        let lower = lower.in_force();
        let differs = |value: &NamedValue| {
            lower.iter().any(|(other, _)| match (&value.name, &other.name) {
                // A key replaces the name of a key's variable, too.
                (SettingName::Variable(Var::ApiKey), SettingName::Variable(Var::ApiKeyEnv)) => {
                    exported(&other.exact).as_ref() != Some(&value.exact)
                }
                (name, other_name) => name == other_name && value.exact != other.exact,
            })
        };
        let replacing = self.in_force().into_iter().filter(|(value, _)| differs(value));
        replacing.map(|(value, source)| (value.name, source)).collect()
    }
}

/// Each struct is taken apart in full, so a new field cannot be left out of trust unnoticed.
/// Stored trust is a digest of the values in this order, so only insert into it.
pub(super) fn values(file: &SettingsFile) -> Vec<NamedValue> {
    // `var` reads `model` and `env`.
    let SettingsFile { model: _, env: _, models, permissions, mcp_servers, convert, sections: _ } =
        file;
    let mut listed: Vec<_> = (Var::ALL.into_iter())
        .filter_map(|var| Some(NamedValue::text(SettingName::Variable(var), file.var(var)?)))
        .collect();
    listed.extend(models.iter().flat_map(|(id, entry)| entry_values(id, entry)));
    let Permissions { allow, deny } = permissions;
    listed.extend(allow.iter().map(|pattern| NamedValue::text(SettingName::AllowedTools, pattern)));
    listed.extend(deny.iter().map(|pattern| NamedValue::text(SettingName::DeniedTools, pattern)));
    let started = mcp_servers.iter().filter(|(_, server)| server.would_start());
    listed.extend(started.map(|(name, server)| NamedValue::server(name, server)));
    listed.extend(convert.then(|| NamedValue::text(SettingName::Convert, "true")));
    listed
}

fn entry_values(id: &str, entry: &ModelEntry) -> Vec<NamedValue> {
    let ModelEntry {
        base_url,
        api_key,
        api_key_env,
        dialect,
        max_input_tokens,
        max_output_tokens,
        capabilities: Capabilities { vision, tools },
        options,
        image,
    } = entry;
    let name = |field| SettingName::Entry(id.into(), field);
    let text = |field, value: &Option<String>| Some(NamedValue::text(name(field), value.as_ref()?));
    let mut listed = Vec::from_iter(text(EntryField::BaseUrl, base_url));
    listed.extend(text(EntryField::ApiKey, api_key));
    listed.extend(options.iter().map(|(option, value)| NamedValue {
        name: name(EntryField::RequestOption(option.clone())),
        shown: match shown_option(is_secret_option(option), value) {
            Value::String(text) => text,
            other => other.to_string(),
        },
        exact: value.to_string(),
    }));
    listed.extend(text(EntryField::ApiKeyEnv, api_key_env));
    listed.extend(text(EntryField::Dialect, &dialect.map(|dialect| dialect.to_string())));

    let limits = json!(image).as_object().cloned().unwrap_or_default().into_iter();
    let plain = [
        (EntryField::MaxInputTokens, json!(max_input_tokens)),
        (EntryField::MaxOutputTokens, json!(max_output_tokens)),
        (EntryField::Capability("vision"), json!(vision)),
        (EntryField::Capability("tools"), json!(tools)),
    ];
    let plain =
        plain.into_iter().chain(limits.map(|(key, value)| (EntryField::ImageLimit(key), value)));
    let set = plain.filter(|(_, value)| !value.is_null());
    listed.extend(set.map(|(field, value)| NamedValue::text(name(field), &value.to_string())));
    listed
}

impl NamedValue {
    fn text(name: SettingName, value: &str) -> Self {
        let shown = match name {
            SettingName::Variable(var) if var.is_secret() => HIDDEN.into(),
            SettingName::Variable(var) if var.is_url() => shown_url(value),
            SettingName::Entry(_, EntryField::ApiKey) => HIDDEN.into(),
            SettingName::Entry(_, EntryField::BaseUrl) => shown_url(value),
            SettingName::Variable(Var::ApiKeyEnv)
            | SettingName::Entry(_, EntryField::ApiKeyEnv) => shown_variable(value).into(),
            _ => value.into(),
        };
        Self { name, shown, exact: value.into() }
    }

    fn server(name: &str, server: &McpServer) -> Self {
        let McpServer { command, args, env, disabled } = server;
        let variables = env.iter().map(|(name, value)| format!("{name}={}", references(&value.0)));
        let arguments = args.iter().map(|argument| argument.0.clone());
        Self {
            name: SettingName::McpServer(name.into()),
            shown: variables.chain(command.clone()).chain(arguments).collect::<Vec<_>>().join(" "),
            exact: json!([command, args, env, disabled]).to_string(),
        }
    }
}

/// A value's `${NAME}` references, which say what the server would be given. The rest may be a key.
fn references(value: &str) -> String {
    let hidden = |text: &str| if text.is_empty() { "" } else { HIDDEN };
    let (mut shown, mut rest) = (String::new(), value);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((inside, after)) = after.split_once('}')
    {
        shown += hidden(before);
        shown += &match inside.split_once(":-") {
            Some((name, default)) => format!("${{{name}:-{}}}", hidden(default)),
            None => format!("${{{inside}}}"),
        };
        rest = after;
    }
    shown + hidden(rest)
}

/// People paste the key itself where its variable's name belongs.
pub(super) fn shown_variable(name: &str) -> &str {
    let is_name = name.chars().all(|c| matches!(c, 'A'..='Z' | '0'..='9' | '_'));
    if is_name || env::var_os(name).is_some() { name } else { HIDDEN }
}

fn shown_option(is_secret: bool, value: &Value) -> Value {
    match value {
        Value::String(text) if text.contains("://") && !is_secret => shown_url(text).into(),
        Value::String(_) if is_secret => HIDDEN.into(),
        Value::Array(items) => items.iter().map(|item| shown_option(is_secret, item)).collect(),
        Value::Object(fields) => (fields.iter())
            .map(|(name, value)| (name, shown_option(is_secret || is_secret_option(name), value)))
            .collect(),
        _ => value.clone(),
    }
}

//! A request in no API's own form.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::records::{Extra, Message};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub model: String,
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    /// A JSON Schema that the answer should follow, and how to ask for that.
    pub schema: Option<(Value, JsonMode)>,
    pub stream: bool,
    /// Leaves out the fields that only help: token counts in a stream, cache marks and the like.
    pub no_extras: bool,
    /// More requests will start with these messages, so caching them pays.
    pub is_conversation: bool,
    /// The most tokens that the answer may have.
    pub cap: Option<Cap>,
    /// A whole body in this dialect, to which nothing is added that it does not need.
    pub is_native: bool,
    /// The other fields of a client's body, which stay as they are.
    pub fields: Extra,
    /// The model's `options`. They fill what is not set, and `null` removes a field.
    pub options: Extra,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cap {
    pub tokens: u64,
    /// Chat Completions has a second name for it, which some servers insist on.
    pub by_newer_name: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

/// Strongest first. The prompt holds the schema in any case, and answers are checked here.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum JsonMode {
    #[default]
    Schema,
    Object,
    PromptOnly,
}

impl Request {
    /// Whether the answer may be sent back in a later request.
    pub fn may_continue(&self) -> bool {
        self.is_conversation || !self.tools.is_empty()
    }

    /// Whether the user has set, or removed, any of these fields.
    pub(super) fn decides(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.fields.contains_key(*name) || self.options.contains_key(*name))
    }

    /// Gives the user's cap under `options` the name that this dialect has for it.
    pub(super) fn name_cap_option(&mut self, own: &str) {
        for name in ["max_tokens", "max_completion_tokens", "max_output_tokens"] {
            if let Some(cap) = self.options.get(name).filter(|cap| cap.is_number()).cloned() {
                self.options.remove(name);
                self.options.entry(own.into()).or_insert(cap);
            }
        }
    }

    /// The body: the model, then `content`, then wave's `own` fields with the user's.
    pub(super) fn assemble(
        &self,
        content: impl IntoIterator<Item = (&'static str, Value)>,
        own: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Value {
        let mut body = Map::from_iter([("model".into(), self.model.as_str().into())]);
        body.extend(content.into_iter().map(|(name, value)| (name.into(), value)));
        let mut rest: Extra = own.into_iter().map(|(name, value)| (name.into(), value)).collect();
        rest.extend(self.fields.clone());
        for (name, option) in &self.options {
            match (rest.get_mut(name), option) {
                (_, Value::Null) => drop(rest.remove(name)),
                (None, _) => drop(rest.insert(name.clone(), option.clone())),
                // `output_config` and `text` hold both wave's schema and the user's choices.
                (Some(Value::Object(set)), Value::Object(more))
                    if !self.fields.contains_key(name) =>
                {
                    for (name, value) in more {
                        set.entry(name).or_insert_with(|| value.clone());
                    }
                }
                (Some(_), _) => {}
            }
        }
        for (name, value) in rest {
            body.entry(name).or_insert(value);
        }
        body.into()
    }
}

//! Messages as a client writes them. Their parts may also be image records.

use serde::Deserialize;
use serde_json::Value;

use super::REASONING_FIELDS;
use crate::dialect::{Request, content};
use crate::records::lenient::{json_text, or_default};
use crate::records::{
    Dialect, Extra, ImageLocation, Message, Part, Reasoning, Role, ToolCall, ToolResult, WireImage,
};

/// Takes a body apart. `read` reads each entry of its `messages`.
pub fn body(
    body: Value,
    read: impl Fn(Value) -> serde_json::Result<Message>,
) -> serde_json::Result<Request> {
    let mut fields = content::fields(body, &[]);
    let model = Option::<String>::deserialize(fields.remove("model").unwrap_or_default())?;
    let messages = match fields.remove("messages") {
        Some(Value::Array(messages)) => messages.into_iter().map(read).collect::<Result<_, _>>()?,
        _ => return Err(serde::de::Error::custom("it has no list of `messages`")),
    };
    Ok(Request { model: model.unwrap_or_default(), messages, fields, ..Request::default() })
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Call {
    id: String,
    #[serde(deserialize_with = "or_default")]
    function: Function,
    #[serde(flatten)]
    extra: Extra,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Function {
    name: String,
    #[serde(deserialize_with = "json_text")]
    arguments: String,
}

pub fn message(message: Value) -> serde_json::Result<Message> {
    let mut extra = content::fields(message, &[]);
    let mut take = |name: &str| extra.remove(name).unwrap_or_default();
    let role = Role::deserialize(take("role"))?;
    let mut parts = content::read(take("content"));
    let calls = Option::<Vec<Call>>::deserialize(take("tool_calls"))?;
    if let Some(call_id) = Option::deserialize(take("tool_call_id"))? {
        parts = vec![Part::ToolResult(ToolResult { call_id, parts, is_error: false })];
    }
    let original: Extra =
        REASONING_FIELDS.iter().filter_map(|name| extra.remove_entry(*name)).collect();
    if !original.is_empty() {
        let text =
            original.get("reasoning_content").and_then(Value::as_str).unwrap_or_default().into();
        parts.insert(0, Part::Reasoning(Reasoning { text, dialect: Dialect::Chat, original }));
    }
    parts.extend(calls.into_iter().flatten().map(|Call { id, function, mut extra }| {
        extra.retain(|name, value| !(name == "type" && value == "function"));
        Part::ToolCall(ToolCall { id, name: function.name, arguments: function.arguments, extra })
    }));
    Ok(Message { role, parts, author: None, extra })
}

pub fn image(part: Value) -> serde_json::Result<WireImage> {
    let mut extra = content::fields(part, &["type"]);
    let (url, mut inner_extra) = match extra.remove("image_url").unwrap_or_default() {
        object @ Value::Object(_) => {
            let mut fields = content::fields(object, &[]);
            (fields.remove("url").unwrap_or_default(), fields)
        }
        url => (url, Extra::new()),
    };
    let location = ImageLocation::Url(serde_json::from_value(url)?);
    Ok(WireImage { location, detail: inner_extra.remove("detail"), inner_extra, extra })
}

/// The same for another dialect, which would refuse the fields that only this one has.
pub fn portable_message(message: Value) -> serde_json::Result<Message> {
    let mut message = self::message(message)?;
    message.extra.retain(|name, _| {
        !["name", "refusal", "annotations", "audio", "reasoning"].contains(&name.as_str())
    });
    for part in &mut message.parts {
        if let Part::ToolCall(call) = part {
            call.extra.retain(|name, _| name == "cache_control");
        }
    }
    Ok(message)
}

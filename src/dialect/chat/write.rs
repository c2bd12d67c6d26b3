//! The request.

use serde_json::{Value, json};

use crate::dialect::content::{self, object};
use crate::dialect::{JsonMode, Request};
use crate::records::{Dialect, Extra, Message, Part, Record, ToolCall};

pub fn body(request: &Request) -> Value {
    let mut own = Vec::new();
    if request.stream {
        own.push(("stream", true.into()));
        if !request.no_extras && !request.decides(&["stream_options"]) {
            own.push(("stream_options", json!({"include_usage": true})));
        }
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| json!({"type": "function", "function": tool}));
        own.push(("tools", tools.collect()));
    }
    match &request.schema {
        // Not `strict`, which takes only a subset of JSON Schema.
        Some((schema, JsonMode::Schema)) => own.push((
            "response_format",
            json!({"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}),
        )),
        Some((_, JsonMode::Object)) => {
            own.push(("response_format", json!({"type": "json_object"})))
        }
        Some((_, JsonMode::PromptOnly)) | None => {}
    }
    if let Some(cap) =
        request.cap.filter(|_| !request.decides(&["max_tokens", "max_completion_tokens"]))
    {
        let name = if cap.by_newer_name { "max_completion_tokens" } else { "max_tokens" };
        own.push((name, cap.tokens.into()));
    }
    request.assemble([("messages", request.messages.iter().map(message).collect())], own)
}

pub fn message(message: &Message) -> Value {
    let mut extra = message.extra.clone();
    for part in &message.parts {
        if let Part::Reasoning(reasoning) = part
            && reasoning.dialect == Dialect::Chat
        {
            extra.extend(reasoning.original.clone());
        }
    }
    let role = serde_json::json!(message.role);
    // An export may hold answers of other dialects, whose calls have fields of their own.
    let is_chat = message.author.as_ref().is_none_or(|author| author.dialect == Dialect::Chat);
    let calls = message
        .tool_calls()
        .map(|it| call(it, if is_chat { it.extra.clone() } else { Extra::new() }));
    let (text, calls) = (content(message), Vec::from_iter(calls));
    match message.result() {
        Some(result) => {
            let id = result.call_id.as_str().into();
            object([("role", role), ("content", text), ("tool_call_id", id)], &extra)
        }
        None if calls.is_empty() => object([("role", role), ("content", text)], &extra),
        None => object([("role", role), ("content", text), ("tool_calls", calls.into())], &extra),
    }
}

/// Text alone is a plain string, which every server takes.
fn content(message: &Message) -> Value {
    let is_plain = |part: &Part| match part {
        Part::Text(text) => text.extra.is_empty(),
        Part::Reasoning(_) | Part::ToolCall(_) => true,
        _ => false,
    };
    match message.content().iter().all(is_plain) {
        true => message.text().into(),
        false => message.content().iter().filter_map(part).collect(),
    }
}

fn part(part: &Part) -> Option<Value> {
    Some(match part {
        Part::Text(text) => {
            object([("type", "text".into()), ("text", text.text.as_str().into())], &text.extra)
        }
        Part::WireImage(image) => {
            let mut inner =
                object([("url", content::url(&image.location).into())], &image.inner_extra);
            if let Some(detail) = &image.detail {
                inner["detail"] = detail.clone();
            }
            object([("type", "image_url".into()), ("image_url", inner)], &image.extra)
        }
        // Only an export holds records.
        Part::Image(image) => serde_json::to_value(Record::Image((**image).clone())).ok()?,
        Part::Opaque(opaque) => content::write_opaque(opaque, self::part),
        Part::ToolCall(_) | Part::ToolResult(_) | Part::Reasoning(_) => return None,
    })
}

fn call(call: &ToolCall, mut extra: Extra) -> Value {
    let id = ("id", call.id.as_str().into());
    // A call of another type than `function` keeps its own fields.
    if extra.contains_key("type") {
        return object([id], &extra);
    }
    let function = json!({"name": call.name, "arguments": call.arguments});
    extra.insert("type".into(), "function".into());
    object([id, ("function", function)], &extra)
}

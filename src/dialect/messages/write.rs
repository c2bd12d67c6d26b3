//! The request.

use serde_json::{Value, json};

use crate::dialect::content::{self, object};
use crate::dialect::{JsonMode, Request};
use crate::records::{Dialect, Extra, ImageLocation, Message, Part, Role, WireImage};

/// The API requires a cap. Every model that speaks it can write this much.
pub const DEFAULT_CAP: u64 = 8192;

pub fn body(request: &Request) -> Value {
    // A `system` message further on stays in its place.
    let is_system = |message: &&Message| {
        message.role == Role::System || message.role == Role::Other("developer".into())
    };
    let leading = request.messages.iter().take_while(is_system).count();
    let (system, rest) =
        request.messages.split_at(if request.fields.contains_key("system") { 0 } else { leading });
    let mut system: Vec<_> =
        system.iter().flat_map(|message| &message.parts).filter_map(block).collect();
    let mut messages = turns(rest);
    if request.is_conversation && !request.no_extras && !request.decides(&["cache_control"]) {
        mark_for_cache(&mut system, &mut messages);
    }

    let mut own = Vec::new();
    if !request.decides(&["max_tokens"]) {
        // Thinking counts against the cap, which must be above its budget.
        let thinking = request.options.get("thinking").and_then(|it| it["budget_tokens"].as_u64());
        let default = DEFAULT_CAP.saturating_add(thinking.unwrap_or(0));
        own.push(("max_tokens", request.cap.map_or(default, |cap| cap.tokens).into()));
    }
    if request.stream {
        own.push(("stream", true.into()));
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
        });
        own.push(("tools", tools.collect()));
    }
    if let Some((schema, JsonMode::Schema)) = &request.schema {
        let mut schema = schema.clone();
        close_objects(&mut schema);
        own.push(("output_config", json!({"format": {"type": "json_schema", "schema": schema}})));
    }
    let hoisted = (!system.is_empty()).then(|| system.into());
    let system = request.fields.get("system").cloned().or(hoisted).map(|it| ("system", it));
    request.assemble(system.into_iter().chain([("messages", messages.into())]), own)
}

/// Every result of one reply's calls must be in the one `user` message that follows it.
fn turns(messages: &[Message]) -> Vec<Value> {
    let runs = messages.chunk_by(|a, b| a.role == Role::Tool && b.role == Role::Tool);
    runs.filter_map(|run| {
        let first = run.first()?;
        let role = if first.role == Role::Tool { json!("user") } else { json!(first.role) };
        let content = match content::bare_text(&first.parts) {
            Some(text) => text.into(),
            None => run.iter().flat_map(|message| &message.parts).filter_map(block).collect(),
        };
        Some(object([("role", role), ("content", content)], &first.extra))
    })
    .collect()
}

fn block(part: &Part) -> Option<Value> {
    Some(match part {
        // The API refuses a block of nothing but white space.
        Part::Text(text) if text.text.trim().is_empty() => return None,
        Part::Text(text) => {
            object([("type", "text".into()), ("text", text.text.as_str().into())], &text.extra)
        }
        Part::WireImage(image) => {
            object([("type", "image".into()), ("source", source(image))], &image.extra)
        }
        Part::ToolCall(call) => {
            let input =
                serde_json::from_str::<Value>(&call.arguments).ok().filter(Value::is_object);
            let (id, name) = (call.id.as_str().into(), call.name.as_str().into());
            let input = input.unwrap_or_else(|| json!({}));
            object(
                [("type", "tool_use".into()), ("id", id), ("name", name), ("input", input)],
                &call.extra,
            )
        }
        Part::ToolResult(result) => {
            let content = result.parts.iter().filter_map(block).collect();
            let id = result.call_id.as_str().into();
            let flag = Extra::from_iter(result.is_error.then(|| ("is_error".into(), true.into())));
            object(
                [("type", "tool_result".into()), ("tool_use_id", id), ("content", content)],
                &flag,
            )
        }
        Part::Reasoning(reasoning)
            if reasoning.dialect == Dialect::Messages && !reasoning.original.is_empty() =>
        {
            object([], &reasoning.original)
        }
        Part::Opaque(opaque) => content::write_opaque(opaque, block),
        Part::Reasoning(_) | Part::Image(_) => return None,
    })
}

fn source(image: &WireImage) -> Value {
    let extra = &image.inner_extra;
    match &image.location {
        ImageLocation::Inline(media_type, data) => {
            let (media_type, data) = (media_type.to_string().into(), data.to_base64().into());
            object([("type", "base64".into()), ("media_type", media_type), ("data", data)], extra)
        }
        ImageLocation::FileId(id) => {
            object([("type", "file".into()), ("file_id", id.as_str().into())], extra)
        }
        other => object([("type", "url".into()), ("url", content::url(other).into())], extra),
    }
}

/// Marks the end of the system prompt, of this request, and of the one before it. The last of
/// these finds the cached prefix even when a turn has added more blocks than the server looks back.
fn mark_for_cache(system: &mut [Value], messages: &mut [Value]) {
    let is_marked = |block: &Value| block.get("cache_control").is_some();
    let blocks = messages.iter().filter_map(|message| message["content"].as_array()).flatten();
    // A client that set marks has chosen their places, and a request takes only four.
    if blocks.chain(&*system).any(is_marked) {
        return;
    }
    let users = messages.iter_mut().rev().filter(|message| message["role"] == "user").take(2);
    let ends = users.filter_map(|message| {
        let content = &mut message["content"];
        if content.as_str().is_some_and(|text| !text.is_empty()) {
            *content = json!([{"type": "text", "text": content.take()}]);
        }
        content.as_array_mut()?.last_mut()?.as_object_mut()
    });
    for block in ends.chain(system.last_mut().and_then(Value::as_object_mut)) {
        block.insert("cache_control".into(), json!({"type": "ephemeral"}));
    }
}

/// The API takes only objects without further properties. An answer that has none fits either way.
fn close_objects(schema: &mut Value) {
    let Value::Object(schema) = schema else { return };
    if let Some(Value::Object(properties)) = schema.get("properties") {
        let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
        if required.filter_map(Value::as_str).all(|name| properties.contains_key(name)) {
            schema.entry("additionalProperties").or_insert(false.into());
        }
    }
    for (keyword, inner) in schema {
        match (keyword.as_str(), inner) {
            ("properties" | "$defs" | "definitions", Value::Object(each)) => {
                each.values_mut().for_each(close_objects)
            }
            ("anyOf" | "oneOf", Value::Array(each)) => each.iter_mut().for_each(close_objects),
            ("items", items) => close_objects(items),
            _ => {}
        }
    }
}

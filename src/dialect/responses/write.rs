//! The request.

use serde_json::{Value, json};

use crate::dialect::content::{self, object};
use crate::dialect::{JsonMode, Request};
use crate::records::{Dialect, Extra, ImageLocation, Message, Part, Reasoning, Role, TextPart};

pub fn body(request: &Request) -> Value {
    let mut own = Vec::new();
    if !request.is_native {
        own.push(("store", false.into()));
    }
    // With nothing stored, this is how reasoning lasts from one request to the next.
    if request.may_continue() && !request.no_extras && !request.decides(&["include"]) {
        own.push(("include", json!(["reasoning.encrypted_content"])));
    }
    if request.stream {
        own.push(("stream", true.into()));
    }
    if !request.tools.is_empty() {
        // Not `strict`, here or below, which takes only a subset of JSON Schema.
        let tools = request.tools.iter().map(|tool| {
            json!({
                "type": "function", "name": tool.name, "description": tool.description,
                "parameters": tool.parameters, "strict": false,
            })
        });
        own.push(("tools", tools.collect()));
    }
    let format = match &request.schema {
        Some((schema, JsonMode::Schema)) => Some(
            json!({"type": "json_schema", "name": "answer", "schema": schema, "strict": false}),
        ),
        Some((_, JsonMode::Object)) => Some(json!({"type": "json_object"})),
        Some((_, JsonMode::PromptOnly)) | None => None,
    };
    own.extend(format.map(|format| ("text", json!({"format": format}))));
    if let Some(cap) = request.cap.filter(|_| !request.decides(&["max_output_tokens"])) {
        own.push(("max_output_tokens", cap.tokens.into()));
    }
    let items = request.messages.iter().flat_map(|message| items(message, request.is_native));
    request.assemble([("input", items.collect())], own)
}

fn items(message: &Message, is_native: bool) -> Vec<Value> {
    match (&message.role, message.result()) {
        (_, Some(result)) => {
            let is_text = result.parts.iter().all(|part| part.as_text().is_some());
            let output = match is_text {
                true => message.text().into(),
                false => result.parts.iter().filter_map(input).collect(),
            };
            let id = result.call_id.as_str().into();
            vec![object(
                [("type", "function_call_output".into()), ("call_id", id), ("output", output)],
                &Extra::new(),
            )]
        }
        (Role::Item, _) => message.parts.iter().filter_map(input).collect(),
        (Role::Assistant, _) if !is_native => answer_items(message),
        (role, _) => {
            let write = |each| {
                if *role == Role::Assistant { part(each, "output_text") } else { input(each) }
            };
            let content = content::bare_text(&message.parts)
                .map_or_else(|| message.parts.iter().filter_map(write).collect(), Value::from);
            vec![object([("role", json!(role)), ("content", content)], &message.extra)]
        }
    }
}

/// An answer goes back as the items that it came in.
fn answer_items(message: &Message) -> Vec<Value> {
    // The server refuses an item's id without the reasoning that came before that item.
    let keeps_ids =
        message.parts.iter().any(|part| matches!(part, Part::Reasoning(it) if can_return(it)));
    let carried = |extra: &Extra| -> Extra {
        let mut extra = extra.clone();
        extra.retain(|name, _| keeps_ids || name != "id" && name != "status");
        extra
    };
    let item = |each: &Part| match each {
        Part::Reasoning(reasoning) => {
            can_return(reasoning).then(|| object([], &reasoning.original))
        }
        Part::Text(text) => Some(text_item(text, &carried(&text.item))),
        Part::ToolCall(call) => {
            let [id, name, arguments] =
                [&call.id, &call.name, &call.arguments].map(|text| text.as_str().into());
            let kind = "function_call".into();
            Some(object(
                [("type", kind), ("call_id", id), ("name", name), ("arguments", arguments)],
                &carried(&call.extra),
            ))
        }
        _ => None,
    };
    message.parts.iter().filter_map(item).collect()
}

/// With nothing stored, the server cannot look up reasoning that has only an id.
fn can_return(reasoning: &Reasoning) -> bool {
    let has = |field| {
        reasoning.original.get(field).is_some_and(|value| !value.is_null() && *value != json!([]))
    };
    reasoning.dialect == Dialect::Responses && (has("encrypted_content") || has("content"))
}

fn text_item(text: &TextPart, item: &Extra) -> Value {
    // The API has two forms: the one that it writes, and a short one that has no id.
    let content = match item.contains_key("id") {
        true => json!([{"type": "output_text", "text": text.text, "annotations": []}]),
        false => text.text.as_str().into(),
    };
    object([("type", "message".into()), ("role", "assistant".into()), ("content", content)], item)
}

fn input(each: &Part) -> Option<Value> {
    part(each, "input_text")
}

fn part(part: &Part, text_type: &str) -> Option<Value> {
    Some(match part {
        Part::Text(text) => {
            object([("type", text_type.into()), ("text", text.text.as_str().into())], &text.extra)
        }
        Part::WireImage(image) => {
            let field = if matches!(image.location, ImageLocation::FileId(_)) {
                "file_id"
            } else {
                "image_url"
            };
            let detail = image.detail.clone().unwrap_or_else(|| "auto".into());
            let url = content::url(&image.location).into();
            object([("type", "input_image".into()), (field, url), ("detail", detail)], &image.extra)
        }
        Part::Opaque(opaque) => content::write_opaque(opaque, input),
        Part::Image(_) | Part::ToolCall(_) | Part::ToolResult(_) | Part::Reasoning(_) => {
            return None;
        }
    })
}

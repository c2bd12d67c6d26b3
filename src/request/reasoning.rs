//! Reasoning, signatures and ids go back to the model that wrote them, and trouble no other.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::Converter;
use crate::dialect::Request;
use crate::records::{Author, Dialect, ImageLocation, Message, Part, Reasoning, Role};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReasoningPolicy {
    /// A model gets its own back, while the signature still holds.
    #[default]
    Own,
    /// The server refuses any.
    None,
    /// The server refuses an answer without it.
    Always,
}

/// Takes out of each answer what only another model understands.
///
/// An answer without an author is a client's, or from an early transcript, and is left as it is.
pub fn keep_own(messages: &mut [Message], converter: &Converter) {
    let Converter { model, server, reasoning: policy, .. } = converter;
    let reader = Author {
        model: model.id.clone(),
        dialect: model.dialect,
        server: server.clone(),
        ..Author::default()
    };
    let (mut seen, mut renamed) = (HashSet::new(), HashMap::new());
    for (index, message) in messages.iter_mut().enumerate() {
        let is_answer = message.role == Role::Assistant;
        let is_others =
            message.author.as_ref().is_some_and(|author| !author.is_same_model(&reader));
        let is_stripped = is_answer && (is_others || *policy == ReasoningPolicy::None);
        if is_answer {
            renamed.clear();
        }
        if is_stripped {
            message.parts.retain(|part| !matches!(part, Part::Reasoning(_)));
        }
        for part in &mut message.parts {
            match part {
                Part::Text(text) if is_stripped => text.item.clear(),
                Part::ToolCall(call) => {
                    if is_stripped {
                        call.extra.clear();
                    }
                    // Only Chat Completions takes any id, and the same one twice.
                    let is_fit = seen.insert(call.id.clone()) && is_plain_id(&call.id);
                    if is_stripped || !is_fit && model.dialect != Dialect::Chat {
                        let id = portable_id(index, &call.id);
                        renamed.insert(std::mem::replace(&mut call.id, id.clone()), id);
                    }
                }
                Part::ToolResult(result) => {
                    result.call_id =
                        renamed.get(&result.call_id).unwrap_or(&result.call_id).clone();
                }
                _ => {}
            }
        }
        if is_answer && *policy == ReasoningPolicy::Always && model.dialect == Dialect::Chat {
            supply_reasoning(message);
        }
    }
}

fn is_plain_id(id: &str) -> bool {
    (1..=40).contains(&id.len())
        && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// Nine letters and digits, which is all that the strictest servers take.
fn portable_id(message: usize, id: &str) -> String {
    blake3::hash(format!("{message} {id}").as_bytes()).to_hex()[..9].into()
}

/// DeepSeek wants the field in every answer, even where there was nothing in it.
fn supply_reasoning(message: &mut Message) {
    let has_it = |part: &Part| matches!(part, Part::Reasoning(it) if it.original.contains_key("reasoning_content"));
    if !message.parts.iter().any(has_it) {
        let original = [("reasoning_content".into(), "".into())].into();
        message.parts.push(Part::Reasoning(Reasoning { original, ..Reasoning::default() }));
    }
}

/// Drops the thinking whose signature no longer holds, and returns the hash of what is left.
///
/// In Messages a signature covers all that came before it, images' bytes included. So when an old
/// image has become a note, the thinking after it would get the whole request refused.
pub fn drop_unbound(request: &mut Request, converter: &Converter) -> String {
    if converter.model.dialect != Dialect::Messages
        || !request.may_continue()
        || converter.server.is_empty()
    {
        return String::new();
    }
    let mut hasher = blake3::Hasher::new();
    let short = |hasher: &blake3::Hasher| hasher.finalize().to_hex()[..32].to_owned();
    // Writing to a hasher cannot fail.
    let _ = serde_json::to_writer(&mut hasher, &request.tools);
    for message in &mut request.messages {
        let is_unbound =
            message.author.as_ref().is_some_and(|author| author.prefix != short(&hasher));
        if is_unbound && converter.reasoning != ReasoningPolicy::Always {
            message.parts.retain(|part| !matches!(part, Part::Reasoning(_)));
        }
        let _ = serde_json::to_writer(&mut hasher, &message.role);
        message.parts.iter().for_each(|part| hash(part, &mut hasher));
    }

    // With a thinking budget, a turn of tool calls must open with thinking, or do without.
    let turn = request.messages.iter().rev().take_while(|message| message.role != Role::User);
    let opening = turn.filter(|message| message.role == Role::Assistant).last();
    let has_lost_thinking =
        opening.is_some_and(|it| !it.parts.iter().any(|part| matches!(part, Part::Reasoning(_))));
    if has_lost_thinking
        && request.options.get("thinking").is_some_and(|it| it["type"] == "enabled")
    {
        request.options.remove("thinking");
    }
    short(&hasher)
}

fn hash(part: &Part, hasher: &mut blake3::Hasher) {
    match part {
        Part::WireImage(image) if let ImageLocation::Inline(_, data) = &image.location => {
            hasher.update(data);
        }
        Part::ToolResult(result) => {
            hasher.update(result.call_id.as_bytes());
            result.parts.iter().for_each(|part| hash(part, hasher));
        }
        other => drop(serde_json::to_writer(hasher, other)),
    }
}

//! What a transcript's entries add up to.

use std::collections::BTreeMap;

use super::entry::Entry;
use crate::records::{Image, Message, Part, Role, ToolCall, Trim};

const LOST_RESULT: &str = "Error: the call was interrupted before it gave a result.";
const WITHHELD_RESULT: &str = "[This result is left out, since the request that held it failed]";

/// The entries, less what belongs to the turns that were undone.
pub fn in_force(all: &[Entry]) -> Vec<&Entry> {
    let mut entries: Vec<&Entry> = Vec::new();
    for entry in all {
        if !matches!(entry, Entry::Undone) {
            entries.push(entry);
        } else if let Some(turn) = entries.iter().rposition(|entry| is_question(entry)) {
            let stays = |entry: &&Entry| {
                !matches!(entry, Entry::Message { .. } | Entry::Withheld | Entry::Trimmed { .. })
            };
            let undone = entries.split_off(turn);
            entries.extend(undone.into_iter().filter(stays));
        }
    }
    entries
}

/// The messages to send: without dropped images, nor those that `model`'s server refused.
pub fn messages_for(entries: &[Entry], model: Option<&str>) -> Vec<Message> {
    let (mut messages, mut left_out) = (Vec::<Message>::new(), BTreeMap::new());
    for entry in in_force(entries) {
        match entry {
            Entry::Message { message, .. } => {
                // An image that is attached again is meant to be seen again.
                if message.role == Role::User {
                    left_out.retain(|number, _| message.images().all(|it| it.number() != *number));
                }
                messages.push(message.clone());
            }
            Entry::Dropped { image } => {
                left_out.insert(*image, "the user removed it");
            }
            Entry::Refused { image, model: by } if Some(by.as_str()) == model => {
                left_out.insert(*image, Image::REFUSED);
            }
            Entry::Restored { image } => {
                left_out.remove(image);
            }
            Entry::Withheld => {
                for result in messages.iter_mut().rev().take_while(|it| it.role == Role::Tool) {
                    result.edit_content(|parts| *parts = vec![Part::text(WITHHELD_RESULT)]);
                }
            }
            _ => {}
        }
    }
    for (number, why) in left_out {
        messages
            .iter_mut()
            .for_each(|message| message.leave_out(|image| image.number() == number, why));
    }
    repair(messages)
}

/// What has given way for the model `reader`. Restoring an image from those turns undoes it.
pub fn trim_for(entries: &[Entry], reader: &str) -> Trim {
    let (mut found, mut turns, mut turn_of) = (Trim::default(), 0, BTreeMap::new());
    for entry in in_force(entries) {
        match entry {
            Entry::Message { message, .. } => {
                turns += usize::from(message.role == Role::User);
                turn_of.extend(message.images().map(|image| (image.number(), turns)));
            }
            Entry::Trimmed { model, trim } if model.as_deref().is_none_or(|it| it == reader) => {
                found.clone_from(trim);
            }
            Entry::Restored { image }
                if turn_of.get(image).is_some_and(|&turn| turn <= found.noted_turns) =>
            {
                found = Trim::default();
            }
            _ => {}
        }
    }
    found
}

pub fn is_question(entry: &Entry) -> bool {
    entry.message().is_some_and(|message| message.role == Role::User)
}

/// Servers refuse a tool call without its result, and a result without its call.
pub fn repair(messages: Vec<Message>) -> Vec<Message> {
    let mut repaired = Vec::with_capacity(messages.len());
    let mut messages = messages.into_iter().peekable();
    while let Some(message) = messages.next() {
        let mut results =
            Vec::from_iter(std::iter::from_fn(|| messages.next_if(|next| next.role == Role::Tool)));
        let answer = |call: &ToolCall| match results
            .iter()
            .position(|it| it.result().is_some_and(|result| result.call_id == call.id))
        {
            Some(at) => results.swap_remove(at),
            None => Message::tool_result(call, LOST_RESULT, true),
        };
        let answers: Vec<_> = message.tool_calls().map(answer).collect();
        repaired.extend((message.role != Role::Tool).then_some(message));
        repaired.extend(answers);
    }
    repaired
}

//! Making room in a model's context.
//!
//! Old images and tool results give way first, then old turns, then this turn's tool results, and
//! last the size of the new images. Each step frees more than is needed at once, so that the start
//! of the request, which providers cache, changes rarely.

use super::cuts::{Cuts, UnwrittenSummary, asked_at};
use super::summary;
use crate::provider::Question;
use crate::records::{Image, Message, Part, Role, Trim};
use crate::request::{budget_under, tokens};

/// The start of an old tool result, which still says what it was.
const NOTED_RESULT_BYTES: usize = 300;
pub const MIN_RESULT_BYTES: usize = 1000;
/// Below this, a screenshot's text is gone.
const MIN_SIDE: u32 = 280;

/// What may give way.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Scope {
    EarlierTurns,
    AllText,
    Everything,
}

/// The turns of `messages`, after whatever system messages open them.
pub fn turns(messages: &[Message]) -> (&[Message], Vec<&[Message]>) {
    let first = messages.iter().position(|it| it.role == Role::User).unwrap_or(messages.len());
    let (system, rest) = messages.split_at(first);
    (system, rest.chunk_by(|_, next| next.role != Role::User).collect())
}

pub fn trimmed(earlier: &[Message], trim: &Trim) -> Vec<Message> {
    let (system, turns) = turns(earlier);
    let mut messages = system.to_vec();
    let summarised = &turns[..trim.summarised_turns.min(turns.len())];
    if !summarised.is_empty() {
        messages.extend(summary::messages(&trim.summary, summarised));
    }
    for (index, turn) in turns.iter().enumerate().skip(summarised.len()) {
        let is_noted = index < trim.noted_turns;
        messages.extend(
            turn.iter().map(|message| if is_noted { noted(message) } else { message.clone() }),
        );
    }
    messages
}

fn noted(message: &Message) -> Message {
    let mut message = message.clone();
    if message.role == Role::Tool {
        cut_text(&mut message, NOTED_RESULT_BYTES);
    }
    message.leave_out(|_| true, "it is from an earlier turn, and gave way; Read shows it again");
    message
}

/// The results that the model has not seen yet keep `most` bytes each, and the others less.
pub fn with_results_cut(turn: &[Message], most: Option<usize>) -> Vec<Message> {
    let mut turn = turn.to_vec();
    let unseen = turn.iter().rposition(|message| message.role == Role::Assistant).unwrap_or(0);
    for (index, message) in turn.iter_mut().enumerate().filter(|(_, it)| it.role == Role::Tool) {
        most.into_iter()
            .for_each(|most| cut_text(message, if index > unseen { most } else { most / 4 }));
    }
    turn
}

fn cut_text(message: &mut Message, most: usize) {
    message.edit_content(|parts| {
        for part in parts {
            if let Part::Text(part) = part
                && part.text.len() > most + 100
            {
                let kept = part.text.floor_char_boundary(most);
                let note = format!(
                    "\n[{} more bytes of this result are left out, for want of room]",
                    part.text.len() - kept
                );
                part.text.replace_range(kept.., &note);
            }
        }
    });
}

fn estimate(question: &Question<'_>, cuts: &Cuts) -> u64 {
    let to_come = cuts
        .unwritten
        .map_or(0, |it| summary::max_bytes(it.room).saturating_sub(cuts.trim.summary.len()));
    tokens::of_request(&cuts.messages(question).0, question.tools, &cuts.model(question.model))
        + to_come as u64 / tokens::BYTES_PER_TOKEN
}

/// How many tokens of wave's estimate fit under the model's declared limit, with room to answer.
pub fn declared_room(question: &Question<'_>) -> Option<u64> {
    let limit = question.model.max_input_tokens?;
    // Where the server's last count was above the estimate, the next one will be too.
    let authors = question.messages.iter().rev().filter_map(|message| message.author.as_ref());
    let last =
        authors.into_iter().find(|it| it.model == question.model.id && it.estimated_tokens > 0);
    let excess =
        last.map_or(1.0, |it| (it.counted_tokens as f64 / it.estimated_tokens as f64).max(1.0));
    Some((limit as f64 * 0.9 / excess) as u64)
}

/// `cuts`, tightened until the request is estimated at `room` tokens or less, or nothing is left to cut.
pub fn make_room(question: &Question<'_>, cuts: &Cuts, room: u64, scope: Scope) -> Cuts {
    let mut cuts = cuts.clone();
    let is_over = |cuts: &Cuts| estimate(question, cuts) > room;
    if is_over(&cuts) {
        let first_turn = cuts.trim.summarised_turns;
        cuts.trim = trim_for(question, &cuts, room);
        cuts.unwritten = (cuts.trim.summarised_turns > first_turn)
            .then_some(UnwrittenSummary { first_turn, room });
    }
    let turn = &question.messages[asked_at(question)..];
    let mut result_bytes = longest_result(turn).min(cuts.max_result_bytes.unwrap_or(usize::MAX));
    let words = |cuts: &Cuts| {
        estimate(question, cuts)
            - tokens::of_images(&cuts.messages(question).0, &cuts.model(question.model))
    };
    // Text gives way to images only down to its half of the room.
    while scope >= Scope::AllText
        && result_bytes > MIN_RESULT_BYTES
        && is_over(&cuts)
        && words(&cuts) > room / 2
    {
        result_bytes = (result_bytes * 3 / 4).max(MIN_RESULT_BYTES);
        cuts.max_result_bytes = Some(result_bytes);
    }
    // If the words alone are too many, blurring the images would be for nothing.
    if scope == Scope::Everything && question.model.sees() && words(&cuts) < room {
        let images: Vec<&Image> = turn.iter().flat_map(Message::images).collect();
        let views: usize = images.iter().map(|image| 1 + image.slices.len()).sum();
        let mut count = views.min(cuts.max_images.unwrap_or(usize::MAX));
        while count > images.len() && is_over(&cuts) {
            count -= 1;
            cuts.max_images = Some(count);
        }
        let longest =
            images.iter().map(|image| image.size().0.max(image.size().1)).max().unwrap_or(0);
        let mut side = longest.min(budget_under(&cuts.model(question.model).image).max_side);
        while side > MIN_SIDE && is_over(&cuts) {
            side = (side * 9 / 10).max(MIN_SIDE);
            cuts.max_side = Some(side);
        }
    }
    cuts
}

pub fn longest_result(turn: &[Message]) -> usize {
    turn.iter()
        .filter(|it| it.role == Role::Tool)
        .map(|result| result.text().len())
        .max()
        .unwrap_or(0)
}

/// The trim that brings the request well under `room`.
fn trim_for(question: &Question<'_>, cuts: &Cuts, room: u64) -> Trim {
    let (_, turns) = turns(&question.messages[..asked_at(question)]);
    let (model, goal) = (cuts.model(question.model), room * 2 / 3);
    let cost = |turn: &[Message]| tokens::of_request(turn, &[], &model);
    let noted_cost = |turn: &[Message]| cost(&Vec::from_iter(turn.iter().map(noted)));
    let (mut trim, mut size) = (cuts.trim.clone(), estimate(question, cuts));

    trim.noted_turns = trim.noted_turns.max(trim.summarised_turns).min(turns.len());
    while let Some(turn) = turns.get(trim.noted_turns) {
        // The last turn is what a follow-up is about, so it gives way only if it must.
        if size <= if trim.noted_turns + 1 == turns.len() { room } else { goal } {
            return trim;
        }
        size = size.saturating_sub(cost(turn).saturating_sub(noted_cost(turn)));
        trim.noted_turns += 1;
    }

    let left = turns.get(trim.summarised_turns..).unwrap_or_default();
    // A summary takes room too, and the old turns may be a small part of the trouble.
    let summary_tokens = summary::max_bytes(room) as u64 / tokens::BYTES_PER_TOKEN;
    if size > room * 5 / 6 && left.iter().map(|turn| noted_cost(turn)).sum::<u64>() > summary_tokens
    {
        size += summary_tokens.saturating_sub(trim.summary.len() as u64 / tokens::BYTES_PER_TOKEN);
        for turn in left {
            if size > goal {
                size = size.saturating_sub(noted_cost(turn));
                trim.summarised_turns += 1;
            }
        }
    }
    trim
}

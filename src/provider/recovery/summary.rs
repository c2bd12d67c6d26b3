//! The text that stands in for a conversation's first turns.

use super::context;
use super::cuts::{Cuts, UnwrittenSummary};
use super::sender::Sender;
use crate::provider::Question;
use crate::provider::fault::Kind;
use crate::records::{Code, Failure, Message, Role, Trim, text};
use crate::request::tokens::BYTES_PER_TOKEN;

const TASK: &str = "Summarise the conversation above in a few short notes, for yourself to carry on \
    from. Keep what the user wants, what was found, names, numbers and paths. Add nothing else.";
/// Less than this of a message says nothing.
const MIN_EXCERPT_BYTES: usize = 160;
const MAX_LISTED_IMAGES: usize = 8;
/// What `/compact` takes a model's context to be, where that is not declared.
const DEFAULT_ROOM: u64 = 64_000;

/// The longest summary for a context of `room` tokens.
pub fn max_bytes(room: u64) -> usize {
    (room.saturating_mul(BYTES_PER_TOKEN) / 6).clamp(200, 12_000) as usize
}

/// What a request holds in place of `turns`. Some chat templates insist that roles alternate.
pub fn messages(summary: &str, turns: &[&[Message]]) -> [Message; 2] {
    let count = turns.len();
    let mut text = match summary {
        "" => format!("[The first {count} turns of this conversation are left out]"),
        _ => format!(
            "[The first {count} turns of this conversation are left out. A summary:]\n{summary}"
        ),
    };
    let images = turns.iter().copied().flatten().flat_map(Message::images).rev();
    for image in images.take(MAX_LISTED_IMAGES).collect::<Vec<_>>().into_iter().rev() {
        let place =
            image.path.as_ref().map(|path| format!(" {}", path.display())).unwrap_or_default();
        text += &format!("\n{}", text::one_line(&format!("{}{place}", image.label())));
    }
    [Message::new(Role::User, text), Message::new(Role::Assistant, "Understood.")]
}

/// Writes the summary that `cuts` lack, if they do. Excerpts stand in if the model gives none.
pub async fn complete(sender: &mut Sender<'_>, question: &Question<'_>, cuts: &mut Cuts) {
    let Some(UnwrittenSummary { first_turn, room }) = cuts.unwritten.take() else { return };
    let (earlier, (_, turns)) = (&cuts.trim.summary, context::turns(&question.messages));
    let new = turns.get(first_turn..cuts.trim.summarised_turns).unwrap_or_default();
    // The last request is for the answer.
    let written =
        if sender.requests_left > 1 { ask(sender, earlier, new, room).await.ok() } else { None };
    cuts.trim.summary = written.unwrap_or_else(|| excerpts(earlier, new, max_bytes(room)));
}

/// A trim that puts a summary in place of every turn.
pub async fn of_everything(
    sender: &mut Sender<'_>,
    question: &Question<'_>,
) -> Result<Trim, Failure> {
    let (before, (_, turns)) = (&question.cuts.trim, context::turns(&question.messages));
    let new = turns.get(before.summarised_turns..).unwrap_or_default();
    if new.is_empty() {
        return Ok(before.clone());
    }
    let room = context::declared_room(question).unwrap_or(DEFAULT_ROOM);
    for room in [room, room / 4, room / 16, room / 64] {
        match ask(sender, &before.summary, new, room).await {
            Ok(summary) => {
                return Ok(Trim {
                    noted_turns: turns.len(),
                    summarised_turns: turns.len(),
                    summary,
                });
            }
            Err(kind) if kind.is_refusal() => {}
            Err(_) => break,
        }
    }
    let message = format!("{} gave no summary", question.model.id);
    Err(Failure::new(Code::BadAnswer, message, "Nothing was changed. Try again."))
}

/// The model's summary of an `earlier` one and of `turns`, by a request that fits in `room`.
async fn ask(
    sender: &mut Sender<'_>,
    earlier: &str,
    turns: &[&[Message]],
    room: u64,
) -> Result<String, Kind> {
    let bytes = (room.saturating_mul(BYTES_PER_TOKEN) / 3 * 2) as usize;
    let message =
        Message::new(Role::User, format!("{}\n\n{TASK}", excerpts(earlier, turns, bytes)));
    Ok(clip(sender.ask_aside("summary", message).await?.trim(), max_bytes(room)).into())
}

/// The start of each message, in about `bytes` in all. It also serves where no model can summarise.
fn excerpts(earlier: &str, turns: &[&[Message]], bytes: usize) -> String {
    let speaker = |message: &Message| match message.role {
        Role::User => "User",
        Role::Tool => "Tool",
        _ => "Assistant",
    };
    let spoken = turns.iter().copied().flatten().map(|message| (speaker(message), message.text()));
    let mut lines: Vec<_> = spoken.filter(|(_, text)| !text.is_empty()).collect();
    let before = clip(earlier, bytes / 2);
    let bytes = bytes - before.len();
    lines.drain(..lines.len().saturating_sub((bytes / MIN_EXCERPT_BYTES).max(1)));

    // Short messages leave their share to the long ones.
    let mut lengths: Vec<_> = lines.iter().map(|(_, text)| text.len()).collect();
    lengths.sort_unstable_by(|a, b| b.cmp(a));
    let mut left = bytes;
    while let Some(length) = lengths.last().copied().filter(|&it| it <= left / lengths.len()) {
        left -= length;
        lengths.pop();
    }
    let share = left / lengths.len().max(1);
    let share = if lengths.is_empty() { bytes } else { share };
    let lines = lines.iter().map(|(speaker, text)| format!("{speaker}: {}", clip(text, share)));
    std::iter::once(before.to_owned()).chain(lines).collect::<Vec<_>>().join("\n").trim().into()
}

fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

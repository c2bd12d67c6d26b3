//! The text that stands in for a conversation's first turns.

use crate::records::{Message, Role, text};
use crate::request::tokens::BYTES_PER_TOKEN;

const TASK: &str = "Summarise the conversation above in a few short notes, for yourself to carry on \
    from. Keep what the user wants, what was found, names, numbers and paths. Add nothing else.";
/// Less than this of a message says nothing.
const MIN_EXCERPT_BYTES: usize = 160;
const MAX_LISTED_IMAGES: usize = 8;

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

/// The request for a summary of `earlier` and `turns`, in about `bytes`.
pub fn request(earlier: &str, turns: &[&[Message]], bytes: usize) -> Message {
    Message::new(Role::User, format!("{}\n\n{TASK}", excerpts(earlier, turns, bytes)))
}

/// The start of each message, in about `bytes` in all. It also serves where no model can summarise.
pub fn excerpts(earlier: &str, turns: &[&[Message]], bytes: usize) -> String {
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

pub fn clip(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

//! Markdown for a terminal, rendered while it arrives.
//!
//! Later text can change how earlier text looks: a `**` closes, a table gains a wider cell. So
//! a line is given out for good only when nothing can change it, and until then it is redrawn.

mod layout;
mod literal;
mod styled;
mod table;
#[cfg(test)]
mod tests;

use console::Style;

use self::layout::{Layout, TAB};
use crate::records::text;

/// Put between two characters to change how the parser reads them. It is never shown.
const SEPARATOR: char = '\u{1}';

pub struct Markdown {
    /// The text from the start of the last top-level block.
    source: String,
    /// The line above it is not blank.
    follows_text: bool,
    /// How many of its lines were given out for good.
    given: usize,
    /// Stays the same within a block, so that the count above stays true.
    columns: usize,
    style: Style,
}

#[derive(Default)]
pub struct Lines {
    pub finished: Vec<String>,
    /// What follows them, as it looks so far.
    pub open: Vec<String>,
}

impl Markdown {
    /// `style` is that of plain text.
    pub fn new(style: Style) -> Self {
        Self { source: String::new(), follows_text: false, given: 0, columns: 0, style }
    }

    pub fn push(&mut self, more: &str) {
        // The parser misplaces the start of a block that a tab indents.
        for next in text::printable(more).replace('\t', TAB).chars() {
            if self.source.chars().next_back().is_some_and(|last| are_misread(last, next)) {
                self.source.push(SEPARATOR);
            }
            self.source.push(next);
        }
    }

    /// The lines that were finished since the last call, and those that are still open.
    pub fn advance(&mut self, columns: usize) -> Lines {
        // Half a line may look like the start of a block that it does not turn out to be.
        let whole_lines = self.source.rfind('\n').map_or(0, |at| at + 1);
        let layout = self.layout(whole_lines, columns);
        let finished = layout.lines.into_iter().take(layout.finished).skip(self.given).collect();
        self.given = self.given.max(layout.finished) - layout.last_block.line;
        self.source.drain(..layout.last_block.offset);
        self.follows_text = layout.last_block.follows_text;
        let open = self.layout(self.source.len(), columns).lines.into_iter().skip(self.given);
        Lines { finished, open: open.collect() }
    }

    /// All the lines that were not given out for good yet.
    pub fn finish(mut self, columns: usize) -> Vec<String> {
        self.layout(self.source.len(), columns).lines.into_iter().skip(self.given).collect()
    }

    fn layout(&mut self, length: usize, columns: usize) -> Layout {
        if self.given == 0 {
            self.columns = columns;
        }
        Layout::of(&self.source[..length], self.columns, &self.style, self.follows_text)
    }
}

/// Whether CommonMark would read this pair otherwise than a model means it.
fn are_misread(first: char, second: char) -> bool {
    let is_wide_mark = |c: char| !c.is_ascii() && !c.is_alphanumeric() && !c.is_whitespace();
    match (first, second) {
        // `[1]: https://…` would define a link, and vanish.
        (']', ':') => true,
        // In `**注意：**不要`, no space follows the colon, so the emphasis would not end.
        ('*', other) | (other, '*') => is_wide_mark(other),
        _ => false,
    }
}

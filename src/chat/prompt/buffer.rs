//! Text with a cursor, in which an image's label is one piece.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::chat::labels;

#[derive(Clone, Default, PartialEq)]
pub struct Buffer {
    text: String,
    /// A byte offset, never inside a label.
    cursor: usize,
    /// The text is meant as text, so Enter does not attach it even if it is nothing but paths.
    pub is_literal: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Motion {
    Left,
    Right,
    WordLeft,
    WordRight,
    /// Back to the last space, as Ctrl+W goes in a shell.
    SpaceLeft,
    LineStart,
    LineEnd,
    Up,
    Down,
}

impl Buffer {
    pub fn new(text: String, cursor: usize) -> Self {
        let cursor = text.floor_char_boundary(cursor);
        Self {
            cursor: labels::around(&text, cursor).map_or(cursor, |label| label.end),
            text,
            is_literal: false,
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn before_cursor(&self) -> &str {
        &self.text[..self.cursor]
    }

    /// Whether the cursor moved.
    pub fn go(&mut self, motion: Motion) -> bool {
        let target = self.target(motion);
        std::mem::replace(&mut self.cursor, target) != target
    }

    /// The text that `motion` would pass over.
    pub fn span(&self, motion: Motion) -> Range<usize> {
        let target = self.target(motion);
        target.min(self.cursor)..target.max(self.cursor)
    }

    /// Leaves the cursor after `new`, and returns what was there.
    pub fn replace(&mut self, range: Range<usize>, new: &str) -> String {
        let (old, mut text) = (self.text[range.clone()].to_owned(), std::mem::take(&mut self.text));
        text.replace_range(range.clone(), new);
        let is_literal = self.is_literal && !text.trim().is_empty();
        *self = Self { is_literal, ..Self::new(text, range.start + new.len()) };
        old
    }

    fn target(&self, motion: Motion) -> usize {
        let (before, after) = self.text.split_at(self.cursor);
        let line_start = start_of_line(before);
        let line_end = self.cursor + after.find('\n').unwrap_or(after.len());
        let target = match motion {
            Motion::Left => before.grapheme_indices(true).next_back().map_or(0, |(at, _)| at),
            Motion::Right => self.cursor + after.graphemes(true).next().map_or(0, str::len),
            Motion::WordLeft => before.unicode_word_indices().next_back().map_or(0, |(at, _)| at),
            Motion::WordRight => {
                let word = after.unicode_word_indices().next();
                self.cursor + word.map_or(after.len(), |(at, word)| at + word.len())
            }
            Motion::SpaceLeft => {
                before.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len()
            }
            Motion::LineStart => line_start,
            Motion::LineEnd => line_end,
            Motion::Up if line_start > 0 => {
                self.same_column(start_of_line(&before[..line_start - 1]))
            }
            Motion::Down if line_end < self.text.len() => self.same_column(line_end + 1),
            Motion::Up | Motion::Down => self.cursor,
        };
        match labels::around(&self.text, target) {
            Some(label) if target < self.cursor => label.start,
            Some(label) => label.end,
            None => target,
        }
    }

    /// The place in the line at `line_start` that has as many characters before it as the cursor.
    fn same_column(&self, line_start: usize) -> usize {
        let before = self.before_cursor();
        let column = before[start_of_line(before)..].graphemes(true).count();
        let line = self.text[line_start..].graphemes(true).take_while(|it| *it != "\n");
        line_start + line.take(column).map(str::len).sum::<usize>()
    }
}

/// Text that was entered before, when what it had to attach was attached. The cursor is at its end.
impl From<String> for Buffer {
    fn from(text: String) -> Self {
        Self { cursor: text.len(), is_literal: !text.is_empty(), text }
    }
}

fn start_of_line(before: &str) -> usize {
    before.rfind('\n').map_or(0, |at| at + 1)
}

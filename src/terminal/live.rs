//! The last rows of the terminal, which are redrawn while finished text scrolls by above them.

use std::io::{self, Write};

use console::{Term, strip_ansi_codes};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::is_dumb;
use super::mode::is_background_job;

/// Between these two, a terminal that knows them shows nothing half drawn.
const BEGIN_UPDATE: &str = "\x1b[?2026h";
const END_UPDATE: &str = "\x1b[?2026l";
/// Erases this row and all below. The last step starts from the second column, because tmux
/// takes an erasure from the top left corner for a `clear`, and copies the screen to its history.
const ERASE_DOWN: &str = "\x1b[2K\x1b[C\x1b[J\r";
const ERASE_ROW: &str = "\x1b[2K";
const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Rows of styled text.
#[derive(Clone, Default, PartialEq)]
pub struct Frame {
    pub lines: Vec<String>,
    /// A line and a column. Without one, the cursor ends the last line.
    pub cursor: Option<(usize, usize)>,
}

pub struct Live {
    term: Term,
    shown: Frame,
}

impl Live {
    /// None unless `term` is a terminal that can be redrawn.
    pub fn on(term: Term) -> Option<Self> {
        (term.is_term() && !is_dumb()).then(|| Self { term, shown: Frame::default() })
    }

    pub fn columns(&self) -> usize {
        usize::from(self.term.size().1).max(1)
    }

    pub fn rows(&self) -> usize {
        self.term.size().0.into()
    }

    /// Prints `finished` for good, and under it `frame` in place of the last one.
    /// Of a frame that is higher than the screen, the top is not shown.
    pub fn draw(&mut self, finished: &str, mut frame: Frame) -> io::Result<()> {
        // The last rows are the shell's then.
        if is_background_job() {
            (self.shown, frame) = Default::default();
        }
        let columns = self.columns();
        frame.keep_last_rows(self.rows().saturating_sub(1).max(1), columns);
        if finished.is_empty() && frame == self.shown {
            return Ok(());
        }
        let mut update = String::from(BEGIN_UPDATE);
        if !self.shown.lines.is_empty() {
            update += &format!("\r{}", up(self.shown.cursor_row(columns)));
        }
        let patch = self.shown.patch(&frame, columns).filter(|_| finished.is_empty());
        update += &patch.unwrap_or_else(|| {
            let erase = if self.shown.lines.is_empty() { "" } else { ERASE_DOWN };
            [erase, finished, &frame.lines.join("\n")].concat().replace('\n', "\r\n")
        });
        if let Some((_, column)) = frame.cursor {
            let below = height(&frame.lines, columns).saturating_sub(frame.cursor_row(columns) + 1);
            update += &format!("{}\x1b[{}G", up(below), column + 1);
        }
        self.shown = frame;
        self.term.write_all((update + END_UPDATE).as_bytes())
    }

    pub fn clear_screen(&mut self) -> io::Result<()> {
        self.shown = Frame::default();
        self.term.write_all(CLEAR_SCREEN.as_bytes())
    }
}

impl Frame {
    /// Rewrites only the rows that differ, which does not flicker. None if rows come or go.
    fn patch(&self, new: &Self, columns: usize) -> Option<String> {
        let count = new.lines.len();
        let has_same_rows = self.lines.len() == count
            && [self, new].iter().all(|frame| height(&frame.lines, columns) == count);
        let row = |(index, (old, line)): (usize, (&String, &String))| {
            // Without a cursor of its own, the frame leaves it after its last line.
            let holds_cursor = new.cursor.is_none() && index + 1 == count;
            if old != line || holds_cursor { format!("{ERASE_ROW}{line}") } else { String::new() }
        };
        let rows = self.lines.iter().zip(&new.lines).enumerate().map(row);
        has_same_rows.then(|| rows.collect::<Vec<_>>().join("\r\n"))
    }

    fn keep_last_rows(&mut self, rows: usize, columns: usize) {
        let mut used = 0;
        let fits = |line: &&String| {
            used += rows_of(line, columns);
            used <= rows
        };
        let hidden = self.lines.len() - self.lines.iter().rev().take_while(fits).count();
        self.lines.drain(..hidden);
        self.cursor = self.cursor.and_then(|(line, at)| Some((line.checked_sub(hidden)?, at)));
    }

    /// Counted at today's width, since a terminal that is resized wraps its lines again.
    fn cursor_row(&self, columns: usize) -> usize {
        match self.cursor {
            Some((line, column)) => height(&self.lines[..line], columns) + column / columns,
            None => height(&self.lines, columns).saturating_sub(1),
        }
    }
}

fn height(lines: &[String], columns: usize) -> usize {
    lines.iter().map(|line| rows_of(line, columns)).sum()
}

/// A wide character that does not fit at the end of a row moves whole to the next.
fn rows_of(line: &str, columns: usize) -> usize {
    let (mut rows, mut column) = (1, 0);
    for width in strip_ansi_codes(line).graphemes(true).map(UnicodeWidthStr::width) {
        if column + width > columns {
            (rows, column) = (rows + 1, 0);
        }
        column += width;
    }
    rows
}

fn up(rows: usize) -> String {
    if rows == 0 { String::new() } else { format!("\x1b[{rows}A") }
}

//! Breaking text into rows of a given width.

use std::ops::Range;

use unicode_linebreak::{BreakOpportunity, linebreaks};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// The columns that `text` takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(str::width).sum() }
}

/// The rows of `text`, at least one. A row holds the spaces after its last word, but no newline.
pub fn rows(text: &str, columns: usize) -> Vec<Range<usize>> {
    let (mut rows, mut line_start) = (Vec::new(), 0);
    for line in text.split('\n') {
        let (mut start, mut end, mut used) = (line_start, line_start, 0);
        for piece in pieces(line, columns) {
            let needed = width(piece.trim_end());
            if needed > 0 && used > 0 && used + needed > columns {
                rows.push(start..end);
                (start, used) = (end, 0);
            }
            (end, used) = (end + piece.len(), used + width(piece));
        }
        rows.push(start..end);
        line_start = end + 1;
    }
    rows
}

/// The parts of `line` that stay together: its words, and the characters of a word that is too wide.
fn pieces(line: &str, columns: usize) -> Vec<&str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (end, kind) in linebreaks(line) {
        // Unicode also breaks after `/` and `-`, which would split paths, addresses and flags.
        let is_inside_word = line[..end].ends_with(|c: char| c.is_ascii_graphic())
            && line[end..].starts_with(|c: char| c.is_ascii());
        if kind == BreakOpportunity::Allowed && is_inside_word {
            continue;
        }
        match &line[std::mem::replace(&mut start, end)..end] {
            word if width(word.trim_end()) > columns => pieces.extend(word.graphemes(true)),
            word => pieces.push(word),
        }
    }
    pieces
}

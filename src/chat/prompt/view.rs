//! How the prompt looks.

use console::{style, truncate_str};

use super::buffer::Buffer;
use crate::chat::{labels, wrap};
use crate::records::text;
use crate::terminal::Frame;

pub const MARK: &str = "> ";
const MAX_CHOICE_ROWS: usize = 8;

/// `buffer` after `mark`, wrapped, with its labels in colour.
pub fn frame(mark: &str, buffer: &Buffer, columns: usize) -> Frame {
    let margin = wrap::width(mark);
    let (shown, cursor) = (visible(buffer.text()), visible(buffer.before_cursor()).len());
    // The last column stays free for the cursor.
    let room = columns.saturating_sub(margin + 1).max(2);
    let (mut frame, mut labels) = (Frame::default(), labels::find(&shown).peekable());
    for (index, row) in wrap::rows(&shown, room).into_iter().enumerate() {
        if (row.start..=row.end).contains(&cursor) {
            frame.cursor = Some((index, margin + wrap::width(&shown[row.start..cursor]).min(room)));
        }
        let mut line = if index == 0 { style(mark).bold().to_string() } else { " ".repeat(margin) };
        let (mut at, end) = (row.start, row.start + shown[row].trim_end().len());
        while at < end {
            while labels.next_if(|(label, _)| label.end <= at).is_some() {}
            let label = labels.peek().map_or(end..end, |(label, _)| label.clone());
            let (start, stop) = (label.start.clamp(at, end), label.end.min(end));
            line += &shown[at..start];
            line.extend((start < stop).then(|| style(&shown[start..stop]).cyan().to_string()));
            at = stop;
        }
        frame.lines.push(line);
    }
    frame
}

/// Cuts `frame` down to the `rows` around its cursor.
pub fn window(mut frame: Frame, rows: usize) -> Frame {
    let (line, column) = frame.cursor.unwrap_or_default();
    let first = line.saturating_sub(rows / 2).min(frame.lines.len().saturating_sub(rows));
    frame.lines = frame.lines.into_iter().skip(first).take(rows).collect();
    Frame { cursor: Some((line - first, column)), ..frame }
}

/// What Tab could mean, in columns.
pub fn choices(choices: &[String], columns: usize) -> Vec<String> {
    let names: Vec<_> = choices.iter().map(|choice| visible(choice).replace('\n', " ")).collect();
    let width = names.iter().map(|name| wrap::width(name)).max().unwrap_or(0) + 2;
    let per_row = (columns / width).max(1);
    let pad = |name: &String| format!("{name}{}", " ".repeat(width - wrap::width(name)));
    let rows = names.chunks(per_row).take(MAX_CHOICE_ROWS);
    let mut rows: Vec<String> = rows.map(|row| row.iter().map(pad).collect()).collect();
    let hidden = names.len().saturating_sub(per_row * MAX_CHOICE_ROWS);
    rows.extend((hidden > 0).then(|| format!("… +{hidden}")));
    rows.iter().map(|row| quiet(row.trim_end(), columns)).collect()
}

/// One dim row.
pub fn quiet(line: &str, columns: usize) -> String {
    style(truncate_str(&text::one_line(line), columns.saturating_sub(1), "…")).dim().to_string()
}

/// A file's name may hold anything, and is shown without being obeyed.
fn visible(text: &str) -> String {
    text.replace(text::steers_terminal, "\u{fffd}").replace('\t', "    ")
}

//! A text file's numbered lines, as many as one result may hold.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Read};

use crate::records::text;
use crate::settings::Secrets;
use crate::tools::Count;

const DEFAULT_LINES: u32 = 2000;
const MAX_BYTES: usize = 100_000;
const MAX_LINE_BYTES: usize = 4000;

/// Which lines are asked for.
#[derive(Clone, Copy)]
pub struct LineRange {
    pub first: usize,
    count: usize,
}

impl LineRange {
    pub fn new(offset: Count, limit: Count) -> Self {
        let (first, count) = (offset.given().unwrap_or(1), limit.given().unwrap_or(DEFAULT_LINES));
        Self { first: first as usize, count: count as usize }
    }

    /// The note that ends `result`, if line `number` has no room in it.
    pub fn ends_before(self, number: usize, result: &str) -> Option<String> {
        (number - self.first >= self.count || result.len() >= MAX_BYTES)
            .then(|| format!("[There is more; Read with offset {number} continues]"))
    }
}

pub fn read(file: impl Read, range: LineRange, secrets: &Secrets) -> io::Result<String> {
    let mut file = BufReader::new(text::decoded(file));
    if text::looks_binary(file.fill_buf()?) {
        return Ok("This is a binary file, which Read cannot show.".into());
    }
    let mut number = 1;
    while number < range.first && file.skip_until(b'\n')? > 0 {
        number += 1;
    }
    let (mut lines, mut line) = (String::new(), Vec::new());
    while !file.fill_buf()?.is_empty() {
        if let Some(note) = range.ends_before(number, &lines) {
            return Ok(lines + &note);
        }
        // More is read than is shown, so that a key that straddles the cut is still found whole.
        line.clear();
        file.by_ref().take(16 * MAX_LINE_BYTES as u64).read_until(b'\n', &mut line)?;
        if !line.ends_with(b"\n") {
            file.skip_until(b'\n')?;
        }
        let text = secrets.hide(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
        let shown = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
        let mark = if shown.len() < text.len() { " [line cut]" } else { "" };
        let _ = writeln!(lines, "{number}\t{shown}{mark}");
        number += 1;
    }
    Ok(if lines.is_empty() { format!("The file has only {} lines.", number - 1) } else { lines })
}

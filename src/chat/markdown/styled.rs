//! Text whose parts have styles.

use std::ops::Range;

use console::Style;

use crate::chat::wrap;

#[derive(Clone, Default)]
pub struct Styled {
    text: String,
    parts: Vec<(Range<usize>, Style)>,
}

impl Styled {
    pub fn push(&mut self, text: &str, style: &Style) {
        let start = self.text.len();
        self.text += text;
        match self.parts.last_mut() {
            Some((range, last)) if last == style => range.end = self.text.len(),
            _ => self.parts.push((start..self.text.len(), style.clone())),
        }
    }

    pub fn append(&mut self, other: &Self) {
        other.parts.iter().for_each(|(range, style)| self.push(&other.text[range.clone()], style));
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its rows, each with the columns that it takes. No style runs on from one to the next.
    pub fn rows(&self, columns: usize) -> Vec<(String, usize)> {
        let row = |range: Range<usize>| {
            let text = self.text[range.clone()].trim_end();
            (self.paint(range.start..range.start + text.len()), wrap::width(text))
        };
        wrap::rows(self.text.trim_end(), columns).into_iter().map(row).collect()
    }

    fn paint(&self, row: Range<usize>) -> String {
        let first = self.parts.partition_point(|(part, _)| part.end <= row.start);
        let parts = self.parts[first..].iter().take_while(|(part, _)| part.start < row.end);
        let paint = |(part, style): &(Range<usize>, Style)| {
            style.apply_to(&self.text[part.start.max(row.start)..part.end.min(row.end)]).to_string()
        };
        parts.map(paint).collect()
    }
}

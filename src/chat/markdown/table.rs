//! A table, fitted to the terminal's width.

use console::{Style, style};
use pulldown_cmark::Alignment;

use super::styled::Styled;
use crate::chat::wrap;

const GAP: &str = " │ ";
const GAP_IN_RULE: &str = "─┼─";
/// Text that is squeezed into less than this is not worth reading as a column.
const MIN_COLUMN: usize = 8;

pub struct Table {
    pub alignments: Vec<Alignment>,
    /// The first is the heading.
    pub rows: Vec<Vec<Styled>>,
}

impl Table {
    pub fn lines(&self, columns: usize) -> Vec<String> {
        let Some(widths) = self.widths(columns) else { return self.as_list(columns) };
        let rule = widths.iter().map(|&width| "─".repeat(width)).collect::<Vec<_>>();
        let rule = style(rule.join(GAP_IN_RULE)).dim().to_string();
        let rows: Vec<_> = self.rows.iter().map(|row| self.row(row, &widths)).collect();
        // Where cells take several lines, only a rule shows where a row ends.
        let is_ruled = rows.iter().skip(1).any(|lines| lines.len() > 1);
        let mut lines = Vec::new();
        for (index, row) in rows.into_iter().enumerate() {
            lines.extend((index == 1 || index > 1 && is_ruled).then(|| rule.clone()));
            lines.extend(row);
        }
        lines
    }

    /// The widest columns give way first. None if even that is not enough.
    fn widths(&self, columns: usize) -> Option<Vec<usize>> {
        let widest = |index| {
            let cells = self.rows.iter().filter_map(|row| row.get(index));
            let lines = cells.flat_map(|cell: &Styled| cell.text().lines());
            lines.map(wrap::width).max().unwrap_or(0)
        };
        let natural: Vec<_> = (0..self.alignments.len()).map(widest).collect();
        let room = columns.checked_sub(wrap::width(GAP) * natural.len().saturating_sub(1))?;
        let capped = |cap: usize| natural.iter().map(move |&width| width.min(cap));
        let cap = (MIN_COLUMN..=columns).rev().find(|&cap| capped(cap).sum::<usize>() <= room)?;
        Some(capped(cap).collect())
    }

    fn row(&self, cells: &[Styled], widths: &[usize]) -> Vec<String> {
        let cells: Vec<_> = cells.iter().zip(widths).map(|(cell, &w)| cell.rows(w)).collect();
        let line = |index: usize| {
            let parts = cells.iter().zip(widths).zip(&self.alignments);
            let parts = parts.map(|((rows, width), alignment)| {
                let (text, used) = rows.get(index).map_or(("", 0), |(text, used)| (text, *used));
                let spare = width.saturating_sub(used);
                let left = match alignment {
                    Alignment::Right => spare,
                    Alignment::Center => spare / 2,
                    Alignment::Left | Alignment::None => 0,
                };
                format!("{}{text}{}", " ".repeat(left), " ".repeat(spare - left))
            });
            parts.collect::<Vec<_>>().join(&style(GAP).dim().to_string()).trim_end().to_owned()
        };
        (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(line).collect()
    }

    /// Each cell on a line of its own, after its heading.
    fn as_list(&self, columns: usize) -> Vec<String> {
        let Some((headings, rows)) = self.rows.split_first() else { return Vec::new() };
        let mut list = Styled::default();
        let no_rows = [vec![Styled::default(); headings.len()]];
        for row in if rows.is_empty() { &no_rows } else { rows } {
            for (heading, cell) in headings.iter().zip(row) {
                list.append(heading);
                list.push(": ", &Style::new());
                list.append(cell);
                list.push("\n", &Style::new());
            }
            list.push("\n", &Style::new());
        }
        list.rows(columns).into_iter().map(|(line, _)| line).collect()
    }
}

//! Columns for people, where a pipe would get records.

use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};

use crate::records::text;

/// Aligns `rows` under `header`. The last column is cut to the terminal's width.
pub fn table<const N: usize>(header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    styled_table(header, rows, str::to_owned)
}

/// The same, where `decorate` may add styles to a cell once it is safe to print.
pub fn styled_table<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    decorate: impl Fn(&str) -> String,
) -> String {
    let rows = rows.map(|row| row.map(|cell| text::one_line(&cell)));
    let rows: Vec<_> = std::iter::once(header.map(String::from)).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)
    });
    let taken: usize = widths.iter().rev().skip(1).map(|width| width + 2).sum();
    let room = usize::from(Term::stdout().size().1).saturating_sub(taken).max(24);

    let mut table = String::new();
    for (index, row) in rows.iter().enumerate() {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let cell = if column + 1 == N {
                truncate_str(cell, room, "…")
            } else {
                pad_str(cell, widths[column] + 2, Alignment::Left, None)
            };
            line += &if index == 0 { cell.into() } else { decorate(&cell) };
        }
        table += &format!("{}\n", if index == 0 { style(line).bold() } else { style(line) });
    }
    table
}

//! `--show`: the room that there is to draw in.

use std::io::{self, IsTerminal};

use crate::images::Canvas;
pub use crate::terminal::Cells;
use crate::terminal::{Query, Support};

pub fn canvas(limit: Option<Cells>) -> Canvas {
    let is_terminal = io::stdout().is_terminal();
    let ask = || Some(Support::ask(&mut is_terminal.then(Query::open)?.ok()?));
    let Support { graphics, cell } = Support::named().or_else(ask).unwrap_or_else(Support::blocks);
    let Cells(columns, rows) = if is_terminal {
        let (rows, columns) = console::Term::stdout().size();
        let Cells(max_columns, max_rows) = limit.unwrap_or(Cells(u16::MAX, u16::MAX));
        // Two rows stay free for the prompt.
        Cells(columns.min(max_columns), rows.saturating_sub(2).clamp(1, max_rows))
    } else {
        limit.unwrap_or(Cells(80, 24))
    };
    Canvas { graphics, columns, rows, cell }
}

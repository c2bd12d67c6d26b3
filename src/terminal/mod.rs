//! The terminal as a device: its keys, its last rows, its graphics and its clipboard.

pub mod clipboard;
mod graphics;
mod keyboard;
mod live;
mod mode;
mod query;

use std::env;

pub use self::graphics::{Cells, GRAPHICS_VARIABLE, Support};
pub use self::keyboard::Keyboard;
pub use self::live::{Frame, Live};
pub use self::mode::Mode;
pub use self::query::Query;

/// Whether the terminal obeys no escape sequences, like the shell window of an editor.
fn is_dumb() -> bool {
    variable("TERM") == "dumb"
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

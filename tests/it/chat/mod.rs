//! The chat, in a real terminal with a real X11 clipboard.

mod answers;
mod commands;
mod drafts;
mod editing;
mod pasting;
mod remote;
mod terminal;
mod turns;

use std::fs;

use serde_json::json;

pub use self::terminal::Terminal;
use crate::support::{Reply, Rig, png, wait_until};

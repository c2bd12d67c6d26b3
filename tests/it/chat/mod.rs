//! The chat, in a real terminal with a real X11 clipboard.

mod commands;
mod drafts;
mod pasting;
mod terminal;

use std::fs;

use serde_json::json;

use self::terminal::Terminal;
use crate::support::{Reply, Rig, png, wait_until};

//! Servers' dialects and faults.

mod errors;
mod recovery;
mod streams;

use serde_json::{Value, json};

use crate::support::{Reply, Rig, png, read_text, shared};

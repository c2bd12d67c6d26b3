//! Servers' dialects and faults.

mod answers;
mod context;
mod dialects;
mod errors;
mod hidden_limits;
mod network;
mod recovery;
mod streams;
mod wire;

use serde_json::{Value, json};

use self::wire::{DIALECTS, Say, Seen, last, refusing, rig_in};
use crate::support::{Reply, Rig, RunExt, Sandbox, png, read_text, shared};

/// An error in no language that wave knows.
fn riddle() -> Reply {
    Reply::error(400, "Anfrage abgelehnt")
}

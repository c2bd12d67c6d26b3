//! MCP, with wave on either side and no SDK on the other.

#[cfg(unix)]
pub mod client;
pub mod server;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Reply, Rig, base64, png};

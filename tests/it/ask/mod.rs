//! `wave PROMPT`

mod delegation;
mod flags;
mod input;
mod mistyped;
mod read;
#[cfg(unix)]
mod supervision;

use std::fs;

use serde_json::json;

use crate::support::{Body, Reply, Rig, RunExt, png};

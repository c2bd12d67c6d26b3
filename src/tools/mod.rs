//! The agent loop, and the tools that a model may call. None of wave's own writes or runs anything.

mod delegate;
mod mcp;
mod named;
mod reach;
mod read;
mod turn;

use std::path::PathBuf;
use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use self::mcp::{Approver, Consent, Servers};
pub use self::reach::Reach;
pub use self::read::{Zoom, describe_read, is_picture};
pub use self::turn::{Actor, Answer};
use crate::pipeline::WayIn;
use crate::provider::Provider;
use crate::records::{Code, Events, Failure, Image};
use crate::settings::Settings;

/// What every turn of a run shares.
pub struct Toolbox {
    pub settings: Arc<Settings>,
    pub provider: Provider,
    /// Its errors are in English, since a model reads them.
    pub way_in: WayIn,
    /// The working directory and each `--add-dir`, with links resolved.
    pub roots: Vec<PathBuf>,
    pub servers: Servers,
    pub events: Events,
}

/// What a tool gives back.
#[derive(Default)]
pub struct Output {
    pub text: String,
    pub images: Vec<Image>,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, images: Vec::new() }
    }
}

pub fn parse_arguments<T: DeserializeOwned>(json: &str) -> Result<T, Failure> {
    serde_json::from_str(if json.trim().is_empty() { "{}" } else { json }).map_err(|error| {
        let message = format!("the arguments are not valid: {error}");
        Failure::new(
            Code::BadRecord,
            message,
            "Call the tool again with JSON that fits its schema.",
        )
    })
}

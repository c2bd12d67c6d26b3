//! The tools that wave itself offers a model. None of them writes or runs anything.

pub mod read;
mod read_scope;
pub mod task_images;

use serde::de::DeserializeOwned;

pub use self::read::{Zoom, describe_read, is_picture};
pub use self::read_scope::ReadScope;
use crate::records::{Code, Failure, Image};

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

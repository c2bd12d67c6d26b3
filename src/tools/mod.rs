//! The tools that wave itself offers a model. None of them writes or runs anything.

mod arguments;
mod confinement;
pub mod read;
mod read_scope;
pub mod task_images;

pub use self::arguments::{Count, Zoom, parse_arguments, schema_of};
pub use self::read::{ImagePart, describe_read, images_at, is_attachable, is_picture};
pub use self::read_scope::ReadScope;
use crate::records::Image;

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

//! The clipboard. Every back end offers bytes by media type, and one rule picks among them.

mod backend;
#[cfg(all(unix, not(target_vendor = "apple")))]
mod builtin;
mod choose;
mod helper;
mod problem;
mod script;

use std::path::PathBuf;

use self::backend::Backend;
use self::problem::Problem;
use crate::records::{Data, Failure};

/// What was copied.
pub enum ClipboardContent {
    /// Image files, copied in a file manager.
    Files(Vec<PathBuf>),
    /// A PNG, JPEG, GIF or WebP that decodes, or with `convert` an image in another format.
    Image(Data),
    /// No image: the failure that says so, and the text in its place, if any.
    Other(Failure, Option<String>),
}

/// One clipboard, as one back end sees it.
trait Offer {
    fn types(&mut self) -> Result<Vec<String>, Problem>;
    fn read(&mut self, media_type: &str) -> Result<Vec<u8>, Problem>;
}

/// The back ends that would be tried here, in order. Starts no program.
pub fn backends() -> Vec<&'static str> {
    Backend::wanted().unwrap_or_default().into_iter().map(Backend::name).collect()
}

/// Asks each back end in turn until one knows what was copied. Text ends the search as an image
/// does, since a later back end could only hold something older.
pub fn read(convert: bool) -> Result<ClipboardContent, Failure> {
    let mut worst: Option<(Backend, Problem)> = None;
    for backend in Backend::wanted()? {
        match backend.open().and_then(|mut offer| choose::content(&mut *offer, convert)) {
            Ok(content) => return Ok(content),
            Err(problem) => {
                if worst.as_ref().is_none_or(|(_, known)| problem.weight() > known.weight()) {
                    worst = Some((backend, problem));
                }
            }
        }
    }
    Err(worst.map_or_else(backend::none_applies, |(backend, problem)| problem.explain(backend)))
}

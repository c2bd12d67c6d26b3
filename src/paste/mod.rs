//! Where images come from: the clipboard, folders, URLs, and paths as people type them.

mod folder;
mod locate;
mod mentions;
mod source;

pub use self::folder::{Found, walk};
pub use self::locate::locate;
pub use self::mentions::{Mention, mentioned_paths, missing_images};
pub use self::source::{Delivery, Images, Source};

/// The clipboard back ends that would be tried here, in order. Starts no program.
pub fn clipboard_backends() -> Vec<&'static str> {
    Vec::new()
}

//! Where images come from: the clipboard, stdin, folders, URLs, and paths as people type them.

mod clipboard;
mod folder;
mod locate;
mod mentions;
mod source;
mod stream;

pub use self::clipboard::{Content, backends as clipboard_backends, read as read_clipboard};
pub use self::folder::{Found, walk};
pub use self::locate::locate;
pub use self::mentions::{Mention, mentioned_paths, missing_images};
pub use self::source::{Delivery, Source};
pub use self::stream::{Inputs, Stream, inputs};

//! Where images come from: the clipboard, stdin, folders, URLs, and paths as people type them.

mod clipboard;
mod folder;
mod locate;
mod mentions;
mod question;
mod sniff;
mod source;
mod stream;

pub use self::clipboard::{
    ClipboardContent, backends as clipboard_backends, read as read_clipboard,
};
pub use self::folder::{Found, is_system_folder, walk_except};
pub use self::locate::{fold_spaces, locate};
pub use self::mentions::{Mention, mentioned_paths, missing_images};
pub use self::question::QuestionInput;
pub use self::sniff::Sniffed;
pub use self::source::{Delivery, Paster, Source};
pub use self::stream::{Inputs, Stream, inputs};

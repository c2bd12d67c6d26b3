//! Everything that wave keeps on disk, all of it private to the user.

mod archive;
mod blobs;
mod conversation;
mod descriptions;
mod draft;
mod entry;
mod locks;
pub mod private;
mod recency;
mod removal;
mod replay;
mod search;
pub mod temp;
mod transcript;

pub use self::archive::{Archive, Summary};
pub use self::blobs::{file_hash, inline, with_hash};
pub use self::conversation::Conversation;
pub use self::descriptions::Descriptions;
pub use self::draft::{Draft, DraftFile};
pub use self::entry::Instructions;
pub use self::search::Phrases;

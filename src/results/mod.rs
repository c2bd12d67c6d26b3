//! The results of a batch: how they are kept, and what can be done with them without a model.
//!
//! `entry` is one line and `key` says what it answers. `store` keeps a file of them, and `search`,
//! `export` and `report` put it to use.

mod entry;
pub mod export;
mod key;
mod lines;
mod picture;
pub mod report;
pub mod search;
mod store;

pub use self::entry::{Description, Entry, Outcome, Subject};
pub use self::key::{Digest, FitOptions, Job, Key};
pub use self::lines::unreadable;
pub use self::store::{Closed, Pruned, Results, Reused, Span, is_missing};

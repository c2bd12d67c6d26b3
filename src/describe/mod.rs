//! Describing any number of images, with one result each and none paid for twice.
//!
//! `select` finds the images and `feed` fits them, on threads of their own, while `batch` waits on
//! the `describer`. What comes back is kept by [`crate::results`].

mod batch;
pub mod batch_files;
mod describer;
mod feed;
mod identity;
mod in_order;
mod interrupt;
mod outage;
mod progress;
mod schema;
mod select;

pub use self::batch::{Batch, Ending, Verdict};
pub use self::describer::{DEFAULT_PROMPT, Describer, unusable_answer};
pub use self::feed::Feed;
pub use self::interrupt::interrupted;
pub use self::progress::{Progress, Tally};
pub use self::schema::Schema;
pub use self::select::{Exclusions, Selection};

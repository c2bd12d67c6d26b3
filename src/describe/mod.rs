//! Describing any number of images, with one result each and none paid for twice.
//!
//! `feed` finds and fits images on its own threads while `batch` waits on the model, and
//! `results` keeps what comes back.

mod batch;
mod describer;
mod feed;
mod progress;
mod record;
pub mod report;
mod results;
mod schema;

pub use self::batch::Batch;
pub use self::describer::{DEFAULT_PROMPT, Describer};
pub use self::progress::Progress;
pub use self::results::Results;
pub use self::schema::Schema;

//! Running the filters as processes, so that a decoder's crash or memory stays with them.

mod ingest;
mod invocation;
mod process;
mod stage;
pub mod transcoding;

pub use self::ingest::{Ingest, Pasted};
pub use self::invocation::{Filter, Invocation, Started};
pub use self::stage::{Passed, Stage};
pub use crate::images::Fit;

/// Runs filters, or anything else that blocks, away from the thread that streams answers.
pub async fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match tokio::task::spawn_blocking(work).await {
        Ok(value) => value,
        Err(error) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
        // Cancelled, which happens only while the program ends.
        Err(_) => std::future::pending().await,
    }
}

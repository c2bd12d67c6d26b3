//! The agent loop: a model, the tools that it calls, and the subagents that it hands tasks to.
//!
//! Nothing here touches a terminal. What happens is reported as events.

mod delegate;
mod schema;
mod session;
mod turn;

use std::path::PathBuf;
use std::sync::Arc;

pub use self::delegate::NAME as AGENT_TOOL;
pub use self::session::{Question, Session, Stop};
pub use self::turn::{Answer, Participant};
use crate::filters::Ingest;
use crate::mcp::client::Servers;
use crate::provider::Provider;
use crate::records::Events;
use crate::settings::Settings;

/// What every turn of a run shares.
pub struct Runtime {
    pub settings: Arc<Settings>,
    pub provider: Provider,
    /// Its errors are in English, since a model reads them.
    pub ingest: Ingest,
    /// The working directory and each `--add-dir`, with links resolved.
    pub roots: Vec<PathBuf>,
    pub servers: Servers,
    pub events: Events,
}

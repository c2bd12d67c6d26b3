//! The six commands: their flags, and how results become output and an exit status.

pub mod agents;
pub mod convert;
pub mod imgcheck;
pub mod paste;
pub mod shrink;
pub mod wave;

mod confirm;
mod model_args;
mod ordered;
mod output;
mod runner;
mod table;

pub use self::runner::{Command, Status, main};

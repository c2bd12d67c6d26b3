//! wave gets any screenshot to any language model.
//!
//! The public contract is the six commands and their records; this library is
//! their inside. Modules are listed in layers, and each imports only from the
//! layers above it. `docs/architecture.md` draws the picture.

mod records;
mod stderr;
mod sync;

mod images;
mod pipeline;
mod settings;
mod store;

mod agents;
mod paste;
mod request;

mod provider;

mod tools;

mod chat;
mod describe;
mod serve;

pub mod cli;

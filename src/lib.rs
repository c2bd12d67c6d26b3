//! wave gets any screenshot to any language model.
//!
//! The public contract is the six commands and their records; this library is their inside.
//! A module imports only from those listed before it, and a test holds that order.
//! `docs/architecture.md` says what each one does.

mod sync;

mod records;

mod stderr;

mod dialect;

mod store;

mod settings;

mod images;

mod terminal;

mod program;

mod transcode;

mod filters;

mod paste;

mod subagents;

mod request;

mod provider;

mod tools;

mod results;

mod describe;

mod mcp;

mod agent;

mod proxy;

mod chat;

pub mod cli;

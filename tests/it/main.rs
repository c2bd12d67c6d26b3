//! Tests of the real binaries, each in a cleared environment with its own home.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::print_stderr)]
// Some helpers serve only tests that need Linux.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

mod support;

mod agents;
mod ask;
#[cfg(target_os = "linux")]
mod chat;
mod convert;
mod describe;
mod docs;
mod doctor;
#[cfg(unix)]
mod formats;
mod history;
mod layers;
mod manuals;
mod mcp;
mod paste;
mod provider;
mod proxy;
mod results;
mod settings;
mod setup;

mod pixels;

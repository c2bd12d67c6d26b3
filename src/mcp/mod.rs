//! The Model Context Protocol over stdio, in both directions.

pub mod client;
pub mod server;

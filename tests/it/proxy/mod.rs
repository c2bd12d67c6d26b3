//! `wave proxy`, between a client and a server that are both the test's own.

#[cfg(unix)]
mod clients;
mod describing;
mod failures;
mod guards;
mod once;
mod properties;
mod relay;
mod rig;
mod seeing;
mod shapes;

pub use rig::Proxy;

//! Tests of the real binaries, each in a cleared environment with its own home.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::print_stderr)]

mod support;

mod paste;

mod pixels;

//! What holds for all doors together.

#![cfg(unix)]

mod parity;
#[path = "../support/mod.rs"]
mod support;

//! What holds for all doors together.

#![cfg(unix)]

mod conversations;
mod parity;
#[path = "../../../tests/conversations.rs"]
mod shared;
#[path = "../support/mod.rs"]
mod support;

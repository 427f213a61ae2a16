//! The core and the life of a call, natively, so that a change is tried in seconds.

mod answers;
#[allow(dead_code, reason = "the bindings' tests use the rest")]
#[path = "../../../../tests/cases.rs"]
mod cases;
#[path = "../../../../tests/conversations.rs"]
mod conversations;
mod hosts;
mod machine;
mod notes;
mod pages;
mod property;
mod saved;
mod shared;

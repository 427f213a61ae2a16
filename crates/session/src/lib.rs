//! The life of a tool call: judge, ask, yes, check again, run, remember.
//!
//! [`step`] takes a conversation's state and one [`Event`], and gives the new state and the [`Action`]
//! that the host must carry out. The state is text that the host keeps. There is no I/O, clock or
//! randomness here, and nothing that knows one host from another but by what it says it can do ([`Host`]).
//!
//! This crate is an internal part of toolgate. Programs use the `toolgate` crate, which runs it in
//! a sandbox.

#![warn(missing_docs)]
#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]

mod action;
mod answer;
mod event;
mod history;
mod host;
mod request;
mod state;
mod step;
mod turn;

pub use action::Action;
pub use answer::{Answer, Answered, Approval, is_by_approval};
pub use event::{Called, Event, Input, Ran};
pub use history::{Fingerprint, push_recent};
pub use host::{Asks, Host, Keeps};
pub use step::{Next, Paused, Stepped, step};

/// Each format's name, and its schema.
#[cfg(feature = "schema")]
pub const SCHEMAS: [(&str, toolgate_core::schema::Generate); 2] = [
    ("input", toolgate_core::schema::of_input::<Input>),
    ("action", toolgate_core::schema::of_output::<Action>),
];

//! Every decision that toolgate makes: request → facts → checks → (prompt → verdict) → decision.
//!
//! There is no I/O, clock or randomness here: the model's reply and the decision's id are arguments.
//! This crate is an internal part of toolgate. Programs use the `toolgate` crate, which runs it in
//! a sandbox.

#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]

mod availability;
mod caller;
mod case;
mod checks;
mod code;
mod decision;
mod facts;
mod gate;
mod hermes;
mod json;
mod judge;
mod kind;
mod manifest;
mod matching;
mod place;
mod policy;
mod problem;
mod request;
mod review;
mod risk;
#[cfg(feature = "schema")]
pub mod schema;
mod scope;
mod text;
mod words;

pub use availability::{ListedTool, Listing};
pub use code::Code;
pub use decision::{Check, CheckOutcome, DecidedBy, Decision, DecisionId, Outcome, Stance};
pub use facts::{FactsReport, TouchedPath};
pub use gate::{Step, Trust};
pub use judge::{Message, ModelError, Prompt};
pub use manifest::Annotations;
pub use policy::{Limits, Policy, Source};
pub use problem::Problem;
pub use review::{Objection, Review};
pub use risk::Risk;
pub use text::{clip, is_unprintable};

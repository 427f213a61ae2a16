//! Every decision that toolgate makes: request → facts → objections → (prompt → verdict) → decision.
//!
//! [`Policy::load`] reads some [`Source`]s once. [`Policy::examine`] then takes a request, with what the host
//! has found on the disk so far ([`Examination`]), and gives the next step ([`Progress`]). The last step is a
//! [`Review`]: the [`Decision`], and every [`Objection`] to the call.
//!
//! There is no I/O, clock or randomness here: the model's reply and the decision's id are arguments.
//! This crate is an internal part of toolgate. Programs use the `toolgate` crate, which runs it in
//! a sandbox.

#![warn(missing_docs)]
#![forbid(unsafe_code)]
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]

mod assess;
mod beside;
mod checks;
mod code;
mod condition;
mod decision;
mod disk;
pub mod draft;
mod examination;
mod exchange;
mod facts;
mod footprint;
mod gate;
mod json;
mod judge;
mod kind;
mod lists;
mod load;
mod matching;
mod note;
mod place;
mod policy;
mod problem;
mod rating;
mod report;
mod request;
mod review;
#[cfg(feature = "schema")]
pub mod schema;
mod text;
mod tier;
mod tool_name;
mod wording;
mod words;

pub use assess::availability::{ListedTool, Listing};
pub use beside::{AgentRule, Safeguard};
pub use code::Code;
pub use condition::Condition;
pub use decision::{Check, CheckOutcome, DecidedBy, Decision, DecisionId, Outcome, Stance};
pub use disk::{Finding, Inquiry, Lookup, Sought};
pub use examination::{Examination, Terms, Trust};
pub use exchange::{Known, ModelReply, Progress};
pub use facts::REPOSITORY_POLICY;
pub use footprint::Footprint;
pub use gate::Step;
pub use json::without_lone_surrogates;
pub use judge::{Message, ModelError, Prompt};
pub use note::{NoteFile, NoteReading, hear, read_note};
pub use policy::manifest::Annotations;
pub use policy::{Policy, Source};
pub use problem::Problem;
pub use rating::Risk;
pub use report::{FactsReport, TouchedPath};
pub use request::Limits;
pub use review::{Objection, Proofs, Review, TestNews, Unasked};
pub use text::{clip, digest_of, is_unprintable, without_bom};

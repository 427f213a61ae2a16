//! Approves an AI agent's tool calls on the user's behalf.
//!
//! Rules settle what they can, and the rest goes to a model judge. The gate runs as a WebAssembly
//! component with limits on memory and time, and every doubt or failure ends in a refusal.
//!
//! A [`Sandbox`] compiles the component once. A [`Gate`] loads some [`Source`]s into it, and turns the JSON of
//! a request into a [`Decision`], asking a [`Model`] where the rules leave the call open. Where a person may be
//! asked, [`Gate::review`] also gives every [`Objection`], and [`Review::covers`] says what their yes covers.
//! A [`Conversation`] does all of that for each call of one user, and remembers what went before.
//!
//! ```
//! use toolgate::{Gate, ModelError, Prompt, Sandbox, SandboxOptions, Source};
//!
//! let sandbox = Sandbox::new(SandboxOptions::default())?;
//! let policy = Source { kind: "policy".into(), name: "policy.toml".into(), text: "extends = 'coding'".into() };
//! let gate = Gate::load(&sandbox, vec![policy])?;
//!
//! let no_model = |_: &Prompt| Err(ModelError::Unavailable("no model is set".into()));
//! let request = r#"{"tool_call": {"tool_id": "Bash", "params": {"command": "ls | wc -l"}}}"#;
//! assert!(gate.decide(request, no_model).is_approved());
//! # Ok::<(), toolgate::Error>(())
//! ```

#![warn(missing_docs)]

#[cfg(all(doctest, feature = "client"))]
#[doc = include_str!("../../docs/reference/embedding.md")]
struct EmbeddingPage;

pub use toolgate_core::{
    Annotations, Check, CheckOutcome, DecidedBy, Decision, ListedTool, Listing, Message,
    ModelError, NoteFile, NoteReading, Objection, Outcome, Problem, Prompt, Review, Risk, Source,
    Unasked,
};
pub use toolgate_sandbox::{
    AsyncModel, COMPONENT, Conversation, Error, Gate, Model, Pending, Sandbox, SandboxOptions, Step,
};
#[cfg(feature = "client")]
pub use toolgate_sandbox::{Completion, ModelApi, ModelClient, ModelOptions};

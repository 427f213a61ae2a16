//! Approves an AI agent's tool calls on the user's behalf.
//!
//! Rules settle what they can, and the rest goes to a model judge. The gate runs as a WebAssembly
//! component with limits on memory and time, and every doubt or failure ends in a refusal.
//!
//! A [`Sandbox`] compiles the component once. A [`Gate`] loads some [`Source`]s into it, and turns the JSON of
//! a request into a [`Decision`], asking a [`Model`] where the rules leave the call open. Where a person may be
//! asked, [`Gate::review`] also gives every [`Objection`], and [`Review::covers`] says what their yes covers.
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
#[doc = include_str!("../../docs/embedding.md")]
struct EmbeddingPage;

mod bindings;
mod cache;
#[cfg(feature = "client")]
mod client;
mod disk;
mod gate;
mod instance;
mod model;
mod pool;
mod resolved_paths;
mod reviewer;
mod sandbox;

#[doc(hidden)]
pub use cache::CacheFault;
#[cfg(feature = "client")]
pub use client::{Completion, ModelApi, ModelClient, ModelOptions};
#[doc(hidden)]
pub use disk::{Repository, repository_of};
pub use gate::{Gate, Pending, Step};
pub use model::{AsyncModel, Model};
pub use sandbox::{COMPONENT, Sandbox, SandboxOptions};
pub use toolgate_core::{
    Annotations, Check, CheckOutcome, DecidedBy, Decision, ListedTool, Listing, Message,
    ModelError, Objection, Outcome, Problem, Prompt, Review, Risk, Source,
};

/// Why something other than a decision failed. A decision never does: a failure is a deny.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A policy, manifest or profile is not valid.
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Policy(Vec<Problem>),
    /// A caller, a request or an option is not valid.
    #[error("{0}")]
    Input(String),
    /// The component cannot be loaded, or it trapped.
    #[error("{0}")]
    Sandbox(String),
}

impl Error {
    fn guest(fault: impl std::fmt::Display) -> Self {
        Error::Sandbox(format!("the guest's reply is not valid: {fault}"))
    }

    fn sandbox(error: wasmtime::Error) -> Self {
        // The layers above the cause are a backtrace of the guest.
        Error::Sandbox(error.root_cause().to_string())
    }
}

/// For a refusal that is made outside the component.
#[doc(hidden)]
pub fn new_decision_id() -> [u8; 16] {
    let mut id = [0; 16];
    // A refusal must go out even if the system has no randomness.
    getrandom::fill(&mut id).ok();
    id
}

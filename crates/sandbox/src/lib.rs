//! Runs toolgate's component in wasmtime, looks at the disk for it, and calls a model's server.
//!
//! It knows no agent, store or command line, and never runs the checks natively. This crate is an
//! internal part of toolgate. Programs use the `toolgate` crate.

#![warn(missing_docs)]

mod bindings;
mod cache;
#[cfg(feature = "client")]
mod client;
mod conversation;
mod disk;
#[doc(hidden)]
pub mod files;
mod gate;
mod instance;
mod model;
mod outdated;
mod pool;
mod sandbox;

use toolgate_core::{Limits, Problem, Source, is_unprintable};

#[doc(hidden)]
pub use cache::CacheFault;
#[cfg(feature = "client")]
#[doc(hidden)]
pub use client::connection::{cause_of, http_client, is_loopback};
#[cfg(feature = "client")]
#[doc(hidden)]
pub use client::response::asked_pause;
#[cfg(feature = "client")]
pub use client::{Completion, ModelApi, ModelClient, ModelOptions};
pub use conversation::Conversation;
#[doc(hidden)]
pub use disk::{Repository, repository_of};
pub use gate::{Gate, Pending, Step};
pub use model::{AsyncModel, Model};
#[doc(hidden)]
pub use outdated::is_outdated;
pub use sandbox::{COMPONENT, Sandbox, SandboxOptions};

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
    /// The component is one of an earlier release.
    #[error(
        "the component is a build of toolgate 0.1.0 or 0.2.0, which approves calls that this release \
         stops. Build it again from this release with `cargo xtask component`, or use the built-in \
         one: leave out --component, or delete the tenant's component"
    )]
    Outdated,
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

/// An agent's text on one line, with nothing in it that a terminal would obey.
#[doc(hidden)]
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// The source that sets a gate's limits.
#[doc(hidden)]
pub fn limits_source(Limits { request_bytes, nesting, reply_bytes }: Limits) -> Source {
    let limits = serde_json::json!({
        "request_bytes": request_bytes,
        "nesting": nesting,
        "reply_bytes": reply_bytes,
    });
    Source { kind: "limits".into(), name: "the limits".into(), text: limits.to_string() }
}

//! The only way from a door to a gate.
//!
//! A door turns its protocol's message into a [`Request`]: a [`Call`], the [`Workspace`] that it is
//! made in, and the [`Evidence`] of its [`Conversation`]. The [`Desk`] finds the policy, has the gate
//! review the request, and records the [`Review`], which the door turns into its reply.
//!
//! [`deciding`] and [`approval`] touch no file, so the service, which keeps its policies and records
//! elsewhere, is built on them too.

mod agent_folders;
mod agents;
pub mod allow;
pub mod api;
pub mod approval;
pub mod by_flags;
pub mod conversation;
pub mod deciding;
mod door;
pub mod history;
mod judge;
pub mod laptop;
mod local;
pub mod measure;
pub mod notes;
pub mod policies;
mod project;
pub mod record;
mod request;
pub mod root;
pub mod service;
pub mod team;
pub mod trial;
pub mod trust;
mod workspace;
mod worktrees;

pub use toolgate::{Decision, Listing, Review};
pub use toolgate_core::history::{Fingerprint, History, ToolResult, Worker};
pub use toolgate_core::{Code, Stance, clip};

pub use self::agents::Agent;
pub use self::conversation::{Conversation, Evidence};
pub use self::door::{Door, Mode};
pub use self::local::Desk;
pub use self::project::Project;
pub use self::record::OnRecord;
pub use self::request::{Call, Request};
pub use self::workspace::Workspace;
pub use crate::connection::{cause_of, http_client};
pub use crate::files::{is_present, replace as replace_file};
pub use crate::folders::unheeded_database;
pub use crate::models::ensure_outside_judge;
pub use crate::options::{Shared, path_word};
pub use crate::store::approvals::Answer;
pub use crate::terminal::printable;

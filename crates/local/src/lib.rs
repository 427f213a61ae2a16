//! toolgate on the user's own machine: the flags, policies, conversations and records, and the hook.
//!
//! A door turns its protocol's message into a [`Request`]: a [`Call`], the [`Workspace`] that it is
//! made in, and the [`Evidence`] of its [`Conversation`]. The [`Desk`] finds the policy, has the gate
//! review the request, and records the review, which the door turns into its reply.
//!
//! It judges no call, and knows a service only by its API. This crate is an internal part of toolgate.

pub mod allow;
pub mod api;
pub mod by_flags;
mod conversation;
mod door;
mod extends;
pub mod flags;
pub mod folders;
pub mod history;
pub mod hook;
pub mod input;
mod judge;
pub mod laptop;
mod locks;
pub mod measure;
pub mod models;
pub mod notes;
pub mod policies;
mod project;
pub mod record;
mod request;
mod reviewing;
pub mod root;
mod stderr;
pub mod team;
pub mod trial;
pub mod trust;
mod workspace;
mod worktrees;

pub(crate) use self::conversation::Conversation;
pub use self::conversation::Evidence;
pub use self::door::Door;
pub use self::project::Project;
pub use self::record::OnRecord;
pub use self::request::{Call, Request};
pub use self::reviewing::Desk;
pub use self::stderr::print_error;
pub use self::workspace::Workspace;

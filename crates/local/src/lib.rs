//! toolgate on the user's own machine: the flags, policies, conversations and records, and the hook.
//!
//! A door turns its protocol's message into a [`Request`]: a [`Call`], the [`Workspace`] that it is
//! made in, and its [`Conversation`]. The [`LocalGate`] finds the policy, has the component take a step
//! in the call's life, and records the review. The door carries out the action that comes of it.
//!
//! It judges no call, and knows a service only by its API. This crate is an internal part of toolgate.

pub mod allow;
pub mod api;
mod conversation;
mod door;
mod extends;
pub mod flags;
pub mod folders;
mod gate;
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
pub mod root;
mod signals;
mod stderr;
pub mod team;
pub mod trial;
pub mod trust;
mod workspace;
mod worktrees;

pub use self::conversation::Conversation;
pub use self::door::Door;
pub use self::gate::{LocalGate, OnRecord};
pub use self::project::Project;
pub use self::request::{Call, Request};
pub use self::signals::stop_signal;
pub use self::stderr::print_error;
pub use self::workspace::Workspace;

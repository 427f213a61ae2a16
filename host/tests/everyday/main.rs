//! The commands for every day, as a person uses them beside a coding agent.

#![cfg(unix)]

mod allow;
mod history;
mod install;
mod judge;
mod person;
mod questions;
mod rules;
#[path = "../support/mod.rs"]
mod support;
mod team;
mod trying;
#[allow(dead_code, reason = "the agents' tests use the rest")]
#[path = "../agents/user.rs"]
mod user;
mod watch;

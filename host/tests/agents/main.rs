//! The built program, driven as coding agents and their users drive it.

#![cfg(unix)]

mod cases;
mod evidence;
mod failures;
mod install;
mod judge;
mod notes;
mod protocols;
mod self_protection;
#[path = "../support/mod.rs"]
mod support;
mod user;
mod workspace;

//! The only way from a door to a gate.

pub mod policies;
pub mod service;

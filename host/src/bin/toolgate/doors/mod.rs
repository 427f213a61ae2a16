//! The ways in. A door translates its protocol to the desk and back, and decides nothing.

pub mod hook;
pub mod http;
pub mod mcp;

//! The parser's cache names these types and never reads a clock.

pub use std::time::*;

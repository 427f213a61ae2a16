//! How much input the gate takes.

use serde::Deserialize;

/// How much input the gate takes.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The largest request.
    pub request_bytes: usize,
    /// How deep a request's objects and lists may nest: 120 at most.
    pub nesting: usize,
    /// The longest reply from the judge.
    pub reply_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { request_bytes: 4 << 20, nesting: 64, reply_bytes: 256 << 10 }
    }
}

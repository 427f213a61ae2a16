//! What passes between a host and [`Policy::review`](crate::Policy::review). The core names what it
//! needs to know, and the host calls again once it has found that out.

use serde::{Deserialize, Serialize};

use crate::disk::{Finding, Lookup};
use crate::judge::{ModelError, Prompt};
use crate::review::Review;

/// What the host has found out about a call so far. It is trusted whoever wrote the request.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Known {
    /// Every lookup so far, with its result. Null for a host that does not see the call's disk.
    pub disk: Option<Vec<Finding>>,
    /// Null until the judge has been asked.
    pub reply: Option<ModelReply>,
    /// The seconds since 1970 began. Always send them: without them, a note that has
    /// ended still holds.
    pub now: Option<i64>,
}

/// What came of asking the judge.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ModelReply {
    /// The text of its reply.
    Text(String),
    /// Why it is absent, down or late.
    Unavailable(String),
    /// Why its reply cannot be used.
    Invalid(String),
}

/// The next step.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "nearly every value is a review")]
pub enum Progress {
    /// Add these to `disk` with their results, and call again.
    LookUp(Vec<Lookup>),
    /// Ask the model, put what comes of that in `reply`, and call again.
    Judge(Prompt),
    /// The call is decided.
    Review(Review),
}

impl From<Result<String, ModelError>> for ModelReply {
    fn from(reply: Result<String, ModelError>) -> Self {
        match reply {
            Ok(text) => ModelReply::Text(text),
            Err(ModelError::Unavailable(cause)) => ModelReply::Unavailable(cause),
            Err(ModelError::Invalid(cause)) => ModelReply::Invalid(cause),
        }
    }
}

impl From<ModelReply> for Result<String, ModelError> {
    fn from(reply: ModelReply) -> Self {
        match reply {
            ModelReply::Text(text) => Ok(text),
            ModelReply::Unavailable(cause) => Err(ModelError::Unavailable(cause)),
            ModelReply::Invalid(cause) => Err(ModelError::Invalid(cause)),
        }
    }
}

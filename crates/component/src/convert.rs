//! The core's types to the WIT's, and back.

#[path = "../../sandbox/src/bindings/mirrored.rs"]
mod mirrored;

pub use mirrored::each;
use toolgate_core as guest;

use crate::bindings::toolgate::gate::types as host;

impl From<guest::Decision> for host::Decision {
    fn from(decision: guest::Decision) -> Self {
        let check =
            |check: guest::Check| host::Check { name: check.check, outcome: check.outcome.into() };
        host::Decision {
            request_id: decision.request_id,
            outcome: decision.decision.into(),
            needs_human: decision.needs_human,
            decided_by: decision.decided_by.into(),
            code: decision.code,
            reason: decision.reason,
            risk: decision.risk.into(),
            trace: decision.trace.into_iter().map(check).collect(),
            decision_id: decision.decision_id,
            call_digest: decision.call_digest,
        }
    }
}

impl From<host::Trust> for guest::Trust {
    fn from(trust: host::Trust) -> Self {
        match trust {
            host::Trust::Full => Self::Full,
            host::Trust::TightenOnly => Self::TightenOnly,
        }
    }
}

impl From<host::ModelError> for guest::ModelError {
    fn from(error: host::ModelError) -> Self {
        match error {
            host::ModelError::Unavailable(cause) => Self::Unavailable(cause),
            host::ModelError::Invalid(cause) => Self::Invalid(cause),
        }
    }
}

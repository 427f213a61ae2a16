//! The WIT's types, and the way between them and the library's.

mod mirrored;

use toolgate_core as host;

#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod generated {
    wasmtime::component::bindgen!({
        path: "wit/session",
        world: "toolgate:session/whole",
        imports: { default: trappable },
    });
}

pub use generated::exports::toolgate::gate::gate::GuestPolicy;
pub use generated::exports::toolgate::session::session::Next;
pub use generated::toolgate::gate::{model, types as guest, types as wit};
pub use generated::wasi::random::random;
pub use generated::{Whole, WholePre};
pub use mirrored::each;

impl From<wit::Decision> for host::Decision {
    fn from(decision: wit::Decision) -> Self {
        let check =
            |check: wit::Check| host::Check { check: check.name, outcome: check.outcome.into() };
        host::Decision {
            schema_version: host::Decision::SCHEMA_VERSION.into(),
            request_id: decision.request_id,
            decision: decision.outcome.into(),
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

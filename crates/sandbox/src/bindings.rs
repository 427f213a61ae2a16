//! The WIT's types, and the way between them and the library's.

use toolgate_core as api;

#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod generated {
    wasmtime::component::bindgen!({
        path: ["wit", "wit/review", "wit/session"],
        world: "toolgate:session/whole",
        imports: { default: trappable },
    });
}

pub use generated::exports::toolgate::gate::gate::GuestPolicy;
pub use generated::exports::toolgate::session::session::Next;
pub use generated::toolgate::gate::{model, types as wit};
pub use generated::wasi::random::random;
pub use generated::{Whole, WholePre};

macro_rules! same_variants {
    ($($from:ident => $to:ident :: $name:ident { $($variant:ident),* })*) => {$(
        impl From<$from::$name> for $to::$name {
            fn from(value: $from::$name) -> Self {
                match value { $($from::$name::$variant => Self::$variant),* }
            }
        }
    )*};
}

same_variants! {
    wit => api::Outcome { Approve, Deny }
    wit => api::DecidedBy { Rule, Model, Fallback }
    wit => api::Risk { Low, Medium, Elevated, High, Critical }
    wit => api::CheckOutcome { Pass, Approve, Deny, Person }
}

impl From<wit::Decision> for api::Decision {
    fn from(decision: wit::Decision) -> Self {
        let check =
            |check: wit::Check| api::Check { check: check.name, outcome: check.outcome.into() };
        api::Decision {
            schema_version: api::Decision::SCHEMA_VERSION.into(),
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

impl From<wit::Prompt> for api::Prompt {
    fn from(wit::Prompt { messages, chatml, verdict_schema }: wit::Prompt) -> Self {
        let messages = messages
            .into_iter()
            .map(|wit::Message { role, content }| api::Message { role, content });
        api::Prompt { messages: messages.collect(), chatml, verdict_schema }
    }
}

impl From<wit::Problem> for api::Problem {
    fn from(wit::Problem { is_error, source, line, message, help }: wit::Problem) -> Self {
        api::Problem { is_error, source, line, message, help }
    }
}

impl From<api::Source> for wit::Source {
    fn from(api::Source { kind, name, text }: api::Source) -> Self {
        wit::Source { kind, name, text }
    }
}

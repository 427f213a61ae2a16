//! The core's types to the WIT's, and back.

use toolgate_core as core;

use crate::bindings::toolgate::gate::types as wit;

pub fn each<A: Into<B>, B>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(Into::into).collect()
}

macro_rules! same_variants {
    ($($from:ident => $to:ident :: $name:ident { $($variant:ident),* })*) => {$(
        impl From<$from::$name> for $to::$name {
            fn from(value: $from::$name) -> Self {
                match value { $($from::$name::$variant => Self::$variant),* }
            }
        }
    )*};
}

macro_rules! same_fields {
    ($($from:ident => $to:ident :: $name:ident { $($field:ident),* })*) => {$(
        impl From<$from::$name> for $to::$name {
            fn from(value: $from::$name) -> Self {
                Self { $($field: value.$field),* }
            }
        }
    )*};
}

same_variants! {
    core => wit::Outcome { Approve, Deny }
    core => wit::DecidedBy { Rule, Model, Fallback }
    core => wit::Risk { Low, Medium, Elevated, High, Critical }
    core => wit::CheckOutcome { Pass, Approve, Deny, Person }
    wit => core::Trust { Full, TightenOnly }
}

same_fields! {
    core => wit::Message { role, content }
    core => wit::Problem { is_error, source, line, message, help }
    core => wit::TouchedPath { path, glob }
    wit => core::Source { kind, name, text }
}

impl From<core::Decision> for wit::Decision {
    fn from(decision: core::Decision) -> Self {
        let check =
            |check: core::Check| wit::Check { name: check.check, outcome: check.outcome.into() };
        wit::Decision {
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

impl From<core::Prompt> for wit::Prompt {
    fn from(prompt: core::Prompt) -> Self {
        wit::Prompt {
            messages: each(prompt.messages),
            chatml: prompt.chatml,
            verdict_schema: prompt.verdict_schema,
        }
    }
}

impl From<wit::ModelError> for core::ModelError {
    fn from(error: wit::ModelError) -> Self {
        match error {
            wit::ModelError::Unavailable(cause) => Self::Unavailable(cause),
            wit::ModelError::Invalid(cause) => Self::Invalid(cause),
        }
    }
}

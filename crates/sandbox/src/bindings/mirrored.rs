//! The types that the WIT and the core have alike. The guest includes this file too: there `guest` is
//! the core and `host` the WIT, and in the sandbox it is the other way round.

use super::{guest, host};

macro_rules! same_variants {
    ($($name:ident { $($variant:ident),* })*) => {$(
        impl From<guest::$name> for host::$name {
            fn from(value: guest::$name) -> Self {
                match value { $(guest::$name::$variant => Self::$variant),* }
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
    Outcome { Approve, Deny }
    DecidedBy { Rule, Model, Fallback }
    Risk { Low, Medium, Elevated, High, Critical }
    CheckOutcome { Pass, Approve, Deny, Person }
}

same_fields! {
    guest => host::Message { role, content }
    guest => host::Problem { is_error, source, line, message, help }
    guest => host::TouchedPath { path, glob }
    host => guest::Source { kind, name, text }
}

impl From<guest::Prompt> for host::Prompt {
    fn from(guest::Prompt { messages, chatml, verdict_schema }: guest::Prompt) -> Self {
        host::Prompt { messages: each(messages), chatml, verdict_schema }
    }
}

pub fn each<A: Into<B>, B>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(Into::into).collect()
}

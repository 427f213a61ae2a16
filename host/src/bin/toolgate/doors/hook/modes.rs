//! The agent's permission mode, and what becomes of a question in it.
//!
//! Claude Code puts a hook's question to the person in every mode that is named here, as the tests
//! in `tests/hooks` find.

use crate::desk::{Code, OnRecord, Review, Stance};

const MAY_NOT_ASK: &str = "This needs the user, who may not be asked in this permission mode. Do not \
                           work around it: tell them, so that they can run it or change the mode.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PermissionMode {
    Asking,
    Plan,
    /// The agent's own classifier settles what it would otherwise ask about.
    Auto,
    /// It is meant for runs with nobody there, so a program may be what answers.
    Unattended,
    Unknown,
}

/// What the hook does with a review.
pub enum Handling {
    AsDecided,
    LeftToAgent,
    /// With what the agent should know besides the decision's reason.
    Blocked(&'static str),
}

impl PermissionMode {
    pub fn named(name: &str) -> PermissionMode {
        match name.to_ascii_lowercase().as_str() {
            "default" | "acceptedits" => PermissionMode::Asking,
            "plan" => PermissionMode::Plan,
            "auto" => PermissionMode::Auto,
            "dontask" | "bypasspermissions" => PermissionMode::Unattended,
            _ => PermissionMode::Unknown,
        }
    }

    /// Whether a call that runs after a question was allowed by a person.
    pub fn has_a_person(self) -> bool {
        matches!(self, PermissionMode::Asking | PermissionMode::Plan | PermissionMode::Auto)
    }

    pub fn handling(self, OnRecord { review, has_judge, .. }: &OnRecord) -> Handling {
        if Stance::of(&review.decision) != Stance::Ask {
            return Handling::AsDecided;
        }
        // A question that a yes would not settle for good comes from the user's own words, such as a
        // note, and the agent's classifier knows nothing of those.
        let is_open = !review.is_grave && !review.remembers.is_empty();
        let is_judged = *has_judge && has_reached_judge(review);
        match self {
            PermissionMode::Auto if is_open && !is_judged => Handling::LeftToAgent,
            PermissionMode::Unknown if !is_open => Handling::Blocked(MAY_NOT_ASK),
            _ => Handling::AsDecided,
        }
    }
}

/// A judge that has not passed its test is not shown every open call.
fn has_reached_judge(review: &Review) -> bool {
    use Code::{CallTooLarge, ModelDenied, ModelInvalid, ModelUnavailable, ModelUncertain};
    matches!(
        Code::of(&review.decision),
        Some(ModelDenied | ModelUncertain | ModelInvalid | ModelUnavailable | CallTooLarge)
    )
}

//! What a person's answer does to a call.
//!
//! While a person thinks, the policy, the branch and the links on disk can change. So a door never
//! acts on a yes alone: it has the rules run again ([`review_again`]), and does as [`AfterYes`] says.

use toolgate_core::{Review, Stance};

use crate::{Gate, deciding};

/// What becomes of a call that a person has said yes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterYes {
    /// The call may run.
    Holds,
    /// The person was not shown this call, or one of its objections, so it is a new question.
    AsksAgain,
    /// The call is refused, and no person can overrule that.
    Denied,
}

impl AfterYes {
    /// `shown` is what the person said yes to, and `now` comes from [`review_again`].
    pub fn of(shown: &Review, now: &Review) -> AfterYes {
        match Stance::of(&now.decision) {
            Stance::Deny => AfterYes::Denied,
            _ if shown.covers(now) => AfterYes::Holds,
            _ => AfterYes::AsksAgain,
        }
    }
}

/// What the rules make of the request now. The judge has no say once a person has been asked.
pub fn review_again(gate: &Gate, request: &str) -> Review {
    deciding::by_rules(gate, request)
}

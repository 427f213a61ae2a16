//! What becomes of a question in each of the agent's permission modes.
//!
//! Claude Code puts a hook's question to the person in every mode that is named here, as the tests
//! in `tests/hooks` find.

use toolgate_agents::PermissionMode;
use toolgate_core::{Code, Review, Stance};

use crate::OnRecord;

const MAY_NOT_ASK: &str = "This needs the user, who may not be asked in this permission mode. Do not \
                           work around it: tell them, so that they can run it or change the mode.";

/// What the hook does with a review.
pub enum Handling {
    AsDecided,
    LeftToAgent,
    /// With what the agent should know besides the decision's reason.
    Blocked(&'static str),
}

pub fn handling(mode: PermissionMode, OnRecord { review, has_judge, .. }: &OnRecord) -> Handling {
    if Stance::of(&review.decision) != Stance::Ask {
        return Handling::AsDecided;
    }
    // A question that a yes would not settle for good comes from the user's own words, such as a
    // note, and the agent's classifier knows nothing of those.
    let is_open = !review.is_grave && !review.remembers.is_empty();
    let is_judged = *has_judge && has_reached_judge(review);
    match mode {
        PermissionMode::Auto if is_open && !is_judged => Handling::LeftToAgent,
        PermissionMode::Unknown if !is_open => Handling::Blocked(MAY_NOT_ASK),
        _ => Handling::AsDecided,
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

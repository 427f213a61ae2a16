//! A person's answer as a decision.

use toolgate::{Check, CheckOutcome, DecidedBy, Decision, Outcome, Review};

use crate::store::record::{Record, Status};

/// The last check in the trace of a decision that rests on an approval.
const CHECK: &str = "approval";
pub const APPROVAL_PENDING: &str = "approval_pending";

/// Whether the decision is about an approval, and so about a call that is in the log already.
pub fn is_by_approval(decision: &Decision) -> bool {
    decision.trace.last().is_some_and(|last| last.check == CHECK)
}

/// What the approval in `record` makes of the gate's decision. `was_used` says that this call has
/// just used it up, which is the only way to an approve.
pub fn by_approval(now: &Review, record: Option<&Record>, was_used: bool) -> Decision {
    let mut decision = now.decision.clone();
    let (outcome, code, reason) = match record
        .and_then(|record| Some((record, record.approval.as_ref()?)))
    {
        None => (CheckOutcome::Deny, "approval_unknown", "This key has no such approval.".into()),
        Some((record, approval)) => {
            let (id, again) = (&record.id, "Ask again without it.");
            let comment = approval
                .comment
                .as_ref()
                .map(|text| format!(" They wrote: {text}"))
                .unwrap_or_default();
            let refuse =
                |code, what| (CheckOutcome::Deny, code, format!("Approval {id} {what}. {again}"));
            let answer = |verb| format!("A person {verb} this call, in approval {id}.{comment}");
            match approval.status {
                _ if was_used => (CheckOutcome::Approve, "human_approved", answer("approved")),
                _ if !record.covers(now) => refuse("approval_mismatch", "is for another call"),
                Status::Pending => (
                    CheckOutcome::Person,
                    APPROVAL_PENDING,
                    format!("Nobody has answered approval {id} yet."),
                ),
                Status::Denied => (CheckOutcome::Deny, "human_denied", answer("denied")),
                Status::Expired => refuse("approval_expired", "has expired"),
                Status::Approved | Status::Used => refuse("approval_used", "has been used"),
            }
        }
    };
    decision.trace.push(Check { check: CHECK.into(), outcome });
    Decision {
        decision: if outcome == CheckOutcome::Approve { Outcome::Approve } else { Outcome::Deny },
        needs_human: outcome == CheckOutcome::Person,
        decided_by: DecidedBy::Rule,
        code: code.into(),
        reason,
        ..decision
    }
}

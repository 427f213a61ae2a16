//! The decision for a call that comes with an approval.

use toolgate_core::{Check, CheckOutcome, Code, DecidedBy, Decision, Outcome, Review};

use crate::record::{Approval, Record, Status};

/// The last check in the trace of a decision that rests on an approval.
const CHECK: &str = "approval";

/// Whether the decision is about an approval, and so about a call that is in the log already.
pub fn is_by_approval(decision: &Decision) -> bool {
    decision.trace.last().is_some_and(|last| last.check == CHECK)
}

/// What the approval in `record` makes of `now`, a review that the rules do not refuse outright. An
/// approve counts only if the approval is used up as it is stored.
pub fn review(now: &Review, record: Option<&Record>) -> Review {
    let (code, reason) = code_and_reason(now, record);
    let outcome = match code {
        Code::HumanApproved => CheckOutcome::Approve,
        Code::ApprovalPending => CheckOutcome::Person,
        _ => CheckOutcome::Deny,
    };
    settled_by_approval(now, outcome, code, reason)
}

/// `asked`, with the decision that came of putting it in the inbox.
pub fn settled_by_approval(
    asked: &Review,
    outcome: CheckOutcome,
    code: Code,
    reason: String,
) -> Review {
    let mut review = asked.clone();
    review.decision = Decision {
        decision: if outcome == CheckOutcome::Approve { Outcome::Approve } else { Outcome::Deny },
        needs_human: outcome == CheckOutcome::Person,
        decided_by: DecidedBy::Rule,
        code: code.as_str().into(),
        reason,
        ..review.decision
    };
    review.decision.trace.push(Check { check: CHECK.into(), outcome });
    review
}

/// What the agent is told of an answer. `verb` is `approved` or `denied`.
pub fn answer_in_words(verb: &str, id: &str, approval: &Approval) -> String {
    let comment = approval.comment.as_ref().map(|text| format!(" They wrote: {text}"));
    format!("A person {verb} this call, in approval {id}.{}", comment.unwrap_or_default())
}

fn code_and_reason(now: &Review, record: Option<&Record>) -> (Code, String) {
    let Some((record, approval)) =
        record.and_then(|record| Some((record, record.approval.as_ref()?)))
    else {
        return (Code::ApprovalUnknown, "This key has no such approval.".into());
    };
    let id = &record.id;
    let useless = |why| format!("Approval {id} {why}. Ask again without it.");
    let answered = |verb| answer_in_words(verb, id, approval);
    if record.review.decision.call_digest != now.decision.call_digest {
        return (Code::ApprovalMismatch, useless("is for another call"));
    }
    match approval.status {
        Status::Pending | Status::Approved if !record.covers(now) => {
            let why = useless("does not cover all that the gate now objects to");
            (Code::ApprovalMismatch, format!("{why} {}", now.decision.reason))
        }
        Status::Approved => (Code::HumanApproved, answered("approved")),
        Status::Pending => {
            (Code::ApprovalPending, format!("Nobody has answered approval {id} yet."))
        }
        Status::Denied => (Code::HumanDenied, answered("denied")),
        Status::Expired => (Code::ApprovalExpired, useless("has expired")),
        Status::Used => (Code::ApprovalUsed, useless("has been used")),
    }
}

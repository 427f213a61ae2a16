//! What a person's answer makes of a call.
//!
//! While a person thinks, the policy, the branch and the links on disk can change. So no yes counts
//! alone: the rules run again, and it must cover what they say now.

use serde::{Deserialize, Serialize};
use toolgate_core::{Check, CheckOutcome, Code, DecidedBy, Decision, Outcome, Review, Stance};

/// The last check in the trace of a decision that rests on an answer.
const CHECK: &str = "approval";
const NOT_SHOWN: &str = "The user's answer does not cover this call as it stands, or the gate has \
                         no record of the question. Make the call again to ask them.";

/// What came of a question.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Answered {
    /// What the person said.
    pub says: Answer,
    /// Set where the question stands in an inbox.
    pub approval: Option<Approval>,
    /// The question, for a host that keeps it in place of the state.
    pub shown: Option<Review>,
}

/// What a person said. The last four are for a question in an inbox.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// Nobody has said anything. Only a call that needs no person goes on.
    #[default]
    Nothing,
    /// They let the call run.
    Yes,
    /// They do not.
    No,
    /// The question still waits.
    Pending,
    /// Its time has run out.
    Expired,
    /// Another call has used the yes.
    Used,
    /// There is no such question.
    Unknown,
}

/// A question in an inbox.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Approval {
    /// The inbox's id for it.
    pub id: String,
    /// What the person wrote with their answer.
    pub comment: Option<String>,
    /// Where it is shown, for an agent that has to tell its user.
    pub link: Option<String>,
}

/// What becomes of a call that has waited.
pub(crate) enum Fate {
    Runs(Review),
    Refused(Review),
    /// The answer is not to the call as it stands, which is therefore a new one.
    StartsOver(Review),
}

/// Whether the decision rests on an answer, and so is about a call that was reviewed before.
pub fn is_by_approval(decision: &Decision) -> bool {
    decision.trace.last().is_some_and(|last| last.check == CHECK)
}

impl Answered {
    /// `held` is the review that the state has kept for the call, and `now` is what the rules say now.
    pub(crate) fn fate(&self, held: Option<&Review>, now: Review) -> Fate {
        if Stance::of(&now.decision) == Stance::Deny {
            return Fate::Refused(now);
        }
        let shown = held.or(self.shown.as_ref());
        let is_covered = shown.is_some_and(|shown| shown.covers(&now));
        if let Some(why) = self.mismatch(&now).filter(|_| !is_covered) {
            return Fate::Refused(settled(now, Code::ApprovalMismatch, why));
        }
        let is_question = shown.is_some_and(|shown| !shown.decision.is_approved());
        let goes_on = self.says == Answer::Yes || (self.says == Answer::Nothing && !is_question);
        if goes_on && !is_covered {
            return Fate::StartsOver(now);
        }
        // The held one has the judge's words, and the id by which its record is known.
        let mut review = held.unwrap_or(&now).clone();
        (review.tests, review.footprint) = (now.tests, now.footprint);
        (review.proofs, review.runs_some_tests) = (now.proofs, now.runs_some_tests);
        let is_ruled_alone = !is_question && review.decision.is_approved();
        let is_plain_no = is_question && review.decision.needs_human && self.approval.is_none();
        let (code, reason) = self.in_words(&review.decision);
        match goes_on {
            true if is_ruled_alone => Fate::Runs(review),
            true => Fate::Runs(settled(review, Code::HumanApproved, reason)),
            false if is_plain_no => Fate::Refused(review),
            false => Fate::Refused(settled(review, code, reason)),
        }
    }

    /// A host that brings the question itself asks whether that very answer holds, so the call cannot
    /// start over and run for another reason.
    fn mismatch(&self, now: &Review) -> Option<String> {
        let (shown, now) = (&self.shown.as_ref()?.decision, &now.decision);
        let is_other_call = shown.call_digest != now.call_digest;
        match &self.approval {
            None => now.is_approved().then(|| NOT_SHOWN.into()),
            Some(_) if is_other_call => Some(self.is_useless("is for another call")),
            Some(_) => matches!(self.says, Answer::Yes | Answer::Pending).then(|| {
                let why = self.is_useless("does not cover all that the gate now objects to");
                format!("{why} {}", now.reason)
            }),
        }
    }

    fn in_words(&self, asked: &Decision) -> (Code, String) {
        let Approval { id, comment, link } = self.approval.clone().unwrap_or_default();
        let answered = |verb| {
            let place = self.approval.as_ref().map(|_| format!(", in approval {id}"));
            let comment = comment.as_ref().map(|text| format!(" They wrote: {text}"));
            let [place, comment] = [place, comment].map(Option::unwrap_or_default);
            format!("A person {verb} this call{place}.{comment}")
        };
        let why = &asked.reason;
        let (code, to_caller, to_agent) = match self.says {
            Answer::Yes => return (Code::HumanApproved, answered("approved")),
            Answer::No | Answer::Nothing => return (Code::HumanDenied, answered("denied")),
            Answer::Unknown => {
                return (Code::ApprovalUnknown, "This key has no such approval.".into());
            }
            Answer::Pending => (
                Code::ApprovalPending,
                format!("Nobody has answered approval {id} yet."),
                format!(
                    "The question waits in the inbox, where nobody has answered yet: {} Do not \
                     work around it: tell the user, and make the same call again later.",
                    link.as_deref().unwrap_or_default()
                ),
            ),
            Answer::Expired => (
                Code::ApprovalExpired,
                self.is_useless("has expired"),
                "The question expired in the inbox. Tell the user.".into(),
            ),
            Answer::Used => (
                Code::ApprovalUsed,
                self.is_useless("has been used"),
                format!("The yes in approval {id} is used up, or has expired."),
            ),
        };
        (code, if link.is_some() { format!("{why} {to_agent}") } else { to_caller })
    }

    fn is_useless(&self, why: &str) -> String {
        let id = self.approval.as_ref().map_or("", |approval| &approval.id);
        format!("Approval {id} {why}. Ask again without it.")
    }

    /// Tells an agent whose user has said yes why the call is refused all the same.
    pub(crate) fn explain_refusal(&self, refusal: &mut Decision) {
        if self.says == Answer::Yes && refusal.needs_human {
            refusal.reason = format!("{} {NOT_SHOWN}", refusal.reason);
        }
    }
}

fn settled(mut review: Review, code: Code, reason: String) -> Review {
    let (decision, outcome) = match code {
        Code::HumanApproved => (Outcome::Approve, CheckOutcome::Approve),
        Code::ApprovalPending => (Outcome::Deny, CheckOutcome::Person),
        _ => (Outcome::Deny, CheckOutcome::Deny),
    };
    review.decision = Decision {
        decision,
        needs_human: outcome == CheckOutcome::Person,
        decided_by: DecidedBy::Rule,
        code: code.as_str().into(),
        reason,
        ..review.decision
    };
    review.decision.trace.push(Check { check: CHECK.into(), outcome });
    review
}

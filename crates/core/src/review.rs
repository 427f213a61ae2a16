//! A decision with every objection to its call, and what a person's yes to it covers.

use serde::{Deserialize, Serialize};

use crate::decision::{Decision, Stage, Stance};

/// One reason why rules do not approve a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Objection {
    /// Such as `secret` or `branch_out_of_scope`. New kinds may appear.
    pub kind: String,
    /// What it is about: a command, path, host, branch or tool. Show it as text.
    pub subject: String,
    /// The objection in a sentence. Its words may change, and they may quote the call.
    pub message: String,
    /// Where the policy says what leads to it, as `SOURCE:LINE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
}

/// A decision, and every objection to its call. In JSON it is a decision with more fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Review {
    /// Whether the call may run.
    #[serde(flatten)]
    pub decision: Decision,
    /// All that the rules hold against the call. Empty when they approve it.
    #[serde(default)]
    pub objections: Vec<Objection>,
    /// Opaque keys for what a person's yes will cover for the rest of the conversation. After a yes,
    /// send them in each request's `session_evidence.remembered`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remembers: Vec<String>,
    /// False where the judge or a remembered answer could settle every objection.
    #[serde(default = "is_grave_unless_stated")]
    pub is_grave: bool,
    /// The policy wants the question answered in a service's inbox, and not by whoever runs the agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_inbox: bool,
    /// What becomes of the fact `tests-passed` when the call runs. If this is left out, nothing does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestNews>,
}

/// What a call means for the fact `tests-passed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TestNews {
    /// It is no longer known: the call may edit files, or runs tests and hides how they end.
    Unknown,
    /// It is true if the call succeeds, and if no other call has made it unknown in the meantime.
    AsCall,
}

fn is_grave_unless_stated() -> bool {
    true
}

impl Review {
    /// Whether a person's yes to this review lets the call run, now that the gate makes `now` of it.
    /// A yes covers the same call and the objections that were shown, and nothing else.
    pub fn covers(&self, now: &Review) -> bool {
        let was_shown = |new: &Objection| {
            self.objections
                .iter()
                .any(|shown| (&shown.kind, &shown.subject) == (&new.kind, &new.subject))
        };
        self.decision.call_digest == now.decision.call_digest
            && match Stance::of(&now.decision) {
                Stance::Approve => true,
                Stance::Ask => !now.objections.is_empty() && now.objections.iter().all(was_shown),
                Stance::Deny => false,
            }
    }
}

/// For a decision that comes with no list: a host's own refusal, or one from a component of 0.1.0.
/// Its code and reason stand for its one objection.
impl From<Decision> for Review {
    fn from(decision: Decision) -> Self {
        // The judge's words differ from one asking to the next, while the call stays the same.
        let (kind, subject) = match decision.trace.last() {
            Some(last) if last.check == Stage::Judge.as_str() => {
                ("needs_approval", decision.call_digest.clone())
            }
            _ => (decision.code.as_str(), decision.reason.clone()),
        };
        let objection = Objection {
            kind: kind.into(),
            subject,
            message: decision.reason.clone(),
            origin: None,
        };
        let objections = if decision.is_approved() { Vec::new() } else { vec![objection] };
        Review {
            is_grave: !decision.is_approved(),
            decision,
            objections,
            remembers: Vec::new(),
            is_for_inbox: false,
            tests: None,
        }
    }
}

//! The answer to a request.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::risk::Risk;

pub const SCHEMA_VERSION: &str = "tinadec.approval_decision.v1";

/// Random bytes from the host.
pub type DecisionId = [u8; 16];

/// The gate's answer about one tool call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Decision {
    /// Always `tinadec.approval_decision.v1`.
    pub schema_version: String,
    /// Null when the request has none or cannot be read.
    pub request_id: Option<String>,
    /// Only `approve` lets the call run.
    pub decision: Outcome,
    /// True on a deny that a person may overrule.
    pub needs_human: bool,
    pub decided_by: DecidedBy,
    /// Such as `hard_deny` or `model_approved`. New codes may appear.
    pub code: String,
    /// Why, and what would make the call acceptable.
    pub reason: String,
    pub risk: Risk,
    /// The checks in the order that they ran. The last one decided.
    pub trace: Vec<Check>,
    /// 128 random bits, in hex.
    pub decision_id: String,
    /// SHA-256, in hex, of the tool id, params, root, `cwd` and `dry_run`.
    pub call_digest: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Approve,
    Deny,
}

/// `fallback` stands for a doubt or a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum DecidedBy {
    Rule,
    Model,
    Fallback,
}

/// A check that ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Check {
    /// Its name. New checks may appear.
    pub check: String,
    pub outcome: CheckOutcome,
}

/// `pass` leaves the call to the next check. `person` is a deny that a person may overrule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CheckOutcome {
    Pass,
    Approve,
    Deny,
    Person,
}

/// What becomes of a call, from the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    /// It runs.
    Approve,
    /// It is refused, and a person may overrule that.
    Ask,
    /// It is refused.
    Deny,
}

impl Stance {
    /// What a decision's `decision` and `needs_human` say together.
    pub fn of(decision: &Decision) -> Stance {
        match (decision.decision, decision.needs_human) {
            (Outcome::Approve, _) => Stance::Approve,
            (Outcome::Deny, true) => Stance::Ask,
            (Outcome::Deny, false) => Stance::Deny,
        }
    }
}

/// How a check settled a call.
pub struct Ruling {
    pub outcome: CheckOutcome,
    pub decided_by: DecidedBy,
    pub code: &'static str,
    pub reason: String,
}

impl Ruling {
    pub fn approve(code: &'static str, reason: impl Into<String>) -> Self {
        Ruling {
            outcome: CheckOutcome::Approve,
            decided_by: DecidedBy::Rule,
            code,
            reason: reason.into(),
        }
    }

    pub fn deny(code: &'static str, reason: impl Into<String>) -> Self {
        Ruling { outcome: CheckOutcome::Deny, ..Ruling::approve(code, reason) }
    }

    pub fn person(code: &'static str, reason: impl Into<String>) -> Self {
        Ruling { outcome: CheckOutcome::Person, ..Ruling::approve(code, reason) }
    }

    pub fn by(self, decided_by: DecidedBy) -> Self {
        Ruling { decided_by, ..self }
    }
}

/// The call that a decision is about.
pub struct Subject<'a> {
    pub request_id: Option<&'a str>,
    pub risk: Risk,
    pub digest: [u8; 32],
}

impl Subject<'_> {
    /// With no call to read, the digest is that of the request's text.
    pub fn unread(request: &[u8]) -> Self {
        Subject { request_id: None, risk: Risk::High, digest: Sha256::digest(request).into() }
    }
}

impl Decision {
    pub fn is_approved(&self) -> bool {
        self.decision == Outcome::Approve
    }

    /// The refusal for input that a host cannot hand to the gate at all.
    #[doc(hidden)]
    pub fn invalid_request(request: &[u8], cause: &str, id: DecisionId) -> Self {
        Decision::invalid(Subject::unread(request), cause, id)
    }

    /// The refusal for a gate that could not run.
    #[doc(hidden)]
    pub fn internal_error(request: &[u8], cause: &str, id: DecisionId) -> Self {
        let reason = format!("The gate failed, so a person must decide: {cause}.");
        let ruling = Ruling::person("internal_error", reason).by(DecidedBy::Fallback);
        Decision::new(Subject::unread(request), [], "gate", ruling, id)
    }

    /// What the core's own decisions carry as `schema_version`.
    #[doc(hidden)]
    pub const SCHEMA_VERSION: &str = SCHEMA_VERSION;

    pub(crate) fn invalid(subject: Subject<'_>, cause: &str, id: DecisionId) -> Self {
        let stop = if cause.ends_with('?') { "" } else { "." };
        let ruling =
            Ruling::deny("invalid_request", format!("The request is invalid: {cause}{stop}"));
        Decision::new(subject, [], "request", ruling, id)
    }

    pub(crate) fn new(
        subject: Subject<'_>,
        passed: impl IntoIterator<Item = &'static str>,
        deciding: &str,
        ruling: Ruling,
        id: DecisionId,
    ) -> Self {
        let passed = passed
            .into_iter()
            .map(|name| Check { check: name.into(), outcome: CheckOutcome::Pass });
        let last = Check { check: deciding.into(), outcome: ruling.outcome };
        Decision {
            schema_version: SCHEMA_VERSION.into(),
            request_id: subject.request_id.map(String::from),
            decision: if ruling.outcome == CheckOutcome::Approve {
                Outcome::Approve
            } else {
                Outcome::Deny
            },
            needs_human: ruling.outcome == CheckOutcome::Person,
            decided_by: ruling.decided_by,
            code: ruling.code.into(),
            reason: ruling.reason,
            risk: subject.risk,
            trace: passed.chain([last]).collect(),
            decision_id: const_hex::encode(id),
            call_digest: const_hex::encode(subject.digest),
        }
    }
}

//! The answer to a request.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::code::Code;
use crate::rating::Risk;
use crate::words::words;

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
    /// Who settled the call.
    pub decided_by: DecidedBy,
    /// Such as `hard_deny` or `model_approved`. New codes may appear.
    pub code: String,
    /// Why, and what would make the call acceptable.
    pub reason: String,
    /// That of the call's worst part.
    pub risk: Risk,
    /// The checks in the order that they ran. The last one decided.
    pub trace: Vec<Check>,
    /// 128 random bits, in hex.
    pub decision_id: String,
    /// SHA-256, in hex, of the tool id, params, root, `cwd` and `dry_run`.
    pub call_digest: String,
}

/// Whether a call may run. There is no third value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "a comment on a variant would change the published schema's shape")]
pub enum Outcome {
    Approve,
    Deny,
}

/// `fallback` stands for a doubt or a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "a comment on a variant would change the published schema's shape")]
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
    /// What it made of the call.
    pub outcome: CheckOutcome,
}

/// `pass` leaves the call to the next check. `person` is a deny that a person may overrule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "a comment on a variant would change the published schema's shape")]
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

words! {
    /// The checks, in the order of a decision's `trace`.
    Stage {
        Request = "request",
        Availability = "availability",
        HardDeny = "hard_deny",
        LoopGuard = "loop_guard",
        NeverAuto = "never_auto",
        Scope = "scope",
        NoApprovalNeeded = "no_approval_needed",
        Delegation = "delegation",
        Risk = "risk",
        AutoApprove = "auto_approve",
        Judge = "judge",
        AllowedDecisions = "allowed_decisions",
        Gate = "gate",
    }
}

impl Stage {
    /// The checks that a call has passed when this one settles it.
    pub fn passed_before(self) -> &'static [Stage] {
        Stage::ALL.get(..self.min(Stage::Judge) as usize).unwrap_or_default()
    }
}

/// How a check settled a call.
pub struct Ruling {
    pub outcome: CheckOutcome,
    pub decided_by: DecidedBy,
    pub code: Code,
    pub reason: String,
}

impl Ruling {
    pub fn approve(code: Code, reason: impl Into<String>) -> Self {
        Ruling {
            outcome: CheckOutcome::Approve,
            decided_by: DecidedBy::Rule,
            code,
            reason: reason.into(),
        }
    }

    pub fn deny(code: Code, reason: impl Into<String>) -> Self {
        Ruling { outcome: CheckOutcome::Deny, ..Ruling::approve(code, reason) }
    }

    pub fn person(code: Code, reason: impl Into<String>) -> Self {
        Ruling { outcome: CheckOutcome::Person, ..Ruling::approve(code, reason) }
    }

    pub fn by(self, decided_by: DecidedBy) -> Self {
        Ruling { decided_by, ..self }
    }
}

/// The call that a decision is about.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    pub request_id: Option<&'a str>,
    pub risk: Risk,
    pub digest: [u8; 32],
}

impl Judged<'_> {
    /// With no call to read, the digest is that of the request's text.
    pub fn unread(request: &[u8]) -> Self {
        Judged { request_id: None, risk: Risk::High, digest: Sha256::digest(request).into() }
    }
}

impl Code {
    /// `None` for a code that another build of the component has added.
    pub fn of(decision: &Decision) -> Option<Code> {
        Code::named(&decision.code)
    }
}

impl Decision {
    /// Whether the call may run.
    pub fn is_approved(&self) -> bool {
        self.decision == Outcome::Approve
    }

    /// The refusal for input that a host cannot hand to the gate at all.
    #[doc(hidden)]
    pub fn invalid_request(request: &[u8], cause: &str, id: DecisionId) -> Self {
        Decision::invalid(Judged::unread(request), cause, id)
    }

    /// The refusal for a gate that could not run. No person may overrule it, since the deny rules
    /// may not have seen the call.
    #[doc(hidden)]
    pub fn internal_error(request: &[u8], cause: &str, id: DecisionId) -> Self {
        let reason = format!("The gate failed, so the call is refused: {cause}.");
        let ruling = Ruling::deny(Code::InternalError, reason).by(DecidedBy::Fallback);
        Decision::new(Judged::unread(request), &[], Stage::Gate, ruling, id)
    }

    /// What the core's own decisions carry as `schema_version`.
    #[doc(hidden)]
    pub const SCHEMA_VERSION: &str = SCHEMA_VERSION;

    pub(crate) fn invalid(judged: Judged<'_>, cause: &str, id: DecisionId) -> Self {
        let stop = if cause.ends_with('?') { "" } else { "." };
        let ruling =
            Ruling::deny(Code::InvalidRequest, format!("The request is invalid: {cause}{stop}"));
        Decision::new(judged, &[], Stage::Request, ruling, id)
    }

    pub(crate) fn new(
        judged: Judged<'_>,
        passed: &[Stage],
        deciding: Stage,
        ruling: Ruling,
        id: DecisionId,
    ) -> Self {
        let passed = passed
            .iter()
            .map(|stage| Check { check: stage.as_str().into(), outcome: CheckOutcome::Pass });
        let last = Check { check: deciding.as_str().into(), outcome: ruling.outcome };
        Decision {
            schema_version: SCHEMA_VERSION.into(),
            request_id: judged.request_id.map(String::from),
            decision: if ruling.outcome == CheckOutcome::Approve {
                Outcome::Approve
            } else {
                Outcome::Deny
            },
            needs_human: ruling.outcome == CheckOutcome::Person,
            decided_by: ruling.decided_by,
            code: ruling.code.as_str().into(),
            reason: ruling.reason,
            risk: judged.risk,
            trace: passed.chain([last]).collect(),
            decision_id: const_hex::encode(id),
            call_digest: const_hex::encode(judged.digest),
        }
    }
}

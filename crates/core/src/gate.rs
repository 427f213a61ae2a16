//! The way through, from a request's text to a decision.

use serde::Deserialize;

use crate::availability::{self, Listing};
use crate::caller::Caller;
use crate::case::Case;
use crate::checks;
use crate::decision::{CheckOutcome, Decision, DecisionId, Ruling, Subject};
use crate::facts::{FactsReport, TouchedPath};
use crate::judge::{self, ModelError, Prompt};
use crate::policy::Policy;
use crate::request::{self, Valid};

const JUDGE: &str = "judge";
const ALLOWED_DECISIONS: &str = "allowed_decisions";
/// An oversized request is not hashed whole, so that it is refused quickly.
const HASHED_WHEN_TOO_LARGE: usize = 4096;

/// Who wrote a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The user or the runtime: every block counts.
    Full,
    /// The agent: all but `tool_call` can make the decision stricter, and never looser.
    TightenOnly,
}

#[derive(Clone, Debug)]
pub enum Step {
    Decided(Decision),
    /// Ask the model, then call [`Policy::finish`].
    Judge(Prompt),
}

/// Where the rules leave a case.
enum Standing {
    Settled(&'static str, Ruling),
    /// With the question for the judge.
    Open(String),
}

impl Standing {
    fn of(case: &Case<'_>) -> Self {
        match checks::run(case) {
            Some((check, ruling))
                if ruling.outcome != CheckOutcome::Approve || case.may_approve() =>
            {
                Standing::Settled(check, ruling)
            }
            _ if !case.may_approve() => {
                let reason = "`approve` is not among the request's `allowed_decisions`, so a person must decide.";
                Standing::Settled(ALLOWED_DECISIONS, Ruling::person("approve_not_allowed", reason))
            }
            _ => judge::question(case)
                .map_or_else(|ruling| Standing::Settled(JUDGE, ruling), Standing::Open),
        }
    }

    fn strictness(&self) -> u8 {
        match self {
            Standing::Settled(_, Ruling { outcome: CheckOutcome::Approve, .. }) => 0,
            Standing::Open(_) => 1,
            Standing::Settled(_, Ruling { outcome: CheckOutcome::Person, .. }) => 2,
            Standing::Settled(..) => 3,
        }
    }
}

/// Why a request is invalid, with its id if that much could be read.
struct Invalid {
    request_id: Option<String>,
    cause: String,
}

impl Policy {
    /// Runs the checks and, if they leave the call open, asks `model` once.
    pub fn decide(
        &self,
        request: &str,
        trust: Trust,
        id: DecisionId,
        model: impl FnOnce(Prompt) -> Result<String, ModelError>,
    ) -> Decision {
        let decided =
            self.with_standing(request, trust, |case, standing, subject| match standing {
                Standing::Settled(check, ruling) => decision(subject, check, ruling, id),
                Standing::Open(question) => decision(
                    subject,
                    JUDGE,
                    judge::ruling(case, model(judge::prompt(question))),
                    id,
                ),
            });
        decided.unwrap_or_else(|invalid| self.refuse(request, &invalid, id))
    }

    /// The first half of [`Policy::decide`].
    pub fn begin(&self, request: &str, trust: Trust, id: DecisionId) -> Step {
        let step = self.with_standing(request, trust, |_, standing, subject| match standing {
            Standing::Settled(check, ruling) => Step::Decided(decision(subject, check, ruling, id)),
            Standing::Open(question) => Step::Judge(judge::prompt(question)),
        });
        step.unwrap_or_else(|invalid| Step::Decided(self.refuse(request, &invalid, id)))
    }

    /// The second half. The checks run again, so no reply can approve what they refuse.
    pub fn finish(
        &self,
        request: &str,
        trust: Trust,
        reply: Result<String, ModelError>,
        id: DecisionId,
    ) -> Decision {
        self.decide(request, trust, id, |_| reply)
    }

    /// What the judge would be shown, even where the rules settle the call.
    pub fn prompt(&self, request: &str, id: DecisionId) -> Result<Prompt, Box<Decision>> {
        let prompt = self.with_case(request, |case| {
            judge::question(case).map(judge::prompt).map_err(|ruling| {
                Box::new(Decision::new(case.subject(), ["request"], JUDGE, ruling, id))
            })
        });
        prompt.unwrap_or_else(|invalid| Err(Box::new(self.refuse(request, &invalid, id))))
    }

    /// The paths for a host to resolve. An invalid request has none.
    pub fn paths(&self, request: &str) -> Vec<TouchedPath> {
        self.with_case(request, |case| case.facts.touched_paths()).unwrap_or_default()
    }

    pub fn facts(&self, request: &str) -> Result<FactsReport, String> {
        self.with_case(request, |case| case.facts.report()).map_err(|invalid| invalid.cause)
    }

    /// The listing for the JSON of a `caller` block.
    pub fn tools(&self, caller: &str) -> Result<Listing, String> {
        let tree = request::parse(caller, &self.limits)?;
        let block = Caller::deserialize(&tree)
            .map_err(|misfit| request::explain(&misfit, &tree, caller))?;
        Ok(availability::listing(self, &block))
    }

    fn with_case<T>(&self, text: &str, then: impl FnOnce(&Case<'_>) -> T) -> Result<T, Invalid> {
        let tree = request::parse(text, &self.limits)
            .map_err(|cause| Invalid { request_id: None, cause })?;
        let invalid = |misfit| Invalid {
            request_id: tree.get("request_id").and_then(|id| id.as_str()).map(String::from),
            cause: request::explain(&misfit, &tree, text),
        };
        let request = Valid::read(&tree).map_err(invalid)?;
        Ok(then(&Case::open(self, &request).map_err(invalid)?))
    }

    fn with_standing<T>(
        &self,
        text: &str,
        trust: Trust,
        then: impl FnOnce(&Case<'_>, Standing, Subject<'_>) -> T,
    ) -> Result<T, Invalid> {
        self.with_case(text, |claimed| {
            let (standing, subject) = (Standing::of(claimed), claimed.subject());
            if trust == Trust::Full {
                return Ok(then(claimed, standing, subject));
            }
            // The call is judged without its author's claims too, and the stricter answer stands.
            // On a tie that is the bare one, so the agent's notes reach no judge that could loosen it.
            let bare_request = claimed.request.bare();
            let bare = Case::open(self, &bare_request)
                .map_err(|misfit| Invalid { request_id: None, cause: misfit.to_string() })?;
            let bare_standing = Standing::of(&bare);
            let subject = Subject { risk: subject.risk.max(bare.profile.risk), ..subject };
            let is_claim_stricter = standing.strictness() > bare_standing.strictness();
            Ok(if is_claim_stricter {
                then(claimed, standing, subject)
            } else {
                then(&bare, bare_standing, subject)
            })
        })?
    }

    fn refuse(&self, request: &str, invalid: &Invalid, id: DecisionId) -> Decision {
        let hashed = if request.len() > self.limits.request_bytes {
            request.len().min(HASHED_WHEN_TOO_LARGE)
        } else {
            request.len()
        };
        let unread = Subject::unread(request.as_bytes().get(..hashed).unwrap_or_default());
        Decision::invalid(
            Subject { request_id: invalid.request_id.as_deref(), ..unread },
            &invalid.cause,
            id,
        )
    }
}

fn decision(subject: Subject<'_>, check: &'static str, ruling: Ruling, id: DecisionId) -> Decision {
    Decision::new(subject, checks::before(check), check, ruling, id)
}

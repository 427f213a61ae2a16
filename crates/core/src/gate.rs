//! The way through, from a request's text to a decision.

use crate::assess::Case;
use crate::assess::availability::{self, ListedTool, Listing};
use crate::assess::conditions;
use crate::assess::memory::Recall;
use crate::assess::objection::{self, Raised, Weight};
use crate::checks::{self, Checked};
use crate::decision::{CheckOutcome, Decision, DecisionId, Judged, Ruling, Stage};
use crate::disk::{Disk, Inquiry, Lookup};
use crate::exchange::{Known, Progress};
use crate::json::without_lone_surrogates;
use crate::judge::{self, ModelError, Prompt};
use crate::policy::Policy;
use crate::policy::file::Inbox;
use crate::report::{FactsReport, TouchedPath};
use crate::request::{self, Caller, Valid};
use crate::review::Review;
use crate::text::paragraph;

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

/// How far the rules alone get with a request.
#[derive(Clone, Debug)]
pub enum Step {
    /// They settle it.
    Decided(Decision),
    /// Ask the model, then call [`Policy::finish`].
    Judge(Prompt),
}

/// Where the rules leave a case.
struct Standing<'c> {
    case: &'c Case<'c>,
    checked: Checked,
    judged: Judged<'c>,
}

/// What only the host can know.
#[derive(Clone, Copy, Default)]
struct Outside<'a> {
    disk: Option<&'a Disk<'a>>,
    now: Option<i64>,
}

/// Why a request is invalid, with its id if that much could be read.
struct Invalid {
    request_id: Option<String>,
    cause: String,
}

impl<'c> Standing<'c> {
    fn of(case: &'c Case<'c>) -> Self {
        Standing { case, checked: checks::run(case), judged: case.judged() }
    }

    /// `None` where the rules approve.
    fn weight(&self) -> Option<Weight> {
        self.checked.objections.iter().map(|raised| raised.weight).max()
    }

    /// Joins the standings of a call with and without its author's claims. The stricter decides. On a
    /// tie that is the bare one, so the agent's notes reach no judge that could loosen it.
    fn with_claims(mut self, claimed: Standing<'c>) -> Self {
        if self.weight() > claimed.weight() {
            let unheeded = self.case.language.claims_are_not_trusted();
            for raised in &mut self.checked.objections {
                raised.remedy = Some(unheeded.clone());
            }
        }
        let judged = Judged { risk: claimed.judged.risk.max(self.judged.risk), ..claimed.judged };
        let (mut strict, other) =
            if claimed.weight() > self.weight() { (claimed, self) } else { (self, claimed) };
        strict.checked.objections.extend(other.checked.objections);
        // No answer that an agent passes on is heeded, so none is offered.
        strict.checked.recall = Recall::Never;
        Standing { judged, ..strict }
    }

    /// `ask` gives the judge's reply, or stops here with a value of its own.
    fn conclude<Stop>(
        self,
        id: DecisionId,
        ask: impl FnOnce(Prompt) -> Result<Result<String, ModelError>, Stop>,
    ) -> Result<Review, Stop> {
        let Checked { objections, stage, recall } = self.checked;
        let is_grave = objections.iter().any(Raised::is_grave);
        let is_for_inbox = match self.case.policy.settings.inbox {
            Inbox::All => true,
            Inbox::Grave if is_grave => true,
            Inbox::Grave | Inbox::Rules => objections.iter().any(|raised| raised.is_for_inbox),
        };
        let listed = objection::listed(objections, self.case.language);
        let mut ruling = match listed.first().map(|first| (first.weight, first.code)) {
            None => checks::approval(self.case, &recall),
            Some((Weight::Nobody, code)) => Ruling::deny(code, ""),
            Some((Weight::Person, code)) => Ruling::person(code, ""),
            Some((Weight::Judge, _)) => match judge::prompt(self.case) {
                Ok(prompt) => judge::ruling(self.case, ask(prompt)?),
                Err(too_large) => too_large,
            },
        };
        let is_asked = ruling.outcome == CheckOutcome::Person;
        if ruling.outcome != CheckOutcome::Approve {
            let promise = recall.promise(self.case).filter(|_| is_asked).unwrap_or_default();
            ruling.reason = paragraph([&*objection::in_words(&listed), &ruling.reason, &promise]);
        }
        Ok(Review {
            decision: Decision::new(self.judged, stage.passed_before(), stage, ruling, id),
            objections: listed.into_iter().map(Into::into).collect(),
            remembers: if is_asked { recall.keys(self.case) } else { Vec::new() },
            is_grave,
            is_for_inbox: is_for_inbox && is_asked,
            tests: conditions::test_news(self.case.routine()),
        })
    }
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
        let ask = |prompt| Ok::<_, std::convert::Infallible>(model(prompt));
        match self.with_standing(request, trust, Outside::default(), |standing| {
            standing.conclude(id, ask)
        }) {
            Ok(Ok(review)) => review.decision,
            Err(invalid) => self.refuse(request, &invalid, id),
        }
    }

    /// The first half of [`Policy::decide`].
    pub fn begin(&self, request: &str, trust: Trust, id: DecisionId) -> Step {
        match self.with_standing(request, trust, Outside::default(), |standing| {
            standing.conclude(id, Err)
        }) {
            Ok(Ok(review)) => Step::Decided(review.decision),
            Ok(Err(prompt)) => Step::Judge(prompt),
            Err(invalid) => Step::Decided(self.refuse(request, &invalid, id)),
        }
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

    /// Goes as far as what the host knows allows: to lookups for it to make, to a question for the
    /// judge, or to the decision with every objection.
    pub fn review(&self, request: &str, trust: Trust, known: &Known, id: DecisionId) -> Progress {
        let disk = known.disk.as_deref().map(Disk::new);
        let outside = Outside { disk: disk.as_ref(), now: known.now };
        let ask = |prompt| known.reply.clone().map(Into::into).ok_or(prompt);
        let concluded =
            self.with_standing(request, trust, outside, |standing| standing.conclude(id, ask));
        let missing = disk.map(Disk::into_missing).unwrap_or_default();
        match concluded {
            Err(invalid) => Progress::Review(self.refuse(request, &invalid, id).into()),
            Ok(_) if !missing.is_empty() => Progress::LookUp(missing),
            Ok(Err(prompt)) => Progress::Judge(prompt),
            Ok(Ok(review)) => Progress::Review(review),
        }
    }

    /// What the judge would be shown, even where the rules settle the call.
    pub fn prompt(&self, request: &str, id: DecisionId) -> Result<Prompt, Box<Decision>> {
        let prompt = self.with_case(request, Trust::Full, Outside::default(), |case| {
            let refusal =
                |ruling| Decision::new(case.judged(), &[Stage::Request], Stage::Judge, ruling, id);
            judge::prompt(case).map_err(|ruling| Box::new(refusal(ruling)))
        });
        prompt.unwrap_or_else(|invalid| Err(Box::new(self.refuse(request, &invalid, id))))
    }

    /// The paths for a host to put in `caller.resolved_paths`. An invalid request has none.
    pub fn paths(&self, request: &str) -> Vec<TouchedPath> {
        let disk = Disk::new(&[]);
        let has_paths = self.with_case(
            request,
            Trust::Full,
            Outside { disk: Some(&disk), now: None },
            |case| case.facts.paths().next().is_some(),
        );
        let touched = |Lookup { kind, path }| match kind {
            Inquiry::Path => Some(TouchedPath { path, glob: false }),
            Inquiry::Glob | Inquiry::Search => Some(TouchedPath { path, glob: true }),
            _ => None,
        };
        let lookups = if has_paths.unwrap_or(false) { disk.into_missing() } else { Vec::new() };
        lookups.into_iter().filter_map(touched).collect()
    }

    /// What the gate makes of the call, or why the request is invalid.
    pub fn facts(&self, request: &str) -> Result<FactsReport, String> {
        self.with_case(request, Trust::Full, Outside::default(), FactsReport::of)
            .map_err(|invalid| invalid.cause)
    }

    /// The listing for the JSON of a `caller` block.
    pub fn tools(&self, caller: &str) -> Result<Listing, String> {
        self.with_caller(caller, |caller| availability::listing(self, caller))
    }

    /// One tool as that listing would show it, even if nothing lists it.
    pub fn listed_tool(&self, name: &str, caller: &str) -> Result<ListedTool, String> {
        self.with_caller(caller, |caller| availability::listed(self, name, caller))
    }

    fn with_caller<T>(&self, text: &str, then: impl FnOnce(&Caller<'_>) -> T) -> Result<T, String> {
        let tree = request::parse(text, &self.limits)?;
        let caller =
            Caller::read(&tree).map_err(|misfit| request::explain(&misfit, &tree, text))?;
        Ok(then(&caller))
    }

    fn with_case<T>(
        &self,
        text: &str,
        trust: Trust,
        outside: Outside<'_>,
        then: impl FnOnce(&Case<'_>) -> T,
    ) -> Result<T, Invalid> {
        let text = if text.len() <= self.limits.request_bytes {
            without_lone_surrogates(text)
        } else {
            text.into()
        };
        let tree = request::parse(&text, &self.limits)
            .map_err(|cause| Invalid { request_id: None, cause })?;
        let invalid = |misfit| Invalid {
            request_id: tree.get("request_id").and_then(|id| id.as_str()).map(String::from),
            cause: request::explain(&misfit, &tree, &text),
        };
        let mut request = Valid::read(&tree).map_err(invalid)?;
        request.now = outside.now;
        // An agent must not choose a language that the person cannot read.
        request.user.language.take_if(|_| trust == Trust::TightenOnly);
        Ok(then(&Case::open(self, &request, outside.disk).map_err(invalid)?))
    }

    fn with_standing<T>(
        &self,
        text: &str,
        trust: Trust,
        outside: Outside<'_>,
        then: impl FnOnce(Standing<'_>) -> T,
    ) -> Result<T, Invalid> {
        self.with_case(text, trust, outside, |claimed| {
            if trust == Trust::Full {
                return Ok(then(Standing::of(claimed)));
            }
            let bare_request = claimed.request.bare();
            let bare = Case::open(self, &bare_request, outside.disk)
                .map_err(|misfit| Invalid { request_id: None, cause: misfit.to_string() })?;
            Ok(then(Standing::of(&bare).with_claims(Standing::of(claimed))))
        })?
    }

    fn refuse(&self, request: &str, invalid: &Invalid, id: DecisionId) -> Decision {
        let hashed = if request.len() > self.limits.request_bytes {
            request.len().min(HASHED_WHEN_TOO_LARGE)
        } else {
            request.len()
        };
        let unread = Judged::unread(request.as_bytes().get(..hashed).unwrap_or_default());
        Decision::invalid(
            Judged { request_id: invalid.request_id.as_deref(), ..unread },
            &invalid.cause,
            id,
        )
    }
}

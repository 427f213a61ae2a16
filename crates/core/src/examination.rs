//! The one way from a request's text to a review.

use std::borrow::Cow;

use bumpalo::Bump;
use self_cell::self_cell;

use crate::assess::grants::{self, Recall};
use crate::assess::{Case, conditions, guarded, lifting, notes, objection};
use crate::checks::{self, Checked};
use crate::decision::{CheckOutcome, Decision, DecisionId, Judged, Ruling};
use crate::disk::{Disk, Finding, Lookup};
use crate::exchange::{ModelReply, Progress};
use crate::footprint::Footprint;
use crate::json::{Json, without_lone_surrogates};
use crate::judge::{self, Prompt};
use crate::policy::Policy;
use crate::policy::file::Inbox;
use crate::request::{self, Valid};
use crate::review::Review;
use crate::text::paragraph;
use crate::tier::Weight;

/// An oversized request is not hashed whole, so that it is refused quickly.
const HASHED_WHEN_TOO_LARGE: usize = 4096;
const USUAL_TREE_BYTES: usize = 3000;

/// Who wrote a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trust {
    /// The user or the runtime: every block counts.
    #[default]
    Full,
    /// The agent: all but `tool_call` can make the decision stricter, and never looser.
    TightenOnly,
}

/// What the host says of a request, whoever wrote it.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    /// Who wrote it.
    pub trust: Trust,
    /// The seconds since 1970 began.
    pub now: Option<i64>,
    /// The host will not learn the answer to a question, which must therefore promise no memory.
    pub is_answer_lost: bool,
    /// The review should have its [`Footprint`].
    pub wants_footprint: bool,
}

type Parsed<'a> = Result<Json<'a>, String>;

self_cell! {
    struct Text {
        owner: (String, Bump),
        #[covariant]
        dependent: Parsed,
    }
}

/// A request that is parsed once, with what the host has found on the disk for it so far.
pub struct Examination {
    text: Text,
    /// The request as it came, if it had half of a surrogate pair that `text` lacks.
    unmended: Option<String>,
    pub(crate) disk: Option<Disk>,
}

/// Why a request is invalid, with its id if that much could be read.
pub(crate) struct Invalid {
    request_id: Option<String>,
    pub cause: String,
}

/// Where the rules leave a case.
struct Standing<'c> {
    case: &'c Case<'c>,
    checked: Checked,
    judged: Judged<'c>,
}

impl Examination {
    /// With `sees_disk`, the gate names what the host must look up.
    pub fn new(policy: &Policy, mut request: String, sees_disk: bool) -> Self {
        let unmended = match policy.takes(&request).then(|| without_lone_surrogates(&request)) {
            Some(Cow::Owned(mended)) => Some(std::mem::replace(&mut request, mended)),
            _ => None,
        };
        let owner = (request, Bump::with_capacity(USUAL_TREE_BYTES));
        let text = Text::new(owner, |(text, arena)| request::parse(text, &policy.limits, arena));
        Examination { text, unmended, disk: sees_disk.then(Disk::default) }
    }

    /// The request's text, as it came.
    pub fn into_request(self) -> String {
        self.unmended.unwrap_or_else(|| self.text.into_owner().0)
    }

    /// Takes what the host found for each lookup. If it gave up on the last ones, no finding stands:
    /// one that is missing might have been about a link to any of the others.
    pub fn add_findings(&mut self, lookups: Vec<Lookup>, found: Vec<Option<Vec<String>>>) {
        let Some(disk) = &mut self.disk else { return };
        let (is_whole, mut found) = (found.len() == lookups.len(), found.into_iter());
        for lookup in lookups {
            disk.add(Finding { lookup, found: found.next().flatten() });
        }
        if !is_whole {
            disk.doubt_all();
        }
    }

    pub(crate) fn lookups(&self) -> Option<Progress> {
        let missing = self.disk.as_ref()?.take_missing();
        (!missing.is_empty()).then_some(Progress::LookUp(missing))
    }
}

impl Policy {
    /// Goes as far as it can: to lookups for the host to make, to a question for the judge, or to the
    /// review. `verdict` gives the judge's reply to a prompt, if there is one yet.
    pub fn examine(
        &self,
        request: &Examination,
        terms: Terms,
        id: DecisionId,
        verdict: impl FnOnce(&Prompt) -> Option<ModelReply>,
    ) -> Progress {
        let conclude = |standing: Standing<'_>| {
            request.lookups().unwrap_or_else(|| {
                let progress = standing.conclude(terms, id, verdict);
                // The prompt shows the text of scripts, which no check has needed.
                request.lookups().unwrap_or(progress)
            })
        };
        let progress = self.with_case(request, terms, |claimed| {
            // No check runs on facts that the disk may yet change.
            if let Some(lookups) = request.lookups() {
                return Ok(lookups);
            }
            if terms.trust == Trust::Full {
                return Ok(conclude(Standing::of(claimed)));
            }
            let bare_request = claimed.request.bare();
            let bare = Case::open(self, &bare_request, request.disk.as_ref())
                .map_err(|misfit| Invalid { request_id: None, cause: misfit.to_string() })?;
            Ok(conclude(Standing::of(&bare).with_claims(Standing::of(claimed))))
        });
        let refusal = |invalid| Progress::Review(self.refuse(request, &invalid, id).into());
        progress.flatten().unwrap_or_else(refusal)
    }

    /// Whether a request is within the limit on its size.
    pub fn takes(&self, request: &str) -> bool {
        request.len() <= self.limits.request_bytes
    }

    pub(crate) fn with_case<T>(
        &self,
        request: &Examination,
        terms: Terms,
        then: impl FnOnce(&Case<'_>) -> T,
    ) -> Result<T, Invalid> {
        let (text, tree) =
            (&request.text.borrow_owner().0, request.text.borrow_dependent().as_ref());
        let tree = tree.map_err(|cause| Invalid { request_id: None, cause: cause.clone() })?;
        let invalid = |misfit| Invalid {
            request_id: tree.get("request_id").and_then(|id| id.as_str()).map(String::from),
            cause: request::explain(&misfit, tree, text),
        };
        let mut valid = Valid::read(tree).map_err(invalid)?;
        valid.now = terms.now;
        // An agent must not choose a language that the person cannot read.
        valid.user.language.take_if(|_| terms.trust == Trust::TightenOnly);
        Ok(then(&Case::open(self, &valid, request.disk.as_ref()).map_err(invalid)?))
    }

    pub(crate) fn refuse(&self, request: &Examination, why: &Invalid, id: DecisionId) -> Decision {
        let (text, _) = request.text.borrow_owner();
        let most = if self.takes(text) { text.len() } else { HASHED_WHEN_TOO_LARGE };
        let unread = Judged::unread(text.as_bytes().get(..most).unwrap_or(text.as_bytes()));
        let judged = Judged { request_id: why.request_id.as_deref(), ..unread };
        Decision::invalid(judged, &why.cause, id)
    }
}

impl<'c> Standing<'c> {
    fn of(case: &'c Case<'c>) -> Self {
        Standing { case, checked: checks::run(case), judged: case.judged() }
    }

    /// `None` where the rules approve.
    fn weight(&self) -> Option<Weight> {
        self.checked.objections.iter().map(|raised| raised.weight()).max()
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

    fn conclude(
        self,
        terms: Terms,
        id: DecisionId,
        verdict: impl FnOnce(&Prompt) -> Option<ModelReply>,
    ) -> Progress {
        let Checked { objections, stage, recall } = self.checked;
        let is_grave = objection::tier_of(&objections).is_grave();
        let is_for_inbox = match self.case.policy.settings.inbox {
            Inbox::All => true,
            Inbox::Grave if is_grave => true,
            Inbox::Grave | Inbox::Rules => objections.iter().any(|raised| raised.is_for_inbox),
        };
        let is_allowable =
            terms.trust == Trust::Full && lifting::is_allowable(self.case, &objections);
        let listed = objection::listed(objections, self.case.language);
        let mut ruling = match listed.first().map(|first| (first.weight(), first.code)) {
            None => checks::approval(self.case, &recall),
            Some((Weight::Nobody, code)) => Ruling::deny(code, ""),
            Some((Weight::Person, code)) => Ruling::person(code, ""),
            Some((Weight::Judge, _)) => match judge::prompt(self.case) {
                Ok(prompt) => match verdict(&prompt) {
                    Some(reply) => judge::ruling(self.case, reply.into()),
                    None => return Progress::Judge(prompt),
                },
                Err(too_large) => too_large,
            },
        };
        let is_asked = ruling.outcome == CheckOutcome::Person;
        if ruling.outcome != CheckOutcome::Approve {
            let promise = (is_asked && !terms.is_answer_lost).then(|| recall.promise(self.case));
            let promise = promise.flatten().unwrap_or_default();
            ruling.reason = paragraph([
                &*objection::in_words(&listed, self.case.language),
                &ruling.reason,
                &promise,
            ]);
        }
        let decision = Decision::new(self.judged, stage.passed_before(), stage, ruling, id);
        Progress::Review(Review {
            remembers: if is_asked { recall.keys(self.case) } else { Vec::new() },
            is_grave,
            is_for_inbox: is_for_inbox && is_asked,
            is_allowable: is_allowable && is_asked,
            language: if is_allowable && is_asked {
                self.case.language
            } else {
                Default::default()
            },
            tests: conditions::test_news(self.case.routine()),
            runs_some_tests: conditions::runs_some_tests(self.case.routine()),
            proofs: notes::proofs(self.case),
            shows_secret: guarded::shows_secret(self.case),
            page: grants::page_after(self.case),
            tighten_only: terms.trust == Trust::TightenOnly,
            footprint: terms.wants_footprint.then(|| Footprint::of(&self.case.facts.parts).into()),
            relied_on: self.case.request.relied_on.take(),
            ..Review::new(decision, listed.into_iter().map(Into::into).collect())
        })
    }
}

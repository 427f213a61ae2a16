//! What the `gate` and `review` interfaces offer: one request at a time, with no conversation.

use bumpalo::Bump;

use crate::assess::availability::{self, ListedTool, Listing};
use crate::decision::{Decision, DecisionId, Stage};
use crate::disk::{Inquiry, Lookup};
use crate::examination::{Examination, Terms, Trust};
use crate::exchange::{Known, Progress};
use crate::judge::{self, ModelError, Prompt};
use crate::policy::Policy;
use crate::report::{FactsReport, TouchedPath};
use crate::request::{self, Caller};

/// How far the rules alone get with a request.
#[derive(Clone, Debug)]
pub enum Step {
    /// They settle it.
    Decided(Decision),
    /// Ask the model, then call [`Policy::finish`].
    Judge(Prompt),
}

impl Policy {
    /// Goes as far as what the host knows allows.
    pub fn review(&self, request: &str, trust: Trust, known: &Known, id: DecisionId) -> Progress {
        let request = self.examination(request, known);
        let terms = Terms { trust, now: known.now, ..Terms::default() };
        self.examine(&request, terms, id, |_| known.reply.clone())
    }

    /// Runs the checks and, if they leave the call open, asks `model` once.
    pub fn decide(
        &self,
        request: &str,
        trust: Trust,
        id: DecisionId,
        model: impl FnOnce(Prompt) -> Result<String, ModelError>,
    ) -> Decision {
        let (request, terms) = (self.unseen(request), Terms { trust, ..Terms::default() });
        match self.examine(&request, terms, id, |prompt| Some(model(prompt.clone()).into())) {
            Progress::Review(review) => review.decision,
            _ => Decision::internal_error(&[], "it asked for more than the verdict", id),
        }
    }

    /// The first half of [`Policy::decide`].
    pub fn begin(&self, request: &str, trust: Trust, id: DecisionId) -> Step {
        let mut asked = None;
        let decision = self.decide(request, trust, id, |prompt| {
            asked = Some(prompt);
            Err(ModelError::absent())
        });
        asked.map_or(Step::Decided(decision), Step::Judge)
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
        let request = self.unseen(request);
        let prompt = self.with_case(&request, Terms::default(), |case| {
            let refusal =
                |ruling| Decision::new(case.judged(), &[Stage::Request], Stage::Judge, ruling, id);
            judge::prompt(case).map_err(|ruling| Box::new(refusal(ruling)))
        });
        prompt.unwrap_or_else(|invalid| Err(Box::new(self.refuse(&request, &invalid, id))))
    }

    /// The paths for a host to put in `caller.resolved_paths`. An invalid request has none.
    pub fn paths(&self, request: &str) -> Vec<TouchedPath> {
        let request = Examination::new(self, request.into(), true);
        let has_paths =
            self.with_case(&request, Terms::default(), |case| case.facts.paths().next().is_some());
        let touched = |Lookup { kind, path, .. }| match kind {
            Inquiry::Path => Some(TouchedPath { path, glob: false }),
            Inquiry::Glob | Inquiry::Search => Some(TouchedPath { path, glob: true }),
            _ => None,
        };
        let disk = request.disk.filter(|_| has_paths.unwrap_or(false));
        disk.into_iter().flat_map(|disk| disk.take_missing()).filter_map(touched).collect()
    }

    /// What the gate makes of the call, or why the request is invalid.
    pub fn facts(&self, request: &str) -> Result<FactsReport, String> {
        self.with_case(&self.unseen(request), Terms::default(), FactsReport::of)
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
        let arena = Bump::new();
        let tree = request::parse(text, &self.limits, &arena)?;
        let caller =
            Caller::read(&tree).map_err(|misfit| request::explain(&misfit, &tree, text))?;
        Ok(then(&caller))
    }

    /// A request with all that the host has found for it.
    pub(crate) fn examination(&self, request: &str, known: &Known) -> Examination {
        let mut request = Examination::new(self, request.into(), known.disk.is_some());
        if let Some((disk, findings)) = request.disk.as_mut().zip(known.disk.clone()) {
            findings.into_iter().for_each(|finding| disk.add(finding));
        }
        request
    }

    /// A request whose disk the host does not see.
    fn unseen(&self, request: &str) -> Examination {
        Examination::new(self, request.into(), false)
    }
}

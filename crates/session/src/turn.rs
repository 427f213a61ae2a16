//! A call's turn before the rules, and what follows from their review.

use serde_json::value::{RawValue, to_raw_value};
use toolgate_core::{
    DecisionId, Examination, ModelError, ModelReply, Policy, Progress, Prompt, Review, Safeguard,
    Stance, Terms, Trust, Unasked,
};

use crate::action::Action;
use crate::answer::{Answer, Answered, Fate};
use crate::event::{Called, Input};
use crate::history::Fingerprint;
use crate::host::{Asks, Host, Keeps};
use crate::request::Members;
use crate::state::{OpenCall, Stage, State};
use crate::step::{Next, Paused, Stepped, fault};

/// Why the rules run.
pub enum Cause {
    Call(Called),
    Verdict(ModelReply),
    Answer(Box<Answered>),
    /// As if nobody had said anything, but it also holds for a call that has used its answer.
    Resume(Box<Answered>),
}

pub struct Turn {
    state: State,
    host: Host,
    call: OpenCall,
    cause: Cause,
    pub request: Examination,
    terms: Terms,
    id: DecisionId,
}

type Text = Box<RawValue>;

impl Turn {
    pub fn begin(
        policy: &Policy,
        mut state: State,
        &Input { ref call_id, now, host, tighten_only, .. }: &Input,
        cause: Cause,
        request: String,
        id: DecisionId,
    ) -> Result<Turn, String> {
        let has_history = host.keeps != Keeps::Nothing && policy.takes(&request);
        let members = has_history.then(|| Members::of(&request)).flatten();
        let mut call = match (&cause, state.close(call_id)) {
            (Cause::Call(called), _) => arrival(&mut state, called, members.as_ref(), &host, now),
            (_, Some(earlier)) => earlier,
            (_, None) => arrival(&mut state, &Called::default(), members.as_ref(), &host, now),
        };
        let shown = cause.answered().and_then(|answered| answered.shown.as_ref());
        call.tighten_only |= tighten_only || shown.is_some_and(|shown| shown.tighten_only);
        call.id.clone_from(call_id);
        call.tool_id = members.as_ref().map(Members::tool_id).unwrap_or_default();

        // Calls that end while the judge thinks are not this call's past.
        let results = match &call.stage {
            Stage::Judging { results, .. } => results,
            _ => state.history.results(),
        };
        let evidence = state.history.evidence(call.counts, results, host.keeps == Keeps::Answers);
        let joined = members.map(|members| members.with(&evidence, call.tighten_only));
        let request = joined.transpose().map_err(fault)?.unwrap_or(request);
        let terms = Terms {
            trust: if call.tighten_only { Trust::TightenOnly } else { Trust::Full },
            now: Some(now),
            is_answer_lost: host.loses_answer(),
            wants_footprint: host.is_hook,
        };
        let request = Examination::new(policy, request, host.sees_disk);
        Ok(Turn { state, host, call, cause, request, terms, id })
    }

    pub fn take(mut self, policy: &Policy) -> Result<Next, String> {
        let mut relied_on = None;
        let (action, stage) = match self.examine(policy) {
            Progress::LookUp(lookups) => {
                return Ok(Next::LookUp(Box::new(Paused { turn: self, lookups })));
            }
            Progress::Judge(shown) => {
                let results = self.state.history.results().to_vec();
                let stage = Stage::Judging { prompt: Fingerprint::of(&[&shown.chatml]), results };
                (Action::AskJudge(shown), Some(stage))
            }
            Progress::Review(mut review) => {
                relied_on = Some(std::mem::take(&mut review.relied_on));
                let action = self.follow(policy, review).map_err(fault)?;
                let stage = self.note(&action).map_err(fault)?;
                (action, stage)
            }
        };
        let Turn { mut state, host, call, request, .. } = self;
        if let Some(stage) = stage {
            state.open(OpenCall { stage, ..call }, &host);
        }
        let request = (host.keeps != Keeps::Nothing).then(|| {
            let whole = request.into_request();
            let relied_on = relied_on.filter(|_| policy.takes(&whole));
            relied_on.and_then(|kept| Members::of(&whole)?.with_only(&kept)).unwrap_or(whole)
        });
        Stepped::of(&state, &host, action, request)
    }

    /// The judge is not asked about a call that is the agent's to settle.
    fn examine(&self, policy: &Policy) -> Progress {
        let Turn { request, terms, id, .. } = self;
        let progress = policy.examine(request, *terms, *id, |prompt| self.verdict_on(prompt));
        if matches!(progress, Progress::Judge(_)) && self.safeguard().is_some() {
            let no_judge = |_: &Prompt| Some(Err(ModelError::absent()).into());
            if let Progress::Review(review) = policy.examine(request, *terms, *id, no_judge)
                && self.is_for_agent(policy, &review)
            {
                return Progress::Review(review);
            }
        }
        progress
    }

    /// None if the judge is yet to be asked. It has no say once a person has been.
    fn verdict_on(&self, now: &Prompt) -> Option<ModelReply> {
        match (&self.cause, &self.call.stage) {
            (Cause::Call(_), _) if self.host.has_judge => None,
            (Cause::Verdict(reply), Stage::Judging { prompt, .. }) => {
                let changed = "the policy changed while it was thinking, or the task did";
                let is_same = *prompt == Fingerprint::of(&[&now.chatml]);
                Some(if is_same { reply.clone() } else { ModelReply::Unavailable(changed.into()) })
            }
            _ => Some(Err(ModelError::absent()).into()),
        }
    }

    fn follow(&mut self, policy: &Policy, now: Review) -> serde_json::Result<Action> {
        let Some(answered) = self.cause.answered() else { return Ok(self.route(policy, now)) };
        let is_run_again = matches!(self.cause, Cause::Answer(_))
            && matches!(answered.says, Answer::Yes | Answer::Nothing);
        let held: Option<Review> = match &self.call.stage {
            Stage::Running(_) if is_run_again => None,
            Stage::Asked(held) | Stage::Cleared(held) | Stage::Running(held) => {
                Some(serde_json::from_str(held.get())?)
            }
            _ => None,
        };
        Ok(match answered.fate(held.as_ref(), now) {
            Fate::Runs(review) => {
                if self.host.keeps == Keeps::Answers && answered.says == Answer::Yes {
                    self.state.history.remember(&review.remembers);
                }
                Action::Run(review)
            }
            Fate::Refused(review) => Action::Refuse(review),
            Fate::StartsOver(now) => {
                let mut action = self.route(policy, now);
                if let Action::Refuse(refusal) = &mut action {
                    answered.explain_refusal(&mut refusal.decision);
                }
                action
            }
        })
    }

    /// What a review comes to, given what the host can do.
    fn route(&self, policy: &Policy, mut review: Review) -> Action {
        let (host, is_open) = (&self.host, is_open(&review));
        match Stance::of(&review.decision) {
            _ if host.only_watches => Action::LeaveToAgent(review),
            _ if self.is_for_agent(policy, &review) => {
                review.unasked = Some(Unasked::LeftToAgent);
                Action::LeaveToAgent(review)
            }
            Stance::Approve => Action::Run(review),
            Stance::Deny => Action::Refuse(review),
            Stance::Ask if self.is_for_inbox(&review) => Action::AskInbox(review),
            Stance::Ask if host.asks == Asks::Nobody || (host.asks == Asks::Unsure && !is_open) => {
                review.unasked = Some(Unasked::Blocked);
                Action::Refuse(review)
            }
            Stance::Ask => Action::AskPerson(review),
        }
    }

    fn is_for_inbox(&self, question: &Review) -> bool {
        self.host.has_inbox && (question.is_for_inbox || !self.host.reaches_person())
    }

    /// The gate removes no safeguard of the agent's, and adds no question about an open call that one holds.
    fn is_for_agent(&self, policy: &Policy, review: &Review) -> bool {
        let may_leave = |to| policy.may_leave(&self.request, self.terms, to);
        match Stance::of(&review.decision) {
            Stance::Approve => self.host.has_classifier,
            Stance::Ask => {
                is_open(review)
                    && !self.is_for_inbox(review)
                    && self.safeguard().is_some_and(may_leave)
            }
            Stance::Deny => false,
        }
    }

    fn safeguard(&self) -> Option<Safeguard<'_>> {
        match &self.cause {
            _ if self.host.has_classifier || self.host.has_sandbox => Some(Safeguard::Check),
            Cause::Call(Called { allow_list, .. }) if !allow_list.is_empty() => {
                Some(Safeguard::AllowList(allow_list))
            }
            _ => None,
        }
    }

    /// Puts the action in the history, and gives the call's next stage unless its life is over.
    fn note(&mut self, action: &Action) -> serde_json::Result<Option<Stage>> {
        let (host, history) = (&self.host, &mut self.state.history);
        let Some(review) = action.review().filter(|_| host.keeps != Keeps::Nothing) else {
            return Ok(None);
        };
        if let Some(page) = review.page.as_ref().filter(|_| !matches!(action, Action::Refuse(_))) {
            history.see_page(page);
        }
        let kept = |stage: fn(Text) -> Stage| to_raw_value(review).map(stage);
        let stage = match (action, host.asks) {
            (Action::Refuse(_), _) => {
                history.see_refusal(&self.call.tool_id, &review.decision, host.is_hook);
                return Ok(None);
            }
            (Action::AskInbox(_), _) | (Action::AskPerson(_), Asks::Person) => {
                return kept(Stage::Asked).map(Some);
            }
            (Action::AskPerson(_), Asks::Agent) => Stage::AskedByAgent {
                decision_id: review.decision.decision_id.clone(),
                remembers: review.remembers.clone(),
            },
            (Action::Run(_), _) if self.cause.answered().is_some() => kept(Stage::Running)?,
            (Action::Run(_), _) if !host.is_hook => kept(Stage::Cleared)?,
            _ => Stage::Gone,
        };
        // Of a call that the agent asks about, only its end tells whether it has run.
        self.call.shows_secret = review.shows_secret;
        history.has_seen_secret |= review.shows_secret && matches!(action, Action::Run(_));
        if let Some(news) = review.tests {
            history.tests.before_call(
                Fingerprint::of(&[&self.call.id]),
                news,
                review.runs_some_tests,
            );
        }
        if let Some(proofs) = review.proofs.clone() {
            history.proven.before_call(Fingerprint::of(&[&self.call.id]), proofs);
        }
        Ok(Some(stage))
    }
}

impl Cause {
    fn answered(&self) -> Option<&Answered> {
        match self {
            Cause::Answer(answered) | Cause::Resume(answered) => Some(answered),
            Cause::Call(_) | Cause::Verdict(_) => None,
        }
    }
}

/// A question that a yes would not settle for good comes from the user's own words, such as a note,
/// and the agent knows nothing of those.
fn is_open(question: &Review) -> bool {
    !question.is_grave && !question.remembers.is_empty()
}

/// A call is counted as it comes, so that calls side by side and refused ones make a loop too.
fn arrival(
    state: &mut State,
    called: &Called,
    request: Option<&Members<'_>>,
    host: &Host,
    now: i64,
) -> OpenCall {
    let Some(identity) = request.map(Members::identity) else { return OpenCall::default() };
    let subagent = called.subagent.as_deref();
    if !host.is_hook {
        state.history.see_time(now);
    }
    if !called.is_counted {
        state.history.see_call(subagent, identity.clone());
    }
    let counts = state.history.counts(subagent);
    OpenCall { identity, counts, params: called.params.clone(), ..OpenCall::default() }
}

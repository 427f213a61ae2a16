//! One request's way from the gate, past the judge or a person, into the store.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use toolgate_core::{Code, Listing, Prompt, Review, Stance};
use toolgate_sandbox::{AsyncModel, ModelClient, Step};
use toolgate_session::Event;
use toolgate_store::HTTP_DOOR;
use toolgate_store::entry::{Entry, Involvement};

use crate::access::{Access, Asker};
use crate::storing::{Decided, OpenApproval, Unstored};
use crate::tenant::TenantGate;
use crate::{Ground, Refusal, Served};

enum Begun {
    Settled(Box<Unstored>),
    /// With the prompt, and the state that the verdict goes on from.
    ForJudge(ModelClient, (Prompt, String)),
}

/// Jobs hold it too, so the request counts against its tenant for as long as any of it is in memory.
pub(crate) struct Submission {
    pub access: Access,
    pub request: String,
}

impl Asker {
    /// Decides a request. If that takes a person, it waits for their answer for up to `wait`.
    pub async fn decide(self, request: String, wait: Duration) -> Served<Decided> {
        let submission = Arc::new(Submission { access: self.0, request });
        let decided = submission.decide().await?;
        match &decided.approval {
            Some(open)
                if !wait.is_zero() && !submission.access.stays_pending(&open.id, wait).await? =>
            {
                submission.use_approval(&open.id).await
            }
            _ => Ok(decided),
        }
    }

    /// Decides a request by the answer to the approval `id`, and waits for that for up to `wait`.
    pub async fn decide_by_approval(
        self,
        request: String,
        id: &str,
        wait: Duration,
    ) -> Served<Decided> {
        if !wait.is_zero() {
            self.0.stays_pending(id, wait).await?;
        }
        Arc::new(Submission { access: self.0, request }).use_approval(id).await
    }

    /// Stores the deny for a request that could not be read. A flood must not fill the store, so a
    /// refusal for being past a limit comes back as it is.
    pub async fn refuse(self, refusal: Refusal) -> Served<Decided> {
        if refusal.ground == Ground::Throttled {
            return Err(refusal);
        }
        let submission = Submission { access: self.0, request: String::new() };
        let Access { service, tenant, .. } = &submission.access;
        let loaded = tenant.loaded(service).await?;
        let refused = submission.prepare(&loaded, refusal.to_review(), None, Involvement::None)?;
        submission.access.store(refused).await
    }

    /// Every tool, with whether it may be used. `caller` is the JSON of a request's `caller` block.
    pub async fn tools(&self, caller: String) -> Served<Listing> {
        let Access { service, tenant, .. } = &self.0;
        let gate = self.0.gate(&*tenant.loaded(service).await?);
        let list = move || match gate.tools(&caller) {
            Err(toolgate_sandbox::Error::Input(cause)) => Ok(Err(Ground::Invalid.because(cause))),
            listing => Ok(Ok(listing?)),
        };
        tenant.run(service, list, |_| false).await?
    }
}

pub(crate) fn has_failed(review: &Review) -> bool {
    Code::of(&review.decision) == Some(Code::InternalError)
}

impl Submission {
    async fn decide(self: &Arc<Self>) -> Served<Decided> {
        let start = Instant::now();
        let Access { service, tenant, .. } = &self.access;
        let begin = self.job(tenant.loaded(service).await?, |this, loaded| {
            let gate = this.access.gate(loaded);
            let review = match &loaded.model {
                None => gate.review_by_rules(&this.request),
                Some(model) => match gate.review(&this.request) {
                    Step::Decided(review) => review,
                    Step::Judge(pending) => {
                        return Ok(Begun::ForJudge(model.clone(), pending.into_parts()));
                    }
                },
            };
            Ok(Begun::Settled(this.prepare_to_ask(loaded, review, None)?.into()))
        });
        let is_failure = |begun: &Begun| matches!(begun, Begun::Settled(done) if has_failed(&done.decided.review));
        let unstored = match tenant.run(service, begin, is_failure).await? {
            Begun::Settled(unstored) => *unstored,
            Begun::ForJudge(model, (prompt, state)) => {
                Box::pin(self.judge(model, prompt, state)).await?
            }
        };
        let decided = self.access.store(unstored).await?;
        service.metrics.decision_seconds.observe(start.elapsed().as_secs_f64());
        Ok(decided)
    }

    /// Holds no gate while the model thinks, so the gate can be unloaded meanwhile, and a policy that
    /// was put meanwhile counts.
    async fn judge(
        self: &Arc<Self>,
        model: ModelClient,
        prompt: Prompt,
        state: String,
    ) -> Result<Unstored> {
        let Access { service, tenant, .. } = &self.access;
        let asked = Instant::now();
        let reply = model.complete_async(&prompt).await;
        service.metrics.model_seconds.observe(asked.elapsed().as_secs_f64());
        let finish = self.job(tenant.loaded(service).await?, move |this, loaded| {
            let (text, verdict) = (reply.clone().ok(), Event::Verdict(reply.into()));
            let review = this.access.gate(loaded).review_after(&state, verdict, &this.request);
            this.prepare_to_ask(loaded, review, text.as_deref())
        });
        tenant.run(service, finish, |done| has_failed(&done.decided.review)).await
    }

    /// `work`, with what it needs to run on another thread.
    pub(crate) fn job<T, Work>(
        self: &Arc<Self>,
        loaded: Arc<TenantGate>,
        work: Work,
    ) -> impl FnOnce() -> T + use<T, Work>
    where
        Work: FnOnce(&Submission, &TenantGate) -> T,
    {
        let this = self.clone();
        move || work(&this, &loaded)
    }

    /// As [`Self::prepare`], and opens an approval if the review needs a person.
    fn prepare_to_ask(
        &self,
        loaded: &TenantGate,
        review: Review,
        model_reply: Option<&str>,
    ) -> Result<Unstored> {
        let is_question = Stance::of(&review.decision) == Stance::Ask;
        let involvement = if is_question { self.access.question() } else { Involvement::None };
        self.prepare(loaded, review, model_reply, involvement)
    }

    pub(crate) fn prepare(
        &self,
        loaded: &TenantGate,
        review: Review,
        model_reply: Option<&str>,
        involvement: Involvement<'_>,
    ) -> Result<Unstored> {
        let entry = Entry {
            tenant: &self.access.tenant.id,
            key_id: Some(&self.access.key.id),
            tighten_only: self.access.is_agent(),
            policy_version: Some(loaded.policy_version),
            policy_digest: &loaded.policy_digest,
            model_reply,
            involvement,
            ..Entry::new(HTTP_DOOR, &self.request, &review)
        };
        let entry = entry.prepare()?;
        let approval = OpenApproval::opened_by(&entry, involvement);
        Ok(Unstored { decided: Decided { review, approval }, entry })
    }
}

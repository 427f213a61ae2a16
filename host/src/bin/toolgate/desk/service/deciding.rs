//! One request's way from the gate, past the judge or a person, into the store.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use toolgate::{AsyncModel, Listing, ModelClient, Prompt, Review};
use toolgate_core::{Code, Stance};

use super::access::{Access, Asker};
use super::tenant::Loaded;
use super::{Ground, Refusal, Served, by_approval};
use crate::desk::approval::review_again;
use crate::desk::deciding::{self, Begun, Reviewed};
use crate::store::HTTP_DOOR;
use crate::store::entry::{Entry, Prepared};
use crate::store::record::{Detail, Record, StoredStance};
use crate::store::time::Time;
use crate::terminal::print_error;

/// A review that is in the store.
pub struct Decided {
    pub review: Review,
    /// The approval that a person is being asked for.
    pub approval: Option<OpenApproval>,
}

pub struct OpenApproval {
    pub id: String,
    pub expires_at: Time,
}

/// A review that is ready to be stored, and must not be returned until it is.
struct Unstored {
    decided: Decided,
    entry: Prepared,
}

enum Progress {
    Settled(Box<Unstored>),
    ForJudge(ModelClient, Prompt),
}

/// Jobs hold it too, so the request counts against its tenant for as long as any of it is in memory.
struct Submission {
    access: Access,
    request: String,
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
        submission.store(submission.prepare(&loaded, refusal.to_review().into(), None)?).await
    }

    /// Every tool, with whether it may be used. `caller` is the JSON of a request's `caller` block.
    pub async fn tools(&self, caller: String) -> Served<Listing> {
        let Access { service, tenant, .. } = &self.0;
        let gate = self.0.gate(&*tenant.loaded(service).await?);
        let list = move || match gate.tools(&caller) {
            Err(toolgate::Error::Input(cause)) => Ok(Err(Ground::Invalid.because(cause))),
            listing => Ok(Ok(listing?)),
        };
        tenant.run(service, list, |_| false).await?
    }
}

fn has_failed(review: &Review) -> bool {
    Code::of(&review.decision) == Some(Code::InternalError)
}

impl Submission {
    async fn decide(self: &Arc<Self>) -> Served<Decided> {
        let start = Instant::now();
        let Access { service, tenant, .. } = &self.access;
        let begin = self.job(tenant.loaded(service).await?, |this, loaded| {
            let gate = this.access.gate(loaded);
            let reviewed = match &loaded.model {
                None => deciding::by_rules(&gate, &this.request).into(),
                Some(model) => match deciding::begin(&gate, &this.request) {
                    Begun::Settled(reviewed) => *reviewed,
                    Begun::Open(prompt) => return Ok(Progress::ForJudge(model.clone(), prompt)),
                },
            };
            Ok(Progress::Settled(this.prepare_to_ask(loaded, reviewed)?.into()))
        });
        let is_failure = |progress: &Progress| matches!(progress, Progress::Settled(done) if has_failed(&done.decided.review));
        let unstored = match tenant.run(service, begin, is_failure).await? {
            Progress::Settled(unstored) => *unstored,
            Progress::ForJudge(model, prompt) => Box::pin(self.judge(model, prompt)).await?,
        };
        let decided = self.store(unstored).await?;
        service.metrics.decision_seconds.observe(start.elapsed().as_secs_f64());
        Ok(decided)
    }

    /// Holds no gate while the model thinks, so the gate can be unloaded meanwhile, and a policy that
    /// was put meanwhile counts.
    async fn judge(self: &Arc<Self>, model: ModelClient, prompt: Prompt) -> Result<Unstored> {
        let Access { service, tenant, .. } = &self.access;
        let asked = Instant::now();
        let reply = model.complete_async(&prompt).await;
        service.metrics.model_seconds.observe(asked.elapsed().as_secs_f64());
        let finish = self.job(tenant.loaded(service).await?, move |this, loaded| {
            let gate = this.access.gate(loaded);
            this.prepare_to_ask(loaded, deciding::finish(&gate, &this.request, &prompt, reply))
        });
        tenant.run(service, finish, |done| has_failed(&done.decided.review)).await
    }

    /// Decides by a person's answer, unless the rules that are now in force refuse the call outright.
    async fn use_approval(self: &Arc<Self>, id: &str) -> Served<Decided> {
        let Access { service, tenant, key, .. } = &self.access;
        // A wait may have outlasted the key or the policy.
        if !service.directory.is_live(key).await? {
            return Err(Ground::NoKey.because("the key was revoked"));
        }
        let loaded = tenant.loaded(service).await?;
        let rules = self.job(loaded.clone(), |this, loaded| {
            Ok(review_again(&this.access.gate(loaded), &this.request))
        });
        let now = tenant.run(service, rules, has_failed).await?;
        let prepare = |review: Review| {
            let job =
                self.job(loaded.clone(), |this, loaded| this.prepare(loaded, review.into(), None));
            tenant.run(service, job, |_| false)
        };
        if Stance::of(&now.decision) == Stance::Deny {
            return self.store(prepare(now).await?).await;
        }
        loop {
            let record = self.access.approval(id, Detail::Brief).await?;
            let mut unstored = prepare(by_approval::review(&now, record.as_ref())).await?;
            match Stance::of(&unstored.decided.review.decision) {
                Stance::Approve => {
                    let used = service.store.use_approval(&tenant.id, id, unstored.entry).await;
                    if used.inspect_err(print_error).map_err(|_| self.not_stored())? {
                        return Ok(self.counted(unstored.decided));
                    }
                    // It has just been used or has just expired, which the next reading will show.
                    continue;
                }
                Stance::Ask => unstored.decided.approval = record.and_then(OpenApproval::of),
                Stance::Deny => {}
            }
            return self.store(unstored).await;
        }
    }

    /// `work`, with what it needs to run on another thread.
    fn job<T, Work>(
        self: &Arc<Self>,
        loaded: Arc<Loaded>,
        work: Work,
    ) -> impl FnOnce() -> T + use<T, Work>
    where
        Work: FnOnce(&Submission, &Loaded) -> T,
    {
        let this = self.clone();
        move || work(&this, &loaded)
    }

    /// As [`Self::prepare`], and opens an approval if the review needs a person.
    fn prepare_to_ask(&self, loaded: &Loaded, reviewed: Reviewed) -> Result<Unstored> {
        let expires_at = (Stance::of(&reviewed.review.decision) == Stance::Ask).then(|| {
            let seconds = self.access.tenant.config().settings.limits.approval_seconds();
            Time(Time::now().0 + i64::from(seconds) * 1000)
        });
        self.prepare(loaded, reviewed, expires_at)
    }

    fn prepare(
        &self,
        loaded: &Loaded,
        Reviewed { review, model_reply }: Reviewed,
        approval_expires_at: Option<Time>,
    ) -> Result<Unstored> {
        let entry = Entry {
            tenant: &self.access.tenant.id,
            door: HTTP_DOOR,
            key_id: Some(&self.access.key.id),
            tighten_only: self.access.is_agent(),
            request: &self.request,
            review: &review,
            policy_version: Some(loaded.policy_version),
            policy_digest: &loaded.policy_digest,
            model_reply: model_reply.as_deref(),
            approval_expires_at,
        };
        let entry = entry.prepare()?;
        let approval =
            approval_expires_at.map(|expires_at| OpenApproval { id: entry.id.clone(), expires_at });
        Ok(Unstored { decided: Decided { review, approval }, entry })
    }

    async fn store(&self, Unstored { decided, entry }: Unstored) -> Served<Decided> {
        self.access.service.journal.append(entry).await.map_err(|_| self.not_stored())?;
        Ok(self.counted(decided))
    }

    fn counted(&self, decided: Decided) -> Decided {
        let Access { service, tenant, .. } = &self.access;
        service.metrics.count_decision(&tenant.id, StoredStance::of(&decided.review.decision));
        decided
    }

    fn not_stored(&self) -> Refusal {
        self.access.service.metrics.store_failures.inc();
        Ground::Unavailable.because("the decision could not be stored")
    }
}

impl OpenApproval {
    fn of(record: Record) -> Option<OpenApproval> {
        Some(OpenApproval { expires_at: record.approval?.expires_at?, id: record.id })
    }
}

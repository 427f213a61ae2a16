//! One call's way from the gate, past the judge or a person, into the store.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::http::StatusCode;
use serde::Serialize;
use toolgate::{AsyncModel, Decision, Gate, ModelClient, ModelError, Prompt, Step};
use utoipa::ToSchema;

use super::access::Access;
use super::error::{ApiError, ApiResult};
use crate::desk::service::overrule::{self, APPROVAL_PENDING};
use crate::desk::service::tenant::Loaded;
use crate::store::HTTP_DOOR;
use crate::store::entry::{Entry, Prepared};
use crate::store::record::{DecisionSchema, Detail, Outcome, Status};
use crate::store::time::Time;

#[derive(Serialize, ToSchema)]
pub struct Answer {
    #[serde(flatten)]
    #[schema(value_type = DecisionSchema)]
    pub decision: Decision,
    /// Present when a person is being asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<OpenApproval>,
}

#[derive(Serialize, ToSchema)]
pub struct OpenApproval {
    pub id: String,
    pub expires_at: Time,
}

/// A decision that is ready to be stored, and not yet to be returned.
struct Unstored {
    answer: Answer,
    entry: Prepared,
}

enum Begun {
    Settled(Box<Unstored>),
    Judge(ModelClient, Prompt),
}

/// Jobs hold it too, so the request counts against its tenant for as long as any of it is in memory.
pub struct Call {
    access: Access,
    request: String,
}

impl Access {
    pub fn gate(&self, loaded: &Loaded) -> Gate {
        if self.is_agent() { loaded.gate.tighten_only() } else { loaded.gate.clone() }
    }
}

fn has_failed(decision: &Decision) -> bool {
    decision.code == "internal_error"
}

fn no_judge(why: &str) -> Result<String, ModelError> {
    Err(ModelError::Unavailable(why.into()))
}

impl Call {
    pub fn new(access: Access, request: String) -> Arc<Self> {
        Arc::new(Call { access, request })
    }

    pub async fn decide(self: &Arc<Self>) -> ApiResult<Answer> {
        let start = Instant::now();
        let Access { service, tenant, .. } = &self.access;
        let begin = self.job(tenant.loaded(service).await?, |call, loaded| {
            let decision = match (call.begin(loaded), &loaded.model) {
                (Step::Decided(decision), _) => decision,
                (Step::Judge(pending), None) => pending.finish(no_judge("no model is set up")),
                (Step::Judge(pending), Some(model)) => {
                    return Ok(Begun::Judge(model.clone(), pending.prompt().clone()));
                }
            };
            Ok(Begun::Settled(call.prepare(loaded, decision, None, true)?.into()))
        });
        let is_failure = |begun: &Begun| matches!(begun, Begun::Settled(done) if has_failed(&done.answer.decision));
        let unstored = match tenant.run(service, begin, is_failure).await? {
            Begun::Settled(unstored) => *unstored,
            Begun::Judge(model, prompt) => Box::pin(self.judge(model, prompt)).await?,
        };
        let answer = self.store(unstored).await?;
        service.metrics.decision_seconds.observe(start.elapsed().as_secs_f64());
        Ok(answer)
    }

    /// Holds no gate while the model thinks. The call then begins again, so that the gate can be
    /// unloaded meanwhile, and a policy that was put meanwhile counts.
    async fn judge(self: &Arc<Self>, model: ModelClient, prompt: Prompt) -> Result<Unstored> {
        let Access { service, tenant, .. } = &self.access;
        let asked = Instant::now();
        let reply = model.complete_async(&prompt).await;
        service.metrics.model_seconds.observe(asked.elapsed().as_secs_f64());
        let finish = self.job(tenant.loaded(service).await?, move |call, loaded| {
            let text = reply.as_ref().ok().cloned();
            let decision = match call.begin(loaded) {
                Step::Decided(decision) => decision,
                Step::Judge(pending) if pending.prompt().chatml == prompt.chatml => {
                    pending.finish(reply)
                }
                Step::Judge(pending) => {
                    pending.finish(no_judge("the policy changed while it was thinking"))
                }
            };
            call.prepare(loaded, decision, text.as_deref(), true)
        });
        tenant.run(service, finish, |done| has_failed(&done.answer.decision)).await
    }

    fn begin(&self, loaded: &Loaded) -> Step {
        self.access.gate(loaded).begin(&self.request)
    }

    /// Stores the deny for a request that could not be read.
    pub async fn refuse(&self, decision: Decision) -> ApiResult<Answer> {
        let loaded = self.access.tenant.loaded(&self.access.service).await?;
        self.store(self.prepare(&loaded, decision, None, false)?).await
    }

    pub async fn stays_pending(&self, id: &str, wait: Duration) -> Result<bool> {
        self.access.service.stays_pending(&self.access.tenant.id, id, wait).await
    }

    /// Decides by a person's answer, unless the rules in force by then refuse the call outright.
    pub async fn use_approval(self: &Arc<Self>, id: &str, wait: Duration) -> ApiResult<Answer> {
        let Access { service, tenant, .. } = &self.access;
        let read = async || {
            let record = service.store.record(&tenant.id, id, Detail::Brief).await;
            record.map(|record| record.filter(|record| self.access.sees_approval(record)))
        };
        if !wait.is_zero() && read().await?.is_some() {
            self.stays_pending(id, wait).await?;
        }
        // The wait may have outlasted the key or the policy.
        if !service.directory.is_live(&self.access.key).await? {
            return Err(ApiError::new(StatusCode::UNAUTHORIZED, "the key was revoked"));
        }
        let loaded = tenant.loaded(service).await?;
        let rules = self.job(loaded.clone(), |call, loaded| match call.begin(loaded) {
            Step::Decided(decision) => Ok(decision),
            Step::Judge(pending) => Ok(pending.finish(no_judge("a person was asked"))),
        });
        let mut decision = tenant.run(service, rules, has_failed).await?;
        let mut still_open = None;
        if Outcome::of(&decision) != Outcome::Denied {
            let mut record = read().await?;
            let is_approved =
                record.as_ref().and_then(|record| record.status()) == Some(Status::Approved);
            let is_ours = is_approved
                && service.store.use_approval(&tenant.id, id, &decision.call_digest).await?;
            if is_approved && !is_ours {
                record = read().await?;
            }
            decision = overrule::by_approval(&decision.into(), record.as_ref(), is_ours);
            let expires_at = record.and_then(|record| record.approval?.expires_at);
            still_open = expires_at.filter(|_| decision.code == APPROVAL_PENDING);
        }
        let prepare =
            self.job(loaded.clone(), |call, loaded| call.prepare(loaded, decision, None, false));
        let answer = self.store(tenant.run(service, prepare, |_| false).await?).await?;
        Ok(Answer {
            approval: still_open.map(|expires_at| OpenApproval { id: id.into(), expires_at }),
            ..answer
        })
    }

    /// `work`, with what it needs to run on another thread.
    fn job<T, Work>(
        self: &Arc<Self>,
        loaded: Arc<Loaded>,
        work: Work,
    ) -> impl FnOnce() -> T + use<T, Work>
    where
        Work: FnOnce(&Call, &Loaded) -> T,
    {
        let call = self.clone();
        move || work(&call, &loaded)
    }

    fn prepare(
        &self,
        loaded: &Loaded,
        decision: Decision,
        reply: Option<&str>,
        may_ask: bool,
    ) -> Result<Unstored> {
        let Access { tenant, key, .. } = &self.access;
        let lifetime = || i64::from(tenant.config().settings.limits.approval_seconds()) * 1000;
        let asks = may_ask && Outcome::of(&decision) == Outcome::Asked;
        let expires_at = asks.then(|| Time(Time::now().0 + lifetime()));
        let entry = Entry {
            tenant: &tenant.id,
            door: HTTP_DOOR,
            key_id: Some(&key.id),
            tighten_only: self.access.is_agent(),
            request: &self.request,
            review: &decision.clone().into(),
            policy_version: Some(loaded.policy_version),
            policy_digest: &loaded.policy_digest,
            model_reply: reply,
            approval_expires_at: expires_at,
        };
        let entry = entry.prepare()?;
        let approval =
            expires_at.map(|expires_at| OpenApproval { id: entry.id.clone(), expires_at });
        Ok(Unstored { answer: Answer { decision, approval }, entry })
    }

    async fn store(&self, Unstored { answer, entry }: Unstored) -> ApiResult<Answer> {
        let Access { service, tenant, .. } = &self.access;
        if let Err(error) = service.journal.append(entry).await {
            service.metrics.store_failures.inc();
            return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, error));
        }
        service.metrics.count_decision(&tenant.id, Outcome::of(&answer.decision));
        Ok(answer)
    }
}

//! A caller comes back with its request, for a person's answer.

use std::sync::Arc;

use toolgate_core::{Code, Review};
use toolgate_session::{Answer, Answered, Approval, Event};
use toolgate_store::HTTP_DOOR;
use toolgate_store::entry::Involvement;
use toolgate_store::record::{Detail, Record};

use crate::access::Access;
use crate::deciding::{Submission, has_failed};
use crate::storing::{Decided, Unstored};
use crate::{Ground, Served, log_failure};

impl Submission {
    /// Decides by a person's answer, unless the rules that are now in force refuse the call outright.
    /// A reply that only repeats what the log says is not stored.
    pub(crate) async fn use_approval(self: &Arc<Self>, id: &str) -> Served<Decided> {
        let access @ Access { service, tenant, key, .. } = &self.access;
        // A wait may have outlasted the key or the policy.
        if !service.directory.is_live(key).await? {
            return Err(Ground::NoKey.because("the key was revoked, or has expired"));
        }
        let loaded = tenant.loaded(service).await?;
        let prepare = |review: Review, question: Option<Arc<Record>>| {
            let job = self.job(loaded.clone(), move |this, loaded| {
                this.prepare(
                    loaded,
                    review,
                    None,
                    question.as_deref().map_or(Involvement::None, Involvement::Collects),
                )
            });
            tenant.run(service, job, |_| false)
        };
        let stored = |outcome: anyhow::Result<bool>| {
            outcome.inspect_err(log_failure).map_err(|_| access.not_stored())
        };
        loop {
            // The service has not itself seen that a laptop's question shows the call that it names.
            let question =
                access.approval(id, Detail::Brief).await?.filter(|one| one.door == HTTP_DOOR);
            let answer = Event::Answer(answer_in(question.as_ref()).into());
            let rules = self.job(loaded.clone(), |this, loaded| {
                Ok(this.access.gate(loaded).review_after("", answer, &this.request))
            });
            let review = tenant.run(service, rules, has_failed).await?;
            match (Code::of(&review.decision), question.map(Arc::new)) {
                (Some(Code::ApprovalPending), Some(question)) => {
                    return Ok(Decided::repeating(review, &question));
                }
                (Some(Code::HumanApproved), question) => {
                    let Unstored { decided, entry } = prepare(review, question).await?;
                    // Otherwise it has just been used or has just expired, which the next reading shows.
                    if stored(service.store.use_approval(&tenant.id, id, Some(entry)).await)? {
                        return Ok(access.counted(decided));
                    }
                }
                (Some(Code::HumanDenied), Some(question)) => {
                    let Unstored { decided, entry } =
                        prepare(review, Some(question.clone())).await?;
                    if stored(service.store.collect_denial(&tenant.id, id, entry).await)? {
                        return Ok(access.counted(decided));
                    }
                    return Ok(Decided::repeating(decided.review, &question));
                }
                // The yes must not look as if it were still to be used, nor outlast the rule that refused it.
                (Some(Code::HardDeny), Some(question))
                    if question.review.decision.call_digest == review.decision.call_digest =>
                {
                    service.store.end_approval(&tenant.id, id).await?;
                    return access.store(prepare(review, None).await?).await;
                }
                _ => return access.store(prepare(review, None).await?).await,
            }
        }
    }
}

fn answer_in(question: Option<&Record>) -> Answered {
    let answered = |record: &Record| {
        let stored = record.approval.as_ref()?;
        let approval =
            Approval { id: record.id.clone(), comment: stored.comment.clone(), link: None };
        let (says, shown) = (stored.status.into(), Some(record.shown()));
        Some(Answered { says, approval: Some(approval), shown })
    };
    question.and_then(answered).unwrap_or(Answered { says: Answer::Unknown, ..Answered::default() })
}

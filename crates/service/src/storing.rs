//! A review's last step, into the store.

use serde::Serialize;
use toolgate_core::Review;
use toolgate_store::entry::{Involvement, Prepared};
use toolgate_store::record::{Record, StoredStance};
use toolgate_store::time::Time;
use utoipa::ToSchema;

use crate::http::schemas;
use crate::{Access, Ground, Refusal, Served};

const STORING_ATTEMPTS: usize = 3;

// A review that is in the store. A doc comment here would be a part of the API's document.
#[derive(Serialize, ToSchema)]
#[schema(as = Answer)]
pub struct Decided {
    #[serde(flatten)]
    #[schema(value_type = schemas::Decision)]
    pub review: Review,
    /// Present when a person is being asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<OpenApproval>,
}

#[derive(Serialize, ToSchema)]
pub struct OpenApproval {
    pub id: String,
    #[schema(value_type = schemas::Time)]
    pub expires_at: Time,
}

/// A review that is ready to be stored, and must not be returned until it is.
pub struct Unstored {
    pub decided: Decided,
    pub entry: Prepared,
}

impl Access {
    /// The part of a record that opens an approval now.
    pub fn question(&self) -> Involvement<'static> {
        let config = self.tenant.config();
        let end = Time::after(config.settings.limits.approval_time());
        let expires_at = end.min(self.key.expires_at.unwrap_or(end));
        Involvement::Question { expires_at, is_announced: config.live_webhook().is_some() }
    }

    /// A question that is pending already is not stored again: its approval is given instead.
    pub async fn store(&self, Unstored { decided, entry }: Unstored) -> Served<Decided> {
        let Access { service, tenant, .. } = self;
        let Some(occasion) = entry.occasion.clone() else {
            self.append(entry).await?;
            return Ok(self.counted(decided));
        };
        // The pending one may be answered between the two steps.
        for _ in 0..STORING_ATTEMPTS {
            if self.append(entry.clone()).await? {
                service.new_question.notify_one();
                return Ok(self.counted(decided));
            }
            if let Some(pending) = service.store.pending_question(&tenant.id, &occasion).await? {
                return Ok(Decided::repeating(decided.review, &pending));
            }
        }
        Err(self.not_stored())
    }

    /// False if another record stands for it.
    pub async fn append(&self, entry: Prepared) -> Served<bool> {
        // A call may have waited for its judge meanwhile.
        if self.tenant.is_removed() {
            return Err(Refusal::not_found("tenant"));
        }
        self.service.journal.append(entry).await.ok_or_else(|| self.not_stored())
    }

    pub fn counted(&self, decided: Decided) -> Decided {
        let stance = StoredStance::of(&decided.review.decision);
        self.service.metrics.count_decision(&self.tenant.id, stance);
        decided
    }

    pub fn not_stored(&self) -> Refusal {
        self.service.metrics.store_failures.inc();
        Ground::Unavailable.because("the decision could not be stored")
    }
}

impl Decided {
    /// For a review that says nothing new of `question`, and so is not stored. It takes the id by which
    /// the question is found in the log.
    pub fn repeating(mut review: Review, question: &Record) -> Decided {
        review.decision.decision_id.clone_from(&question.review.decision.decision_id);
        let approval = OpenApproval::of(question).filter(|_| review.decision.needs_human);
        Decided { review, approval }
    }
}

impl OpenApproval {
    pub fn of(record: &Record) -> Option<OpenApproval> {
        let expires_at = record.approval.as_ref()?.expires_at?;
        Some(OpenApproval { id: record.id.clone(), expires_at })
    }

    pub fn opened_by(entry: &Prepared, involvement: Involvement<'_>) -> Option<OpenApproval> {
        let Involvement::Question { expires_at, .. } = involvement else { return None };
        Some(OpenApproval { id: entry.id.clone(), expires_at })
    }
}

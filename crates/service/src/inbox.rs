//! Approvals: listing them, answering them, and waiting for an answer.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep_until};
use toolgate_store::approvals::{Answer, SignedAnswer};
use toolgate_store::record::{Detail, Record, Status};

use crate::access::{Access, Approver, Party};
use crate::refusal::check_length;
use crate::{Ground, Refusal, Served};

/// How soon a caller learns of an answer that another replica took.
const ANSWER_POLL: Duration = Duration::from_millis(400);
const LONGEST_COMMENT: usize = 1000;

impl Approver {
    /// Those that expire soonest come first.
    pub async fn pending_approvals(&self, limit: u32) -> Served<Vec<Record>> {
        Ok(self.0.service.store.pending_approvals(&self.0.tenant.id, limit).await?)
    }

    /// Of several answers to one approval, only the first counts.
    pub async fn answer(&self, id: &str, answer: Answer, comment: Option<&str>) -> Served<Record> {
        let Access { service, tenant, .. } = &self.0;
        let comment = comment.map(str::trim).filter(|text| !text.is_empty());
        check_length("comment", comment.unwrap_or_default(), LONGEST_COMMENT)?;
        let signed = SignedAnswer { answer, by: &self.0.signature(), comment };
        let has_won = service.store.answer(&tenant.id, id, signed).await?;
        let record = self.0.approval(id, Detail::Brief).await?.ok_or_else(no_such_approval)?;
        if !has_won {
            let status = record.status().map_or("answered", Status::as_str);
            let by = record.approval.and_then(|approval| approval.answered_by);
            let by = by.map(|key| format!(", and {key} answered it")).unwrap_or_default();
            let message = format!("the approval is no longer pending: it is {status}{by}");
            return Err(Ground::Conflict.because(message));
        }
        tracing::info!(approval = id, approved = answer == Answer::Yes, "question answered");
        // This fails only if nobody is waiting.
        service.answers.send(id.into()).ok();
        Ok(record)
    }
}

impl Party {
    /// The approval's record with its request, once it is answered or `wait` is over.
    pub async fn approval(&self, id: &str, wait: Duration) -> Served<Record> {
        if !wait.is_zero() {
            self.0.stays_pending(id, wait).await?;
        }
        self.0.approval(id, Detail::Whole).await?.ok_or_else(no_such_approval)
    }
}

fn no_such_approval() -> Refusal {
    Refusal::not_found("approval")
}

impl Access {
    /// None also for an approval that this key may not see.
    pub(crate) async fn approval(&self, id: &str, detail: Detail) -> Result<Option<Record>> {
        let record = self.service.store.record(&self.tenant.id, id, detail).await?;
        Ok(record.filter(|record| self.sees_approval(record)))
    }

    /// Waits while the approval is pending, and says whether it still is.
    pub(crate) async fn stays_pending(&self, id: &str, wait: Duration) -> Result<bool> {
        let deadline = Instant::now() + wait;
        let mut answers = self.service.answers.subscribe();
        loop {
            let record = self.approval(id, Detail::Brief).await?;
            if record.and_then(|record| record.status()) != Some(Status::Pending) {
                return Ok(false);
            }
            if Instant::now() >= deadline {
                return Ok(true);
            }
            let answered_here =
                async { while answers.recv().await.is_ok_and(|answered| *answered != *id) {} };
            tokio::select! {
                () = answered_here => {}
                () = sleep_until(deadline.min(Instant::now() + ANSWER_POLL)) => {}
                () = self.service.until_stopping() => return Ok(true),
            }
        }
    }
}

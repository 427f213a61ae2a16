//! Finding an approval, and waiting for its answer.

use std::time::Duration;

use anyhow::Result;
use tokio::time::{Instant, sleep_until};
use toolgate_store::record::{Detail, Record, Status};

use crate::Access;

/// How soon a caller learns of an answer that another replica took.
const ANSWER_POLL: Duration = Duration::from_millis(400);

impl Access {
    /// An agent sees only the approvals that its own key opened.
    pub(crate) async fn approval(&self, id: &str, detail: Detail) -> Result<Option<Record>> {
        let record = self.service.store.record(&self.tenant.id, id, detail).await?;
        Ok(record.filter(|record| {
            record.approval.is_some()
                && record.question_id.is_none()
                && (!self.is_agent() || record.key_id.as_ref() == Some(&self.key.id))
        }))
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

//! An approval's life. Each step is one conditional update, so of two that race, one wins.

use anyhow::Result;

use super::Store;
use super::entry::Prepared;
use super::record::{Detail, Record, Status};
use super::sql::{Commit, sql};
use super::time::Time;

/// What a person said to a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
}

/// An answer from the service's inbox.
pub struct SignedAnswer<'a> {
    pub answer: Answer,
    pub by: &'a str,
    pub comment: Option<&'a str>,
}

impl Store {
    /// Those that expire soonest come first.
    pub async fn pending_approvals(&self, tenant: &str, limit: u32) -> Result<Vec<Record>> {
        let select = Record::select(Detail::Brief)
            + " AND status = 'pending' AND expires_at > $2 ORDER BY expires_at LIMIT $3";
        self.query(sql!(select, tenant, Time::now(), i64::from(limit)), Record::read).await
    }

    /// False if the approval is not pending.
    pub async fn answer(&self, tenant: &str, id: &str, signed: SignedAnswer<'_>) -> Result<bool> {
        let status = match signed.answer {
            Answer::Yes => Status::Approved,
            Answer::No => Status::Denied,
        };
        let update = sql!(
            "UPDATE records SET status = $3, answered_at = $4, answered_by = $5, comment = $6
             WHERE tenant = $1 AND id = $2 AND status = 'pending' AND expires_at > $4",
            tenant,
            id,
            status.as_str(),
            Time::now(),
            signed.by,
            signed.comment,
        );
        self.change(update).await
    }

    /// Uses the approval up and stores `entry`, the decision that rests on it: both or neither. True
    /// at most once for an approval, and only after a yes.
    pub async fn use_approval(&self, tenant: &str, id: &str, entry: Prepared) -> Result<bool> {
        let update = sql!(
            "UPDATE records SET status = 'used'
             WHERE tenant = $1 AND id = $2 AND status = 'approved' AND expires_at > $3",
            tenant,
            id,
            Time::now(),
        );
        let changed = self.transact(vec![update, entry.insert], Commit::IfEachChanged).await?;
        Ok(Commit::IfEachChanged.accepts(&changed))
    }
}

//! An approval's life. Each step is one conditional update, so of two that race, one wins.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Store;
use crate::entry::Prepared;
use crate::mask::Masker;
use crate::record::{Detail, KEY_REVOKED_AT, Record, Status, StoredStance};
use crate::sql::{Commit, Statement, sql};
use crate::time::Time;

/// What a person said to a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Answer {
    #[serde(rename = "approve")]
    Yes,
    #[serde(rename = "deny")]
    No,
}

/// An answer from the service's inbox.
pub struct SignedAnswer<'a> {
    pub answer: Answer,
    pub by: &'a str,
    pub comment: Option<&'a str>,
}

impl Answer {
    pub(crate) fn stored_as(status: Option<Status>, answered_at: Option<Time>) -> Option<Answer> {
        answered_at.map(|_| if status == Some(Status::Denied) { Answer::No } else { Answer::Yes })
    }

    fn outcome(self) -> StoredStance {
        match self {
            Answer::Yes => StoredStance::Approved,
            Answer::No => StoredStance::Denied,
        }
    }

    /// Notes an answer that has taken effect already. Only the first counts. With no signature, the
    /// door stands for the person at its keyboard. The caller adds the condition that names the record.
    pub(crate) fn noting(
        self,
        tenant: &str,
        at: Time,
        signed: Option<&SignedAnswer<'_>>,
    ) -> Statement {
        let status = if self == Answer::Yes { Status::Used } else { Status::Denied };
        sql!(
            "UPDATE records SET status = $2, uncollected = $3, answered_at = $4,
                 answered_by = COALESCE($5, door), comment = $6
             WHERE tenant = $1 AND outcome = 'asked' AND status IS NULL",
            tenant,
            status.as_str(),
            self.outcome().as_str(),
            at,
            signed.map(|signed| signed.by),
            signed.and_then(|signed| signed.comment),
        )
    }
}

/// The condition that an approval with this status has not ended at the time `$2`.
fn is_open(status: Status) -> String {
    format!("status = '{}' AND expires_at > $2 AND {KEY_REVOKED_AT} IS NULL", status.as_str())
}

impl Store {
    /// Those that expire soonest come first.
    pub async fn pending_approvals(&self, tenant: &str, limit: u32) -> Result<Vec<Record>> {
        let (select, is_pending) = (Record::select(Detail::Brief), is_open(Status::Pending));
        let select = format!("{select} AND {is_pending} ORDER BY expires_at LIMIT $3");
        self.query(sql!(select, tenant, Time::now(), limit), Record::read).await
    }

    /// The latest question of this occasion that is still pending.
    pub async fn pending_question(&self, tenant: &str, occasion: &str) -> Result<Option<Record>> {
        let select = Record::select(Detail::Brief) + " AND occasion = $2 AND status = 'pending'";
        self.find(sql!(select, tenant, occasion), Record::read).await
    }

    /// A question of this occasion, asked after `since`, whose yes can still be used.
    pub async fn approved_question(
        &self,
        tenant: &str,
        occasion: &str,
        since: Time,
    ) -> Result<Option<Record>> {
        let (select, is_approved) = (Record::select(Detail::Brief), is_open(Status::Approved));
        let select = format!(
            "{select} AND outcome = 'asked' AND {is_approved} AND id >= $3 AND occasion = $4"
        );
        let select = sql!(select, tenant, Time::now(), since.first_id(), occasion);
        self.find(select, Record::read).await
    }

    /// False if the approval is not pending.
    pub async fn answer(&self, tenant: &str, id: &str, signed: SignedAnswer<'_>) -> Result<bool> {
        let update = format!(
            "UPDATE records SET status = $4, uncollected = $4, answered_at = $2, answered_by = $5, comment = $6
             WHERE tenant = $1 AND id = $3 AND {}",
            is_open(Status::Pending),
        );
        let comment = signed.comment.map(|text| Masker::default().prose(text));
        let outcome = signed.answer.outcome().as_str();
        self.change(sql!(update, tenant, Time::now(), id, outcome, signed.by, comment)).await
    }

    /// Uses the approval up and stores `entry`, the decision that rests on it: both or neither. True
    /// at most once for an approval, and only after a yes. A laptop's use has no entry.
    pub async fn use_approval(
        &self,
        tenant: &str,
        id: &str,
        entry: Option<Prepared>,
    ) -> Result<bool> {
        let update = format!(
            "UPDATE records SET status = 'used', uncollected = $4 WHERE tenant = $1 AND id = $3 AND {}",
            is_open(Status::Approved),
        );
        let uncollected = entry.is_none().then_some(StoredStance::Approved.as_str());
        self.collect(sql!(update, tenant, Time::now(), id, uncollected), entry).await
    }

    /// Ends a yes that has not been used.
    pub async fn end_approval(&self, tenant: &str, id: &str) -> Result<()> {
        let update = format!(
            "UPDATE records SET status = 'expired', expires_at = $2 WHERE tenant = $1 AND id = $3 AND {}",
            is_open(Status::Approved),
        );
        self.change(sql!(update, tenant, Time::now(), id)).await.map(drop)
    }

    /// Stores `entry`, which tells the caller of a no, unless it has been told before.
    pub async fn collect_denial(&self, tenant: &str, id: &str, entry: Prepared) -> Result<bool> {
        let update = "UPDATE records SET uncollected = NULL
            WHERE tenant = $1 AND id = $2 AND uncollected = 'denied'";
        self.collect(sql!(update, tenant, id), Some(entry)).await
    }

    async fn collect(&self, update: Statement, entry: Option<Prepared>) -> Result<bool> {
        let statements = [update].into_iter().chain(entry.into_iter().flat_map(|e| e.statements));
        let changed = self.transact(statements.collect(), Commit::IfEachChanged).await?;
        Ok(Commit::IfEachChanged.accepts(&changed))
    }
}

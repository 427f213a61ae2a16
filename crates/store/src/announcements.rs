//! The questions of which a tenant's webhook has yet to hear.

use anyhow::Result;

use crate::Store;
use crate::sql::{Statement, sql};
use crate::time::Time;

pub struct Announcement {
    pub tenant: String,
    pub record_id: String,
    /// How many have been started.
    pub attempts: i64,
}

/// Adds one, if the record is there.
pub(crate) fn adding(tenant: &str, record_id: &str) -> Statement {
    let insert = "INSERT INTO announcements SELECT tenant, id, 0, 0 FROM records WHERE tenant = $1 AND id = $2";
    sql!(insert, tenant, record_id)
}

impl Store {
    pub async fn tenants_with_announcements(&self) -> Result<Vec<String>> {
        let select = "SELECT DISTINCT of_tenant FROM announcements WHERE due_at <= $1";
        self.query(sql!(select, Time::now()), |mut row| row.take()).await
    }

    /// Those that have waited longest come first.
    pub async fn due_announcements(&self, tenant: &str, limit: u32) -> Result<Vec<Announcement>> {
        let select = sql!(
            "SELECT of_tenant, of_record, attempts FROM announcements
             WHERE of_tenant = $1 AND due_at <= $2 ORDER BY due_at, of_record LIMIT $3",
            tenant,
            Time::now(),
            i64::from(limit),
        );
        self.query(select, |mut row| {
            Ok(Announcement { tenant: row.take()?, record_id: row.take()?, attempts: row.take()? })
        })
        .await
    }

    /// Counts an attempt, and keeps other replicas off it until `until`. False if one came first.
    pub async fn claim(&self, announcement: &Announcement, until: Time) -> Result<bool> {
        let update = "UPDATE announcements SET due_at = $3, attempts = attempts + 1";
        let mut update = announcement.statement(update, Some(until));
        update.push_with(" AND attempts = ?", announcement.attempts);
        self.change(update).await
    }

    pub async fn postpone(&self, announcement: &Announcement, until: Time) -> Result<()> {
        let update = announcement.statement("UPDATE announcements SET due_at = $3", Some(until));
        self.change(update).await.map(drop)
    }

    pub async fn drop_announcement(&self, announcement: &Announcement) -> Result<()> {
        self.change(announcement.statement("DELETE FROM announcements", None)).await.map(drop)
    }
}

impl Announcement {
    fn statement(&self, start: &str, time: Option<Time>) -> Statement {
        let text = format!("{start} WHERE of_tenant = $1 AND of_record = $2");
        let mut statement = sql!(text, self.tenant.as_str(), self.record_id.as_str());
        statement.values.extend(time.map(Into::into));
        statement
    }
}

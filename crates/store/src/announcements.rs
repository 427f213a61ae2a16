//! The questions of which a tenant's webhook has yet to hear.

use anyhow::Result;

use crate::Store;
use crate::sql::{Row, Statement, from_row, sql};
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
        self.query(sql!(select, Time::now()), Row::take).await
    }

    /// Those that have waited longest come first.
    pub async fn due_announcements(&self, tenant: &str, limit: u32) -> Result<Vec<Announcement>> {
        let select = "SELECT of_tenant, of_record, attempts FROM announcements
            WHERE of_tenant = $1 AND due_at <= $2 ORDER BY due_at, of_record LIMIT $3";
        let read =
            |row: &mut Row| Ok(from_row!(row => Announcement { tenant, record_id, attempts }));
        self.query(sql!(select, tenant, Time::now(), limit), read).await
    }

    /// Counts an attempt, and keeps other replicas off it until `until`. False if one came first.
    pub async fn claim(&self, due: &Announcement, until: Time) -> Result<bool> {
        let update = "UPDATE announcements SET due_at = $3, attempts = attempts + 1
            WHERE of_tenant = $1 AND of_record = $2 AND attempts = $4";
        self.change_quickly(sql!(update, &due.tenant, &due.record_id, until, due.attempts)).await
    }

    pub async fn postpone(&self, due: &Announcement, until: Time) -> Result<()> {
        let update = "UPDATE announcements SET due_at = $3 WHERE of_tenant = $1 AND of_record = $2";
        self.change_quickly(sql!(update, &due.tenant, &due.record_id, until)).await.map(drop)
    }

    pub async fn drop_announcement(&self, due: &Announcement) -> Result<()> {
        let delete = "DELETE FROM announcements WHERE of_tenant = $1 AND of_record = $2";
        self.change_quickly(sql!(delete, &due.tenant, &due.record_id)).await.map(drop)
    }
}

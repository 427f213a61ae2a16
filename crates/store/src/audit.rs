//! Writing, reading and pruning the audit log.

use anyhow::Result;

use crate::entry::{Prepared, trial_write};
use crate::filter::Filter;
use crate::record::{Detail, Record};
use crate::sql::{Commit, Statement, sql};
use crate::time::Time;
use crate::{HTTP_DOOR, Store};

const DELETED_AT_ONCE: i64 = 500;

impl Store {
    /// Stores all of the entries or none. For each, false means that another record stands for it.
    pub async fn append(&self, entries: Vec<Prepared>) -> Result<Vec<bool>> {
        let (mut statements, mut ends) = (Vec::new(), Vec::new());
        for entry in entries {
            statements.extend(entry.statements);
            ends.push(statements.len() - 1);
        }
        let changed = self.transact(statements, Commit::Quickly).await?;
        Ok(ends.into_iter().map(|end| changed[end] > 0).collect())
    }

    pub async fn record(&self, tenant: &str, id: &str, detail: Detail) -> Result<Option<Record>> {
        self.find(sql!(Record::select(detail) + " AND id = $2", tenant, id), Record::read).await
    }

    /// Two of the records whose id starts or ends with these hex digits, or fewer if there are no more.
    pub async fn records_named(&self, tenant: &str, digits: &str) -> Result<Vec<Record>> {
        let select = Record::select(Detail::Whole) + " AND (id LIKE $2 OR id LIKE $3) LIMIT 2";
        self.query(sql!(select, tenant, format!("{digits}%"), format!("%{digits}")), Record::read)
            .await
    }

    /// Newest first.
    pub async fn records(
        &self,
        tenant: &str,
        filter: &Filter,
        limit: u32,
        detail: Detail,
    ) -> Result<Vec<Record>> {
        let mut select = filter.select(&Record::columns(detail), tenant);
        select.push_with(&format!(" ORDER BY {} DESC LIMIT ?", filter.id_column()), limit);
        self.query(select, Record::read).await
    }

    /// Deletes the service's own and laptops' records. The hooks that share the store prune theirs.
    pub async fn prune(&self, tenant: &str, cutoff: Time) -> Result<()> {
        let condition = format!("id < $3 AND (door = '{HTTP_DOOR}' OR reported_id IS NOT NULL)");
        while self.change_quickly(deleting(tenant, &condition, cutoff.first_id())).await? {}
        Ok(())
    }

    pub async fn delete_records(&self, tenant: &str) -> Result<()> {
        while self.change_quickly(deleting(tenant, "id > $3", String::new())).await? {}
        Ok(())
    }

    /// Fails if a decision could not be stored at this moment.
    pub async fn try_writing(&self) -> Result<()> {
        self.transact(trial_write()?, Commit::Quickly).await.map(drop)
    }
}

/// Deletes a few of the oldest records that meet `condition`, so that other writes go on. `id` is its `$3`.
pub(crate) fn deleting(tenant: &str, condition: &str, id: String) -> Statement {
    let delete = format!(
        "DELETE FROM records WHERE tenant = $1 AND id IN (
             SELECT id FROM records WHERE tenant = $1 AND {condition} ORDER BY id LIMIT $2)"
    );
    sql!(delete, tenant, DELETED_AT_ONCE, id)
}

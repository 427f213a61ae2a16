//! Reading a tenant's audit log.

use anyhow::Result;
use toolgate_store::Store;
use toolgate_store::filter::Filter;
use toolgate_store::record::{Detail, Record};
use toolgate_store::stats::Stats;

use crate::access::Approver;
use crate::refusal::check_length;
use crate::{Refusal, Served};

const LONGEST_SEARCH: usize = 500;

impl Approver {
    /// Newest first, and without their requests.
    pub async fn records(&self, filter: Filter, limit: u32) -> Served<Vec<Record>> {
        self.in_turn(filter, move |store, tenant, filter| async move {
            store.records(&tenant, &filter, limit, Detail::Brief).await
        })
        .await
    }

    pub async fn record(&self, id: &str) -> Served<Record> {
        let record = self.0.service.store.record(&self.0.tenant.id, id, Detail::Whole).await?;
        record.ok_or_else(|| Refusal::not_found("record"))
    }

    pub async fn stats(&self, filter: Filter, utc_offset_minutes: i32) -> Served<Stats> {
        self.in_turn(filter, move |store, tenant, filter| async move {
            store.stats(&tenant, &filter, utc_offset_minutes).await
        })
        .await
    }

    /// Runs one of a tenant's searches at a time. The database goes on when a client hangs up, so the
    /// turn is held by a task of its own.
    async fn in_turn<T: Send + 'static, Search>(
        &self,
        filter: Filter,
        search: impl FnOnce(Store, String, Filter) -> Search,
    ) -> Served<T>
    where
        Search: Future<Output = Result<T>> + Send + 'static,
    {
        check_length("search", filter.search.as_deref().unwrap_or_default(), LONGEST_SEARCH)?;
        let (service, tenant) = (&self.0.service, &self.0.tenant);
        let search = search(service.store.clone(), tenant.id.clone(), filter);
        let turns = (
            tenant.searching.clone().lock_owned().await,
            service.searches.clone().acquire_owned().await,
        );
        let task = tokio::spawn(async move {
            let _turns = turns;
            search.await
        });
        Ok(task.await.map_err(anyhow::Error::from)??)
    }
}

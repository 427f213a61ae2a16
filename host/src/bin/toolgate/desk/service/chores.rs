//! What the service does by itself, over and over.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Service;
use super::tenant::LEASE;
use crate::store::time::Time;
use crate::terminal::print_error;

const TIDY_EVERY: Duration = Duration::from_millis(250);
const PRUNE_EVERY: Duration = Duration::from_secs(3600);

impl Service {
    pub fn start_chores(self: &Arc<Self>, retention_days: u32) {
        // The lease is renewed ahead of time, so that no request waits for that.
        self.repeat(LEASE / 3, |service| async move {
            service.directory.renew_for(Instant::now() + LEASE).await
        });
        self.repeat(TIDY_EVERY, |service| async move { service.store.tidy().await });
        self.repeat(PRUNE_EVERY, move |service| async move {
            for tenant in service.store.tenants_after(-1).await? {
                service.store.prune(&tenant.id, Time::days_ago(retention_days)).await?;
            }
            Ok(())
        });
    }

    /// Reports the first of each run of failures.
    fn repeat<Chore>(
        self: &Arc<Self>,
        pause: Duration,
        chore: impl Fn(Arc<Service>) -> Chore + Send + 'static,
    ) where
        Chore: Future<Output = Result<()>> + Send,
    {
        let service = self.clone();
        tokio::spawn(async move {
            let mut was_failing = false;
            loop {
                let failure = chore(service.clone()).await.err();
                failure.iter().filter(|_| !was_failing).for_each(print_error);
                was_failing = failure.is_some();
                tokio::time::sleep(pause).await;
            }
        });
    }
}

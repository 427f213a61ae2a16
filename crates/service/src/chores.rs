//! What the service does by itself, over and over.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use toolgate_store::time::Time;

use crate::tenant::LEASE;
use crate::{Service, log_failure};

const TIDY_EVERY: Duration = Duration::from_millis(250);
const BETWEEN_ANNOUNCEMENTS: Duration = Duration::from_millis(50);
const SAVE_SIGHTINGS_EVERY: Duration = Duration::from_secs(30);
const PRUNE_EVERY: Duration = Duration::from_secs(3600);

impl Service {
    /// `pages` is where people reach the service, for the links that webhooks are sent.
    pub fn start_chores(self: &Arc<Self>, retention_days: u32, pages: Arc<str>) {
        self.repeat(BETWEEN_ANNOUNCEMENTS, move |service| service.announce(pages.clone()));
        // The lease is renewed ahead of time, so that no request waits for that.
        self.repeat(LEASE / 3, |service| async move {
            service.directory.renew_for(Instant::now() + LEASE).await
        });
        self.repeat(TIDY_EVERY, |service| async move { service.store.tidy().await });
        self.repeat(SAVE_SIGHTINGS_EVERY, |service| async move {
            service.sightings.save(&service.store).await
        });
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
                failure.iter().filter(|_| !was_failing).for_each(log_failure);
                was_failing = failure.is_some();
                tokio::time::sleep(pause).await;
            }
        });
    }
}

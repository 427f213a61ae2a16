//! What every request shares.

mod journal;
mod metrics;
pub mod overrule;
pub mod tenant;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Semaphore, broadcast, watch};
use tokio::time::{Instant, sleep_until};

use self::journal::Journal;
use self::metrics::Metrics;
use self::tenant::{Directory, Factory};
use crate::store::Store;
use crate::store::record::{Detail, Status};

/// How soon a caller learns of an answer that another replica took.
const ANSWER_POLL: Duration = Duration::from_millis(400);
/// Searches of the log that may run at once. The store's other connections stay free for decisions.
const SEARCHES: usize = 3;

/// No holder of these locks can panic halfway through a change.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Service {
    pub store: Store,
    pub directory: Directory,
    pub factory: Factory,
    pub journal: Journal,
    pub metrics: Metrics,
    pub searches: Arc<Semaphore>,
    /// The ids of approvals, as they are answered here.
    pub answers: broadcast::Sender<Arc<str>>,
    pub stopping: watch::Sender<bool>,
}

impl Service {
    pub fn new(store: Store, directory: Directory, factory: Factory) -> Self {
        Service {
            journal: Journal::start(store.clone()),
            store,
            directory,
            factory,
            metrics: Metrics::new(),
            searches: Arc::new(Semaphore::new(SEARCHES)),
            answers: broadcast::Sender::new(256),
            stopping: watch::Sender::new(false),
        }
    }

    /// Waits while the approval is pending, and says whether it still is.
    pub async fn stays_pending(&self, tenant: &str, id: &str, wait: Duration) -> Result<bool> {
        let deadline = Instant::now() + wait;
        let (mut answers, mut stopping) = (self.answers.subscribe(), self.stopping.subscribe());
        loop {
            let record = self.store.record(tenant, id, Detail::Brief).await?;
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
                _ = stopping.wait_for(|stopping| *stopping) => return Ok(true),
            }
        }
    }
}

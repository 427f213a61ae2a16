//! Whether the service could store a decision at this moment.

use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use crate::{Ground, Served, Service, log_failure};

/// Anyone may ask, so this bounds the writes that asking causes.
const BETWEEN_TRIALS: Duration = Duration::from_millis(100);

/// The last trial write. It is locked while the next is made.
#[derive(Default)]
pub(crate) struct Health(Mutex<Option<Trial>>);

struct Trial {
    began: Instant,
    has_passed: bool,
}

impl Service {
    /// Tries a write, since a full disk still answers reads. Those who ask at one time share a trial.
    pub(crate) async fn check_health(&self) -> Served<()> {
        let asked = Instant::now();
        let mut last = self.health.0.lock().await;
        if last.as_ref().is_none_or(|trial| trial.began < asked) {
            if let Some(trial) = &*last {
                tokio::time::sleep_until((trial.began + BETWEEN_TRIALS).into()).await;
            }
            let began = Instant::now();
            let has_passed = self.store.try_writing().await.inspect_err(log_failure).is_ok();
            *last = Some(Trial { began, has_passed });
        }
        if last.as_ref().is_some_and(|trial| trial.has_passed) {
            return Ok(());
        }
        Err(Ground::Unavailable.because("decisions cannot be stored; the service's log says why"))
    }
}

//! `toolgate serve`: many tenants, each with its policy, keys and records in the store.
//!
//! A route in `http` takes an `Asker`, an `Approver` or another kind of access, which only a key of
//! the right role gets. It fails with a `Refusal`.
//!
//! It knows no agent, flag or folder of a user's machine. This crate is an internal part of toolgate.

mod access;
mod chores;
mod collecting;
mod deciding;
mod first_key;
mod http;
mod inbox;
mod journal;
mod metrics;
mod refusal;
mod sightings;
mod storing;
mod tenant;
mod webhook;

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Notify, Semaphore, broadcast, watch};
use toolgate_core::{Limits, Source};
use toolgate_sandbox::{ModelClient, Sandbox, SandboxOptions, is_outdated, printable};
use toolgate_store::tenants::StoredTenant;
use toolgate_store::{DEFAULT_TENANT, Store};

use self::access::{Access, Admin, Approver, Asker, Follower, Laptop, Operator, Party};
pub use self::http::Server;
use self::journal::Journal;
use self::metrics::Metrics;
use self::refusal::{Ground, Refusal, Served};
use self::sightings::Sightings;
use self::storing::Decided;
use self::tenant::{Directory, Factory};
use self::webhook::{Webhook, WebhookFormat};

/// Searches of the log that may run at once. The store's other connections stay free for decisions.
const SEARCHES: usize = 3;

/// No holder of these locks can panic halfway through a change.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn log_failure(error: &anyhow::Error) {
    tracing::error!("{}", printable(&format!("{error:#}")));
}

/// What holds where a tenant's settings say nothing.
pub struct Options {
    /// The first policy of the tenant `default`, without the limits.
    pub files: Vec<Source>,
    /// The judge of the tenant `default`.
    pub model: Option<ModelClient>,
    pub model_timeout: Duration,
    pub limits: Limits,
    pub sandbox: SandboxOptions,
    /// [`Sandbox::new`], and whatever the operator should hear of it.
    pub new_sandbox: fn(SandboxOptions) -> Result<Sandbox>,
}

/// What every request shares.
pub struct Service {
    store: Store,
    directory: Directory,
    factory: Factory,
    journal: Journal,
    metrics: Metrics,
    sightings: Sightings,
    /// It is locked while the next is made.
    last_trial: tokio::sync::Mutex<Option<http::TrialWrite>>,
    searches: Arc<Semaphore>,
    /// The ids of approvals, as they are answered here.
    answers: broadcast::Sender<Arc<str>>,
    /// Rung for each question of which a webhook must hear, and when a delivery has ended.
    new_question: Notify,
    stopping: watch::Sender<bool>,
}

impl Service {
    /// Fails if the store cannot be written, or if a file among the options is not valid.
    pub async fn open(
        store: Store,
        options: Options,
        most_loaded: NonZeroUsize,
    ) -> Result<Service> {
        store.add_tenant(DEFAULT_TENANT, "{}").await?;
        let factory = Factory::new(store.clone(), options);
        factory.check_flags().await?;
        Ok(Service {
            journal: Journal::start(store.clone()),
            directory: Directory::new(store.clone(), most_loaded.get()),
            store,
            factory,
            metrics: Metrics::new(),
            sightings: Sightings::default(),
            last_trial: Default::default(),
            searches: Arc::new(Semaphore::new(SEARCHES)),
            answers: broadcast::Sender::new(256),
            new_question: Notify::new(),
            stopping: watch::Sender::new(false),
        })
    }

    pub(crate) async fn until_stopping(&self) {
        self.stopping.subscribe().wait_for(|stopping| *stopping).await.ok();
    }

    /// The latest version that was put for the tenant `default`, and whether it is in force. It is
    /// not if the service has since been started with other files.
    pub async fn stored_default_policy(&self) -> Result<Option<(i64, bool)>> {
        let in_force = self.factory.policy_in_force(DEFAULT_TENANT).await?.version;
        let latest = self.store.policy(DEFAULT_TENANT, None).await?;
        Ok(latest.map(|latest| (latest.version, latest.version == in_force)))
    }

    /// The tenants whose own component is one of an earlier release, so that their calls are refused.
    pub async fn outdated_tenants(&self) -> Result<Vec<String>> {
        let mut outdated = Vec::new();
        for StoredTenant { id, component_digest, .. } in self.store.tenants_after(-1).await? {
            let Some(digest) = component_digest else { continue };
            let component = self.store.component(&id, &digest).await?;
            outdated.extend(component.is_some_and(|bytes| is_outdated(&bytes)).then_some(id));
        }
        Ok(outdated)
    }
}

//! `toolgate serve`: many tenants, each with its policy, keys and records in the store.
//!
//! The routes in `http` present a caller's `Credentials`, and get an `Asker`, an `Approver` or another
//! kind of access. Each has the methods that its roles may use, and they fail with a `Refusal`.
//!
//! It knows no agent, flag or folder of a user's machine. This crate is an internal part of toolgate.

mod access;
mod audit;
mod chores;
mod collecting;
mod comparing;
mod deciding;
mod health;
mod http;
mod inbox;
mod journal;
mod keys;
mod laptops;
mod metrics;
mod operating;
mod policy;
mod refusal;
mod storing;
mod tenant;
mod webhook;

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{Notify, Semaphore, broadcast, watch};
use toolgate_core::{Limits, Source};
use toolgate_sandbox::{ModelClient, Sandbox, SandboxOptions, printable};
use toolgate_store::{DEFAULT_TENANT, Store};

use self::access::{Access, Admin, Approver, Asker, Credentials, Laptop, Operator, Party};
use self::health::Health;
pub use self::http::Server;
use self::journal::Journal;
use self::metrics::Metrics;
use self::operating::{Put, TenantSetup};
pub use self::policy::StoredDefault;
use self::policy::{Adopted, Tried};
use self::refusal::{Ground, Refusal, Served};
use self::storing::{Decided, OpenApproval};
use self::tenant::Settings;
use self::tenant::{Directory, Factory, Workers};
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
    health: Health,
    searches: Arc<Semaphore>,
    /// The ids of approvals, as they are answered here.
    answers: broadcast::Sender<Arc<str>>,
    /// Rung for each question of which a webhook must hear.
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
            directory: Directory::new(store.clone(), Workers::start()?, most_loaded.get()),
            store,
            factory,
            metrics: Metrics::new(),
            health: Health::default(),
            searches: Arc::new(Semaphore::new(SEARCHES)),
            answers: broadcast::Sender::new(256),
            new_question: Notify::new(),
            stopping: watch::Sender::new(false),
        })
    }

    /// Ends every wait for a person.
    pub(crate) fn begin_stopping(&self) {
        self.stopping.send_replace(true);
    }

    pub(crate) async fn until_stopping(&self) {
        self.stopping.subscribe().wait_for(|stopping| *stopping).await.ok();
    }

    /// Puts what is stored safely on disk.
    pub async fn flush(&self) -> Result<()> {
        self.store.flush().await
    }
}

//! The desk of `toolgate serve`: many tenants, each with its policy, keys and records in the store.
//!
//! The HTTP door presents a caller's [`Credentials`], and gets an [`Asker`], an [`Approver`] or another
//! kind of access. Each has the methods that its roles may use, and they fail with a [`Refusal`].

mod access;
mod audit;
mod by_approval;
mod chores;
mod collecting;
mod deciding;
mod health;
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
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use tokio::sync::{Notify, Semaphore, broadcast, watch};
pub use toolgate::Problem;
pub use toolgate_core::ModelReply;
pub use toolgate_core::schema::SCHEMAS as CORE_SCHEMAS;

pub use self::access::{Access, Admin, Approver, Asker, Credentials, Laptop, Operator, Party};
pub use self::by_approval::{answer_in_words, is_by_approval, settled_by_approval};
use self::health::Health;
use self::journal::Journal;
pub use self::laptops::LaptopPolicy;
use self::metrics::Metrics;
pub use self::operating::{Put, TenantSetup};
pub use self::policy::{Adopted, StoredDefault, Tried};
pub use self::refusal::{Ground, Refusal, Served};
pub use self::storing::{Decided, OpenApproval};
pub use self::tenant::Settings;
use self::tenant::{Directory, Factory, Workers};
pub use self::webhook::{Webhook, WebhookFormat};
use crate::options::Shared;
pub use crate::store::filter::Filter;
pub use crate::store::keys::{Key, KeyRole};
pub use crate::store::record::{Record, StoredStance};
pub use crate::store::report::Report;
pub use crate::store::stats::Stats;
pub use crate::store::tenants::{PolicySource, PolicyVersion};
pub use crate::store::time::Time;
use crate::store::{DEFAULT_TENANT, Store};
use crate::terminal::printable;

/// Searches of the log that may run at once. The store's other connections stay free for decisions.
const SEARCHES: usize = 3;

/// No holder of these locks can panic halfway through a change.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn log_failure(error: &anyhow::Error) {
    tracing::error!("{}", printable(&format!("{error:#}")));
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
    /// Fails if the store cannot be opened, or if a file that the flags name is not valid.
    pub async fn open(store: &Path, flags: &Shared, most_loaded: NonZeroUsize) -> Result<Service> {
        let store = Store::open(store).await?;
        store.add_tenant(DEFAULT_TENANT, "{}").await?;
        let factory = Factory::new(store.clone(), flags)?;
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
    pub fn begin_stopping(&self) {
        self.stopping.send_replace(true);
    }

    pub async fn until_stopping(&self) {
        self.stopping.subscribe().wait_for(|stopping| *stopping).await.ok();
    }

    /// Puts what is stored safely on disk.
    pub async fn flush(&self) -> Result<()> {
        self.store.flush().await
    }
}

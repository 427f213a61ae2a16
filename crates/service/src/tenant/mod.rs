//! A tenant as one replica holds it: its settings, its share of the machine and its loaded gate.

mod directory;
mod factory;
mod lane;
mod quota;
mod settings;

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
pub use directory::{Directory, LEASE};
pub use factory::Factory;
use lane::Lane;
use quota::Quota;
pub use quota::{Admission, Allowance, Throttled};
pub use settings::Settings;
use toolgate_sandbox::{Gate, ModelClient};
use toolgate_store::entry::policy_digest;
use toolgate_store::tenants::StoredTenant;
use toolgate_store::time::Time;

use crate::webhook::Deliveries;
use crate::{Service, Webhook, lock};

/// What the store said of a tenant at one revision.
#[derive(Default)]
pub struct Config {
    revision: i64,
    pub settings: Settings,
    /// The digest of its own component.
    pub component: Option<String>,
    pub webhook: Option<Webhook>,
}

impl Config {
    pub fn live_webhook(&self) -> Option<&Webhook> {
        self.webhook.as_ref().filter(|webhook| !webhook.is_gone)
    }

    pub fn read(stored: &StoredTenant) -> Result<Config> {
        let webhook = stored.webhook.as_deref().map(serde_json::from_str).transpose();
        Ok(Config {
            revision: stored.revision,
            settings: serde_json::from_str(&stored.settings)
                .context("a tenant's stored settings are unreadable")?,
            component: stored.component_digest.clone(),
            webhook: webhook.context("a tenant's stored webhook is unreadable")?,
        })
    }
}

/// All that deciding needs.
pub struct TenantGate {
    revision: i64,
    pub gate: Gate,
    pub model: Option<ModelClient>,
    pub policy_version: i64,
    pub policy_digest: String,
}

#[derive(Default)]
pub struct Tenant {
    pub id: String,
    /// For calls to decide.
    pub asking: Quota,
    /// For its people, who must be able to stop an agent that floods.
    pub managing: Quota,
    /// For its laptops' fetches of the policy.
    pub following: Quota,
    /// Held during a search of its log.
    pub searching: Arc<tokio::sync::Mutex<()>>,
    pub deliveries: Deliveries,
    lane: Arc<Lane>,
    config: Mutex<Arc<Config>>,
    loaded: Mutex<Option<Arc<TenantGate>>>,
    loading: tokio::sync::Mutex<()>,
    last_used: AtomicI64,
    is_removed: AtomicBool,
}

impl Tenant {
    pub fn is_removed(&self) -> bool {
        self.is_removed.load(Ordering::Relaxed)
    }

    pub fn config(&self) -> Arc<Config> {
        lock(&self.config).clone()
    }

    /// Runs a job that enters a guest. See [`Lane::run`].
    pub async fn run<T: Send + 'static>(
        &self,
        service: &Service,
        job: impl FnOnce() -> Result<T> + Send + 'static,
        is_failure: fn(&T) -> bool,
    ) -> Result<T> {
        let time_limit = service.factory.guest_time(&self.config().settings);
        self.lane.run(time_limit, job, is_failure).await.inspect_err(|error| {
            if error.is::<Throttled>() {
                service.metrics.count_throttled(&self.id);
            }
        })
    }

    /// The gate for the latest revision that this replica knows.
    pub async fn loaded(&self, service: &Service) -> Result<Arc<TenantGate>> {
        self.last_used.store(Time::now().0, Ordering::Relaxed);
        let current = || {
            let revision = self.config().revision;
            lock(&self.loaded).clone().filter(|loaded| loaded.revision >= revision)
        };
        if let Some(loaded) = current() {
            return Ok(loaded);
        }
        let _loading = self.loading.lock().await;
        if let Some(loaded) = current() {
            return Ok(loaded);
        }
        // Loading is rare, and its future would otherwise be part of every waiting call's.
        let loaded = Arc::new(Box::pin(self.load(service)).await?);
        *lock(&self.loaded) = Some(loaded.clone());
        service.directory.make_room();
        Ok(loaded)
    }

    async fn load(&self, service: &Service) -> Result<TenantGate> {
        let (config, factory) = (self.config(), &service.factory);
        let policy = factory.policy_in_force(&self.id).await?;
        let sources = factory.with_limits(policy.sources, &config.settings);
        let sandbox = factory.sandbox(&self.id, &config).await?;
        Ok(TenantGate {
            revision: config.revision,
            model: factory.model(&self.id, &config.settings)?,
            policy_version: policy.version,
            policy_digest: policy_digest(&sources),
            gate: self.run(service, move || Ok(Gate::load(&sandbox, sources)?), |_| false).await?,
        })
    }
}

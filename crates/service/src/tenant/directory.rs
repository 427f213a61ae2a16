//! This replica's cache of tenants and keys.
//!
//! The cache is trusted for one lease after the store was last asked what changed. Whoever makes a
//! change waits a lease before confirming it, so a confirmed change is in force on every replica.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::sync::Semaphore;
use toolgate_store::Store;
use toolgate_store::keys::{self, Key};
use toolgate_store::tenants::StoredTenant;

use super::{Config, Tenant, lock};

pub const LEASE: Duration = Duration::from_millis(250);
/// Requests queue for a renewal, and must not each wait out a store that hangs.
const RENEWAL_TIME: Duration = Duration::from_secs(25);
/// Anyone can send unknown keys, so looking them up gets few of the store's connections.
const KEY_LOOKUPS: usize = 2;

pub struct Directory {
    store: Store,
    most_loaded: usize,
    tenants: Mutex<HashMap<String, Arc<Tenant>>>,
    /// By hash, each with its tenant's revision when it was read.
    keys: Mutex<HashMap<String, (Arc<Key>, i64)>>,
    key_lookups: Semaphore,
    /// The last revision seen. Held while the store is asked.
    seen: tokio::sync::Mutex<i64>,
    lease_ends: Mutex<Instant>,
}

impl Directory {
    pub fn new(store: Store, most_loaded: usize) -> Self {
        Directory {
            store,
            most_loaded,
            tenants: Mutex::default(),
            keys: Mutex::default(),
            key_lookups: Semaphore::new(KEY_LOOKUPS),
            seen: tokio::sync::Mutex::new(-1),
            lease_ends: Mutex::new(Instant::now()),
        }
    }

    /// Takes in the store's changes, unless the lease already covers `moment`.
    pub async fn renew_for(&self, moment: Instant) -> Result<()> {
        if *lock(&self.lease_ends) > moment {
            return Ok(());
        }
        let renewal = tokio::time::timeout(RENEWAL_TIME, self.renew_in_turn(moment));
        Box::pin(renewal).await.context("the store did not answer in time")?
    }

    async fn renew_in_turn(&self, moment: Instant) -> Result<()> {
        let mut seen = self.seen.lock().await;
        if *lock(&self.lease_ends) <= moment {
            let asked = Instant::now();
            let clock = self.store.clock().await?;
            if clock.last_removal > *seen {
                self.take_in_all().await?;
            } else if clock.revision > *seen {
                let changed = self.store.tenants_after(*seen).await?;
                changed.into_iter().try_for_each(|stored| self.take_in(stored))?;
            }
            *seen = clock.revision;
            *lock(&self.lease_ends) = asked + LEASE;
        }
        Ok(())
    }

    /// Returns when a change that was just committed is in force everywhere.
    pub async fn publish(&self) -> Result<()> {
        self.renew_for(Instant::now() + LEASE).await?;
        if self.store.is_shared() {
            tokio::time::sleep(LEASE).await;
        }
        Ok(())
    }

    /// A removed tenant leaves nothing in the store to tell of it, but for its absence.
    async fn take_in_all(&self) -> Result<()> {
        let all = self.store.tenants_after(-1).await?;
        let ids: HashSet<_> = all.iter().map(|stored| stored.id.clone()).collect();
        for (_, removed) in lock(&self.tenants).extract_if(|id, _| !ids.contains(id)) {
            removed.is_removed.store(true, Ordering::Relaxed);
        }
        lock(&self.keys).retain(|_, (key, _)| ids.contains(&key.tenant));
        all.into_iter().try_for_each(|stored| self.take_in(stored))
    }

    fn take_in(&self, stored: StoredTenant) -> Result<()> {
        let config = Arc::new(Config::read(&stored)?);
        let mut tenants = lock(&self.tenants);
        let tenant = tenants.entry(stored.id).or_insert_with_key(|id| {
            Arc::new(Tenant { id: id.clone(), config: config.clone().into(), ..Tenant::default() })
        });
        let mut known = lock(&tenant.config);
        if known.revision < config.revision {
            *known = config;
        }
        Ok(())
    }

    pub async fn tenant(&self, id: &str) -> Result<Option<Arc<Tenant>>> {
        self.renew_for(Instant::now()).await?;
        if !lock(&self.tenants).contains_key(id) {
            // It may have been created within the lease.
            self.renew_for(Instant::now() + LEASE).await?;
        }
        Ok(lock(&self.tenants).get(id).cloned())
    }

    /// The key with this secret and its tenant, unless it is revoked.
    pub async fn key(&self, secret: &str) -> Result<Option<(Arc<Key>, Arc<Tenant>)>> {
        let hash = keys::hash(secret);
        let cached = lock(&self.keys).get(&hash).cloned();
        let _turn;
        match cached {
            Some((key, revision)) => {
                let tenant = self.tenant(&key.tenant).await?;
                if let Some(tenant) = tenant.filter(|tenant| tenant.config().revision <= revision) {
                    return Ok(Some((key, tenant)));
                }
            }
            None => _turn = self.key_lookups.acquire().await?,
        }
        let Some((key, revision)) = self.store.unrevoked_key(&hash).await? else {
            lock(&self.keys).remove(&hash);
            return Ok(None);
        };
        let key = Arc::new(key);
        lock(&self.keys).insert(hash, (key.clone(), revision));
        Ok(self.tenant(&key.tenant).await?.map(|tenant| (key, tenant)))
    }

    /// Whether a key that was let in has not expired or been revoked since.
    pub async fn is_live(&self, key: &Key) -> Result<bool> {
        self.renew_for(Instant::now()).await?;
        Ok(key.is_live() && self.store.unrevoked_key(&key.hash).await?.is_some())
    }

    pub fn loaded(&self) -> Vec<Arc<Tenant>> {
        let tenants = lock(&self.tenants);
        tenants.values().filter(|tenant| lock(&tenant.loaded).is_some()).cloned().collect()
    }

    /// Drops the gates that have gone unused for longest, until no more are loaded than may be.
    pub fn make_room(&self) {
        let mut loaded = self.loaded();
        if let Some(excess) = loaded.len().checked_sub(self.most_loaded) {
            loaded.sort_by_cached_key(|tenant| tenant.last_used.load(Ordering::Relaxed));
            loaded.iter().take(excess).for_each(|tenant| *lock(&tenant.loaded) = None);
        }
    }
}

//! Tenants and the versions of their policies.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};
use toolgate_core::Source;

use crate::Store;
use crate::sql::{Commit, Row, Statement, from_row, sql};
use crate::time::Time;

pub struct StoredTenant {
    pub id: String,
    /// Rises with each change to the tenant's settings, component or policy, and each revoked key.
    pub revision: i64,
    /// JSON.
    pub settings: String,
    pub component_digest: Option<String>,
    /// JSON.
    pub webhook: Option<String>,
}

/// How far the changes to tenants have come.
pub struct Clock {
    pub revision: i64,
    /// The revision at which a tenant was last removed.
    pub last_removal: i64,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct PolicyVersion {
    /// Counted from 1. Version 0 is what the tenant starts with, and is not stored.
    pub version: i64,
    pub created_at: Option<Time>,
    /// The name and id of the key that put it.
    pub author: Option<String>,
    /// The digest of the version 0 that it replaced.
    #[serde(skip)]
    pub flags_digest: String,
    pub sources: Vec<Source>,
}

const SELECT_TENANTS: &str =
    "SELECT id, revision, settings, component_digest, webhook FROM tenants";

fn read_tenant(row: &mut Row) -> Result<StoredTenant> {
    Ok(from_row!(row => StoredTenant { id, revision, settings, component_digest, webhook }))
}

pub fn component_digest(component: &[u8]) -> String {
    hex::encode(Sha256::digest(component))
}

impl Store {
    pub async fn tenant(&self, id: &str) -> Result<Option<StoredTenant>> {
        self.find(sql!(format!("{SELECT_TENANTS} WHERE id = $1"), id), read_tenant).await
    }

    pub async fn clock(&self) -> Result<Clock> {
        let read = |row: &mut Row| Ok(from_row!(row => Clock { revision, last_removal }));
        let found = self.find(sql!("SELECT revision, last_removal FROM clock"), read).await?;
        found.context("the store has no clock")
    }

    /// Those that changed after `revision`: with -1, all.
    pub async fn tenants_after(&self, revision: i64) -> Result<Vec<StoredTenant>> {
        self.query(sql!(format!("{SELECT_TENANTS} WHERE revision > $1"), revision), read_tenant)
            .await
    }

    /// False if the tenant exists, which leaves it as it is.
    pub async fn add_tenant(&self, id: &str, settings: &str) -> Result<bool> {
        let insert = "INSERT INTO tenants (id, revision, settings) VALUES ($1, 0, $2) ON CONFLICT DO NOTHING";
        self.change_tenant(id, sql!(insert, id, settings)).await
    }

    pub async fn delete_keys(&self, id: &str) -> Result<()> {
        self.change_tenant(id, sql!("DELETE FROM api_keys WHERE tenant = $1", id)).await.map(drop)
    }

    /// With all that it has. Delete most of its records first, since this holds up other writes.
    pub async fn delete_tenant(&self, id: &str) -> Result<()> {
        let tick = sql!("UPDATE clock SET revision = revision + 1, last_removal = revision + 1");
        let owned = ["api_keys", "policies", "records"]
            .map(|table| sql!(format!("DELETE FROM {table} WHERE tenant = $1"), id));
        let all = [tick, sql!("DELETE FROM tenants WHERE id = $1", id)].into_iter().chain(owned);
        self.transact(all.collect(), Commit::Always).await.map(drop)
    }

    pub async fn set_webhook(&self, id: &str, webhook: Option<String>) -> Result<()> {
        let update = sql!("UPDATE tenants SET webhook = $2 WHERE id = $1", id, webhook);
        self.change_tenant(id, update).await.map(drop)
    }

    /// Leaves alone a webhook that is no longer `old`.
    pub async fn replace_webhook(&self, id: &str, old: String, new: String) -> Result<()> {
        let update =
            sql!("UPDATE tenants SET webhook = $3 WHERE id = $1 AND webhook = $2", id, old, new);
        self.change_tenant(id, update).await.map(drop)
    }

    pub async fn set_settings(&self, id: &str, settings: &str) -> Result<()> {
        let update = sql!("UPDATE tenants SET settings = $2 WHERE id = $1", id, settings);
        self.change_tenant(id, update).await.map(drop)
    }

    pub async fn set_component(&self, id: &str, component: Option<Vec<u8>>) -> Result<()> {
        let digest = component.as_deref().map(component_digest);
        let update = "UPDATE tenants SET component_digest = $2, component = $3 WHERE id = $1";
        self.change_tenant(id, sql!(update, id, digest, component)).await.map(drop)
    }

    /// None if the tenant's component is no longer the one with this digest.
    pub async fn component(&self, id: &str, digest: &str) -> Result<Option<Vec<u8>>> {
        let select = "SELECT component FROM tenants WHERE id = $1 AND component_digest = $2";
        self.find(sql!(select, id, digest), Row::take).await
    }

    /// The given version, or else the latest.
    pub async fn policy(
        &self,
        tenant: &str,
        version: Option<i64>,
    ) -> Result<Option<PolicyVersion>> {
        let select = "SELECT sources, version, created_at, author, flags_digest FROM policies
            WHERE tenant = $1 AND version = COALESCE($2, version) ORDER BY version DESC LIMIT 1";
        let read = |row: &mut Row| {
            let sources = serde_json::from_str(&row.take::<String>()?)?;
            Ok(
                from_row!(row => PolicyVersion { version, created_at, author, flags_digest; sources }),
            )
        };
        self.find(sql!(select, tenant, version), read).await
    }

    /// Newest first, without their sources.
    pub async fn policy_versions(&self, tenant: &str) -> Result<Vec<PolicyVersion>> {
        let select = "SELECT version, created_at, author, flags_digest FROM policies
            WHERE tenant = $1 ORDER BY version DESC";
        let read = |row: &mut Row| {
            Ok(
                from_row!(row => PolicyVersion { version, created_at, author, flags_digest; sources: Vec::new() }),
            )
        };
        self.query(sql!(select, tenant), read).await
    }

    /// False if the version's number is taken.
    pub async fn add_policy(&self, tenant: &str, policy: &PolicyVersion) -> Result<bool> {
        let insert = sql!(
            "INSERT INTO policies (tenant, version, created_at, author, flags_digest, sources)
             VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
            tenant,
            policy.version,
            policy.created_at,
            policy.author.as_deref(),
            policy.flags_digest.as_str(),
            serde_json::to_string(&policy.sources)?,
        );
        self.change_tenant(tenant, insert).await
    }

    /// Runs `change` and raises the tenant's revision. The clock's row stays locked until the commit,
    /// so revisions become visible in order. True if `change` touched a row.
    pub(crate) async fn change_tenant(&self, id: &str, change: Statement) -> Result<bool> {
        let tick = sql!("UPDATE clock SET revision = revision + 1");
        let stamp =
            sql!("UPDATE tenants SET revision = (SELECT revision FROM clock) WHERE id = $1", id);
        Ok(self.transact(vec![tick, change, stamp], Commit::Always).await?.get(1) == Some(&1))
    }
}

//! API keys. Only their hashes are stored.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::Store;
use crate::sql::{Commit, Row, from_row, sql, stored_enum};
use crate::time::{Time, random_hex};

stored_enum! {
    /// What a key may do.
    KeyRole {
        /// Runs the service: everything, in every tenant.
        Operator = "operator",
        /// Everything in one tenant, but for its settings.
        Admin = "admin",
        /// Answers approvals and reads the audit log.
        Approver = "approver",
        /// Asks, and is trusted with the whole request.
        Runtime = "runtime",
        /// Asks, and can only make a decision stricter.
        Agent = "agent",
    }
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Key {
    pub id: String,
    #[serde(skip)]
    pub hash: String,
    pub tenant: String,
    pub role: KeyRole,
    pub name: String,
    pub created_at: Time,
    pub revoked_at: Option<Time>,
    pub expires_at: Option<Time>,
    /// When a request last came with it.
    pub seen_at: Option<Time>,
}

impl Key {
    pub fn is_live(&self) -> bool {
        self.revoked_at.is_none() && self.expires_at.is_none_or(|end| Time::now() < end)
    }
}

const COLUMNS: &str = "id, hash, tenant, role, name, created_at, revoked_at, expires_at, seen_at";

fn read_key(row: &mut Row) -> Result<Key> {
    Ok(
        from_row!(row => Key { id, hash, tenant, role, name, created_at, revoked_at, expires_at, seen_at }),
    )
}

pub fn new_secret() -> Result<String> {
    Ok(format!("tg_{}", random_hex::<32>()?))
}

/// A secret has 256 random bits, so a fast hash is enough.
pub fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

impl Store {
    /// None if the secret is already that of a key, which stays as it is.
    pub async fn add_key(
        &self,
        tenant: &str,
        role: KeyRole,
        name: &str,
        secret: &str,
        expires_at: Option<Time>,
    ) -> Result<Option<Key>> {
        let (id, hash, created_at) = (random_hex::<8>()?, hash(secret), Time::now());
        let insert = "INSERT INTO api_keys (hash, id, tenant, role, name, created_at, expires_at)
            VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING";
        let insert = sql!(insert, &hash, &id, tenant, role.as_str(), name, created_at, expires_at);
        let (tenant, name) = (tenant.into(), name.into());
        let key = Key {
            id,
            hash,
            tenant,
            role,
            name,
            created_at,
            expires_at,
            revoked_at: None,
            seen_at: None,
        };
        Ok(self.change(insert).await?.then_some(key))
    }

    /// The key unless it is revoked, and its tenant's revision at that moment. It may have expired.
    pub async fn unrevoked_key(&self, hash: &str) -> Result<Option<(Key, i64)>> {
        let select = format!(
            "SELECT {COLUMNS}, (SELECT revision FROM tenants WHERE tenants.id = tenant)
             FROM api_keys WHERE hash = $1 AND revoked_at IS NULL"
        );
        self.find(sql!(select, hash), |row| Ok((read_key(row)?, row.take()?))).await
    }

    pub async fn keys(&self, tenant: &str) -> Result<Vec<Key>> {
        let select =
            format!("SELECT {COLUMNS} FROM api_keys WHERE tenant = $1 ORDER BY created_at, id");
        self.query(sql!(select, tenant), read_key).await
    }

    /// Takes the id of each key with the time of its last request.
    pub async fn note_seen(&self, seen: impl IntoIterator<Item = (String, Time)>) -> Result<()> {
        let update = "UPDATE api_keys SET seen_at = $2 WHERE id = $1 AND COALESCE(seen_at, 0) < $2";
        let mut seen = Vec::from_iter(seen);
        if seen.is_empty() {
            return Ok(());
        }
        // Replicas that lock the rows in one order cannot deadlock.
        seen.sort();
        let updates = seen.into_iter().map(|(id, at)| sql!(update, id, at)).collect();
        self.transact(updates, Commit::Quickly).await.map(drop)
    }

    pub async fn revoke_key(&self, tenant: &str, id: &str) -> Result<()> {
        let update = "UPDATE api_keys SET revoked_at = $3 WHERE tenant = $1 AND id = $2 AND revoked_at IS NULL";
        self.change_tenant(tenant, sql!(update, tenant, id, Time::now())).await.map(drop)
    }
}

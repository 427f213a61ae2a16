//! A tenant's keys, and the operator's first one.

use anyhow::{Context, Result, ensure};
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::keys::{Key, KeyRole, hash, new_secret};

use crate::access::{Access, Admin};
use crate::refusal::check_length;
use crate::{Ground, Refusal, Served, Service};

const KEY_VARIABLE: &str = "TOOLGATE_API_KEY";
const LONGEST_NAME: usize = 100;

impl Admin {
    /// Revoked ones too.
    pub async fn keys(&self) -> Served<Vec<Key>> {
        let mut keys = self.0.service.store.keys(&self.0.tenant.id).await?;
        keys.retain(|key| self.manages(key.role));
        Ok(keys)
    }

    /// The key and its secret, which is not stored.
    pub(crate) async fn create_key(
        &self,
        role: KeyRole,
        name: Option<&str>,
    ) -> Served<(Key, String)> {
        let name = name.unwrap_or(role.as_str());
        check_length("name", name, LONGEST_NAME)?;
        if !self.manages(role) {
            let message =
                "only an operator creates an operator's key, and only in the tenant `default`";
            return Err(Ground::Forbidden.because(message));
        }
        let secret = new_secret()?;
        let key = self.0.service.store.add_key(&self.0.tenant.id, role, name, &secret).await?;
        let key = key.context("a new secret was not new")?;
        tracing::info!(id = key.id, role = role.as_str(), "key created");
        Ok((key, secret))
    }

    /// Returns once no replica takes the key any more.
    pub(crate) async fn revoke_key(&self, id: &str) -> Served<()> {
        let Access { service, tenant, .. } = &self.0;
        if !self.keys().await?.iter().any(|key| key.id == id) {
            return Err(Refusal::not_found("key"));
        }
        service.store.revoke_key(&tenant.id, id).await?;
        tracing::info!(id, "key revoked");
        Ok(service.directory.publish().await?)
    }

    /// Operators' keys lie in the tenant `default`, but are none of its admins' business.
    fn manages(&self, role: KeyRole) -> bool {
        role != KeyRole::Operator
            || (self.0.key.role == KeyRole::Operator && self.0.tenant.id == DEFAULT_TENANT)
    }
}

impl Service {
    /// Makes sure that an operator can get in. Gives the secret of a new key, if one had to be made.
    pub async fn provide_operator_key(&self) -> Result<Option<String>> {
        let (store, role) = (&self.store, KeyRole::Operator);
        if let Some(secret) = secret_in_environment()? {
            store.add_key(DEFAULT_TENANT, role, KEY_VARIABLE, &secret).await?;
            ensure!(
                store.live_key(&hash(&secret)).await?.is_some_and(|(key, _)| key.role == role),
                "the key in {KEY_VARIABLE} is revoked or is not an operator's: set another"
            );
            return Ok(None);
        }
        let keys = store.keys(DEFAULT_TENANT).await?;
        if keys.iter().any(|key| key.role == role && key.revoked_at.is_none()) {
            return Ok(None);
        }
        let secret = new_secret()?;
        store.add_key(DEFAULT_TENANT, role, "first key", &secret).await?;
        Ok(Some(secret))
    }
}

fn secret_in_environment() -> Result<Option<String>> {
    let Some(given) = std::env::var_os(KEY_VARIABLE).filter(|given| !given.is_empty()) else {
        return Ok(None);
    };
    let fits_header =
        |secret: &&str| !secret.is_empty() && secret.bytes().all(|byte| byte.is_ascii_graphic());
    let secret = given.to_str().map(str::trim).filter(fits_header);
    let secret =
        secret.with_context(|| format!("{KEY_VARIABLE} must be printable ASCII without spaces"))?;
    Ok(Some(secret.into()))
}

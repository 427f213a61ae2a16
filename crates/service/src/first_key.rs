//! The operator's first key.

use anyhow::{Context, Result, ensure};
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::keys::{KeyRole, hash, new_secret};

use crate::Service;

const KEY_VARIABLE: &str = "TOOLGATE_API_KEY";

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

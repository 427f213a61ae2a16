//! The operator's first key.

use anyhow::{Context, Result, ensure};
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::keys::{Key, KeyRole, hash, new_secret};

use crate::Service;

const KEY_VARIABLE: &str = "TOOLGATE_API_KEY";

impl Service {
    /// Makes sure that an operator can get in. If that takes a new key, `hand_over` gets its secret, and
    /// this gives true.
    pub async fn provide_operator_key(
        &self,
        hand_over: impl FnOnce(&str) -> Result<()>,
    ) -> Result<bool> {
        let (store, role) = (&self.store, KeyRole::Operator);
        if let Some(secret) = secret_in_environment()? {
            store.add_key(DEFAULT_TENANT, role, KEY_VARIABLE, &secret, None).await?;
            ensure!(
                store.unrevoked_key(&hash(&secret)).await?.is_some_and(|(key, _)| opens_all(&key)),
                "the key in {KEY_VARIABLE} is revoked, has expired or is not an operator's: set another"
            );
            return Ok(false);
        }
        let keys = store.keys(DEFAULT_TENANT).await?;
        if keys.iter().any(opens_all) {
            return Ok(false);
        }
        let secret = new_secret()?;
        // This comes first, since a key that nobody has would keep the next start from making one.
        hand_over(&secret)?;
        store.add_key(DEFAULT_TENANT, role, "first key", &secret, None).await?;
        Ok(true)
    }
}

fn opens_all(key: &Key) -> bool {
    key.role == KeyRole::Operator && key.is_live()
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

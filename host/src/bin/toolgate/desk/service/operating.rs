//! What only an operator may do: set tenants up, and read the metrics.

use anyhow::Context;

use super::access::Operator;
use super::tenant::Settings;
use super::{Ground, Refusal, Served};
use crate::store::tenants::StoredTenant;

const LONGEST_ID: usize = 64;

/// A tenant as its operator set it up.
pub struct TenantSetup {
    pub id: String,
    pub settings: Settings,
    /// The SHA-256 of its own component.
    pub component: Option<String>,
}

/// What putting a tenant's settings did.
pub enum Put {
    Created,
    Replaced,
}

impl TenantSetup {
    fn of(stored: StoredTenant) -> Served<TenantSetup> {
        let settings = Settings::read(&stored.settings)?;
        Ok(TenantSetup { id: stored.id, settings, component: stored.component_digest })
    }
}

impl Operator {
    /// In the order of their ids.
    pub async fn tenants(&self) -> Served<Vec<TenantSetup>> {
        let mut stored = self.0.service.store.tenants_after(-1).await?;
        stored.sort_by(|one, other| one.id.cmp(&other.id));
        stored.into_iter().map(TenantSetup::of).collect()
    }

    pub async fn tenant(&self, id: &str) -> Served<TenantSetup> {
        let stored = self.0.service.store.tenant(id).await?;
        TenantSetup::of(stored.ok_or_else(|| Refusal::not_found("tenant"))?)
    }

    pub async fn put_tenant(&self, id: &str, settings: &Settings) -> Served<Put> {
        let service = &self.0.service;
        let is_allowed =
            |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
        if id.len() > LONGEST_ID || !id.bytes().all(is_allowed) {
            return Err(Ground::Invalid.because(format!(
                "a tenant's id is up to {LONGEST_ID} lower-case letters, digits, `-` and `_`"
            )));
        }
        service.factory.model(id, settings).map_err(unusable)?;
        let text = serde_json::to_string(settings).context("cannot write the settings")?;
        if service.store.add_tenant(id, &text).await? {
            return Ok(Put::Created);
        }
        service.store.set_settings(id, &text).await?;
        service.directory.publish().await?;
        Ok(Put::Replaced)
    }

    /// Gives the tenant a component of its own or, with None, the built-in one again.
    pub async fn set_component(&self, id: &str, component: Option<Vec<u8>>) -> Served<()> {
        let service = &self.0.service;
        let settings = self.tenant(id).await?.settings;
        if let Some(component) = &component {
            service.factory.compile(component.clone(), &settings).await.map_err(unusable)?;
        }
        service.store.set_component(id, component).await?;
        Ok(service.directory.publish().await?)
    }

    /// This replica's metrics, as OpenMetrics text.
    pub fn metrics(&self) -> Served<String> {
        Ok(self.0.service.metrics.render(self.0.service.directory.loaded().len())?)
    }
}

fn unusable(error: anyhow::Error) -> Refusal {
    Ground::Unusable.because(format!("{error:#}"))
}

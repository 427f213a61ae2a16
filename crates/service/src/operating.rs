//! What only an operator may do: set tenants up, and read the metrics.

use anyhow::Context;
use toolgate_sandbox::is_outdated;
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::tenants::StoredTenant;

use crate::access::Operator;
use crate::tenant::Settings;
use crate::{Ground, Refusal, Served, Service, Webhook, WebhookFormat};

const LONGEST_ID: usize = 64;

/// A tenant as its operator set it up.
pub struct TenantSetup {
    pub id: String,
    pub settings: Settings,
    /// The SHA-256 of its own component.
    pub component: Option<String>,
    pub webhook: Option<Webhook>,
}

/// What putting a tenant's settings did.
pub enum Put {
    Created,
    Replaced,
}

impl TenantSetup {
    fn of(stored: StoredTenant) -> Served<TenantSetup> {
        let settings = Settings::read(&stored.settings)?;
        let webhook = stored.webhook.as_deref().map(Webhook::read).transpose()?;
        Ok(TenantSetup { id: stored.id, settings, component: stored.component_digest, webhook })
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
            tracing::info!(id, "tenant created");
            return Ok(Put::Created);
        }
        service.store.set_settings(id, &text).await?;
        service.directory.publish().await?;
        Ok(Put::Replaced)
    }

    /// Removes its keys first, so that nothing is added while its records go.
    pub async fn delete_tenant(&self, id: &str) -> Served<()> {
        if self.tenant(id).await?.id == DEFAULT_TENANT {
            let message = "the tenant `default` holds the operators' keys, and cannot be deleted";
            return Err(Ground::Unusable.because(message));
        }
        let (service, id) = (self.0.service.clone(), id.to_owned());
        // It goes on if the caller hangs up.
        let deleting = tokio::spawn(async move {
            service.store.delete_keys(&id).await?;
            service.directory.publish().await?;
            service.store.delete_records(&id).await?;
            service.store.delete_tenant(&id).await?;
            service.directory.publish().await?;
            // These were on their way in.
            service.store.delete_records(&id).await?;
            service.metrics.forget(&id);
            tracing::info!(id, "tenant deleted");
            anyhow::Ok(())
        });
        Ok(deleting.await.map_err(anyhow::Error::from)??)
    }

    pub async fn set_webhook(
        &self,
        id: &str,
        url: String,
        format: WebhookFormat,
        secret: Option<String>,
    ) -> Served<Webhook> {
        let webhook = Webhook::new(url, format, secret).map_err(unusable)?;
        let text = serde_json::to_string(&webhook).context("cannot write the webhook")?;
        self.store_webhook(id, Some(text)).await?;
        Ok(webhook)
    }

    pub async fn remove_webhook(&self, id: &str) -> Served<()> {
        self.store_webhook(id, None).await
    }

    async fn store_webhook(&self, id: &str, text: Option<String>) -> Served<()> {
        self.tenant(id).await?;
        self.0.service.store.set_webhook(id, text).await?;
        Ok(self.0.service.directory.publish().await?)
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

impl Service {
    /// The tenants whose own component is one of an earlier release, so that their calls are refused.
    pub async fn outdated_tenants(&self) -> anyhow::Result<Vec<String>> {
        let mut outdated = Vec::new();
        for StoredTenant { id, component_digest, .. } in self.store.tenants_after(-1).await? {
            let Some(digest) = component_digest else { continue };
            let component = self.store.component(&id, &digest).await?;
            outdated.extend(component.is_some_and(|bytes| is_outdated(&bytes)).then_some(id));
        }
        Ok(outdated)
    }
}

fn unusable(error: anyhow::Error) -> Refusal {
    Ground::Unusable.because(format!("{error:#}"))
}

//! The operator's routes for tenants.

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::tenants::StoredTenant;
use utoipa::ToSchema;

use crate::tenant::{Config, Settings};
use crate::{Ground, Operator, Refusal, Served, Service, Webhook, WebhookFormat};

const LONGEST_ID: usize = 64;

#[derive(Serialize, ToSchema)]
pub struct Tenant {
    id: String,
    #[serde(flatten)]
    settings: Settings,
    /// The SHA-256 of its own component.
    component: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    webhook: Option<WebhookAddress>,
}

/// A webhook without its secret.
#[derive(Serialize, ToSchema)]
pub struct WebhookAddress {
    url: String,
    format: WebhookFormat,
    /// The receiver has answered 410, so nothing more is sent until the webhook is set again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schema(required = false)]
    is_gone: bool,
}

fn shown(stored: StoredTenant) -> Served<Tenant> {
    let Config { settings, component, webhook, .. } = Config::read(&stored)?;
    let webhook =
        webhook.map(|Webhook { url, format, is_gone, .. }| WebhookAddress { url, format, is_gone });
    Ok(Tenant { id: stored.id, settings, component, webhook })
}

async fn find(service: &Service, id: &str) -> Served<Json<Tenant>> {
    shown(service.store.tenant(id).await?.ok_or_else(|| Refusal::not_found("tenant"))?).map(Json)
}

fn unusable(error: anyhow::Error) -> Refusal {
    Ground::Unusable.because(format!("{error:#}"))
}

#[derive(Serialize, ToSchema)]
pub struct Tenants {
    tenants: Vec<Tenant>,
}

/// List the tenants
///
/// For the role `operator`.
#[utoipa::path(get, path = "/v1/tenants", responses((status = 200, description = "By id", body = Tenants)))]
pub async fn list_tenants(operator: Operator) -> Served<Json<Tenants>> {
    let mut stored = operator.0.service.store.tenants_after(-1).await?;
    stored.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(Json(Tenants { tenants: stored.into_iter().map(shown).collect::<Served<_>>()? }))
}

/// Read a tenant's settings
///
/// For the role `operator`.
#[utoipa::path(get, path = "/v1/tenants/{id}", params(("id" = String, Path)),
    responses((status = 200, description = "The tenant", body = Tenant)),
)]
pub async fn get_tenant(operator: Operator, Path(id): Path<String>) -> Served<Json<Tenant>> {
    find(&operator.0.service, &id).await
}

/// Create a tenant, or replace its settings
///
/// For the role `operator`.
#[utoipa::path(put, path = "/v1/tenants/{id}", params(("id" = String, Path, pattern = "^[a-z0-9_-]{1,64}$")),
    request_body = Settings,
    responses(
        (status = 200, description = "Its settings are replaced", body = Tenant),
        (status = 201, description = "It is new", body = Tenant),
    ),
)]
pub async fn put_tenant(
    mut operator: Operator,
    Path(id): Path<String>,
    body: Body,
) -> Served<(StatusCode, Json<Tenant>)> {
    let settings: Settings = operator.0.json(body).await?;
    let service = &operator.0.service;
    if id.len() > LONGEST_ID || !id.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'))
    {
        return Err(Ground::Invalid.because(format!(
            "a tenant's id is up to {LONGEST_ID} lower-case letters, digits, `-` and `_`"
        )));
    }
    service.factory.model(&id, &settings).map_err(unusable)?;
    let text = serde_json::to_string(&settings).context("cannot write the settings")?;
    if service.store.add_tenant(&id, &text).await? {
        tracing::info!(id, "tenant created");
        return Ok((StatusCode::CREATED, find(service, &id).await?));
    }
    service.store.set_settings(&id, &text).await?;
    service.directory.publish().await?;
    Ok((StatusCode::OK, find(service, &id).await?))
}

/// Delete a tenant with its keys, policies and records
///
/// For the role `operator`.
#[utoipa::path(delete, path = "/v1/tenants/{id}", params(("id" = String, Path)),
    responses(
        (status = 204, description = "No replica knows it any more"),
        (status = 422, description = "It is the tenant `default`", body = Refusal),
    ),
)]
pub async fn delete_tenant(operator: Operator, Path(id): Path<String>) -> Served<StatusCode> {
    let service = operator.0.service.clone();
    if find(&service, &id).await?.id == DEFAULT_TENANT {
        let message = "the tenant `default` holds the operators' keys, and cannot be deleted";
        return Err(Ground::Unusable.because(message));
    }
    // It goes on if the caller hangs up.
    let deleting = tokio::spawn(async move {
        // The keys go first, so that nothing is added while the records go.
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
    deleting.await.map_err(anyhow::Error::from)??;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    url: String,
    #[serde(default)]
    format: WebhookFormat,
    /// `whsec_`, and then 24 to 64 bytes in base64. The default is a new one.
    secret: Option<String>,
}

/// Set the webhook that hears of a tenant's questions
///
/// For the role `operator`.
#[utoipa::path(put, path = "/v1/tenants/{id}/webhook", params(("id" = String, Path)), request_body = NewWebhook,
    responses((status = 200, description = "The webhook, whose secret is shown only this once", body = Webhook)),
)]
pub async fn put_webhook(
    mut operator: Operator,
    Path(id): Path<String>,
    body: Body,
) -> Served<Json<Webhook>> {
    let NewWebhook { url, format, secret } = operator.0.json(body).await?;
    let webhook = Webhook::new(url, format, secret).map_err(unusable)?;
    let text = serde_json::to_string(&webhook).context("cannot write the webhook")?;
    set_webhook(&operator.0.service, &id, Some(text)).await?;
    Ok(Json(webhook))
}

/// Remove a tenant's webhook
///
/// For the role `operator`.
#[utoipa::path(delete, path = "/v1/tenants/{id}/webhook", params(("id" = String, Path)),
    responses((status = 204, description = "Nothing more is sent to it")),
)]
pub async fn delete_webhook(operator: Operator, Path(id): Path<String>) -> Served<StatusCode> {
    set_webhook(&operator.0.service, &id, None).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn set_webhook(service: &Service, id: &str, text: Option<String>) -> Served<()> {
    let Json(tenant) = find(service, id).await?;
    service.store.set_webhook(&tenant.id, text).await?;
    Ok(service.directory.publish().await?)
}

/// Give a tenant its own component
///
/// For the role `operator`.
#[utoipa::path(put, path = "/v1/tenants/{id}/component", params(("id" = String, Path)),
    request_body(content_type = "application/wasm", description = "A component of the world `toolgate`"),
    responses(
        (status = 200, description = "The tenant", body = Tenant),
        (status = 422, description = "It is no such component, and nothing changed", body = Refusal),
    ),
)]
pub async fn put_component(
    mut operator: Operator,
    Path(id): Path<String>,
    body: Body,
) -> Served<Json<Tenant>> {
    let component = operator.0.bytes(body).await?;
    set_component(&operator.0.service, &id, Some(component)).await
}

/// Go back to the built-in component
///
/// For the role `operator`.
#[utoipa::path(delete, path = "/v1/tenants/{id}/component", params(("id" = String, Path)),
    responses((status = 200, description = "The tenant", body = Tenant)),
)]
pub async fn delete_component(operator: Operator, Path(id): Path<String>) -> Served<Json<Tenant>> {
    set_component(&operator.0.service, &id, None).await
}

async fn set_component(service: &Service, id: &str, own: Option<Vec<u8>>) -> Served<Json<Tenant>> {
    let Json(tenant) = find(service, id).await?;
    if let Some(component) = &own {
        service.factory.compile(component.clone(), &tenant.settings).await.map_err(unusable)?;
    }
    service.store.set_component(id, own).await?;
    service.directory.publish().await?;
    find(service, id).await
}

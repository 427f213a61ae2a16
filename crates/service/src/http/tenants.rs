//! The operator's routes for tenants.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::error::ErrorBody;
use super::input;
use crate::{Operator, Put, Served, Settings, TenantSetup, Webhook, WebhookFormat};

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
}

impl From<TenantSetup> for Tenant {
    fn from(TenantSetup { id, settings, component, webhook }: TenantSetup) -> Self {
        let webhook = webhook.map(|Webhook { url, format, .. }| WebhookAddress { url, format });
        Tenant { id, settings, component, webhook }
    }
}

async fn find(operator: &Operator, id: &str) -> Served<Json<Tenant>> {
    Ok(Json(operator.tenant(id).await?.into()))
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
    Ok(Json(Tenants { tenants: operator.tenants().await?.into_iter().map(Into::into).collect() }))
}

/// Read a tenant's settings
///
/// For the role `operator`.
#[utoipa::path(get, path = "/v1/tenants/{id}", params(("id" = String, Path)),
    responses((status = 200, description = "The tenant", body = Tenant)),
)]
pub async fn get_tenant(operator: Operator, Path(id): Path<String>) -> Served<Json<Tenant>> {
    find(&operator, &id).await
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
    let settings = input::json(&mut operator, body).await?;
    let status = match operator.put_tenant(&id, &settings).await? {
        Put::Created => StatusCode::CREATED,
        Put::Replaced => StatusCode::OK,
    };
    Ok((status, find(&operator, &id).await?))
}

/// Delete a tenant with its keys, policies and records
///
/// For the role `operator`.
#[utoipa::path(delete, path = "/v1/tenants/{id}", params(("id" = String, Path)),
    responses(
        (status = 204, description = "No replica knows it any more"),
        (status = 422, description = "It is the tenant `default`", body = ErrorBody),
    ),
)]
pub async fn delete_tenant(operator: Operator, Path(id): Path<String>) -> Served<StatusCode> {
    operator.delete_tenant(&id).await?;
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
    let NewWebhook { url, format, secret } = input::json(&mut operator, body).await?;
    operator.set_webhook(&id, url, format, secret).await.map(Json)
}

/// Remove a tenant's webhook
///
/// For the role `operator`.
#[utoipa::path(delete, path = "/v1/tenants/{id}/webhook", params(("id" = String, Path)),
    responses((status = 204, description = "Nothing more is sent to it")),
)]
pub async fn delete_webhook(operator: Operator, Path(id): Path<String>) -> Served<StatusCode> {
    operator.remove_webhook(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Give a tenant its own component
///
/// For the role `operator`.
#[utoipa::path(put, path = "/v1/tenants/{id}/component", params(("id" = String, Path)),
    request_body(content_type = "application/wasm", description = "A component of the world `toolgate`"),
    responses(
        (status = 200, description = "The tenant", body = Tenant),
        (status = 422, description = "It is no such component, and nothing changed", body = ErrorBody),
    ),
)]
pub async fn put_component(
    mut operator: Operator,
    Path(id): Path<String>,
    body: Body,
) -> Served<Json<Tenant>> {
    let component = input::bytes(&mut operator, body).await?;
    operator.set_component(&id, Some(component)).await?;
    find(&operator, &id).await
}

/// Go back to the built-in component
///
/// For the role `operator`.
#[utoipa::path(delete, path = "/v1/tenants/{id}/component", params(("id" = String, Path)),
    responses((status = 200, description = "The tenant", body = Tenant)),
)]
pub async fn delete_component(operator: Operator, Path(id): Path<String>) -> Served<Json<Tenant>> {
    operator.set_component(&id, None).await?;
    find(&operator, &id).await
}

//! The operator's routes for tenants.

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;

use super::access::{Access, Operator};
use super::error::{ApiError, ApiResult};
use crate::desk::service::tenant::Settings;
use crate::store::tenants::StoredTenant;

const LONGEST_ID: usize = 64;

#[derive(Serialize, ToSchema)]
pub struct Tenant {
    id: String,
    #[serde(flatten)]
    settings: Settings,
    /// The SHA-256 of its own component.
    component: Option<String>,
}

fn shown(stored: StoredTenant) -> ApiResult<Tenant> {
    let settings = serde_json::from_str(&stored.settings)
        .context("a tenant's stored settings are unreadable")?;
    Ok(Tenant { id: stored.id, settings, component: stored.component_digest })
}

async fn find(access: &Access, id: &str) -> ApiResult<Tenant> {
    shown(access.service.store.tenant(id).await?.ok_or_else(|| ApiError::not_found("tenant"))?)
}

#[derive(Serialize, ToSchema)]
pub struct Tenants {
    tenants: Vec<Tenant>,
}

/// List the tenants
///
/// For the role `operator`.
#[utoipa::path(get, path = "/v1/tenants", responses((status = 200, description = "By id", body = Tenants)))]
pub async fn list_tenants(Operator(access): Operator) -> ApiResult<Json<Tenants>> {
    let mut stored = access.service.store.tenants_after(-1).await?;
    stored.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(Json(Tenants { tenants: stored.into_iter().map(shown).collect::<ApiResult<_>>()? }))
}

/// Read a tenant's settings
///
/// For the role `operator`.
#[utoipa::path(get, path = "/v1/tenants/{id}", params(("id" = String, Path)),
    responses((status = 200, description = "The tenant", body = Tenant)),
)]
pub async fn get_tenant(
    Operator(access): Operator,
    Path(id): Path<String>,
) -> ApiResult<Json<Tenant>> {
    find(&access, &id).await.map(Json)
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
    Operator(mut access): Operator,
    Path(id): Path<String>,
    body: Body,
) -> ApiResult<(StatusCode, Json<Tenant>)> {
    let is_allowed =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte);
    if id.len() > LONGEST_ID || !id.bytes().all(is_allowed) {
        let message =
            format!("a tenant's id is up to {LONGEST_ID} lower-case letters, digits, `-` and `_`");
        return Err(ApiError::bad_request(message));
    }
    let settings: Settings = access.json(body).await?;
    let service = &access.service;
    service
        .factory
        .model(&id, &settings)
        .map_err(|error| ApiError::unusable(format!("{error:#}")))?;
    let text = serde_json::to_string(&settings).context("cannot write the settings")?;
    let is_new = service.store.add_tenant(&id, &text).await?;
    if !is_new {
        service.store.set_settings(&id, &text).await?;
        service.directory.publish().await?;
    }
    Ok((if is_new { StatusCode::CREATED } else { StatusCode::OK }, Json(find(&access, &id).await?)))
}

/// Give a tenant its own component
///
/// For the role `operator`.
#[utoipa::path(put, path = "/v1/tenants/{id}/component", params(("id" = String, Path)),
    request_body(content_type = "application/wasm", description = "A component of the world `toolgate`"),
    responses(
        (status = 200, description = "The tenant", body = Tenant),
        (status = 422, description = "It is no such component, and nothing changed", body = ApiError),
    ),
)]
pub async fn put_component(
    Operator(mut access): Operator,
    Path(id): Path<String>,
    body: Body,
) -> ApiResult<Json<Tenant>> {
    let component = access.bytes(body).await?;
    let settings = find(&access, &id).await?.settings;
    let compiled = access.service.factory.compile(component.clone(), &settings).await;
    compiled.map_err(|error| ApiError::unusable(format!("{error:#}")))?;
    set_component(&access, &id, Some(component)).await
}

/// Go back to the built-in component
///
/// For the role `operator`.
#[utoipa::path(delete, path = "/v1/tenants/{id}/component", params(("id" = String, Path)),
    responses((status = 200, description = "The tenant", body = Tenant)),
)]
pub async fn delete_component(
    Operator(access): Operator,
    Path(id): Path<String>,
) -> ApiResult<Json<Tenant>> {
    set_component(&access, &id, None).await
}

async fn set_component(
    access: &Access,
    id: &str,
    component: Option<Vec<u8>>,
) -> ApiResult<Json<Tenant>> {
    access.service.store.set_component(id, component).await?;
    access.service.directory.publish().await?;
    find(access, id).await.map(Json)
}

//! A tenant's keys.

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::keys::{Key, KeyRole, new_secret};
use toolgate_store::time::Time;
use utoipa::ToSchema;

use super::schemas;
use crate::refusal::check_length;
use crate::{Access, Admin, Ground, Party, Refusal, Served};

const LONGEST_NAME: usize = 100;

/// Operators' keys lie in the tenant `default`, but are none of its admins' business.
fn manages(Access { key, tenant, .. }: &Access, role: KeyRole) -> bool {
    role != KeyRole::Operator || (key.role == KeyRole::Operator && tenant.id == DEFAULT_TENANT)
}

#[derive(Serialize, ToSchema)]
pub struct Identity {
    #[schema(value_type = schemas::Key)]
    key: Key,
    /// The tenant in which it acts.
    tenant: String,
}

/// Read the caller's own key
///
/// For every role.
#[utoipa::path(get, path = "/v1/whoami", responses((status = 200, description = "The key", body = Identity)))]
pub async fn whoami(Party(access): Party) -> Json<Identity> {
    Json(Identity { key: Key::clone(&access.key), tenant: access.tenant.id.clone() })
}

#[derive(Serialize, ToSchema)]
pub struct Keys {
    #[schema(value_type = Vec<schemas::Key>)]
    keys: Vec<Key>,
}

/// List the tenant's keys
///
/// For the role `admin`.
#[utoipa::path(get, path = "/v1/keys", responses((status = 200, description = "Revoked ones too", body = Keys)))]
pub async fn list_keys(Admin(access): Admin) -> Served<Json<Keys>> {
    // A list is of use with a store that cannot be written too.
    access.service.sightings.save(&access.service.store).await.ok();
    let mut keys = access.service.store.keys(&access.tenant.id).await?;
    keys.retain(|key| manages(&access, key.role));
    Ok(Json(Keys { keys }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    #[schema(value_type = schemas::Role)]
    role: KeyRole,
    /// Says in the log who answered. The default is the role.
    #[schema(max_length = 100)]
    name: Option<String>,
    /// The default is never, or else when the key that creates it expires.
    #[schema(value_type = Option<schemas::Time>)]
    expires_at: Option<Time>,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedKey {
    #[serde(flatten)]
    #[schema(value_type = schemas::Key)]
    key: Key,
    /// Shown only this once.
    secret: String,
}

/// Create a key
///
/// For the role `admin`. Only an operator creates an operator's.
#[utoipa::path(post, path = "/v1/keys", request_body = NewKey,
    responses((status = 201, description = "The key, with its secret", body = CreatedKey)),
)]
pub async fn create_key(mut admin: Admin, body: Body) -> Served<(StatusCode, Json<CreatedKey>)> {
    let NewKey { role, name, expires_at } = admin.0.json(body).await?;
    let name = name.as_deref().unwrap_or(role.as_str());
    check_length("name", name, LONGEST_NAME)?;
    if !manages(&admin.0, role) {
        let only = "only an operator creates an operator's key, and only in the tenant `default`";
        return Err(Ground::Forbidden.because(only));
    }
    if expires_at.is_some_and(|end| end <= Time::now()) {
        return Err(Ground::Invalid.because("`expires_at` has passed already"));
    }
    let (secret, expires_at) = (new_secret()?, expires_at.or(admin.0.key.expires_at));
    let key =
        admin.0.service.store.add_key(&admin.0.tenant.id, role, name, &secret, expires_at).await?;
    let key = key.context("a new secret was not new")?;
    tracing::info!(id = key.id, role = role.as_str(), "key created");
    Ok((StatusCode::CREATED, Json(CreatedKey { key, secret })))
}

/// Revoke a key
///
/// For the role `admin`.
#[utoipa::path(delete, path = "/v1/keys/{id}", params(("id" = String, Path)),
    responses((status = 204, description = "No replica takes it any more")),
)]
pub async fn revoke_key(admin: Admin, Path(id): Path<String>) -> Served<StatusCode> {
    let access @ Access { service, tenant, .. } = &admin.0;
    let keys = service.store.keys(&tenant.id).await?;
    if !keys.iter().any(|key| key.id == id && manages(access, key.role)) {
        return Err(Refusal::not_found("key"));
    }
    service.store.revoke_key(&tenant.id, &id).await?;
    tracing::info!(id, "key revoked");
    service.directory.publish().await?;
    Ok(StatusCode::NO_CONTENT)
}

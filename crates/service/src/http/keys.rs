//! A tenant's keys.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use toolgate_store::keys::{Key, KeyRole};
use utoipa::ToSchema;

use super::{input, schemas};
use crate::{Admin, Party, Served};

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
pub async fn whoami(party: Party) -> Json<Identity> {
    let (key, tenant) = party.identity();
    Json(Identity { key, tenant })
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
pub async fn list_keys(admin: Admin) -> Served<Json<Keys>> {
    Ok(Json(Keys { keys: admin.keys().await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    #[schema(value_type = schemas::Role)]
    role: KeyRole,
    /// Says in the log who answered. The default is the role.
    #[schema(max_length = 100)]
    name: Option<String>,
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
    let NewKey { role, name } = input::json(&mut admin, body).await?;
    let (key, secret) = admin.create_key(role, name.as_deref()).await?;
    Ok((StatusCode::CREATED, Json(CreatedKey { key, secret })))
}

/// Revoke a key
///
/// For the role `admin`.
#[utoipa::path(delete, path = "/v1/keys/{id}", params(("id" = String, Path)),
    responses((status = 204, description = "No replica takes it any more")),
)]
pub async fn revoke_key(admin: Admin, Path(id): Path<String>) -> Served<StatusCode> {
    admin.revoke_key(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

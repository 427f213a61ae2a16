//! A tenant's keys.

use anyhow::Context;
use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::access::{Access, Admin};
use super::error::{ApiError, ApiResult};
use super::input::check_length;
use crate::store::DEFAULT_TENANT;
use crate::store::keys::{Key, Role, new_secret};

const LONGEST_NAME: usize = 100;

impl Access {
    /// Operators' keys lie in the tenant `default`, but are none of its admins' business.
    fn manages(&self, role: Role) -> bool {
        role != Role::Operator
            || (self.key.role == Role::Operator && self.tenant.id == DEFAULT_TENANT)
    }

    async fn keys(&self) -> ApiResult<Vec<Key>> {
        Ok(self
            .service
            .store
            .keys(&self.tenant.id)
            .await?
            .into_iter()
            .filter(|key| self.manages(key.role))
            .collect())
    }
}

#[derive(Serialize, ToSchema)]
pub struct Keys {
    keys: Vec<Key>,
}

/// List the tenant's keys
///
/// For the role `admin`.
#[utoipa::path(get, path = "/v1/keys", responses((status = 200, description = "Revoked ones too", body = Keys)))]
pub async fn list_keys(Admin(access): Admin) -> ApiResult<Json<Keys>> {
    Ok(Json(Keys { keys: access.keys().await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    role: Role,
    /// Says in the log who answered. The default is the role.
    #[schema(max_length = 100)]
    name: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct CreatedKey {
    #[serde(flatten)]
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
pub async fn create_key(
    Admin(mut access): Admin,
    body: Body,
) -> ApiResult<(StatusCode, Json<CreatedKey>)> {
    let NewKey { role, name } = access.json(body).await?;
    let name = name.as_deref().unwrap_or(role.as_str());
    check_length("name", name, LONGEST_NAME)?;
    if !access.manages(role) {
        let message =
            "only an operator creates an operator's key, and only in the tenant `default`";
        return Err(ApiError::new(StatusCode::FORBIDDEN, message));
    }
    let secret = new_secret()?;
    let key = access.service.store.add_key(&access.tenant.id, role, name, &secret).await?;
    Ok((
        StatusCode::CREATED,
        Json(CreatedKey { key: key.context("a new secret was not new")?, secret }),
    ))
}

/// Revoke a key
///
/// For the role `admin`.
#[utoipa::path(delete, path = "/v1/keys/{id}", params(("id" = String, Path)),
    responses((status = 204, description = "No replica takes it any more")),
)]
pub async fn revoke_key(Admin(access): Admin, Path(id): Path<String>) -> ApiResult<StatusCode> {
    if !access.keys().await?.iter().any(|key| key.id == id) {
        return Err(ApiError::not_found("key"));
    }
    access.service.store.revoke_key(&access.tenant.id, &id).await?;
    access.service.directory.publish().await?;
    Ok(StatusCode::NO_CONTENT)
}

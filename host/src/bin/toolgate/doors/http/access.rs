//! Who is calling, for which tenant, and whether they may. A handler gets its tenant only from here.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};

use super::error::{ApiError, ApiResult};
use crate::desk::service::Service;
use crate::desk::service::tenant::{Admission, Allowance, Tenant};
use crate::store::keys::{Key, Role};
use crate::store::record::Record;

const TENANT_HEADER: &str = "toolgate-tenant";
/// Roomy enough for a component.
const OPERATING: Allowance =
    Allowance { per_second: 0, in_flight: u32::MAX, request_bytes: 32 << 20 };
const MANAGING: Allowance = Allowance { per_second: 500, in_flight: 256, request_bytes: 4 << 20 };

pub struct Access {
    pub service: Arc<Service>,
    pub key: Arc<Key>,
    pub tenant: Arc<Tenant>,
    pub admission: Admission,
}

/// Declares extractors, each of which admits an operator and the given roles.
macro_rules! extractors {
    ($($(#[$meta:meta])* $name:ident: [$($role:ident),*], asks: $asks:literal;)*) => {$(
        $(#[$meta])*
        pub struct $name(pub Access);

        impl FromRequestParts<Arc<Service>> for $name {
            type Rejection = ApiError;

            async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> ApiResult<Self> {
                admit(parts, service, &[$(Role::$role,)* Role::Operator], $asks).await.map($name)
            }
        }
    )*};
}

extractors! {
    Asker: [Agent, Runtime, Admin], asks: true;
    /// Either side of an approval.
    Party: [Agent, Runtime, Approver, Admin], asks: false;
    Approver: [Approver, Admin], asks: false;
    Admin: [Admin], asks: false;
    Operator: [], asks: false;
}

fn bearer(parts: &Parts) -> Option<&str> {
    let (scheme, secret) =
        parts.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

async fn admit(
    parts: &Parts,
    service: &Arc<Service>,
    roles: &[Role],
    asks: bool,
) -> ApiResult<Access> {
    let unauthorized = |why| ApiError::new(StatusCode::UNAUTHORIZED, why);
    let secret =
        bearer(parts).ok_or_else(|| unauthorized("send a key as `Authorization: Bearer KEY`"))?;
    let known = service.directory.key(secret).await?;
    let (key, mut tenant) = known.ok_or_else(|| unauthorized("the key is unknown or revoked"))?;
    if !roles.contains(&key.role) {
        let wanted = roles.iter().map(|role| role.as_str()).collect::<Vec<_>>().join(", ");
        let message =
            format!("the key's role is {}, and this route is for: {wanted}", key.role.as_str());
        return Err(ApiError::new(StatusCode::FORBIDDEN, message));
    }
    if let Some(other) = parts.headers.get(TENANT_HEADER).filter(|named| **named != key.tenant) {
        if key.role != Role::Operator {
            return Err(ApiError::new(
                StatusCode::FORBIDDEN,
                "only an operator's key may name another tenant",
            ));
        }
        let named = service.directory.tenant(other.to_str().unwrap_or_default()).await?;
        tenant = named.ok_or_else(|| ApiError::not_found("tenant"))?;
    }
    let config = tenant.config();
    let admission = if asks || matches!(key.role, Role::Agent | Role::Runtime) {
        tenant.asking.admit(Allowance {
            per_second: config.settings.limits.requests_per_second(&tenant.id),
            in_flight: config.settings.limits.requests_in_flight(),
            request_bytes: service.factory.request_bytes(&config.settings),
        })
    } else {
        tenant.managing.admit(if key.role == Role::Operator { OPERATING } else { MANAGING })
    };
    if let Some(noted) = parts.extensions.get::<super::NotedTenant>() {
        noted.get_or_init(|| tenant.clone());
    }
    Ok(Access { service: service.clone(), key, tenant, admission: admission? })
}

impl Access {
    /// How the key stands in what it changes.
    pub fn signature(&self) -> String {
        format!("{} ({})", self.key.name, self.key.id)
    }

    pub fn is_agent(&self) -> bool {
        self.key.role == Role::Agent
    }

    /// An agent sees only the approvals that its own key opened.
    pub fn sees_approval(&self, record: &Record) -> bool {
        record.approval.is_some()
            && (!self.is_agent() || record.key_id.as_ref() == Some(&self.key.id))
    }
}

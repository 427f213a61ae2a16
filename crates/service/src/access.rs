//! Who is calling, for which tenant, and whether they may. A route takes one of the kinds of access
//! here as an argument, so it cannot be asked without the role that it needs.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use toolgate_sandbox::Gate;
use toolgate_store::keys::{Key, KeyRole};
use tracing::Span;

use crate::http::Visit;
use crate::tenant::{Admission, Allowance, Tenant, TenantGate};
use crate::{Ground, Refusal, Served, Service};

const TENANT_HEADER: &str = "toolgate-tenant";
/// Roomy enough for a component.
const OPERATING: Allowance =
    Allowance { per_second: 0, in_flight: u32::MAX, request_bytes: 32 << 20 };
const MANAGING: Allowance = Allowance { per_second: 500, in_flight: 256, request_bytes: 4 << 20 };
const FOLLOWING: Allowance = Allowance { per_second: 1000, in_flight: 1024, request_bytes: 1024 };

/// A key that has been let in for one request.
pub struct Access {
    pub service: Arc<Service>,
    pub key: Arc<Key>,
    pub tenant: Arc<Tenant>,
    pub admission: Admission,
}

/// Which of a tenant's quotas a request counts against. An agent's or a runtime's never counts as `Managing`.
#[derive(PartialEq)]
enum Purpose {
    Asking,
    /// It counts as `Asking`, but a body holds requests and more.
    Reporting,
    /// It has a quota to itself, so that a flood of other requests keeps no new policy from a laptop.
    Following,
    Managing,
}

/// Declares kinds of access, each of which admits an operator and the given roles.
macro_rules! kinds_of_access {
    ($($(#[$meta:meta])* $name:ident: [$($role:ident),*], $purpose:ident;)*) => {$(
        $(#[$meta])*
        pub struct $name(pub Access);

        impl FromRequestParts<Arc<Service>> for $name {
            type Rejection = Refusal;

            async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Served<Self> {
                let roles = [$(KeyRole::$role,)* KeyRole::Operator];
                let admitting = admit(service, parts, &roles, Purpose::$purpose);
                match parts.extensions.get::<Arc<Visit>>() {
                    Some(visit) => visit.show_key(admitting).await.map($name),
                    None => admitting.await.map($name),
                }
            }
        }
    )*};
}

kinds_of_access! {
    /// May have calls decided.
    Asker: [Agent, Runtime, Admin], Asking;
    /// May decide calls itself under the tenant's policy, and report them.
    Laptop: [Agent, Runtime, Admin], Reporting;
    /// May fetch that policy.
    Follower: [Agent, Runtime, Admin], Following;
    /// Either side of an approval.
    Party: [Agent, Runtime, Approver, Admin], Managing;
    /// May answer approvals and read the audit log.
    Approver: [Approver, Admin], Managing;
    /// May change the tenant's policy and keys.
    Admin: [Admin], Managing;
    /// May set tenants up.
    Operator: [], Managing;
}

async fn admit(
    service: &Arc<Service>,
    request: &Parts,
    roles: &[KeyRole],
    purpose: Purpose,
) -> Served<Access> {
    let secret = bearer(request)
        .ok_or_else(|| Ground::NoKey.because("send a key as `Authorization: Bearer KEY`"))?;
    let known = service.directory.key(secret).await?;
    let (key, mut tenant) =
        known.ok_or_else(|| Ground::NoKey.because("the key is unknown or revoked"))?;
    Span::current().record("key", key.id.as_str());
    if !key.is_live() {
        return Err(Ground::NoKey.because("the key has expired"));
    }
    service.sightings.see(&key);
    if !roles.contains(&key.role) {
        let wanted = roles.iter().map(|role| role.as_str()).collect::<Vec<_>>().join(", ");
        let message =
            format!("the key's role is {}, and this route is for: {wanted}", key.role.as_str());
        return Err(Ground::Forbidden.because(message));
    }
    // A name that is no text stands for a tenant that does not exist, never for the key's own.
    let named = request.headers.get(TENANT_HEADER).map(|name| name.to_str().unwrap_or_default());
    if let Some(other) = named.filter(|named| *named != key.tenant) {
        if key.role != KeyRole::Operator {
            return Err(Ground::Forbidden.because("only an operator's key may name another tenant"));
        }
        let named = service.directory.tenant(other).await?;
        tenant = named.ok_or_else(|| Refusal::not_found("tenant"))?;
    }
    Span::current().record("tenant", tenant.id.as_str());
    let settings = &tenant.config().settings;
    let request_bytes = match service.factory.request_bytes(settings) {
        // As a string, a request can be twice as long.
        limit if purpose == Purpose::Reporting => {
            limit.max(MANAGING.request_bytes).saturating_mul(2)
        }
        limit => limit,
    };
    let admission = if purpose == Purpose::Following {
        tenant.following.admit(FOLLOWING)
    } else if purpose != Purpose::Managing || matches!(key.role, KeyRole::Agent | KeyRole::Runtime)
    {
        tenant.asking.admit(Allowance {
            per_second: settings.limits.requests_per_second(&tenant.id),
            in_flight: settings.limits.requests_in_flight(),
            request_bytes,
        })
    } else {
        tenant.managing.admit(if key.role == KeyRole::Operator { OPERATING } else { MANAGING })
    };
    let admission = admission.inspect_err(|_| service.metrics.count_throttled(&tenant.id))?;
    admission.wait_for_turn().await;
    Ok(Access { service: service.clone(), key, tenant, admission })
}

fn bearer(request: &Parts) -> Option<&str> {
    let (scheme, secret) = request.headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

impl Access {
    /// How the key is named in what it changes.
    pub fn signature(&self) -> String {
        format!("{} ({})", self.key.name, self.key.id)
    }

    pub fn is_agent(&self) -> bool {
        self.key.role == KeyRole::Agent
    }

    /// The tenant's gate, trusting a request as far as this key is trusted.
    pub fn gate(&self, loaded: &TenantGate) -> Gate {
        if self.is_agent() { loaded.gate.tighten_only() } else { loaded.gate.clone() }
    }
}

//! Who is calling, for which tenant, and whether they may. All that a door can ask of the service
//! starts from one of the types here, so it cannot be asked without the role that it takes.

use std::sync::Arc;

use toolgate_sandbox::Gate;
use toolgate_store::keys::{Key, KeyRole};
use toolgate_store::record::Record;
use tracing::Span;

use crate::tenant::{Admission, Allowance, Loaded, Tenant};
use crate::{Ground, Refusal, Served, Service};

/// Roomy enough for a component.
const OPERATING: Allowance =
    Allowance { per_second: 0, in_flight: u32::MAX, request_bytes: 32 << 20 };
const MANAGING: Allowance = Allowance { per_second: 500, in_flight: 256, request_bytes: 4 << 20 };

/// What a caller presents.
pub struct Credentials<'a> {
    pub secret: &'a str,
    /// The tenant in which an operator's key is to act.
    pub tenant: Option<&'a str>,
}

/// A key that has been let in for one request.
pub struct Access {
    pub(crate) service: Arc<Service>,
    pub(crate) key: Arc<Key>,
    pub(crate) tenant: Arc<Tenant>,
    admission: Admission,
}

/// Which of a tenant's quotas a request counts against. An agent's or a runtime's is always `Asking`.
#[derive(PartialEq)]
enum Purpose {
    Asking,
    /// It counts as `Asking`, but a body holds requests and more.
    Reporting,
    Managing,
}

/// Declares kinds of access, each of which admits an operator and the given roles.
macro_rules! kinds_of_access {
    ($($(#[$meta:meta])* $name:ident: [$($role:ident),*], $purpose:ident;)*) => {$(
        $(#[$meta])*
        pub struct $name(pub(crate) Access);

        impl $name {
            pub async fn admit(service: &Arc<Service>, credentials: Credentials<'_>) -> Served<Self> {
                let roles = [$(KeyRole::$role,)* KeyRole::Operator];
                admit(service, credentials, &roles, Purpose::$purpose).await.map($name)
            }
        }

        impl AsMut<Access> for $name {
            fn as_mut(&mut self) -> &mut Access {
                &mut self.0
            }
        }
    )*};
}

kinds_of_access! {
    /// May have calls decided.
    Asker: [Agent, Runtime, Admin], Asking;
    /// May decide calls itself under the tenant's policy, and report them.
    Laptop: [Agent, Runtime, Admin], Reporting;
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
    credentials: Credentials<'_>,
    roles: &[KeyRole],
    purpose: Purpose,
) -> Served<Access> {
    let known = service.directory.key(credentials.secret).await?;
    let (key, mut tenant) =
        known.ok_or_else(|| Ground::NoKey.because("the key is unknown or revoked"))?;
    Span::current().record("key", key.id.as_str());
    if !roles.contains(&key.role) {
        let wanted = roles.iter().map(|role| role.as_str()).collect::<Vec<_>>().join(", ");
        let message =
            format!("the key's role is {}, and this route is for: {wanted}", key.role.as_str());
        return Err(Ground::Forbidden.because(message));
    }
    if let Some(other) = credentials.tenant.filter(|named| *named != key.tenant) {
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
    let admission =
        if purpose != Purpose::Managing || matches!(key.role, KeyRole::Agent | KeyRole::Runtime) {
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

impl Party {
    /// The caller's key, and the tenant in which it acts.
    pub fn identity(&self) -> (Key, String) {
        (Key::clone(&self.0.key), self.0.tenant.id.clone())
    }
}

impl Access {
    /// Counts more of the request's body against the tenant's limits.
    pub fn receive(&mut self, bytes: usize) -> Served<()> {
        let limit = self.admission.request_bytes();
        if self.admission.bytes() + bytes > limit {
            let message = format!("it is larger than the limit of {limit} bytes");
            return Err(Ground::TooLarge.because(message));
        }
        let held = self.admission.hold(bytes);
        Ok(held.inspect_err(|_| self.service.metrics.count_throttled(&self.tenant.id))?)
    }

    /// How the key is named in what it changes.
    pub(crate) fn signature(&self) -> String {
        format!("{} ({})", self.key.name, self.key.id)
    }

    pub(crate) fn is_agent(&self) -> bool {
        self.key.role == KeyRole::Agent
    }

    /// The tenant's gate, trusting a request as far as this key is trusted.
    pub(crate) fn gate(&self, loaded: &Loaded) -> Gate {
        if self.is_agent() { loaded.gate.tighten_only() } else { loaded.gate.clone() }
    }

    /// An agent sees only the approvals that its own key opened.
    pub(crate) fn sees_approval(&self, record: &Record) -> bool {
        record.approval.is_some()
            && record.question_id.is_none()
            && (!self.is_agent() || record.key_id.as_ref() == Some(&self.key.id))
    }
}

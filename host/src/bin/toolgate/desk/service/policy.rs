//! A tenant's policy and its versions.

use anyhow::Result;
use toolgate::Problem;

use super::access::{Access, Admin};
use super::{Ground, Refusal, Served, Service};
use crate::store::DEFAULT_TENANT;
use crate::store::tenants::{PolicySource, PolicyVersion};
use crate::store::time::Time;

/// A version that has just been put in force.
pub struct Adopted {
    pub version: i64,
    /// What is likely a mistake in it.
    pub warnings: Vec<Problem>,
}

/// What became of the latest version that was put for the tenant `default`.
pub enum StoredDefault {
    InForce(i64),
    /// The service has since been started with other files.
    Replaced(i64),
}

impl Admin {
    /// The given version, or else the one in force.
    pub async fn policy(&self, version: Option<u32>) -> Served<PolicyVersion> {
        let Access { service, tenant, .. } = &self.0;
        match version {
            None => Ok(service.factory.policy_in_force(&tenant.id).await?),
            Some(0) => Ok(service.factory.first_policy(&tenant.id)),
            Some(version) => {
                let stored = service.store.policy(&tenant.id, Some(version.into())).await?;
                stored.ok_or_else(|| Refusal::not_found("version"))
            }
        }
    }

    /// Returns once every replica decides by it. With `expected`, that version must be in force.
    pub async fn put_policy(
        &self,
        sources: Vec<PolicySource>,
        expected: Option<&str>,
    ) -> Served<Adopted> {
        let Access { service, tenant, .. } = &self.0;
        if sources.iter().any(|source| source.kind == "limits") {
            let message = "limits are the operator's to set, in the tenant's settings";
            return Err(Ground::Unusable.because(message));
        }
        let mut policy = PolicyVersion {
            version: 0,
            created_at: Some(Time::now()),
            author: Some(self.0.signature()),
            flags_digest: service.factory.first_policy(&tenant.id).flags_digest,
            sources,
        };
        let warnings = self.check(&policy).await?;
        loop {
            let latest = service.store.policy(&tenant.id, None).await?;
            policy.version = latest.map_or(1, |latest| latest.version + 1);
            if let Some(expected) = expected {
                let in_force = service.factory.policy_in_force(&tenant.id).await?.version;
                if expected != in_force.to_string() {
                    return Err(Ground::Outdated.because(format!("version {in_force} is in force")));
                }
            }
            if service.store.add_policy(&tenant.id, &policy).await? {
                service.directory.publish().await?;
                return Ok(Adopted { version: policy.version, warnings });
            }
        }
    }

    /// The warnings of the tenant's own gate, within the tenant's own limits.
    async fn check(&self, policy: &PolicyVersion) -> Served<Vec<Problem>> {
        let Access { service, tenant, .. } = &self.0;
        let config = tenant.config();
        let sandbox = service.factory.sandbox(&tenant.id, &config).await?;
        let sources = service.factory.with_limits(policy.gate_sources(), &config.settings);
        let checked =
            tenant.run(service, move || Ok(sandbox.check(&sources)), Result::is_err).await?;
        let problems = checked.map_err(|error| {
            Ground::Unusable.because(format!("the gate cannot load this policy: {error}"))
        })?;
        match problems.iter().find(|problem| problem.is_error).map(Problem::to_string) {
            Some(message) => Err(Refusal { ground: Ground::Unusable, message, problems }),
            None => Ok(problems),
        }
    }
}

impl Service {
    /// None if no version was ever put for that tenant.
    pub async fn stored_default_policy(&self) -> Result<Option<StoredDefault>> {
        let in_force = self.factory.policy_in_force(DEFAULT_TENANT).await?.version;
        Ok(self.store.policy(DEFAULT_TENANT, None).await?.map(|latest| match latest.version {
            version if version == in_force => StoredDefault::InForce(version),
            version => StoredDefault::Replaced(version),
        }))
    }
}

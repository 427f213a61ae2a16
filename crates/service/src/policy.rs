//! A tenant's policy and its versions.

use anyhow::Result;
use toolgate_core::{Problem, Source};
use toolgate_sandbox::Gate;
use toolgate_store::DEFAULT_TENANT;
use toolgate_store::filter::Filter;
use toolgate_store::record::Detail;
use toolgate_store::replay::Report;
use toolgate_store::tenants::{PolicySource, PolicyVersion};
use toolgate_store::time::Time;

use crate::access::{Access, Admin};
use crate::comparing::compare;
use crate::{Ground, Refusal, Served, Service};

/// A policy is tried on this many of the latest records, a page at a time.
const TRIED_PAGES: usize = 40;
const TRIED_PAGE: u32 = 50;

/// What a policy would change, if it replaced the one in force.
pub(crate) struct Tried {
    pub version_in_force: i64,
    pub warnings: Vec<Problem>,
    pub report: Report,
}

/// A version that has just been put in force.
pub(crate) struct Adopted {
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
    pub(crate) async fn put_policy(
        &self,
        sources: Vec<PolicySource>,
        expected: Option<&str>,
    ) -> Served<Adopted> {
        let Access { service, tenant, .. } = &self.0;
        let mut policy = PolicyVersion {
            version: 0,
            created_at: Some(Time::now()),
            author: Some(self.0.signature()),
            flags_digest: service.factory.first_policy(&tenant.id).flags_digest,
            sources,
        };
        let warnings = self.check(policy.gate_sources()).await?;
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
                tracing::info!(version = policy.version, "policy put in force");
                return Ok(Adopted { version: policy.version, warnings });
            }
        }
    }

    /// Decides the latest calls again under both policies, and changes nothing.
    pub(crate) async fn try_policy(&self, sources: Vec<PolicySource>) -> Served<Tried> {
        let Access { service, tenant, .. } = &self.0;
        let sources: Vec<_> = sources.into_iter().map(Source::from).collect();
        let warnings = self.check(sources.clone()).await?;
        let (_turn, config) = (tenant.searching.lock().await, tenant.config());
        let sandbox = service.factory.sandbox(&tenant.id, &config).await?;
        let sources = service.factory.with_limits(sources, &config.settings);
        let new =
            tenant.run(service, move || Ok(Gate::load(&sandbox, sources)?), |_| false).await?;
        let old = tenant.loaded(service).await?;

        let (mut report, mut filter) = (Report::default(), Filter::default());
        for _ in 0..TRIED_PAGES {
            let page =
                service.store.records(&tenant.id, &filter, TRIED_PAGE, Detail::Whole).await?;
            let Some(last) = page.last() else { break };
            filter.before = Some(last.id.clone());
            let (old, new) = (old.clone(), new.clone());
            let compare_page = move || {
                page.into_iter().for_each(|one| {
                    compare(&mut report, one, &old.gate, &new, old.model.is_some())
                });
                Ok(report)
            };
            report = tenant.run(service, compare_page, |_| false).await?;
        }
        Ok(Tried { version_in_force: old.policy_version, warnings, report })
    }

    /// The warnings of the tenant's own gate, within the tenant's own limits.
    async fn check(&self, sources: Vec<Source>) -> Served<Vec<Problem>> {
        let Access { service, tenant, .. } = &self.0;
        if sources.iter().any(|source| source.kind == "limits") {
            let message = "limits are the operator's to set, in the tenant's settings";
            return Err(Ground::Unusable.because(message));
        }
        let config = tenant.config();
        let sandbox = service.factory.sandbox(&tenant.id, &config).await?;
        let sources = service.factory.with_limits(sources, &config.settings);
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

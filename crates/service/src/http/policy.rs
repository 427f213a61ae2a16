//! A tenant's policy and its versions.

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderMap, HeaderName, header};
use serde::{Deserialize, Serialize};
use toolgate_core::{Problem, Source};
use toolgate_sandbox::Gate;
use toolgate_session::is_by_approval;
use toolgate_store::filter::Filter;
use toolgate_store::record::{Detail, Record};
use toolgate_store::replay::{Doubt, Replay, recorded_reply};
use toolgate_store::tenants::PolicyVersion;
use toolgate_store::time::Time;
use utoipa::{IntoParams, ToSchema};

use super::input::{Query, parse_json};
use super::schemas;
use crate::{Access, Admin, Ground, Refusal, Served};

/// A policy is tried on this many of the latest records, a page at a time.
const TRIED_PAGES: usize = 40;
const TRIED_PAGE: u32 = 50;

type Tagged<T> = ([(HeaderName, String); 1], Json<T>);

fn tagged<T>(version: i64, body: T) -> Tagged<T> {
    ([(header::ETAG, format!("\"{version}\""))], Json(body))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Which {
    /// The default is the one in force.
    version: Option<u32>,
}

/// Read the policy
///
/// For the role `admin`.
#[utoipa::path(get, path = "/v1/policy", params(Which),
    responses((status = 200, description = "The version, whose number is also the `ETag`", body = schemas::PolicyVersion)),
)]
pub async fn get_policy(admin: Admin, Query(which): Query<Which>) -> Served<Tagged<PolicyVersion>> {
    let Access { service, tenant, .. } = &admin.0;
    let policy = match which.version {
        None => service.factory.policy_in_force(&tenant.id).await?,
        Some(0) => service.factory.first_policy(&tenant.id),
        Some(version) => {
            let stored = service.store.policy(&tenant.id, Some(version.into())).await?;
            stored.ok_or_else(|| Refusal::not_found("version"))?
        }
    };
    Ok(tagged(policy.version, policy))
}

#[derive(Serialize, ToSchema)]
pub struct Versions {
    version_in_force: i64,
    #[schema(value_type = Vec<schemas::PolicyVersion>)]
    versions: Vec<PolicyVersion>,
}

/// List the policy's versions
///
/// For the role `admin`.
#[utoipa::path(get, path = "/v1/policy/versions",
    responses((status = 200, description = "Newest first, with no `sources`", body = Versions)),
)]
pub async fn list_versions(admin: Admin) -> Served<Json<Versions>> {
    let Access { service, tenant, .. } = &admin.0;
    let version_in_force = service.factory.policy_in_force(&tenant.id).await?.version;
    let mut versions = service.store.policy_versions(&tenant.id).await?;
    versions
        .push(PolicyVersion { sources: Vec::new(), ..service.factory.first_policy(&tenant.id) });
    Ok(Json(Versions { version_in_force, versions }))
}

#[derive(Deserialize, ToSchema)]
pub struct NewPolicy {
    #[schema(value_type = Vec<schemas::PolicySource>)]
    sources: Vec<Source>,
}

#[derive(Serialize, ToSchema)]
pub struct PutPolicy {
    version: i64,
    /// What is likely a mistake: each has `source`, `line`, `message` and `help`.
    #[schema(value_type = Vec<Object>)]
    warnings: Vec<Problem>,
}

fn read_sources(headers: &HeaderMap, text: String) -> Served<Vec<Source>> {
    let content_type =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    // An empty policy refuses little, so a file that failed to be read must not pass for one.
    if text.trim().is_empty() {
        return Err(Ground::Invalid
            .because("the body is empty; for no policy at all, put {\"sources\": []}"));
    }
    if content_type.to_ascii_lowercase().starts_with("application/toml") {
        return Ok(vec![Source { kind: "policy".into(), name: "policy.toml".into(), text }]);
    }
    let hint = "send a policy file as `Content-Type: application/toml`";
    let policy = parse_json::<NewPolicy>(&text).map(|policy| policy.sources);
    policy.map_err(|error| Ground::Invalid.because(format!("{}; {hint}", error.message)))
}

/// The warnings of the tenant's own gate, within the tenant's own limits.
async fn check(access: &Access, sources: Vec<Source>) -> Served<Vec<Problem>> {
    let Access { service, tenant, .. } = access;
    if sources.iter().any(|source| source.kind == "limits") {
        let message = "limits are the operator's to set, in the tenant's settings";
        return Err(Ground::Unusable.because(message));
    }
    let config = tenant.config();
    let sandbox = service.factory.sandbox(&tenant.id, &config).await?;
    let sources = service.factory.with_limits(sources, &config.settings);
    let checked = tenant.run(service, move || Ok(sandbox.check(&sources)), Result::is_err).await?;
    let problems = checked.map_err(|error| {
        Ground::Unusable.because(format!("the gate cannot load this policy: {error}"))
    })?;
    match problems.iter().find(|problem| problem.is_error).map(Problem::to_string) {
        Some(message) => Err(Refusal { ground: Ground::Unusable, message, problems }),
        None => Ok(problems),
    }
}

/// Put a new version of the policy in force
///
/// For the role `admin`.
#[utoipa::path(put, path = "/v1/policy",
    params(("If-Match" = Option<String>, Header, description = "The version that must be in force")),
    request_body(content((NewPolicy = "application/json"), (String = "application/toml"))),
    responses(
        (status = 200, description = "Every replica now decides by it", body = PutPolicy),
        (status = 412, description = "Another version is in force", body = Refusal),
        (status = 422, description = "It has errors, and nothing changed", body = Refusal),
    ),
)]
pub async fn put_policy(
    mut admin: Admin,
    headers: HeaderMap,
    body: Body,
) -> Served<Tagged<PutPolicy>> {
    let sources = read_sources(&headers, admin.0.text(body).await?)?;
    let expected = headers.get(header::IF_MATCH).filter(|tag| *tag != "*");
    let expected = expected.map(|tag| tag.to_str().unwrap_or_default().trim_matches('"'));
    let access @ Access { service, tenant, .. } = &admin.0;
    let mut policy = PolicyVersion {
        created_at: Some(Time::now()),
        author: Some(access.signature()),
        sources,
        ..service.factory.first_policy(&tenant.id)
    };
    let warnings = check(access, policy.sources.clone()).await?;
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
            return Ok(tagged(policy.version, PutPolicy { version: policy.version, warnings }));
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Trial {
    /// The version that it was compared with.
    version_in_force: i64,
    #[schema(value_type = Vec<Object>)]
    warnings: Vec<Problem>,
    /// As `toolgate replay --json` prints it.
    #[schema(value_type = Object)]
    replay: Replay,
}

/// Show what a policy would change
///
/// For the role `admin`. The latest 2,000 records are decided again, and nothing is stored.
#[utoipa::path(post, path = "/v1/policy/replay",
    request_body(content((NewPolicy = "application/json"), (String = "application/toml"))),
    responses(
        (status = 200, description = "The calls whose outcome would change", body = Trial),
        (status = 422, description = "It has errors", body = Refusal),
    ),
)]
pub async fn try_policy(mut admin: Admin, headers: HeaderMap, body: Body) -> Served<Json<Trial>> {
    let sources = read_sources(&headers, admin.0.text(body).await?)?;
    let access @ Access { service, tenant, .. } = &admin.0;
    let warnings = check(access, sources.clone()).await?;
    let (_turn, config) = (tenant.searching.lock().await, tenant.config());
    let sandbox = service.factory.sandbox(&tenant.id, &config).await?;
    let sources = service.factory.with_limits(sources, &config.settings);
    let new = tenant.run(service, move || Ok(Gate::load(&sandbox, sources)?), |_| false).await?;
    let old = tenant.loaded(service).await?;

    let (mut report, mut filter) = (Replay::default(), Filter::default());
    for _ in 0..TRIED_PAGES {
        let page = service.store.records(&tenant.id, &filter, TRIED_PAGE, Detail::Whole).await?;
        let Some(last) = page.last() else { break };
        filter.before = Some(last.id.clone());
        let (old, new) = (old.clone(), new.clone());
        let compare_page = move || {
            for one in page {
                compare(&mut report, one, &old.gate, &new, old.model.is_some());
            }
            Ok(report)
        };
        report = tenant.run(service, compare_page, |_| false).await?;
    }
    Ok(Json(Trial { version_in_force: old.policy_version, warnings, replay: report }))
}

/// Decides a call under both gates. What else has changed since it was recorded then cancels out,
/// such as the disk of the laptop that made it.
fn compare(report: &mut Replay, record: Record, old: &Gate, new: &Gate, has_judge: bool) {
    if is_by_approval(&record.review.decision) {
        return;
    }
    let decide = |gate: &Gate| {
        let gate = if record.tighten_only { gate.tighten_only() } else { gate.clone() };
        let mut doubt = None;
        let review = gate.review_with(record.request.as_deref().unwrap_or_default(), |_| {
            let reply = recorded_reply(&record);
            doubt =
                has_judge.then_some(if reply.is_ok() { Doubt::OldReply } else { Doubt::NoReply });
            reply
        });
        (review.decision, doubt)
    };
    let ((was, _), (now, doubt)) = (decide(old), decide(new));
    let unsure = [record.masked.then_some(Doubt::Masked), doubt];
    report.add(record, was, now, unsure.into_iter().flatten().collect());
}

//! A tenant's policy and its versions.

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use serde::{Deserialize, Serialize};
use toolgate::Problem;
use utoipa::{IntoParams, ToSchema};

use super::access::{Access, Admin};
use super::error::{ApiError, ApiResult};
use super::input::{Query, parse_json};
use crate::store::tenants::{PolicySource, PolicyVersion};
use crate::store::time::Time;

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
    responses((status = 200, description = "The version, whose number is also the `ETag`", body = PolicyVersion)),
)]
pub async fn get_policy(
    Admin(access): Admin,
    Query(which): Query<Which>,
) -> ApiResult<Tagged<PolicyVersion>> {
    let Access { service, tenant, .. } = &access;
    let policy = match which.version {
        None => service.factory.policy_in_force(&tenant.id).await?,
        Some(0) => service.factory.first_policy(&tenant.id),
        Some(version) => {
            let stored = service.store.policy(&tenant.id, Some(version.into())).await?;
            stored.ok_or_else(|| ApiError::not_found("version"))?
        }
    };
    Ok(tagged(policy.version, policy))
}

#[derive(Deserialize, ToSchema)]
pub struct NewPolicy {
    sources: Vec<PolicySource>,
}

#[derive(Serialize, ToSchema)]
pub struct PutPolicy {
    version: i64,
    /// What is likely a mistake: each has `source`, `line`, `message` and `help`.
    #[schema(value_type = Vec<Object>)]
    warnings: Vec<Problem>,
}

fn read_sources(headers: &HeaderMap, text: String) -> ApiResult<Vec<PolicySource>> {
    let content_type =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    // An empty policy refuses little, so a file that failed to be read must not pass for one.
    if text.trim().is_empty() {
        return Err(ApiError::bad_request(
            "the body is empty; for no policy at all, put {\"sources\": []}",
        ));
    }
    if content_type.to_ascii_lowercase().starts_with("application/toml") {
        return Ok(vec![PolicySource { kind: "policy".into(), name: "policy.toml".into(), text }]);
    }
    let hint = |error: ApiError| {
        format!("{}; send a policy file as `Content-Type: application/toml`", error.message)
    };
    let NewPolicy { sources } =
        parse_json(&text).map_err(|error| ApiError::bad_request(hint(error)))?;
    if sources.iter().any(|source| source.kind == "limits") {
        return Err(ApiError::unusable(
            "limits are the operator's to set, in the tenant's settings",
        ));
    }
    Ok(sources)
}

/// Put a new version of the policy in force
///
/// For the role `admin`.
#[utoipa::path(put, path = "/v1/policy",
    params(("If-Match" = Option<String>, Header, description = "The version that must be in force")),
    request_body(content((NewPolicy = "application/json"), (String = "application/toml"))),
    responses(
        (status = 200, description = "Every replica now decides by it", body = PutPolicy),
        (status = 412, description = "Another version is in force", body = ApiError),
        (status = 422, description = "It has errors, and nothing changed", body = ApiError),
    ),
)]
pub async fn put_policy(
    Admin(mut access): Admin,
    headers: HeaderMap,
    body: Body,
) -> ApiResult<Tagged<PutPolicy>> {
    let sources = read_sources(&headers, access.text(body).await?)?;
    let Access { service, tenant, .. } = &access;
    let mut policy = PolicyVersion {
        version: 0,
        created_at: Some(Time::now()),
        author: Some(access.signature()),
        flags_digest: service.factory.first_policy(&tenant.id).flags_digest,
        sources,
    };
    let warnings = check(&access, &policy).await?;
    loop {
        policy.version =
            service.store.policy(&tenant.id, None).await?.map_or(1, |latest| latest.version + 1);
        if let Some(expected) = headers.get(header::IF_MATCH).filter(|expected| *expected != "*") {
            let in_force = service.factory.policy_in_force(&tenant.id).await?.version;
            if expected.to_str().unwrap_or_default().trim_matches('"') != in_force.to_string() {
                return Err(ApiError::new(
                    StatusCode::PRECONDITION_FAILED,
                    format!("version {in_force} is in force"),
                ));
            }
        }
        if service.store.add_policy(&tenant.id, &policy).await? {
            service.directory.publish().await?;
            return Ok(tagged(policy.version, PutPolicy { version: policy.version, warnings }));
        }
    }
}

/// The warnings of the tenant's own gate, within the tenant's own limits.
async fn check(
    Access { service, tenant, .. }: &Access,
    policy: &PolicyVersion,
) -> ApiResult<Vec<Problem>> {
    let config = tenant.config();
    let sandbox = service.factory.sandbox(&tenant.id, &config).await?;
    let sources = service.factory.with_limits(policy.gate_sources(), &config.settings);
    let checked = tenant.run(service, move || Ok(sandbox.check(&sources)), Result::is_err).await?;
    let problems = checked.map_err(|error| {
        ApiError::unusable(format!("the gate cannot load this policy: {error}"))
    })?;
    match problems.iter().find(|problem| problem.is_error).map(ApiError::unusable) {
        Some(error) => Err(ApiError { problems, ..error }),
        None => Ok(problems),
    }
}

//! A tenant's policy and its versions.

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderMap, HeaderName, header};
use serde::{Deserialize, Serialize};
use toolgate_core::Problem;
use toolgate_store::replay::Report;
use toolgate_store::tenants::{PolicySource, PolicyVersion};
use utoipa::{IntoParams, ToSchema};

use super::error::ErrorBody;
use super::input::{self, Query, parse_json};
use super::schemas;
use crate::{Admin, Adopted, Ground, Refusal, Served, Tried};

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
    let policy = admin.policy(which.version).await?;
    Ok(tagged(policy.version, policy))
}

#[derive(Deserialize, ToSchema)]
pub struct NewPolicy {
    #[schema(value_type = Vec<schemas::PolicySource>)]
    sources: Vec<PolicySource>,
}

#[derive(Serialize, ToSchema)]
pub struct PutPolicy {
    version: i64,
    /// What is likely a mistake: each has `source`, `line`, `message` and `help`.
    #[schema(value_type = Vec<Object>)]
    warnings: Vec<Problem>,
}

fn read_sources(headers: &HeaderMap, text: String) -> Served<Vec<PolicySource>> {
    let content_type =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    // An empty policy refuses little, so a file that failed to be read must not pass for one.
    if text.trim().is_empty() {
        return Err(Ground::Invalid
            .because("the body is empty; for no policy at all, put {\"sources\": []}"));
    }
    if content_type.to_ascii_lowercase().starts_with("application/toml") {
        return Ok(vec![PolicySource { kind: "policy".into(), name: "policy.toml".into(), text }]);
    }
    let hint = |error: Refusal| {
        format!("{}; send a policy file as `Content-Type: application/toml`", error.message)
    };
    let NewPolicy { sources } =
        parse_json(&text).map_err(|error| Ground::Invalid.because(hint(error)))?;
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
        (status = 412, description = "Another version is in force", body = ErrorBody),
        (status = 422, description = "It has errors, and nothing changed", body = ErrorBody),
    ),
)]
pub async fn put_policy(
    mut admin: Admin,
    headers: HeaderMap,
    body: Body,
) -> Served<Tagged<PutPolicy>> {
    let sources = read_sources(&headers, input::text(&mut admin, body).await?)?;
    let expected = headers.get(header::IF_MATCH).filter(|tag| *tag != "*");
    let expected = expected.map(|tag| tag.to_str().unwrap_or_default().trim_matches('"'));
    let Adopted { version, warnings } = admin.put_policy(sources, expected).await?;
    Ok(tagged(version, PutPolicy { version, warnings }))
}

#[derive(Serialize, ToSchema)]
pub struct Trial {
    /// The version that it was compared with.
    version_in_force: i64,
    #[schema(value_type = Vec<Object>)]
    warnings: Vec<Problem>,
    /// As `toolgate replay --json` prints it.
    #[schema(value_type = Object)]
    replay: Report,
}

/// Show what a policy would change
///
/// For the role `admin`. The latest 2,000 records are decided again, and nothing is stored.
#[utoipa::path(post, path = "/v1/policy/replay",
    request_body(content((NewPolicy = "application/json"), (String = "application/toml"))),
    responses(
        (status = 200, description = "The calls whose outcome would change", body = Trial),
        (status = 422, description = "It has errors", body = ErrorBody),
    ),
)]
pub async fn try_policy(mut admin: Admin, headers: HeaderMap, body: Body) -> Served<Json<Trial>> {
    let sources = read_sources(&headers, input::text(&mut admin, body).await?)?;
    let Tried { version_in_force, warnings, report } = admin.try_policy(sources).await?;
    Ok(Json(Trial { version_in_force, warnings, replay: report }))
}

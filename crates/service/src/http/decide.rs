//! `POST /v1/decide` and `POST /v1/tools`.

use axum::Json;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use toolgate_core::{Code, Listing};
use utoipa::IntoParams;

use super::input::{Query, wait_of};
use super::schemas;
use crate::{Asker, Decided, Ground, Served};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Options {
    /// Seconds to wait for a person, if one is needed.
    #[param(maximum = 600)]
    wait: Option<u32>,
    /// The id of an approval to use for this call.
    approval: Option<String>,
}

/// Decide a tool call
///
/// For the roles `agent` and `runtime`. The body is a decision whatever the status, and is `approve` only with 200.
#[utoipa::path(post, path = "/v1/decide", params(Options), request_body = schemas::Request, responses(
    (status = 200, description = "The stored decision", body = Decided),
    (status = "default", description = "A deny: `invalid_request`, `unauthorized`, `rate_limited` or `internal_error`", body = Decided),
))]
pub async fn decide(asker: Served<Asker>, options: Served<Query<Options>>, body: Body) -> Response {
    let response = async { respond(asker?, options?.0, body).await }.await;
    response.unwrap_or_else(|refusal| refusal.ground.respond(refusal.to_review()))
}

async fn respond(mut asker: Asker, options: Options, body: Body) -> Served<Response> {
    let wait = wait_of(options.wait)?;
    let request = match asker.0.text(body).await {
        Ok(request) => request,
        Err(refusal) => return Ok(refusal.ground.respond(asker.refuse(refusal).await?)),
    };
    let decided = match options.approval {
        Some(id) => asker.decide_by_approval(request, &id, wait).await?,
        None => asker.decide(request, wait).await?,
    };
    Ok(match Code::of(&decided.review.decision) {
        Some(Code::InvalidRequest) => Ground::Invalid.respond(decided),
        _ => Json(decided).into_response(),
    })
}

/// List the tools that a caller may use
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(post, path = "/v1/tools",
    request_body(content = Option<Object>, description = "The `caller` block of a request"),
    responses((status = 200, description = "Every tool, disabled ones too", body = schemas::Listing)),
)]
pub async fn tools(mut asker: Asker, body: Body) -> Served<Json<Listing>> {
    let caller = Some(asker.0.text(body).await?).filter(|text| !text.trim().is_empty());
    asker.tools(caller.unwrap_or("{}".into())).await.map(Json)
}

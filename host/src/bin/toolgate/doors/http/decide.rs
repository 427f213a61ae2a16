//! `POST /v1/decide` and `POST /v1/tools`.

use axum::Json;
use axum::body::Body;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use toolgate::{DecidedBy, Decision, Listing};
use utoipa::IntoParams;

use super::access::Asker;
use super::call::{Answer, Call};
use super::error::{ApiError, ApiResult};
use super::input::{Query, wait_of};
use super::openapi::{ListingSchema, RequestSchema};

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
#[utoipa::path(post, path = "/v1/decide", params(Options), request_body = RequestSchema, responses(
    (status = 200, description = "The stored decision", body = Answer),
    (status = "default", description = "A deny: `invalid_request`, `unauthorized`, `rate_limited` or `internal_error`", body = Answer),
))]
pub async fn decide(
    asker: ApiResult<Asker>,
    options: ApiResult<Query<Options>>,
    body: Body,
) -> Response {
    match async { answer(asker?, options?.0, body).await }.await {
        Ok((status, answer)) => (status, Json(answer)).into_response(),
        Err(error) => error.respond_with(refusal(&error)),
    }
}

async fn answer(
    Asker(mut access): Asker,
    options: Options,
    body: Body,
) -> ApiResult<(StatusCode, Answer)> {
    let wait = wait_of(options.wait)?;
    let call = match access.text(body).await {
        Ok(request) => Call::new(access, request),
        Err(error) if error.status == StatusCode::TOO_MANY_REQUESTS => return Err(error),
        Err(error) => {
            return Ok((
                error.status,
                Call::new(access, String::new()).refuse(refusal(&error)).await?,
            ));
        }
    };
    let answer = match options.approval {
        Some(id) => call.use_approval(&id, wait).await?,
        None => {
            let answer = call.decide().await?;
            match &answer.approval {
                Some(opened)
                    if !wait.is_zero() && !call.stays_pending(&opened.id, wait).await? =>
                {
                    call.use_approval(&opened.id, Default::default()).await?
                }
                _ => answer,
            }
        }
    };
    Ok((
        if answer.decision.code == "invalid_request" {
            StatusCode::BAD_REQUEST
        } else {
            StatusCode::OK
        },
        answer,
    ))
}

/// The deny for a request that did not get through to the gate, or whose decision was not stored.
fn refusal(error: &ApiError) -> Decision {
    let (cause, id) = (&error.message, toolgate::new_decision_id());
    let (code, remedy) = match error.status {
        StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE => {
            return Decision::invalid_request(&[], cause, id);
        }
        status if status.is_server_error() => return Decision::internal_error(&[], cause, id),
        StatusCode::TOO_MANY_REQUESTS => ("rate_limited", " Try again later."),
        _ => ("unauthorized", ""),
    };
    Decision {
        code: code.into(),
        reason: format!("The service refused the request: {cause}.{remedy}"),
        decided_by: DecidedBy::Fallback,
        ..Decision::invalid_request(&[], cause, id)
    }
}

/// List the tools that a caller may use
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(post, path = "/v1/tools",
    request_body(content = Option<Object>, description = "The `caller` block of a request"),
    responses((status = 200, description = "Every tool, disabled ones too", body = ListingSchema)),
)]
pub async fn tools(Asker(mut access): Asker, body: Body) -> ApiResult<Json<Listing>> {
    let caller = Some(access.text(body).await?).filter(|text| !text.trim().is_empty());
    let gate = access.gate(&*access.tenant.loaded(&access.service).await?);
    let list = move || match gate.tools(caller.as_deref().unwrap_or("{}")) {
        Err(toolgate::Error::Input(cause)) => Ok(Err(cause)),
        listing => Ok(Ok(listing?)),
    };
    access
        .tenant
        .run(&access.service, list, |_| false)
        .await?
        .map(Json)
        .map_err(ApiError::bad_request)
}

//! The inbox's routes.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::access::{Access, Approver, Party};
use super::error::{ApiError, ApiResult};
use super::input::{Query, check_length, page_size, wait_of};
use crate::store::approvals::{Answer, SignedAnswer};
use crate::store::record::{Detail, Record, Status};

const LONGEST_COMMENT: usize = 1000;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Page {
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct Approvals {
    approvals: Vec<Record>,
}

/// List the pending approvals
///
/// For the role `approver`. Those that expire soonest come first.
#[utoipa::path(get, path = "/v1/approvals", params(Page),
    responses((status = 200, description = "Their records, without requests", body = Approvals)),
)]
pub async fn list_approvals(
    Approver(access): Approver,
    Query(page): Query<Page>,
) -> ApiResult<Json<Approvals>> {
    let approvals =
        access.service.store.pending_approvals(&access.tenant.id, page_size(page.limit)?).await?;
    Ok(Json(Approvals { approvals }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// Seconds to wait while it is pending.
    #[param(maximum = 600)]
    wait: Option<u32>,
}

async fn find(access: &Access, id: &str, detail: Detail) -> ApiResult<Record> {
    let record = access.service.store.record(&access.tenant.id, id, detail).await?;
    record
        .filter(|record| access.sees_approval(record))
        .ok_or_else(|| ApiError::not_found("approval"))
}

/// Read an approval, or wait for its answer
///
/// For every role. An agent sees only its own.
#[utoipa::path(get, path = "/v1/approvals/{id}", params(("id" = String, Path), Wait),
    responses((status = 200, description = "Its record", body = Record)),
)]
pub async fn get_approval(
    Party(access): Party,
    Path(id): Path<String>,
    Query(options): Query<Wait>,
) -> ApiResult<Json<Record>> {
    let wait = wait_of(options.wait)?;
    if !wait.is_zero() {
        find(&access, &id, Detail::Brief).await?;
        access.service.stays_pending(&access.tenant.id, &id, wait).await?;
    }
    Ok(Json(find(&access, &id, Detail::Whole).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PersonsAnswer {
    #[schema(value_type = String, pattern = "^(approve|deny)$")]
    decision: toolgate::Outcome,
    /// Goes to the agent, in the decision's reason.
    #[schema(max_length = 1000)]
    comment: Option<String>,
}

/// Approve or deny a call
///
/// For the role `approver`.
#[utoipa::path(post, path = "/v1/approvals/{id}/answer", params(("id" = String, Path)), request_body = PersonsAnswer,
    responses(
        (status = 200, description = "Its record", body = Record),
        (status = 409, description = "It was answered already, or has expired", body = ApiError),
    ),
)]
pub async fn answer_approval(
    Approver(mut access): Approver,
    Path(id): Path<String>,
    body: Body,
) -> ApiResult<Json<Record>> {
    let given: PersonsAnswer = access.json(body).await?;
    let comment = given.comment.as_deref().map(str::trim).filter(|text| !text.is_empty());
    check_length("comment", comment.unwrap_or_default(), LONGEST_COMMENT)?;
    let answer = SignedAnswer {
        answer: if given.decision == toolgate::Outcome::Approve { Answer::Yes } else { Answer::No },
        by: &access.signature(),
        comment,
    };
    let has_won = access.service.store.answer(&access.tenant.id, &id, answer).await?;
    let record = find(&access, &id, Detail::Brief).await?;
    if !has_won {
        let status = record.status().map_or("answered", Status::as_str);
        return Err(ApiError::new(
            StatusCode::CONFLICT,
            format!("the approval is no longer pending: it is {status}"),
        ));
    }
    // Nobody need be waiting.
    drop(access.service.answers.send(id.into()));
    Ok(Json(record))
}

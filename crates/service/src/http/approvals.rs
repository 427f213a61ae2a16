//! The inbox's routes.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use toolgate_store::approvals::Answer;
use toolgate_store::record::Record;
use utoipa::{IntoParams, ToSchema};

use super::error::ErrorBody;
use super::input::{self, Query, page_size, wait_of};
use super::schemas;
use crate::{Approver, Party, Served};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Page {
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct Approvals {
    #[schema(value_type = Vec<schemas::Record>)]
    approvals: Vec<Record>,
}

/// List the pending approvals
///
/// For the role `approver`. Those that expire soonest come first.
#[utoipa::path(get, path = "/v1/approvals", params(Page),
    responses((status = 200, description = "Their records, without requests", body = Approvals)),
)]
pub async fn list_approvals(
    approver: Approver,
    Query(page): Query<Page>,
) -> Served<Json<Approvals>> {
    Ok(Json(Approvals { approvals: approver.pending_approvals(page_size(page.limit)?).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// Seconds to wait while it is pending.
    #[param(maximum = 600)]
    wait: Option<u32>,
}

/// Read an approval, or wait for its answer
///
/// For every role. An agent sees only its own.
#[utoipa::path(get, path = "/v1/approvals/{id}", params(("id" = String, Path), Wait),
    responses((status = 200, description = "Its record", body = schemas::Record)),
)]
pub async fn get_approval(
    party: Party,
    Path(id): Path<String>,
    Query(options): Query<Wait>,
) -> Served<Json<Record>> {
    party.approval(&id, wait_of(options.wait)?).await.map(Json)
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Choice {
    Approve,
    Deny,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PersonsAnswer {
    #[schema(value_type = String, pattern = "^(approve|deny)$")]
    decision: Choice,
    /// Goes to the agent, in the decision's reason.
    #[schema(max_length = 1000)]
    comment: Option<String>,
}

/// Approve or deny a call
///
/// For the role `approver`.
#[utoipa::path(post, path = "/v1/approvals/{id}/answer", params(("id" = String, Path)), request_body = PersonsAnswer,
    responses(
        (status = 200, description = "Its record", body = schemas::Record),
        (status = 409, description = "It was answered already, or has expired", body = ErrorBody),
    ),
)]
pub async fn answer_approval(
    mut approver: Approver,
    Path(id): Path<String>,
    body: Body,
) -> Served<Json<Record>> {
    let PersonsAnswer { decision, comment } = input::json(&mut approver, body).await?;
    let answer = match decision {
        Choice::Approve => Answer::Yes,
        Choice::Deny => Answer::No,
    };
    approver.answer(&id, answer, comment.as_deref()).await.map(Json)
}

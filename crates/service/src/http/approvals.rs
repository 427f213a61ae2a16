//! The inbox's routes.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use toolgate_store::approvals::{Answer, SignedAnswer};
use toolgate_store::record::{Detail, Record, Status};
use utoipa::{IntoParams, ToSchema};

use super::input::{Query, page_size, wait_of};
use super::schemas;
use crate::refusal::check_length;
use crate::{Access, Approver, Ground, Party, Refusal, Served};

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
    #[schema(value_type = Vec<schemas::Record>)]
    approvals: Vec<Record>,
}

/// List the pending approvals
///
/// For the role `approver`. Those that expire soonest come first.
#[utoipa::path(get, path = "/v1/approvals", params(Page),
    responses((status = 200, description = "Their records, without requests", body = Approvals)),
)]
pub async fn list_approvals(approver: Approver, page: Query<Page>) -> Served<Json<Approvals>> {
    let Access { service, tenant, .. } = &approver.0;
    let approvals = service.store.pending_approvals(&tenant.id, page_size(page.0.limit)?).await?;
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

/// Read an approval, or wait for its answer
///
/// For every role. An agent sees only its own.
#[utoipa::path(get, path = "/v1/approvals/{id}", params(("id" = String, Path), Wait),
    responses((status = 200, description = "Its record", body = schemas::Record)),
)]
pub async fn get_approval(
    Party(access): Party,
    Path(id): Path<String>,
    Query(options): Query<Wait>,
) -> Served<Json<Record>> {
    let wait = wait_of(options.wait)?;
    if !wait.is_zero() {
        access.stays_pending(&id, wait).await?;
    }
    access.approval(&id, Detail::Whole).await?.map(Json).ok_or_else(no_such_approval)
}

fn no_such_approval() -> Refusal {
    Refusal::not_found("approval")
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PersonsAnswer {
    #[schema(value_type = String, pattern = "^(approve|deny)$")]
    decision: Answer,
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
        (status = 409, description = "It was answered already, or has expired", body = Refusal),
    ),
)]
pub async fn answer_approval(
    Approver(mut access): Approver,
    Path(id): Path<String>,
    body: Body,
) -> Served<Json<Record>> {
    let PersonsAnswer { decision: answer, comment } = access.json(body).await?;
    let comment = comment.as_deref().map(str::trim).filter(|text| !text.is_empty());
    check_length("comment", comment.unwrap_or_default(), LONGEST_COMMENT)?;
    let signed = SignedAnswer { answer, by: &access.signature(), comment };
    let is_first = access.service.store.answer(&access.tenant.id, &id, signed).await?;
    let record = access.approval(&id, Detail::Brief).await?.ok_or_else(no_such_approval)?;
    if !is_first {
        let status = record.status().map_or("answered", Status::as_str);
        let by = record.approval.and_then(|approval| approval.answered_by);
        let by = by.map(|key| format!(", and {key} answered it")).unwrap_or_default();
        let message = format!("the approval is no longer pending: it is {status}{by}");
        return Err(Ground::Conflict.because(message));
    }
    tracing::info!(approval = id, approved = answer == Answer::Yes, "question answered");
    // This fails only if nobody is waiting.
    access.service.answers.send(id.into()).ok();
    Ok(Json(record))
}

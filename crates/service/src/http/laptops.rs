//! The routes that `toolgate hook --server` and `toolgate mcp --server` call.

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::StatusCode;
use serde::Deserialize;
use toolgate_core::ModelReply;
use toolgate_store::LaptopPolicy;
use toolgate_store::report::Report;
use utoipa::ToSchema;

use super::decide::OpenApproval;
use super::error::ErrorBody;
use super::{input, schemas};
use crate::{Laptop, Served};

/// Fetch the policy for a laptop
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(get, path = "/v1/laptop/policy",
    responses((status = 200, description = "The policy in force", body = schemas::LaptopPolicy)),
)]
pub async fn get_laptop_policy(laptop: Laptop) -> Served<Json<LaptopPolicy>> {
    laptop.policy().await.map(Json)
}

#[derive(Deserialize, ToSchema)]
pub struct Reports {
    #[schema(value_type = Vec<schemas::Report>, max_items = 100)]
    records: Vec<Report>,
}

/// Add a laptop's decisions to the log
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(post, path = "/v1/laptop/records", request_body = Reports,
    responses((status = 204, description = "Each is in the log, once")),
)]
pub async fn report_records(mut laptop: Laptop, body: Body) -> Served<StatusCode> {
    let Reports { records } = input::json(&mut laptop, body).await?;
    laptop.take_reports(records).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Put a laptop's question in the inbox
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(post, path = "/v1/laptop/questions", request_body = schemas::Report,
    responses((status = 200, description = "Its approval, which may have been open already", body = OpenApproval)),
)]
pub async fn open_question(mut laptop: Laptop, body: Body) -> Served<Json<OpenApproval>> {
    let report = input::json(&mut laptop, body).await?;
    Ok(Json(laptop.open_question(report).await?.into()))
}

/// Use up the yes to a laptop's question
///
/// For the key that opened it.
#[utoipa::path(post, path = "/v1/laptop/questions/{id}/use", params(("id" = String, Path)),
    responses(
        (status = 204, description = "The call may run, once"),
        (status = 409, description = "It holds no yes that can be used", body = ErrorBody),
    ),
)]
pub async fn use_answer(laptop: Laptop, Path(id): Path<String>) -> Served<StatusCode> {
    laptop.use_answer(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Ask the tenant's judge for a laptop
///
/// For the roles `agent` and `runtime`.
#[utoipa::path(post, path = "/v1/laptop/judge",
    request_body(content = Object, description = "A prompt, as `toolgate schema prompt` describes it"),
    responses((status = 200, description = "The reply's `text`, or else why it is `unavailable` or `invalid`", body = Object)),
)]
pub async fn ask_judge(mut laptop: Laptop, body: Body) -> Served<Json<ModelReply>> {
    let prompt = input::json(&mut laptop, body).await?;
    laptop.ask_judge(&prompt).await.map(Json)
}

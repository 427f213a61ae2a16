//! Health and metrics.

use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use super::access::Operator;
use super::error::ApiResult;
use crate::desk::service::Service;

/// Whether the store answers
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, description = "It does", body = Object)))]
pub async fn health(State(service): State<Arc<Service>>) -> ApiResult<Json<Value>> {
    service.directory.renew_for(Instant::now()).await?;
    Ok(Json(json!({"status": "ok"})))
}

/// Prometheus metrics of this replica
///
/// For the role `operator`.
#[utoipa::path(get, path = "/metrics", responses(
    (status = 200, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text"),
))]
pub async fn metrics(Operator(access): Operator) -> ApiResult<impl IntoResponse> {
    let text = access.service.metrics.render(access.service.directory.loaded().len())?;
    Ok((
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        text,
    ))
}

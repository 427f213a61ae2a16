//! Health and metrics.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::{Operator, Served, Service};

/// Whether a decision could be stored
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, description = "It could", body = Object)))]
pub async fn health(State(service): State<Arc<Service>>) -> Served<Json<Value>> {
    service.check_health().await?;
    Ok(Json(json!({"status": "ok"})))
}

/// Prometheus metrics of this replica
///
/// For the role `operator`.
#[utoipa::path(get, path = "/metrics", responses(
    (status = 200, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text"),
))]
pub async fn metrics(operator: Operator) -> Served<impl IntoResponse> {
    let text = operator.metrics()?;
    Ok((
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        text,
    ))
}

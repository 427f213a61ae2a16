//! Health and metrics.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde_json::{Value, json};

use crate::{Ground, Operator, Served, Service, log_failure};

/// Anyone may ask, so this bounds the writes that asking causes.
const BETWEEN_TRIALS: Duration = Duration::from_millis(100);
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// A write that is made only to see that it works, since a full disk still answers reads.
pub struct TrialWrite {
    began: Instant,
    has_passed: bool,
}

/// Whether a decision could be stored
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, description = "It could", body = Object)))]
pub async fn health(State(service): State<Arc<Service>>) -> Served<Json<Value>> {
    let asked = Instant::now();
    let mut last = service.last_trial.lock().await;
    // Those who ask at one time share a trial.
    if last.as_ref().is_none_or(|trial| trial.began < asked) {
        if let Some(trial) = &*last {
            tokio::time::sleep_until((trial.began + BETWEEN_TRIALS).into()).await;
        }
        let began = Instant::now();
        let has_passed = service.store.try_writing().await.inspect_err(log_failure).is_ok();
        *last = Some(TrialWrite { began, has_passed });
    }
    if last.as_ref().is_some_and(|trial| trial.has_passed) {
        return Ok(Json(json!({"status": "ok"})));
    }
    Err(Ground::Unavailable.because("decisions cannot be stored; the service's log says why"))
}

/// Prometheus metrics of this replica
///
/// For the role `operator`.
#[utoipa::path(get, path = "/metrics", responses(
    (status = 200, description = "OpenMetrics text", body = String, content_type = "application/openmetrics-text"),
))]
pub async fn metrics(operator: Operator) -> Served<impl IntoResponse> {
    let Service { metrics, directory, .. } = &*operator.0.service;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], metrics.render(directory.loaded().len())?))
}

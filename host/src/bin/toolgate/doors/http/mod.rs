//! The HTTP API.

mod access;
mod approvals;
mod audit;
mod call;
mod decide;
mod error;
mod input;
mod keys;
mod openapi;
mod pages;
mod policy;
mod status;
mod tenants;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::Response;
use axum::routing::get;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::desk::service::Service;
use crate::desk::service::tenant::Tenant;
use error::ApiError;

/// A client that retries at once would otherwise take as much of the machine refused as served.
const THROTTLED_PAUSE: Duration = Duration::from_millis(250);

/// Where a request's tenant is noted once it is known.
type NotedTenant = Arc<OnceLock<Arc<Tenant>>>;

pub fn router(service: Arc<Service>) -> anyhow::Result<Router> {
    let (api, declared) = OpenApiRouter::new()
        .routes(routes!(decide::decide))
        .routes(routes!(decide::tools))
        .routes(routes!(approvals::list_approvals))
        .routes(routes!(approvals::get_approval))
        .routes(routes!(approvals::answer_approval))
        .routes(routes!(audit::list_records))
        .routes(routes!(audit::get_record))
        .routes(routes!(audit::get_stats))
        .routes(routes!(policy::get_policy, policy::put_policy))
        .routes(routes!(keys::list_keys, keys::create_key))
        .routes(routes!(keys::revoke_key))
        .routes(routes!(tenants::list_tenants))
        .routes(routes!(tenants::get_tenant, tenants::put_tenant))
        .routes(routes!(tenants::put_component, tenants::delete_component))
        .routes(routes!(status::health))
        .routes(routes!(status::metrics))
        .split_for_parts();
    let document = (
        [(header::CONTENT_TYPE, "application/json")],
        axum::body::Bytes::from(openapi::document(&declared)?),
    );
    Ok(api
        .route("/openapi.json", get(document))
        .merge(pages::router())
        .fallback(async || ApiError::not_found("route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .layer(from_fn(input::finish_body))
        .layer(from_fn_with_state(service.clone(), finish_response))
        .with_state(service))
}

async fn finish_response(
    State(service): State<Arc<Service>>,
    mut request: Request,
    next: Next,
) -> Response {
    let tenant = NotedTenant::default();
    request.extensions_mut().insert(tenant.clone());
    let mut response = next.run(request).await;
    if let (StatusCode::TOO_MANY_REQUESTS, Some(tenant)) = (response.status(), tenant.get()) {
        service.metrics.count_throttled(&tenant.id);
        tokio::time::sleep(THROTTLED_PAUSE).await;
    }
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

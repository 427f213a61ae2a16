//! The HTTP API. A handler reads its request, asks the desk, and writes the response.

mod access;
mod approvals;
mod audit;
mod decide;
mod error;
mod input;
mod keys;
mod openapi;
mod pages;
mod policy;
mod schemas;
mod server;
mod status;
mod tenants;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::routing::get;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::server::Server;
use crate::desk::service::{Refusal, Service};

/// A client that retries at once would otherwise take as much of the machine refused as served.
const THROTTLED_PAUSE: Duration = Duration::from_millis(250);

fn router(service: Arc<Service>) -> anyhow::Result<Router> {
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
        .fallback(async || Refusal::not_found("route; /openapi.json lists them"))
        .method_not_allowed_fallback(error::wrong_method)
        .layer(from_fn(input::finish_body))
        .layer(from_fn(finish_response))
        .with_state(service))
}

async fn finish_response(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    if response.status() == StatusCode::TOO_MANY_REQUESTS {
        tokio::time::sleep(THROTTLED_PAUSE).await;
    }
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

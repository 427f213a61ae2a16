//! The HTTP API. Each resource has a file, and each route is one function.

mod approvals;
mod audit;
mod connections;
mod decide;
mod input;
mod keys;
mod laptops;
mod openapi;
mod pages;
mod policy;
pub mod schemas;
mod server;
mod status;
mod tenants;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use axum::routing::get;
use tracing::Instrument;
use tracing::field::Empty;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::connections::Visit;
pub use self::server::Server;
pub use self::status::TrialWrite;
use crate::{Ground, Refusal, Service};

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
        .routes(routes!(policy::list_versions))
        .routes(routes!(policy::try_policy))
        .routes(routes!(laptops::get_laptop_policy))
        .routes(routes!(laptops::report_records))
        .routes(routes!(laptops::open_question))
        .routes(routes!(laptops::use_answer))
        .routes(routes!(laptops::ask_judge))
        .routes(routes!(keys::whoami))
        .routes(routes!(keys::list_keys, keys::create_key))
        .routes(routes!(keys::revoke_key))
        .routes(routes!(tenants::list_tenants))
        .routes(routes!(tenants::get_tenant, tenants::put_tenant, tenants::delete_tenant))
        .routes(routes!(tenants::put_webhook, tenants::delete_webhook))
        .routes(routes!(tenants::put_component, tenants::delete_component))
        .routes(routes!(status::health))
        .routes(routes!(status::metrics))
        .split_for_parts();
    let document = axum::body::Bytes::from(openapi::document(&declared)?);
    Ok(api
        .route("/openapi.json", get(([(header::CONTENT_TYPE, "application/json")], document)))
        .merge(pages::router())
        .fallback(async || Refusal::not_found("route; /openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            Ground::WrongMethod.because("this route takes another method")
        })
        .layer(from_fn(input::finish_body))
        .layer(from_fn(finish_response))
        .layer(from_fn(log_request))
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

/// Names the route, and never the path, the query or a header, where a caller may have put a key.
async fn log_request(request: Request, next: Next) -> Response {
    let (start, method) = (Instant::now(), request.method().clone());
    let route = request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str);
    let known = [Method::GET, Method::POST, Method::PUT, Method::DELETE].contains(&method);
    let verb = if known { method.as_str() } else { "other" };
    let span = tracing::error_span!("request", method = verb, route, tenant = Empty, key = Empty);
    let response = next.run(request).instrument(span.clone()).await;
    let (status, ms) = (response.status().as_u16(), start.elapsed().as_millis() as u64);
    // An open page reads the inbox every second.
    if method == Method::GET && response.status().is_success() {
        tracing::debug!(parent: &span, status, ms, "served");
    } else {
        tracing::info!(parent: &span, status, ms, "served");
    }
    response
}

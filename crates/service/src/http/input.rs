//! Bodies and queries, within limits and with errors in our own shape.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::{StreamExt, stream};
use serde::de::DeserializeOwned;

use crate::{Access, Ground, Refusal, Served, lock};

const BODY_TIME: Duration = Duration::from_secs(30);
const DISCARD_TIME: Duration = Duration::from_secs(1);
const LONGEST_WAIT_SECONDS: u32 = 600;
const LONGEST_PAGE: u32 = 1000;

/// Reads what a refusal left of the body. The connection would close otherwise, and the client could
/// see that in place of the refusal, or lose its next request to it.
pub async fn finish_body(request: Request, next: Next) -> Response {
    let (parts, body) = request.into_parts();
    let shared = Arc::new(Mutex::new(body.into_data_stream().fuse()));
    let chunks = || {
        let shared = shared.clone();
        stream::poll_fn(move |context| lock(&shared).poll_next_unpin(context))
    };
    let mut response = next.run(Request::from_parts(parts, Body::from_stream(chunks()))).await;
    let discard = chunks().all(|chunk| std::future::ready(chunk.is_ok()));
    if tokio::time::timeout(DISCARD_TIME, discard).await != Ok(true) {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Served<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        Ok(Query(query.map_err(|rejection| Ground::Invalid.because(rejection.body_text()))?.0))
    }
}

pub fn wait_of(seconds: Option<u32>) -> Served<Duration> {
    match seconds.unwrap_or(0) {
        seconds @ ..=LONGEST_WAIT_SECONDS => Ok(Duration::from_secs(seconds.into())),
        _ => Err(Ground::Invalid
            .because(format!("`wait` must be {LONGEST_WAIT_SECONDS} seconds at most"))),
    }
}

pub fn page_size(limit: Option<u32>) -> Served<u32> {
    let size = Some(limit.unwrap_or(100)).filter(|size| (1..=LONGEST_PAGE).contains(size));
    size.ok_or_else(|| Ground::Invalid.because(format!("`limit` must be from 1 to {LONGEST_PAGE}")))
}

impl Access {
    /// The body, within the limits of the caller's tenant.
    pub async fn bytes(&mut self, body: Body) -> Served<Vec<u8>> {
        let (limit, mut chunks) = (self.admission.allowance.request_bytes, body.into_data_stream());
        let read = async {
            let mut bytes = Vec::new();
            while let Some(chunk) = chunks.next().await {
                let chunk = chunk.map_err(|_| Ground::Invalid.because("its body broke off"))?;
                if bytes.len() + chunk.len() > limit {
                    let message = format!("it is larger than the limit of {limit} bytes");
                    return Err(Ground::TooLarge.because(message));
                }
                let held = self.admission.hold(chunk.len());
                held.inspect_err(|_| self.service.metrics.count_throttled(&self.tenant.id))?;
                bytes.extend_from_slice(&chunk);
            }
            Ok(bytes)
        };
        let late = |_| Ground::Invalid.because("its body did not arrive in time");
        tokio::time::timeout(BODY_TIME, read).await.map_err(late)?
    }

    pub async fn text(&mut self, body: Body) -> Served<String> {
        let text = String::from_utf8(self.bytes(body).await?);
        text.map_err(|error| Ground::Invalid.because(format!("it is not UTF-8: {error}")))
    }

    /// The body as JSON, whatever its `Content-Type` says. No body stands for `{}`.
    pub async fn json<T: DeserializeOwned>(&mut self, body: Body) -> Served<T> {
        parse_json(&self.text(body).await?)
    }
}

pub fn parse_json<T: DeserializeOwned>(text: &str) -> Served<T> {
    let text = toolgate_core::without_bom(text);
    serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).map_err(|error| {
        Ground::Invalid.because(format!("the body is not the JSON that this route takes: {error}"))
    })
}

//! Bodies and queries, within limits and with errors in our own shape.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::{StreamExt, stream};
use serde::de::DeserializeOwned;

use super::access::Access;
use super::error::{ApiError, ApiResult};
use crate::desk::service::lock;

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
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query
            .map(|query| Query(query.0))
            .map_err(|rejection| ApiError::bad_request(rejection.body_text()))
    }
}

pub fn wait_of(seconds: Option<u32>) -> ApiResult<Duration> {
    match seconds.unwrap_or(0) {
        seconds @ ..=LONGEST_WAIT_SECONDS => Ok(Duration::from_secs(seconds.into())),
        _ => Err(ApiError::bad_request(format!(
            "`wait` must be {LONGEST_WAIT_SECONDS} seconds at most"
        ))),
    }
}

pub fn page_size(limit: Option<u32>) -> ApiResult<u32> {
    let size = Some(limit.unwrap_or(100)).filter(|size| (1..=LONGEST_PAGE).contains(size));
    size.ok_or_else(|| ApiError::bad_request(format!("`limit` must be from 1 to {LONGEST_PAGE}")))
}

/// A name or a comment, which people and agents will read.
pub fn check_length(field: &str, text: &str, most: usize) -> ApiResult<()> {
    if text.chars().count() > most {
        return Err(ApiError::bad_request(format!("`{field}` must be {most} characters at most")));
    }
    Ok(())
}

impl Access {
    pub async fn bytes(&mut self, body: Body) -> ApiResult<Vec<u8>> {
        let limit = self.admission.request_bytes();
        let mut chunks = body.into_data_stream();
        let read = async {
            let mut bytes = Vec::new();
            while let Some(chunk) = chunks.next().await {
                let chunk = chunk.map_err(|_| ApiError::bad_request("its body broke off"))?;
                if bytes.len() + chunk.len() > limit {
                    let message = format!("it is larger than the limit of {limit} bytes");
                    return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, message));
                }
                self.admission.hold(chunk.len())?;
                bytes.extend_from_slice(&chunk);
            }
            Ok(bytes)
        };
        let late = |_| ApiError::bad_request("its body did not arrive in time");
        tokio::time::timeout(BODY_TIME, read).await.map_err(late)?
    }

    pub async fn text(&mut self, body: Body) -> ApiResult<String> {
        let text = String::from_utf8(self.bytes(body).await?);
        text.map_err(|error| ApiError::bad_request(format!("it is not UTF-8: {error}")))
    }

    /// Whatever its `Content-Type` says. No body stands for `{}`.
    pub async fn json<T: DeserializeOwned>(&mut self, body: Body) -> ApiResult<T> {
        parse_json(&self.text(body).await?)
    }
}

pub fn parse_json<T: DeserializeOwned>(text: &str) -> ApiResult<T> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).map_err(|error| {
        ApiError::bad_request(format!("the body is not the JSON that this route takes: {error}"))
    })
}

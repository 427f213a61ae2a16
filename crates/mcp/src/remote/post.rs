//! Posts one request as it was written, and reads what comes back within a limit.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use reqwest::header::{ACCEPT, CONTENT_TYPE, WWW_AUTHENTICATE};
use reqwest::{RequestBuilder, Response, StatusCode};
use rmcp::model::{JsonRpcMessage, RequestId};
use rmcp::transport::streamable_http_client::{
    AuthRequiredError, SseError, StreamableHttpPostResponse,
};
use sse_stream::{Sse, SseStream};

use super::client::Failure;
use super::sealed::seal;
use crate::incoming::MESSAGE_BYTES;

const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";

pub type Events = BoxStream<'static, Result<Sse, SseError>>;

pub async fn post(
    request: RequestBuilder,
    session: Option<Arc<str>>,
    id: RequestId,
    line: &str,
) -> Result<StreamableHttpPostResponse, Failure> {
    let request = request.header(ACCEPT, format!("{EVENTS}, {JSON}")).header(CONTENT_TYPE, JSON);
    let request =
        session.iter().fold(request, |request, name| request.header("mcp-session-id", &**name));
    let response = request.body(line.to_owned()).send().await?;
    let (status, headers) = (response.status(), response.headers());
    let kind = headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()?.split(';').next());
    let kind = kind.unwrap_or("no content").trim().to_ascii_lowercase();
    let unusable =
        || Failure::UnexpectedServerResponse(format!("HTTP {status}, with {kind}").into());
    match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN
            if headers.contains_key(WWW_AUTHENTICATE) =>
        {
            Err(Failure::AuthRequired(AuthRequiredError::new(String::new())))
        }
        StatusCode::NOT_FOUND if session.is_some() => Err(Failure::SessionExpired),
        StatusCode::OK if kind == EVENTS => {
            Ok(StreamableHttpPostResponse::Sse(sealing(events(response)), None))
        }
        _ if kind == JSON => match serde_json::from_str(&seal(&body(response).await?, Some(id))) {
            Ok(reply @ (JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_))) => {
                Ok(StreamableHttpPostResponse::Json(reply, None))
            }
            _ => Err(unusable()),
        },
        _ => Err(unusable()),
    }
}

pub fn sealing(events: Events) -> Events {
    events.map_ok(|event| Sse { data: event.data.map(|data| seal(&data, None)), ..event }).boxed()
}

async fn body(mut response: Response) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        within_limit(bytes.len())?;
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn events(response: Response) -> Events {
    let since_last = Arc::new(AtomicUsize::new(0));
    let counted = since_last.clone();
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        within_limit(counted.fetch_add(chunk.len(), Ordering::Relaxed)).map(|()| chunk)
    });
    SseStream::from_bytes_stream(chunks)
        .inspect(move |_| since_last.store(0, Ordering::Relaxed))
        .boxed()
}

fn within_limit(bytes: usize) -> io::Result<()> {
    match bytes {
        0..=MESSAGE_BYTES => Ok(()),
        _ => Err(io::Error::other(format!("it is longer than {} MiB", MESSAGE_BYTES >> 20))),
    }
}

//! The HTTP client under the SDK's transport.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use reqwest::Url;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, RequestId};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
    StreamableHttpResponseLimits,
};
use toolgate_core::clip;
use toolgate_sandbox::{cause_of, http_client};

use super::post::{self, Events};
use super::sealed;
use crate::incoming::MESSAGE_BYTES;

pub type Failure = StreamableHttpError<reqwest::Error>;
type Headers = HashMap<HeaderName, HeaderValue>;

#[derive(Clone)]
pub struct Client(reqwest::Client);

impl Client {
    pub fn new(url: &Url) -> Result<Client> {
        // A call that fails on a stale connection may have run, so each has a new one and one try.
        let builder = http_client(url).pool_max_idle_per_host(0).retry(reqwest::retry::never());
        builder.build().map(Client).map_err(|error| anyhow!(cause_of(error)))
    }
}

impl StreamableHttpClient for Client {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<StreamableHttpPostResponse, Failure> {
        let asked = request_id(&message);
        if let (Some(id), Some(line), false) =
            (&asked, sealed::line_of(&message), is_handshake(&message))
        {
            let request = self.0.post(&*uri).headers(headers.into_iter().collect());
            return post::post(request, session, id.clone(), &line).await;
        }
        let mut limits = StreamableHttpResponseLimits::default();
        (limits.max_sse_event_size, limits.max_json_response_size) = (MESSAGE_BYTES, MESSAGE_BYTES);
        let posting =
            self.0.post_message_with_response_limits(uri, message, session, token, headers, limits);
        let mut response = posting.await?;
        // Servers refuse a request with an error that has no id, which would leave its sender waiting.
        if let StreamableHttpPostResponse::Json(JsonRpcMessage::Error(error), _) = &mut response {
            error.id = asked;
        }
        Ok(response)
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<Events, Failure> {
        let (Client(http), most) = (self, MESSAGE_BYTES);
        let events =
            http.get_stream_with_max_sse_event_size(uri, session, last_event, token, headers, most);
        events.await.map(post::sealing)
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Result<(), Failure> {
        self.0.delete_session(uri, session, token, headers).await
    }
}

pub fn request_id(message: &ClientJsonRpcMessage) -> Option<RequestId> {
    match message {
        JsonRpcMessage::Request(request) => Some(request.id.clone()),
        _ => None,
    }
}

pub fn is_handshake(message: &ClientJsonRpcMessage) -> bool {
    let JsonRpcMessage::Request(request) = message else { return false };
    matches!(
        request.request,
        ClientRequest::InitializeRequest(_) | ClientRequest::DiscoverRequest(_)
    )
}

/// Why a message got no answer, and what follows from that.
pub fn explain(failure: Failure) -> String {
    let cause = match failure {
        Failure::Client(error) if error.is_connect() => {
            return format!("the server cannot be reached: {}", cause_of(error));
        }
        Failure::AuthRequired(_) | Failure::InsufficientScope(_) => {
            return "the server wants a login, or other rights: give it a token with --bearer or \
                    --header"
                .into();
        }
        Failure::Client(error) => cause_of(error),
        other => other.to_string(),
    };
    no_usable_answer(&cause)
}

pub fn no_usable_answer(cause: &str) -> String {
    format!(
        "the server gave no usable answer ({}). It may have done what was asked",
        clip(cause, 300)
    )
}

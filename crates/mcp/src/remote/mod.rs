//! A server that speaks Streamable HTTP. To the relay it is a pair of pipes, like any other.

mod client;
mod endpoint;
mod post;
mod sealed;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::StreamExt;
use futures_util::future::LocalBoxFuture;
use futures_util::stream::FuturesUnordered;
use rmcp::model::{
    ClientJsonRpcMessage, ErrorData, GetMeta, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::common::client_side_sse::ExponentialBackoff;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig as Config;
use rmcp::transport::{StreamableHttpClientTransport, Transport};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

use self::client::{Client, Failure};
pub use self::endpoint::Endpoint;
use crate::body::Body;
use crate::message::Message;
use crate::peer::{self, Connection};
use crate::server::Server;

/// A remote server's word that its tools have changed can be lost with a stream or a session.
pub(crate) const LIST_LIFETIME: Duration = Duration::from_secs(60);
const PIPE_BYTES: usize = 64 << 10;
const MOST_CONNECTIONS: usize = 64;
/// With those that wait for a connection. Past this, the relay's lines wait in their pipe.
const MOST_SENDING: usize = 4096;
/// A stream is resumed after 1, 2, 4, 8 and 16 seconds, and then given up.
const MOST_RESUMPTIONS: usize = 5;

type Http = StreamableHttpClientTransport<Client>;

/// The task ends when the relay closes the server's input, or with an error when the server is lost.
pub(crate) fn connect(endpoint: &Endpoint) -> Result<(Server, Connection)> {
    let mut backoff = ExponentialBackoff::default();
    backoff.max_times = Some(MOST_RESUMPTIONS);
    let mut config = Config::with_uri(endpoint.url.as_str())
        .custom_headers(endpoint.headers.clone())
        .max_concurrent_requests(MOST_CONNECTIONS);
    config.retry_config = Arc::new(backoff);
    let http = Http::with_client(Client::new(&endpoint.url)?, config);

    let (to_server, from_relay) = tokio::io::duplex(PIPE_BYTES);
    let (to_relay, from_server) = tokio::io::duplex(PIPE_BYTES);
    let bridge = Bridge {
        http,
        to_relay,
        own_id: RequestId::String(peer::random_name().into()),
        handshakes: Vec::new(),
    };
    let task = tokio::task::spawn_local(bridge.carry(from_relay));
    Ok((Server::Remote(task), peer::connect("server", from_server, to_server)))
}

struct Bridge {
    http: Http,
    to_relay: DuplexStream,
    /// For the one request that the bridge makes itself.
    own_id: RequestId,
    /// The handshakes that wait. Their errors are the only ones of the server's that come unsealed.
    handshakes: Vec<RequestId>,
}

/// A message that has been sent or has failed, with its id if it is a request.
type Sent = (Option<RequestId>, Result<(), Failure>);

impl Bridge {
    async fn carry(mut self, from_relay: DuplexStream) -> Result<()> {
        let mut lines = BufReader::new(from_relay).lines();
        let mut sending = FuturesUnordered::new();
        let (mut is_first, mut has_input, mut first_fault) = (true, true, None);
        while has_input || !sending.is_empty() {
            tokio::select! {
                biased;
                Some(sent) = sending.next() => self.settle(sent, &mut first_fault).await,
                message = self.http.receive() => match message {
                    Some(message) => self.receive(message).await,
                    None => {
                        while let Some(sent) = sending.next().await {
                            self.settle(sent, &mut first_fault).await;
                        }
                        bail!(first_fault.unwrap_or("the server's first answer is not MCP".into()));
                    }
                },
                line = lines.next_line(), if has_input && sending.len() < MOST_SENDING => {
                    let Some(line) = line? else {
                        has_input = false;
                        continue;
                    };
                    let Some(message) = self.read(&line).await else { continue };
                    let greeting = std::mem::take(&mut is_first).then(|| self.greeting(&message));
                    for message in greeting.flatten().into_iter().chain([message]) {
                        sending.push(self.send(message));
                    }
                }
            }
        }
        // This ends the session, too.
        self.http.close().await.ok();
        Ok(())
    }

    /// The transport takes its first message for a handshake, which a stateless client may leave out.
    fn greeting(&self, first: &ClientJsonRpcMessage) -> Option<ClientJsonRpcMessage> {
        let JsonRpcMessage::Request(request) = first else { return None };
        if client::is_handshake(first) {
            return None;
        }
        let params = json!({ "_meta": request.request.get_meta() });
        let discover = json!({ "method": "server/discover", "params": params });
        Some(JsonRpcMessage::request(serde_json::from_value(discover).ok()?, self.own_id.clone()))
    }

    /// The SDK reads less than the relay lets through, such as what is nested deeply.
    async fn read(&mut self, line: &str) -> Option<ClientJsonRpcMessage> {
        let error = match sealed::read_from_relay(line) {
            Ok(message) => return Some(message),
            Err(error) => error,
        };
        let Ok(Message::Request(id, _)) = Message::from_line(line.as_bytes()) else { return None };
        let cause = format!("toolgate cannot send this request over HTTP: {error}");
        self.pass(&JsonRpcMessage::error(ErrorData::invalid_request(cause, None), Some(id))).await;
        None
    }

    fn send(&mut self, message: ClientJsonRpcMessage) -> LocalBoxFuture<'static, Sent> {
        let id = client::request_id(&message);
        self.handshakes.extend(id.clone().filter(|_| client::is_handshake(&message)));
        let sending = self.http.send(message);
        Box::pin(async move { (id, sending.await) })
    }

    /// Whoever waits for a request that has failed gets an error.
    async fn settle(&mut self, (id, outcome): Sent, first_fault: &mut Option<String>) {
        let Err(failure) = outcome else { return };
        let cause = client::explain(failure);
        if id.is_some() {
            let error = ErrorData::internal_error(format!("toolgate: {cause}"), None);
            self.pass(&JsonRpcMessage::error(error, id)).await;
        }
        first_fault.get_or_insert(cause);
    }

    async fn receive(&mut self, mut message: ServerJsonRpcMessage) {
        let id = reply_id(&message);
        let ends_handshake = self.handshakes.extract_if(.., |own| Some(&*own) == id).count() > 0;
        let is_servers = ends_handshake || sealed::opened(&message).is_some();
        // The transport has given up on a stream.
        if let (JsonRpcMessage::Error(failure), false) = (&mut message, is_servers) {
            let cause = client::no_usable_answer(&failure.error.message);
            failure.error = ErrorData::internal_error(format!("toolgate: {cause}"), None);
        }
        self.pass(&message).await;
    }

    async fn pass(&mut self, message: &ServerJsonRpcMessage) {
        if reply_id(message) != Some(&self.own_id) {
            let line = match sealed::opened(message) {
                Some(line) => format!("{line}\n"),
                None => format!("{}\n", Body::of(message).text()),
            };
            // A relay that has stopped reading is about to close the server's input.
            self.to_relay.write_all(line.as_bytes()).await.ok();
        }
    }
}

fn reply_id(message: &ServerJsonRpcMessage) -> Option<&RequestId> {
    match message {
        JsonRpcMessage::Response(response) => Some(&response.id),
        JsonRpcMessage::Error(error) => error.id.as_ref(),
        _ => None,
    }
}

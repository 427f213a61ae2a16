//! One side of the gate: JSON-RPC over the SDK's line transport, with the messages' bodies left open.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::convert::Infallible;

use futures_util::future::{Fuse, FusedFuture, FutureExt};
use rmcp::model::{
    CancelledNotification, CancelledNotificationParam, ClientNotification, CustomRequest,
    ErrorData, JsonRpcMessage, RequestId,
};
use rmcp::service::ServiceRole;
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

/// Results hold whole images and files.
const MESSAGE_BYTES: usize = 64 << 20;

/// `ClientNotification` serves both ways: it types cancellation and progress, and leaves the rest open.
pub type Message = JsonRpcMessage<CustomRequest, Value, ClientNotification>;
pub type Reply = Result<Value, ErrorData>;

/// The SDK's client and server roles drop the fields that they do not know. A relay must keep them.
#[derive(Clone, Copy, Debug)]
struct Relayed;

impl ServiceRole for Relayed {
    type Req = CustomRequest;
    type Resp = Value;
    type Not = ClientNotification;
    type PeerReq = CustomRequest;
    type PeerResp = Value;
    type PeerNot = ClientNotification;
    type InitializeError = Infallible;
    type Info = ();
    type PeerInfo = ();
    const IS_CLIENT: bool = false;
}

/// A name that neither side can guess or collide with.
pub fn random_name() -> String {
    format!("toolgate-{}", hex::encode(toolgate::new_decision_id()))
}

/// The client or the server, as the gate talks to it.
pub struct Peer {
    name: &'static str,
    /// Starts the ids of the gate's own requests. The other side never sees it.
    id_prefix: String,
    requests: Cell<u64>,
    outbox: RefCell<Option<mpsc::UnboundedSender<Message>>>,
    /// `None` once the peer can no longer answer.
    awaited: RefCell<Option<HashMap<RequestId, oneshot::Sender<Reply>>>>,
}

pub struct Connection {
    pub peer: Peer,
    pub inbox: mpsc::UnboundedReceiver<Message>,
    /// Ends when both directions have.
    pub pump: JoinHandle<()>,
}

pub fn connect(
    name: &'static str,
    from: impl AsyncRead + Send + Unpin + 'static,
    to: impl AsyncWrite + Send + Unpin + 'static,
) -> Connection {
    let transport =
        AsyncRwTransport::<Relayed, _, _>::new(from, to).with_max_line_length(MESSAGE_BYTES);
    let (outbox, to_send) = mpsc::unbounded_channel();
    let (received, inbox) = mpsc::unbounded_channel();
    let peer = Peer {
        name,
        id_prefix: random_name(),
        requests: Cell::new(0),
        outbox: RefCell::new(Some(outbox)),
        awaited: RefCell::new(Some(HashMap::new())),
    };
    Connection { peer, inbox, pump: tokio::task::spawn_local(pump(transport, to_send, received)) }
}

/// Reads on while a write waits, or two full pipes would block each other.
async fn pump(
    mut transport: impl Transport<Relayed>,
    mut to_send: mpsc::UnboundedReceiver<Message>,
    received: mpsc::UnboundedSender<Message>,
) {
    let mut received = Some(received);
    let mut sending = Fuse::terminated();
    loop {
        tokio::select! {
            // A peer that cannot be written to is gone, and its end of the stream says so.
            _ = &mut sending => {}
            next = to_send.recv(), if sending.is_terminated() => match next {
                Some(message) => sending = transport.send(message).boxed().fuse(),
                None => break,
            },
            next = transport.receive(), if received.is_some() => {
                received = received.filter(|inbox| next.is_some_and(|message| inbox.send(message).is_ok()));
            }
        }
    }
    transport.close().await.ok();
    while let Some(inbox) = &received {
        let next = tokio::select! {
            next = transport.receive() => next,
            () = inbox.closed() => None,
        };
        if next.is_none_or(|message| inbox.send(message).is_err()) {
            break;
        }
    }
}

impl Peer {
    pub fn send(&self, message: Message) {
        if let Some(outbox) = &*self.outbox.borrow() {
            outbox.send(message).ok();
        }
    }

    pub fn reply(&self, id: RequestId, reply: Reply) {
        self.send(match reply {
            Ok(result) => Message::response(result, id),
            Err(error) => Message::error(error, Some(id)),
        });
    }

    /// A request of the gate's own.
    pub async fn request(&self, request: CustomRequest) -> Reply {
        self.requests.update(|count| count + 1);
        let id = format!("{}-{}", self.id_prefix, self.requests.get());
        self.request_as(RequestId::String(id.into()), request).await
    }

    /// Dropping the future cancels the request.
    pub async fn request_as(&self, id: RequestId, request: CustomRequest) -> Reply {
        let gone = || {
            ErrorData::internal_error(
                format!("toolgate: the {} ended before it answered", self.name),
                None,
            )
        };
        let (sender, reply) = oneshot::channel();
        self.awaited.borrow_mut().as_mut().ok_or_else(gone)?.insert(id.clone(), sender);
        let _cancel = CancelOnDrop { peer: self, id: id.clone() };
        self.send(Message::request(request, id));
        reply.await.map_err(|_| gone())?
    }

    /// Takes the replies that are meant for the gate, and gives back any other message.
    pub fn claim(&self, message: Message) -> Option<Message> {
        let id = match &message {
            Message::Response(response) => Some(&response.id),
            Message::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let Some(waiting) = id.and_then(|id| self.stop_awaiting(id)) else {
            let is_late =
                matches!(id, Some(RequestId::String(id)) if id.starts_with(&self.id_prefix));
            return (!is_late).then_some(message);
        };
        waiting.send(message.into_result()?.0).ok();
        None
    }

    fn stop_awaiting(&self, id: &RequestId) -> Option<oneshot::Sender<Reply>> {
        self.awaited.borrow_mut().as_mut()?.remove(id)
    }

    /// Fails every request that waits for this peer, now and later.
    pub fn has_ended(&self) {
        self.awaited.take();
    }

    pub fn is_open(&self) -> bool {
        self.outbox.borrow().is_some()
    }

    /// Closes the peer's input, after what is already on its way.
    pub fn close(&self) {
        self.outbox.take();
    }
}

struct CancelOnDrop<'a> {
    peer: &'a Peer,
    id: RequestId,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if self.peer.stop_awaiting(&self.id).is_some() {
            let cancelled = CancelledNotification::new(CancelledNotificationParam::new(
                Some(self.id.clone()),
                None,
            ));
            self.peer.send(Message::notification(cancelled.into()));
        }
    }
}

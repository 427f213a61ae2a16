//! The client or the server, as the gate talks to it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use rmcp::model::{ErrorData, RequestId};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use crate::incoming::Incoming;
use crate::message::{Author, Invocation, Message, Reply, Unreadable};
use crate::outgoing::Outgoing;
use crate::outline::Shape;

pub const CANCELLED: &str = "notifications/cancelled";

/// A name that neither side can guess or collide with.
pub fn random_name() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    format!("toolgate-{}", hex::encode(bytes))
}

pub struct Peer {
    name: &'static str,
    pub outgoing: Outgoing,
    /// Starts the ids of the gate's own requests. The other side never sees it.
    id_prefix: String,
    requests: Cell<u64>,
    /// `None` once the peer can no longer reply.
    awaited: RefCell<Option<HashMap<RequestId, oneshot::Sender<Reply>>>>,
    has_lost_a_notification: Cell<bool>,
}

pub struct Connection {
    pub peer: Peer,
    pub incoming: Incoming,
    /// Ends when the peer's input is closed and written.
    pub writer: JoinHandle<std::io::Result<()>>,
}

pub fn connect(
    name: &'static str,
    from: impl AsyncRead + Unpin + 'static,
    to: impl AsyncWrite + Unpin + 'static,
) -> Connection {
    let (outgoing, writer) = Outgoing::new(to);
    let peer = Peer {
        name,
        outgoing,
        id_prefix: random_name(),
        requests: Cell::new(0),
        awaited: RefCell::new(Some(HashMap::new())),
        has_lost_a_notification: Cell::new(false),
    };
    Connection { peer, incoming: Incoming::new(from), writer }
}

impl Peer {
    /// Sends a message of the other peer's.
    pub fn pass(&self, message: &Message) {
        self.outgoing.send(Author::OtherPeer, message);
    }

    /// Sends a notification of the gate's own.
    pub fn notify(&self, notification: Invocation) {
        self.outgoing.send(Author::Gate, &Message::Notification(notification));
    }

    pub fn reply(&self, id: Option<RequestId>, reply: Reply) {
        self.outgoing.send(reply.author, &Message::Reply(id, reply));
    }

    /// Makes a request of the gate's own. Dropping the future cancels it.
    pub async fn request(&self, request: Invocation) -> Reply {
        self.requests.update(|count| count + 1);
        let id = format!("{}-{}", self.id_prefix, self.requests.get());
        self.exchange(Author::Gate, RequestId::String(id.into()), request).await
    }

    /// Passes on a request of the other peer's, and takes its reply. Dropping the future cancels it.
    pub async fn forward(&self, id: RequestId, request: Invocation) -> Reply {
        self.exchange(Author::OtherPeer, id, request).await
    }

    async fn exchange(&self, author: Author, id: RequestId, request: Invocation) -> Reply {
        let gone = || {
            let cause = format!("toolgate: the {} ended before it answered", self.name);
            Reply::from(ErrorData::internal_error(cause, None))
        };
        let (sender, reply) = oneshot::channel();
        match self.awaited.borrow_mut().as_mut() {
            Some(awaited) => awaited.insert(id.clone(), sender),
            None => return gone(),
        };
        let _cancel = CancelOnDrop { peer: self, id: id.clone() };
        self.outgoing.send(author, &Message::Request(id, request));
        reply.await.unwrap_or_else(|_| gone())
    }

    /// Deals with a line of this peer's that is the gate's own business, and gives back any other.
    pub fn receive(&self, line: Result<Message, Unreadable>) -> Option<Message> {
        match line.map_or_else(|unreadable| self.stand_in_for(unreadable), Some)? {
            Message::Reply(Some(id), reply) => match self.stop_awaiting(&id) {
                Some(waiting) => {
                    waiting.send(reply).ok();
                    None
                }
                None if self.is_own(&id) => None,
                None => Some(Message::Reply(Some(id), reply)),
            },
            message => Some(message),
        }
    }

    /// Sees to it that whoever waits for this line gets an error in its place.
    fn stand_in_for(&self, Unreadable { shape, cause }: Unreadable) -> Option<Message> {
        let name = self.name;
        match shape {
            Shape::Request(id) => {
                let cause = format!("toolgate cannot read this request: {cause}");
                self.reply(id, ErrorData::invalid_request(cause, None).into());
            }
            Shape::Reply(id) => {
                let cause = format!(
                    "toolgate cannot read the {name}'s reply: {cause}. \
                     The {name} may have done what was asked."
                );
                let error = ErrorData::internal_error(cause, None);
                return Some(Message::Reply(Some(id), error.into()));
            }
            // It is said only once, since a standard error that nobody reads would fill up.
            Shape::Notification { .. } if !self.has_lost_a_notification.replace(true) => eprintln!(
                "toolgate: a notification from the {name} is dropped, as any like it will be: {cause}"
            ),
            Shape::Notification { .. } | Shape::Other => {}
        }
        None
    }

    fn is_own(&self, id: &RequestId) -> bool {
        matches!(id, RequestId::String(id) if id.starts_with(&self.id_prefix))
    }

    fn stop_awaiting(&self, id: &RequestId) -> Option<oneshot::Sender<Reply>> {
        self.awaited.borrow_mut().as_mut()?.remove(id)
    }

    /// Fails every request that waits for this peer, now and later.
    pub fn has_ended(&self) {
        self.awaited.take();
    }

    /// Waits until the lines that this peer has caused so far leave room for more: those that were
    /// passed on to the `other` peer, and the gate's own replies.
    pub async fn may_be_heard(&self, other: &Peer) {
        other.outgoing.room_for(Author::OtherPeer).await;
        self.outgoing.room_for(Author::Gate).await;
    }
}

struct CancelOnDrop<'a> {
    peer: &'a Peer,
    id: RequestId,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if self.peer.stop_awaiting(&self.id).is_some() {
            self.peer.notify(Invocation::new(CANCELLED, &json!({ "requestId": self.id })));
        }
    }
}

//! A JSON-RPC message, from a line and to a line.
//!
//! The SDK's own messages do not serve a relay: they build a tree of each body, and its transport
//! drops a line that has none without a word to whoever waits for it.

use std::borrow::Cow;

use rmcp::model::{ErrorData, RequestId};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::body::{Body, members};
use crate::outline::{Outline, Shape};

const VERSION: &str = "2.0";

pub enum Message {
    Request(RequestId, Invocation),
    Notification(Invocation),
    /// An error about a line that could not be read has no id.
    Reply(Option<RequestId>, Reply),
}

/// What a request or a notification asks for.
pub struct Invocation {
    pub method: String,
    pub params: Option<Body>,
}

/// Whose words the gate sends to a peer.
#[derive(Clone, Copy)]
pub enum Author {
    Gate,
    OtherPeer,
}

pub struct Reply {
    /// The result, or the error.
    pub body: Result<Body, Body>,
    pub author: Author,
}

/// A line that is no message. Nothing of it is passed on.
pub struct Unreadable {
    pub shape: Shape,
    pub cause: String,
}

impl Invocation {
    pub fn new(method: &str, params: &impl Serialize) -> Self {
        Invocation { method: method.into(), params: Some(Body::of(params)) }
    }

    pub fn param<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.params.as_ref()?.get(name)
    }
}

impl Reply {
    /// A result of the gate's own.
    pub fn result(result: &impl Serialize) -> Self {
        Reply { body: Ok(Body::of(result)), author: Author::Gate }
    }
}

impl From<ErrorData> for Reply {
    fn from(error: ErrorData) -> Self {
        Reply { body: Err(Body::of(&error)), author: Author::Gate }
    }
}

impl Message {
    pub fn from_line(line: &[u8]) -> Result<Self, Unreadable> {
        let text = String::from_utf8_lossy(line);
        let cause = match (Message::from_text(&text), &text) {
            // A replaced byte would change what is asked for. Elsewhere it only mars a text.
            (Ok(Message::Request(..)), Cow::Owned(_)) => "it is not UTF-8".into(),
            (Ok(message), _) => return Ok(message),
            (Err(_), _) if serde_json::from_str::<Vec<IgnoredAny>>(&text).is_ok() => {
                let cause = "it is a batch; send each message on a line of its own".into();
                return Err(Unreadable { shape: Shape::Request(None), cause });
            }
            (Err(cause), _) => cause,
        };
        let mut outline = Outline::default();
        outline.feed(line);
        Err(Unreadable { shape: outline.shape(), cause })
    }

    fn from_text(text: &str) -> Result<Self, String> {
        let [version, id, method, params, result, error] =
            members(text, ["jsonrpc", "id", "method", "params", "result", "error"])
                .map_err(|error| format!("it is not valid JSON ({error})"))?;
        if version.and_then(read::<String>).as_deref() != Some(VERSION) {
            return Err(format!("its `jsonrpc` is not \"{VERSION}\""));
        }
        let is_set = |member: &&RawValue| member.get() != "null";
        let id_from = |id| read(id).ok_or("its `id` is neither a string nor an integer");
        let reply = |body| Reply { body, author: Author::OtherPeer };
        match (method, result, error.filter(is_set), id) {
            (Some(method), None, None, id) => {
                let method = read(method).ok_or("its `method` is not a string")?;
                let invocation =
                    Invocation { method, params: params.filter(is_set).map(Body::from) };
                Ok(match id {
                    Some(id) => Message::Request(id_from(id)?, invocation),
                    None => Message::Notification(invocation),
                })
            }
            (None, Some(result), None, Some(id)) => {
                Ok(Message::Reply(Some(id_from(id)?), reply(Ok(result.into()))))
            }
            (None, _, Some(error), id) => {
                Ok(Message::Reply(id.and_then(read), reply(Err(error.into()))))
            }
            _ => Err("it is neither a request, a notification nor a reply".into()),
        }
    }

    /// Writes the envelope anew, so that no peer finds another method in it than the gate did.
    pub fn to_line(&self) -> Vec<u8> {
        fn asking(invocation: &Invocation) -> (Option<Body>, &str, Option<&Body>) {
            (Some(Body::of(&invocation.method)), "params", invocation.params.as_ref())
        }
        let (id, (method, name, body)) = match self {
            Message::Request(id, invocation) => (Some(id), asking(invocation)),
            Message::Notification(invocation) => (None, asking(invocation)),
            Message::Reply(id, reply) => match &reply.body {
                Ok(result) => (id.as_ref(), (None, "result", Some(result))),
                Err(error) => (id.as_ref(), (None, "error", Some(error))),
            },
        };
        let (version, id, mut line) = (Body::of(&VERSION), id.map(Body::of), Vec::new());
        let members = [
            ("jsonrpc", Some(&version)),
            ("id", id.as_ref()),
            ("method", method.as_ref()),
            (name, body),
        ];
        let present = members.into_iter().filter(|(_, member)| member.is_some());
        let written = serde_json::Serializer::new(&mut line).collect_map(present);
        written.expect("an envelope has only strings as keys");
        // In JSON a carriage return is a blank. Many peers end a line at it, and would take what
        // stands between two of them for a message of its own.
        line.retain(|byte| *byte != b'\r');
        line.push(b'\n');
        line
    }
}

fn read<T: DeserializeOwned>(member: &RawValue) -> Option<T> {
    serde_json::from_str(member.get()).ok()
}

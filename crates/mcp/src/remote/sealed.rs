//! Carries requests and replies past the SDK's transport as the text that their senders wrote.
//!
//! The transport builds a tree of each message, which rounds a long integer and cannot hold half a
//! surrogate pair. Of most messages it needs only the id. So a request takes its line along, and a
//! reply travels inside an error of this module's own.

use std::sync::Arc;

use rmcp::model::{
    ClientJsonRpcMessage, ErrorCode, ErrorData, GetExtensions, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage,
};
use toolgate_core::without_lone_surrogates;

use crate::body::Body;
use crate::message::{Message, Reply};

const SEALED: ErrorCode = ErrorCode(i32::MIN);
/// The transport reads a result with one of these: a handshake's, or a list of tools.
const FOR_TRANSPORT: [&str; 3] = ["protocolVersion", "supportedVersions", "tools"];

#[derive(Clone)]
struct Line(Arc<str>);

pub fn read_from_relay(line: &str) -> serde_json::Result<ClientJsonRpcMessage> {
    let mut message: ClientJsonRpcMessage = serde_json::from_str(&without_lone_surrogates(line))?;
    if let JsonRpcMessage::Request(request) = &mut message {
        request.request.extensions_mut().insert(Line(line.into()));
    }
    Ok(message)
}

pub fn line_of(message: &ClientJsonRpcMessage) -> Option<Arc<str>> {
    let JsonRpcMessage::Request(request) = message else { return None };
    request.request.extensions().get::<Line>().map(|line| line.0.clone())
}

/// A server's message, as the transport must be given it. `asked` is the request that it answers, if that is known.
pub fn seal(text: &str, asked: Option<RequestId>) -> String {
    let is_for_transport = |reply: &Reply| {
        let has = |result: &Body| FOR_TRANSPORT.iter().any(|key| result.get::<Body>(key).is_some());
        reply.body.as_ref().is_ok_and(has)
    };
    match Message::from_line(text.as_bytes()) {
        Ok(Message::Reply(id, reply)) if !is_for_transport(&reply) => {
            let id = asked.or(id);
            // Outside a string, JSON takes a line break for a blank.
            let line = String::from_utf8_lossy(&Message::Reply(id.clone(), reply).to_line())
                .replace('\n', "");
            Body::of(&ServerJsonRpcMessage::error(ErrorData::new(SEALED, line, None), id))
                .text()
                .into()
        }
        _ => without_lone_surrogates(text).into(),
    }
}

/// The server's line, if this is one that was sealed.
pub fn opened(message: &ServerJsonRpcMessage) -> Option<&str> {
    let JsonRpcMessage::Error(error) = message else { return None };
    (error.error.code == SEALED).then_some(&error.error.message)
}

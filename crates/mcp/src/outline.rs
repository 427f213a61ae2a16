//! Finds out who waits for a line that is broken or too long, so that they can be told.

use rmcp::model::RequestId;

/// Far more than any key, id or method needs.
const PIECE_BYTES: usize = 1024;

/// What a line was meant to be.
pub enum Shape {
    Request(Option<RequestId>),
    Notification {
        method: String,
    },
    Reply(RequestId),
    /// Such as a banner, or a line of a log.
    Other,
}

/// Follows only quotes and brackets, and keeps only the short members of the outermost object.
#[derive(Default)]
pub struct Outline {
    first_byte: Option<u8>,
    depth: usize,
    place: Place,
    /// The text of the outermost object since its last colon or comma.
    piece: Vec<u8>,
    key: Option<String>,
    id: Option<Vec<u8>>,
    method: Option<String>,
    names_json_rpc: bool,
    has_foreign_key: bool,
}

#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    BetweenStrings,
    InString,
    AfterBackslash,
}

impl Outline {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.first_byte = self.first_byte.or(bytes.trim_ascii_start().first().copied());
        for &byte in bytes {
            match (self.place, byte) {
                (Place::BetweenStrings, b'{' | b'[') => self.depth += 1,
                (Place::BetweenStrings, b'}' | b']') => {
                    if self.depth == 1 {
                        self.end_member();
                    }
                    self.depth = self.depth.saturating_sub(1);
                }
                (Place::BetweenStrings, b':') if self.depth == 1 => self.end_key(),
                (Place::BetweenStrings, b',') if self.depth == 1 => self.end_member(),
                _ => self.take_text(byte),
            }
        }
    }

    fn take_text(&mut self, byte: u8) {
        self.place = match (self.place, byte) {
            (Place::BetweenStrings, b'"') | (Place::AfterBackslash, _) => Place::InString,
            (Place::InString, b'"') => Place::BetweenStrings,
            (Place::InString, b'\\') => Place::AfterBackslash,
            (place, _) => place,
        };
        if self.depth == 1 && self.piece.len() < PIECE_BYTES {
            self.piece.push(byte);
        }
    }

    fn end_key(&mut self) {
        self.key = serde_json::from_slice(&std::mem::take(&mut self.piece)).ok();
        match self.key.as_deref() {
            Some("jsonrpc") => self.names_json_rpc = true,
            Some("id" | "method" | "params" | "result" | "error") => {}
            _ => self.has_foreign_key = true,
        }
    }

    fn end_member(&mut self) {
        let value = std::mem::take(&mut self.piece);
        match self.key.take().as_deref() {
            Some("id") => self.id = Some(value),
            Some("method") => {
                self.method = Some(serde_json::from_slice(&value).unwrap_or_default())
            }
            _ => {}
        }
    }

    pub fn shape(self) -> Shape {
        // A log on standard output may quote a message, or have an `id` of its own.
        if self.first_byte != Some(b'{') || (self.has_foreign_key && !self.names_json_rpc) {
            return Shape::Other;
        }
        match (self.method, self.id.map(|id| serde_json::from_slice(&id).ok())) {
            (Some(_), Some(id)) => Shape::Request(id),
            (Some(method), None) => Shape::Notification { method },
            (None, Some(Some(id))) => Shape::Reply(id),
            (None, _) => Shape::Other,
        }
    }
}

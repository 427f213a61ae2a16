//! Reads a peer's output, one line at a time and only when asked to.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};

use crate::message::{Message, Unreadable};
use crate::outline::Outline;

/// Results hold whole images and files.
pub const MESSAGE_BYTES: usize = 64 << 20;
const READ_BYTES: usize = 64 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Incoming(BufReader<Box<dyn AsyncRead + Unpin>>);

impl Incoming {
    pub fn new(from: impl AsyncRead + Unpin + 'static) -> Self {
        Incoming(BufReader::with_capacity(READ_BYTES, Box::new(from)))
    }

    /// `None` when the peer's output has ended.
    pub async fn next(&mut self) -> Option<Result<Message, Unreadable>> {
        let mut piece = self.rest_of_line(MESSAGE_BYTES + 1).await?;
        if piece.ends_with(b"\n") || piece.len() <= MESSAGE_BYTES {
            return Some(Message::from_line(piece.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&piece)));
        }
        let mut outline = Outline::default();
        outline.feed(piece.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&piece));
        while !piece.ends_with(b"\n") {
            piece = self.rest_of_line(READ_BYTES).await?;
            outline.feed(&piece);
        }
        let cause = format!("it is longer than {} MiB", MESSAGE_BYTES >> 20);
        Some(Err(Unreadable { shape: outline.shape(), cause }))
    }

    async fn rest_of_line(&mut self, most_bytes: usize) -> Option<Vec<u8>> {
        let mut piece = Vec::new();
        let read = (&mut self.0).take(most_bytes as u64).read_until(b'\n', &mut piece).await;
        read.is_ok_and(|count| count > 0).then_some(piece)
    }
}

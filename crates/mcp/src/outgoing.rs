//! The lines that wait for a peer to read them.
//!
//! Sending never waits, so two full pipes cannot block each other. Memory is bounded all the same,
//! since the relay stops reading from whoever fills a queue until it has room again.

use std::cell::RefCell;

use tokio::io::{AsyncWrite, AsyncWriteExt, BufWriter};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinHandle;

use crate::message::{Author, Message};

/// For each author. The line that passes this mark is still taken whole.
const BACKLOG_BYTES: usize = 8 << 20;
const WRITE_BYTES: usize = 64 << 10;

pub struct Outgoing {
    lines: RefCell<Option<mpsc::UnboundedSender<Line>>>,
    /// Counted apart, so that a peer that is flooded by the other one is still heard.
    gate_bytes: watch::Sender<usize>,
    passed_bytes: watch::Sender<usize>,
}

/// Counts toward a backlog until it is written or thrown away.
struct Line {
    bytes: Vec<u8>,
    backlog: watch::Sender<usize>,
}

impl Drop for Line {
    fn drop(&mut self) {
        self.backlog.send_modify(|waiting| *waiting -= self.bytes.capacity());
    }
}

impl Outgoing {
    /// The task ends when the queue is closed and empty, or when the peer is gone.
    pub fn new(to: impl AsyncWrite + Unpin + 'static) -> (Self, JoinHandle<std::io::Result<()>>) {
        let (sender, lines) = mpsc::unbounded_channel();
        let outgoing = Outgoing {
            lines: RefCell::new(Some(sender)),
            gate_bytes: watch::Sender::new(0),
            passed_bytes: watch::Sender::new(0),
        };
        (
            outgoing,
            tokio::task::spawn_local(write(lines, BufWriter::with_capacity(WRITE_BYTES, to))),
        )
    }

    pub fn send(&self, author: Author, message: &Message) {
        if let Some(lines) = &*self.lines.borrow() {
            let (bytes, backlog) = (message.to_line(), self.backlog(author).clone());
            backlog.send_modify(|waiting| *waiting += bytes.capacity());
            // A peer that cannot be written to is gone, and the end of its output says so.
            lines.send(Line { bytes, backlog }).ok();
        }
    }

    pub async fn room_for(&self, author: Author) {
        self.backlog(author).subscribe().wait_for(|waiting| *waiting < BACKLOG_BYTES).await.ok();
    }

    pub fn is_open(&self) -> bool {
        self.lines.borrow().is_some()
    }

    /// Closes the peer's input, after what is already on its way.
    pub fn close(&self) {
        self.lines.take();
    }

    fn backlog(&self, author: Author) -> &watch::Sender<usize> {
        match author {
            Author::Gate => &self.gate_bytes,
            Author::OtherPeer => &self.passed_bytes,
        }
    }
}

async fn write(
    mut lines: mpsc::UnboundedReceiver<Line>,
    mut to: impl AsyncWrite + Unpin,
) -> std::io::Result<()> {
    while let Some(line) = lines.recv().await {
        to.write_all(&line.bytes).await?;
        if lines.is_empty() {
            to.flush().await?;
        }
    }
    to.shutdown().await
}

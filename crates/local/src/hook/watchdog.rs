//! Agents go ahead when a hook crashes or hangs, so all work runs where neither can keep back a reply.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use anyhow::{Context, Result, anyhow};

/// As much as a main thread has: the guest runs on this stack.
const STACK_BYTES: usize = 8 << 20;

/// A panic's message on stderr would be taken for the hook's reply.
pub fn silence_panics() {
    panic::set_hook(Box::new(|_| {}));
}

/// The work's result, or an error if it panics or is late. Late work ends with the process.
pub fn within<T: Send + 'static>(
    limit: Duration,
    task: &str,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    let worker =
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work())));
    let worker = worker.context("cannot start a thread")?;
    match receiver.recv_timeout(limit) {
        Ok(result) => result,
        Err(RecvTimeoutError::Timeout) => {
            Err(anyhow!("{task} took more than {} seconds", limit.as_secs()))
        }
        Err(RecvTimeoutError::Disconnected) => {
            let payload = worker.join().err();
            let message = payload.as_deref().and_then(|payload| {
                payload
                    .downcast_ref::<&str>()
                    .copied()
                    .or(payload.downcast_ref::<String>().map(String::as_str))
            });
            Err(anyhow!("{task} crashed: {}", message.unwrap_or("no message")))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_is_an_error() {
        let error = within::<()>(Duration::from_secs(600), "the work", || panic!("index {}", 7))
            .unwrap_err();
        assert_eq!(error.to_string(), "the work crashed: index 7");
    }

    #[test]
    fn a_hang_is_an_error() {
        let (_never_sends, receiver) = mpsc::channel::<()>();
        let error = within(Duration::ZERO, "the work", move || Ok(receiver.recv()?)).unwrap_err();
        assert_eq!(error.to_string(), "the work took more than 0 seconds");
    }
}

//! Tells a client that its call is still alive while a judge or a person thinks.

use std::cell::RefCell;
use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use rmcp::model::NumberOrString as Token;
use serde_json::json;
use tokio::time::timeout;

use crate::message::Invocation;
use crate::peer::Peer;

pub const PROGRESS: &str = "notifications/progress";
const INTERVAL: Duration = Duration::from_secs(2);
/// Progress must rise with each notification. The gate's steps are so small that the server's own
/// figures, which follow them, are above them as they stand, but for a first figure of 0.
const STEP: f64 = 1e-6;

/// The last figure that the client was told, for each running call that the gate has reported on.
#[derive(Default)]
pub struct ProgressFigures(RefCell<HashMap<Token, f64>>);

/// Reports on one call, if its client asked for that.
pub struct Reporter<'a> {
    progress: &'a ProgressFigures,
    client: &'a Peer,
    token: Option<Token>,
}

impl ProgressFigures {
    pub fn reporter<'a>(&'a self, client: &'a Peer, token: Option<Token>) -> Reporter<'a> {
        Reporter { progress: self, client, token }
    }

    /// Raises the figure in a notification of the server's if it is not above the last one.
    pub fn keep_rising(&self, notification: &mut Invocation) -> Option<()> {
        let mut figures = self.0.borrow_mut();
        let last = figures.get_mut(&notification.param("progressToken")?)?;
        let figure: f64 = notification.param("progress")?;
        if figure > *last {
            *last = figure;
        } else {
            *last += STEP;
            notification.params = Some(notification.params.as_ref()?.with("progress", last));
        }
        Some(())
    }
}

impl Reporter<'_> {
    pub async fn during<T>(&self, message: &str, work: impl Future<Output = T>) -> T {
        let Some(token) = &self.token else { return work.await };
        let mut work = pin!(work);
        loop {
            if let Ok(done) = timeout(INTERVAL, &mut work).await {
                return done;
            }
            let mut figures = self.progress.0.borrow_mut();
            let figure = figures.entry(token.clone()).or_default();
            *figure += STEP;
            let params = json!({ "progressToken": token, "progress": figure, "message": message });
            self.client.notify(Invocation::new(PROGRESS, &params));
        }
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        if let Some(token) = &self.token {
            self.progress.0.borrow_mut().remove(token);
        }
    }
}

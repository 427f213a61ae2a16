//! Sending the records that the service does not have yet.

use std::time::{Duration, Instant};

use anyhow::Result;
use reqwest::Method;
use serde_json::json;
use toolgate_core::clip;
use toolgate_store::outbox::{Destination, Unsent};

use super::{Link, PATIENCE};
use crate::record::open_store;

const SENT_AT_ONCE: u32 = 50;
/// Of the requests in one batch, so that the service takes it whatever the records are.
const MOST_CHARS: usize = 256 * 1024;

impl Link {
    /// Starts no further batch after `time`, and says whether all are sent.
    pub(crate) fn send_records(&self, to: &Destination, time: Duration) -> Result<bool> {
        let (mut store, start) = (open_store()?, Instant::now());
        loop {
            let batch = within_limit(store.unsent(to, SENT_AT_ONCE)?);
            if batch.is_empty() || start.elapsed() > time || self.has_just_hung() {
                return Ok(batch.is_empty());
            }
            let records: Vec<_> = batch.iter().map(|unsent| &unsent.report).collect();
            let errand = self.errand(Method::POST, &["records"], PATIENCE);
            errand.with_json(&json!({"records": records}))?.send::<()>()?;
            store.mark_sent(&batch)?;
        }
    }
}

/// The first always goes, cut if need be.
fn within_limit(mut batch: Vec<Unsent>) -> Vec<Unsent> {
    let mut room = MOST_CHARS;
    let fits = |unsent: &&Unsent| {
        room.checked_sub(unsent.report.request.len()).map(|left| room = left).is_some()
    };
    let fitting = batch.iter().take_while(fits).count();
    batch.truncate(fitting.max(1));
    if let (0, Some(Unsent { report, .. })) = (fitting, batch.first_mut()) {
        let cut = clip(&report.request, MOST_CHARS).into_owned();
        report.masked |= cut != report.request;
        report.request = cut;
    }
    batch
}

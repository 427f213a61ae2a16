//! The records of the doors on the user's own machine.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result};
use toolgate_core::{Decision, Review};
use toolgate_sandbox::new_decision_id;
use toolgate_store::approvals::Answer;
use toolgate_store::entry::{Entry, policy_digest};
use toolgate_store::local::LocalStore;
use toolgate_store::outbox::Destination;

use crate::laptop::Link;
use crate::{Door, folders};

/// How long a write waits for another process to finish its own.
pub(crate) const STORE_WAIT: Duration = Duration::from_secs(5);
/// How long a call waits while earlier records go to the service. The next call sends more.
pub(crate) const SENDING_TIME: Duration = Duration::from_secs(1);

/// The store for one record. The default opens it only when that is written.
#[derive(Default)]
pub(crate) struct Recorder(Option<JoinHandle<Result<LocalStore>>>);

impl Recorder {
    /// Opens the store on another thread. A new process needs about as long for that as for its gate.
    pub fn ahead() -> Recorder {
        Recorder(thread::Builder::new().spawn(open_store).ok())
    }

    /// Gives the record's id, and whether its request is masked.
    pub fn write(
        self,
        entry: &Entry<'_>,
        destination: Option<&Destination>,
    ) -> Result<(String, bool)> {
        let store = self.0.and_then(|opening| opening.join().ok()).unwrap_or_else(open_store);
        let written = store.and_then(|mut store| store.record(entry, destination));
        written.context("the decision cannot be recorded")
    }
}

/// Notes a person's answer on the record of its question.
pub fn answer(record_id: &str, answer: Answer) -> Result<()> {
    let mut store = open_store()?;
    store.answer(record_id, answer).context("the answer cannot be recorded")?;
    if let Some(service) = store.service_of(record_id)? {
        try_sending(&service);
    }
    Ok(())
}

/// Records a review that was made with no conversation, under the policy with this digest.
pub fn review(
    door: &str,
    policy_digest: &str,
    request: &str,
    review: &Review,
    model_reply: Option<&str>,
) -> Result<()> {
    let entry = Entry { policy_digest, model_reply, ..Entry::new(door, request, review) };
    Recorder::default().write(&entry, None).map(drop)
}

/// Records that a door refused a call because it could get no review of it. `request` is empty if
/// the door could not even read the call.
pub fn failure(
    door: Door,
    service: Option<&str>,
    request: &str,
    error: &anyhow::Error,
) -> Result<()> {
    let cause = format!("{error:#}");
    let refusal = Decision::internal_error(request.as_bytes(), &cause, new_decision_id()).into();
    let destination = service.map(|service| {
        let kept = Link::open(service).and_then(|link| link.kept_policy());
        Destination { service: service.into(), tenant: kept.ok().map(|kept| kept.tenant) }
    });
    let (door, policy_digest) = (&door.name(), &policy_digest(&[]));
    let entry = Entry { policy_digest, ..Entry::new(door, request, &refusal) };
    Recorder::default().write(&entry, destination.as_ref())?;
    service.into_iter().for_each(try_sending);
    Ok(())
}

/// What cannot be sent now goes with the next call, which also tells the user of the trouble.
fn try_sending(service: &str) {
    let send =
        |link: Link| link.send_records(&link.destination(&link.kept_policy()?), SENDING_TIME);
    Link::open(service).and_then(send).ok();
}

/// It is opened for each write, so that a store which was moved or deleted takes no record with it.
pub(crate) fn open_store() -> Result<LocalStore> {
    LocalStore::open(&folders::store_file()?, STORE_WAIT)
}

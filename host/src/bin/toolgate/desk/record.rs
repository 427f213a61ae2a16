//! The records of the doors on the user's own machine.

use std::time::Duration;

use anyhow::{Context, Result};
use toolgate::{Decision, Review, Source, new_decision_id};

use super::deciding::Reviewed;
use super::{Answer, Door};
use crate::folders;
use crate::store::local::{LocalStore, Recorded};

/// How long a write waits for another process to finish its own.
pub const STORE_WAIT: Duration = Duration::from_secs(5);

/// A review that is in the store. A door acts on no other.
#[derive(Clone)]
pub struct OnRecord {
    /// The record's id, by which a person's answer finds it.
    pub id: String,
    pub review: Review,
}

pub(super) fn review(
    door: Door,
    request: &str,
    sources: &[Source],
    Reviewed { review, model_reply }: Reviewed,
) -> Result<OnRecord> {
    let model_reply = model_reply.as_deref();
    let door = &door.name();
    let recorded = Recorded { door, request, review: &review, sources, model_reply };
    let id = open_store().and_then(|store| store.record(&recorded));
    Ok(OnRecord { id: id.context("the decision cannot be recorded")?, review })
}

/// Notes a person's answer on the record of its question.
pub fn answer(record_id: &str, answer: Answer) -> Result<()> {
    open_store()?.answer(record_id, answer).context("the answer cannot be recorded")
}

/// Records that a door refused a call because it could get no review of it. `request` is empty if
/// the door could not even read the call.
pub fn failure(door: Door, request: &str, error: &anyhow::Error) -> Result<OnRecord> {
    let cause = format!("{error:#}");
    let refusal = Decision {
        needs_human: false,
        reason: format!("The gate failed, so the call was blocked: {cause}."),
        ..Decision::internal_error(request.as_bytes(), &cause, new_decision_id())
    };
    review(door, request, &[], Review::from(refusal).into())
}

/// It is opened for each write, so that a store which was moved or deleted takes no record with it.
fn open_store() -> Result<LocalStore> {
    LocalStore::open(&folders::store_file()?, STORE_WAIT)
}

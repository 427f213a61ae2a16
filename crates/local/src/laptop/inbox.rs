//! A question's way through the service's inbox.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use toolgate_session::{self as session, Action, Answered, Event};
use toolgate_store::approvals::{Answer, SignedAnswer};
use toolgate_store::record::{Approval, Status};
use toolgate_store::report::Report;

use super::{Link, PATIENCE};
use crate::api::Failure;
use crate::record::open_store;
use crate::{LocalGate, OnRecord, Request};

/// How soon a wait that nobody wants any more ends.
const POLL_SECONDS: u64 = 5;
const AFTER_FAILED_POLL: Duration = Duration::from_secs(1);
/// A question goes whole, and may be long.
const POSTING_TIME: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct Posted {
    id: String,
}

#[derive(Deserialize)]
struct Polled {
    approval: Approval,
}

impl LocalGate {
    /// Puts a question in the inbox, and tells the gate what came of it. `time_left` says how much
    /// longer the caller will wait.
    pub fn ask_inbox(
        &self,
        request: &Request,
        asked: &OnRecord,
        time_left: impl Fn() -> Duration,
    ) -> Result<OnRecord> {
        let link = self.link.as_ref().context("this machine has joined no service")?;
        let id = link.post(&asked.id, request.conversation.name())?;
        let Approval { status, answered_by, comment, .. } = link.wait_for(&id, time_left)?;
        let tell = |status: Status| {
            let link = Some(format!("{}/#inbox?call={id}", link.address));
            let approval =
                Some(session::Approval { id: id.clone(), comment: comment.clone(), link });
            let answered = Answered { says: status.into(), approval, shown: None };
            self.step(request, Event::Answer(answered.into()), Some(asked))
        };
        let next = tell(status)?;
        let answer = match (&next.action, status) {
            (_, Status::Denied) => Answer::No,
            // The call has started over, and rests on no yes.
            _ if next.id != asked.id => return Ok(next),
            (Action::Run(_), _) if link.use_answer(&id)? => Answer::Yes,
            (Action::Run(_), _) => return tell(Status::Used),
            _ => return Ok(next),
        };
        let (by, comment) = (answered_by.as_deref().unwrap_or_default(), comment.as_deref());
        open_store()?.answer_from_inbox(&asked.id, &SignedAnswer { answer, by, comment })?;
        Ok(next)
    }
}

impl Link {
    /// Gives the approval's id.
    fn post(&self, record_id: &str, conversation: &str) -> Result<String> {
        let mut store = open_store()?;
        let report = store.report(record_id)?.context("the question's record is gone")?;
        let report = Report { conversation: Some(conversation.into()), ..report };
        match self.errand(Method::POST, &["questions"], POSTING_TIME).with_json(&report)?.send() {
            Ok(Posted { id }) => {
                self.forget_hang();
                Ok(id)
            }
            Err(failure) => {
                store.make_due(record_id)?;
                let address = &self.address;
                Err(failure).context(format!(
                    "it needs an answer from the inbox at {address}, which does not take the question"
                ))
            }
        }
    }

    /// It is still pending if the time is up. The service may restart meanwhile.
    fn wait_for(&self, id: &str, time_left: impl Fn() -> Duration) -> Result<Approval> {
        while let seconds @ 1.. = time_left().as_secs().min(POLL_SECONDS) {
            let (query, time) =
                ([("wait", seconds.to_string())], Duration::from_secs(seconds) + PATIENCE);
            match self.api.errand(Method::GET, &["approvals", id], &query, time).send() {
                Ok(Polled { approval }) if approval.status == Status::Pending => {}
                Ok(Polled { approval }) if !time_left().is_zero() => return Ok(approval),
                Ok(_) => break,
                Err(refusal @ Failure::Refused { .. }) => return Err(refusal.into()),
                Err(_) => thread::sleep(AFTER_FAILED_POLL),
            }
        }
        let (expires_at, answered_at, answered_by, comment) = Default::default();
        Ok(Approval { status: Status::Pending, expires_at, answered_at, answered_by, comment })
    }

    /// Uses up a yes. False if another call came first.
    fn use_answer(&self, id: &str) -> Result<bool> {
        match self.errand(Method::POST, &["questions", id, "use"], PATIENCE).send::<()>() {
            Err(Failure::Refused { status: StatusCode::CONFLICT, .. }) => Ok(false),
            used => used.map(|()| true).context("the inbox's yes cannot be confirmed"),
        }
    }
}

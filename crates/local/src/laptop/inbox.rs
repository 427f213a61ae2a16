//! A question's way through the service's inbox.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use toolgate_core::{CheckOutcome, Code};
use toolgate_store::approvals::{Answer, SignedAnswer};
use toolgate_store::by_approval::{answer_in_words, settled_by_approval};
use toolgate_store::record::{Approval, Status};

use super::{Link, PATIENCE};
use crate::api::Failure;
use crate::record::open_store;
use crate::{Desk, OnRecord, Request};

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

impl Desk {
    /// Puts a question in the inbox if it belongs there, and gives what became of it. `time_left` says
    /// how much longer the caller will wait.
    pub fn through_inbox(
        &self,
        request: &Request,
        mut asked: OnRecord,
        time_left: impl Fn() -> Duration,
    ) -> Result<OnRecord> {
        while let Some(link) = self.link().filter(|_| asked.is_for_inbox) {
            let id = link.post(&asked.id)?;
            let approval = link.wait_for(&id, &time_left)?;
            if approval.as_ref().is_some_and(|answered| answered.status == Status::Approved)
                && let Some(objection) = self.after_yes(request, &asked.review)?
            {
                asked = objection;
                continue;
            }
            let (code, reason) = link.conclude(&asked, &id, approval)?;
            let outcome = if code == Code::HumanApproved {
                CheckOutcome::Approve
            } else {
                CheckOutcome::Deny
            };
            asked.review = settled_by_approval(&asked.review, outcome, code, reason);
            asked.is_for_inbox = false;
        }
        Ok(asked)
    }
}

impl Link {
    /// Gives the approval's id.
    fn post(&self, record_id: &str) -> Result<String> {
        let mut store = open_store()?;
        let report = store.report(record_id)?.context("the question's record is gone")?;
        match self.errand(Method::POST, &["questions"], POSTING_TIME).with_json(&report)?.send() {
            Ok(Posted { id }) => Ok(id),
            Err(failure) => {
                store.make_due(record_id)?;
                let address = &self.address;
                Err(failure).context(format!(
                    "it needs an answer from the inbox at {address}, which cannot be reached"
                ))
            }
        }
    }

    /// None if it is still pending when the time is up. The service may restart meanwhile.
    fn wait_for(&self, id: &str, time_left: impl Fn() -> Duration) -> Result<Option<Approval>> {
        while let seconds @ 1.. = time_left().as_secs().min(POLL_SECONDS) {
            let (query, time) =
                ([("wait", seconds.to_string())], Duration::from_secs(seconds) + PATIENCE);
            match self.api.errand(Method::GET, &["approvals", id], &query, time).send() {
                Ok(Polled { approval }) if approval.status == Status::Pending => {}
                Ok(Polled { approval }) => {
                    return Ok(Some(approval).filter(|_| !time_left().is_zero()));
                }
                Err(Failure::Away(_)) => thread::sleep(AFTER_FAILED_POLL),
                Err(refusal) => return Err(refusal.into()),
            }
        }
        Ok(None)
    }

    /// Uses up a yes, and notes an answer on the laptop's own record.
    fn conclude(
        &self,
        asked: &OnRecord,
        id: &str,
        approval: Option<Approval>,
    ) -> Result<(Code, String)> {
        let why = &asked.review.decision.reason;
        let Some(approval) = approval else {
            let link = format!("{}/#inbox?call={id}", self.address);
            let reason = format!(
                "{why} The question waits in the inbox, where nobody has answered yet: {link} \
                 Do not work around it: tell the user, and make the same call again later."
            );
            return Ok((Code::ApprovalPending, reason));
        };
        let (answer, code, verb) = match approval.status {
            Status::Denied => (Answer::No, Code::HumanDenied, "denied"),
            Status::Approved if self.use_answer(id)? => {
                (Answer::Yes, Code::HumanApproved, "approved")
            }
            Status::Approved | Status::Used => {
                let reason = format!("{why} The yes in approval {id} is used up, or has expired.");
                return Ok((Code::ApprovalUsed, reason));
            }
            Status::Pending | Status::Expired => {
                let reason = format!("{why} The question expired in the inbox. Tell the user.");
                return Ok((Code::ApprovalExpired, reason));
            }
        };
        let (by, comment) =
            (approval.answered_by.as_deref().unwrap_or_default(), approval.comment.as_deref());
        open_store()?.answer_from_inbox(&asked.id, &SignedAnswer { answer, by, comment })?;
        Ok((code, answer_in_words(verb, id, &approval)))
    }

    /// False if another call came first.
    fn use_answer(&self, id: &str) -> Result<bool> {
        match self.errand(Method::POST, &["questions", id, "use"], PATIENCE).send::<()>() {
            Err(Failure::Refused { status: StatusCode::CONFLICT, .. }) => Ok(false),
            used => used.map(|()| true).context("the inbox's yes cannot be confirmed"),
        }
    }
}

//! A stored decision, as it is read back.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolgate_core::{Decision, Review, Stance, Unasked};
use toolgate_session as session;

use crate::WATCH_SUFFIX;
use crate::approvals::Answer;
use crate::review::{self, HiddenSubjects};
use crate::sql::{Row, from_row, stored_enum};
use crate::time::Time;

const SHORT_ID_DIGITS: usize = 8;
/// These two are for a query on `records`.
pub(crate) const KEY_NAME: &str = "(SELECT name FROM api_keys WHERE api_keys.id = key_id)";
pub(crate) const KEY_REVOKED_AT: &str =
    "(SELECT revoked_at FROM api_keys WHERE api_keys.id = key_id)";

stored_enum! {
    /// What became of a call, in one word. `asked` is a deny that a person was asked to overrule, and
    /// `left_to_agent` a call that the agent's own safeguards settled.
    StoredStance {
        Approved = "approved",
        Asked = "asked",
        Denied = "denied",
        LeftToAgent = "left_to_agent",
    }
}

impl StoredStance {
    pub fn of_review(review: &Review) -> Self {
        match review.unasked {
            Some(Unasked::Blocked) => StoredStance::Denied,
            Some(Unasked::LeftToAgent) => StoredStance::LeftToAgent,
            None => StoredStance::of(&review.decision),
        }
    }

    pub fn of(decision: &Decision) -> Self {
        match Stance::of(decision) {
            Stance::Approve => StoredStance::Approved,
            Stance::Ask => StoredStance::Asked,
            Stance::Deny => StoredStance::Denied,
        }
    }
}

stored_enum! {
    /// Where an approval stands. Only `approved` can become `used`, and only once.
    Status {
        Pending = "pending",
        Approved = "approved",
        Denied = "denied",
        Used = "used",
        Expired = "expired",
    }
}

impl From<Status> for session::Answer {
    fn from(status: Status) -> Self {
        match status {
            Status::Pending => Self::Pending,
            Status::Approved => Self::Yes,
            Status::Denied => Self::No,
            Status::Used => Self::Used,
            Status::Expired => Self::Expired,
        }
    }
}

/// A question to a person.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub status: Status,
    /// Null where the person answered in an agent's own prompt.
    pub expires_at: Option<Time>,
    pub answered_at: Option<Time>,
    /// The name and id of the key that answered, or the door.
    pub answered_by: Option<String>,
    pub comment: Option<String>,
}

/// One decision in the audit log.
#[derive(Serialize, JsonSchema)]
pub struct Record {
    /// Sorts by time. It is also the id of the record's approval.
    pub id: String,
    pub at: Time,
    /// `http`, `mcp`, or the agent whose hook asked.
    pub door: String,
    /// The key that asked.
    pub key_id: Option<String>,
    pub key_name: Option<String>,
    /// When that key was revoked, which ended its open approvals.
    pub key_revoked_at: Option<Time>,
    /// An agent wrote the request, so its claims could not loosen the decision.
    pub tighten_only: bool,
    /// The root of the project in which the call was made, as its request says.
    pub project: Option<String>,
    pub tool: String,
    /// The command, path or params, shortened.
    pub summary: String,
    #[serde(rename = "outcome")]
    pub stance: StoredStance,
    /// 0 is the policy of the service's flags. Null where no service's policy held.
    pub policy_version: Option<i64>,
    pub policy_digest: String,
    /// The stored request differs from the real one: a secret is masked, or a long string cut.
    pub masked: bool,
    pub approval: Option<Approval>,
    /// Set where this decision gave the caller a person's answer: the record of the question.
    pub question_id: Option<String>,
    #[serde(rename = "decision")]
    pub review: Review,
    #[serde(skip)]
    hidden_subjects: HiddenSubjects,
    /// Left out of lists, and where the judge gave none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_reply: Option<String>,
    /// The request's text, which need not be valid JSON. Left out of lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Detail {
    Brief,
    /// With the request and the model's reply.
    Whole,
}

/// The id's end, which is random. Its start is the time, which neighbours share.
pub fn short_id(id: &str) -> &str {
    id.get(id.len().saturating_sub(SHORT_ID_DIGITS)..).unwrap_or(id)
}

impl Record {
    /// The columns that [`Record::read`] takes.
    pub(crate) fn columns(detail: Detail) -> String {
        let long_columns = match detail {
            Detail::Brief => "CAST(NULL AS TEXT), CAST(NULL AS TEXT)",
            Detail::Whole => "model_reply, request",
        };
        format!(
            "decision, {KEY_REVOKED_AT}, status, expires_at, answered_at, answered_by, comment,
             id, at, door, key_id, {KEY_NAME}, tighten_only,
             project, tool, summary, outcome, policy_version, policy_digest, masked, question_id, {long_columns}"
        )
    }

    /// The start of a query for them. `$1` is the tenant.
    pub(crate) fn select(detail: Detail) -> String {
        format!("SELECT {} FROM records WHERE tenant = $1", Record::columns(detail))
    }

    pub(crate) fn read(row: &mut Row) -> Result<Self> {
        let (review, hidden_subjects) = review::read(&row.take::<String>()?)?;
        let key_revoked_at = row.take()?;
        let approval = read_approval(row, key_revoked_at)?;
        Ok(from_row!(row => Record {
            id, at, door, key_id, key_name, tighten_only, project, tool, summary, stance, policy_version,
            policy_digest, masked, question_id, model_reply, request;
            review, hidden_subjects, key_revoked_at, approval
        }))
    }

    /// The question as the gate must be told of it. Its digests of masked subjects are not for a reader.
    pub fn shown(&self) -> Review {
        self.hidden_subjects.added_to(&self.review)
    }

    /// What a person said, if anyone has. A yes stays one when its approval is used or expires.
    pub fn answer(&self) -> Option<Answer> {
        let approval = self.approval.as_ref()?;
        Answer::stored_as(Some(approval.status), approval.answered_at)
    }

    /// Whether the decision was only recorded, and the agent never heard of it.
    pub fn is_watched(&self) -> bool {
        self.door.ends_with(WATCH_SUFFIX)
    }

    pub fn short_id(&self) -> &str {
        short_id(&self.id)
    }

    pub fn status(&self) -> Option<Status> {
        self.approval.as_ref().map(|approval| approval.status)
    }
}

fn read_approval(row: &mut Row, key_revoked_at: Option<Time>) -> Result<Option<Approval>> {
    let (status, expires_at): (Option<Status>, Option<Time>) = (row.take()?, row.take()?);
    let (answered_at, answered_by, comment) = (row.take()?, row.take()?, row.take()?);
    let expires_at = expires_at.map(|end| end.min(key_revoked_at.unwrap_or(end)));
    let is_over = key_revoked_at.is_some() || expires_at.is_some_and(|end| end <= Time::now());
    let is_open = matches!(status, Some(Status::Pending | Status::Approved));
    let status = if is_over && is_open { Some(Status::Expired) } else { status };
    Ok(status.map(|status| Approval { status, expires_at, answered_at, answered_by, comment }))
}

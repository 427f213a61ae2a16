//! What travels between a laptop and its service: the policy one way, and records the other.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toolgate_core::{Review, Source};

use crate::Store;
use crate::approvals::Answer;
use crate::keys::KeyRole;
use crate::record::Record;
use crate::sql::{Commit, Row};
use crate::time::Time;

/// All that a laptop needs in order to decide as the tenant would.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct LaptopPolicy {
    pub tenant: String,
    pub key_name: String,
    pub key_role: KeyRole,
    pub version: i64,
    pub sources: Vec<Source>,
    pub has_judge: bool,
    /// How long it may go on with this policy while it cannot reach the service.
    pub offline_hours: u32,
}

/// A decision that a laptop made, with its secrets masked.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// Its id on the laptop. A report that comes again is stored once.
    pub id: String,
    pub at: Time,
    pub door: String,
    pub request: String,
    pub masked: bool,
    #[serde(rename = "decision")]
    pub review: Review,
    /// Equal for questions about one call with the same objections.
    pub likeness: Option<String>,
    /// For a question: the laptop's name for the conversation that asks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conversation: Option<String>,
    pub policy_version: Option<i64>,
    pub policy_digest: String,
    pub model_reply: Option<String>,
    /// What the person at the keyboard said.
    pub answer: Option<Answer>,
    pub answered_at: Option<Time>,
}

impl Report {
    /// Takes the columns of a whole record, and then its `likeness`.
    pub(crate) fn read(row: &mut Row) -> Result<Report> {
        let record = Record::read(row)?;
        Ok(Report {
            likeness: row.take()?,
            conversation: None,
            answer: record.answer(),
            answered_at: record.approval.and_then(|approval| approval.answered_at),
            id: record.id,
            at: record.at,
            door: record.door,
            request: record.request.unwrap_or_default(),
            masked: record.masked,
            review: record.review,
            policy_version: record.policy_version,
            policy_digest: record.policy_digest,
            model_reply: record.model_reply,
        })
    }
}

impl Store {
    /// Notes the answers in reports whose records are stored.
    pub async fn note_answers(&self, tenant: &str, key_id: &str, reports: &[Report]) -> Result<()> {
        let noting = |report: &Report| {
            let mut update = report.answer?.noting(tenant, report.answered_at?, None);
            update.push_with(" AND key_id = ?", key_id);
            update.push_with(" AND reported_id = ?", report.id.as_str());
            Some(update)
        };
        let updates: Vec<_> = reports.iter().filter_map(noting).collect();
        if !updates.is_empty() {
            self.transact(updates, Commit::Always).await?;
        }
        Ok(())
    }
}

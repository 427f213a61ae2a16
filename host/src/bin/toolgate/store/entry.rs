//! A decision on its way into the store.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use toolgate::{Decision, Review, Source};
use toolgate_core::without_lone_surrogates;

use super::mask::Masker;
use super::record::{Status, StoredStance};
use super::sql::{Statement, sql};
use super::time::{Time, new_record_id};
use super::{DEFAULT_TENANT, review};

/// Agents write whole files. A person who is asked sees all of the call; otherwise this is enough.
const LONGEST_STRING_BYTES: usize = 16 * 1024;
const LONGEST_SUMMARY_BYTES: usize = 200;
/// The parameters that say most about a call, for a one-line view of it.
const TELLING_PARAMS: [&str; 6] = ["command", "cmd", "file_path", "path", "url", "pattern"];

pub struct Entry<'a> {
    pub tenant: &'a str,
    pub door: &'a str,
    pub key_id: Option<&'a str>,
    pub tighten_only: bool,
    pub request: &'a str,
    pub review: &'a Review,
    pub policy_version: Option<i64>,
    pub policy_digest: &'a str,
    pub model_reply: Option<&'a str>,
    /// Opens an approval.
    pub approval_expires_at: Option<Time>,
}

/// An entry with its secrets masked, and the id that it will have.
pub struct Prepared {
    pub id: String,
    pub(super) insert: Statement,
}

impl Entry<'_> {
    pub fn prepare(&self) -> Result<Prepared> {
        let (at, id) = new_record_id()?;
        let mut masker = Masker::default();
        let longest =
            if self.approval_expires_at.is_some() { usize::MAX } else { LONGEST_STRING_BYTES };
        let request = masker.json(self.request, longest);
        let (tool, summary) = summarise(&request);
        let is_masked = request != self.request;
        let decision = &self.review.decision;
        let insert = sql!(
            "INSERT INTO records (tenant, id, at, door, key_id, tighten_only, tool, summary, outcome, code, call_digest,
                 policy_version, policy_digest, masked, status, expires_at, decision, model_reply, request)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19)",
            self.tenant,
            id.as_str(),
            at,
            self.door,
            self.key_id,
            self.tighten_only,
            tool,
            summary,
            StoredStance::of(decision).as_str(),
            decision.code.as_str(),
            decision.call_digest.as_str(),
            self.policy_version,
            self.policy_digest,
            is_masked,
            self.approval_expires_at.map(|_| Status::Pending.as_str()),
            self.approval_expires_at,
            review::write(self.review, &mut masker)?,
            self.model_reply.map(|reply| masker.prose(reply)),
            request,
        );
        Ok(Prepared { id, insert })
    }
}

/// Stores a record and deletes it again. As one transaction, this needs the room and the rights that
/// a real record does, and leaves nothing behind.
pub(super) fn trial_write() -> Result<Vec<Statement>> {
    let entry = Entry {
        tenant: DEFAULT_TENANT,
        door: "trial",
        key_id: None,
        tighten_only: false,
        request: &" ".repeat(LONGEST_STRING_BYTES),
        review: &Decision::internal_error(&[], "this is a trial", [0; 16]).into(),
        policy_version: None,
        policy_digest: "",
        model_reply: None,
        approval_expires_at: None,
    };
    let Prepared { id, insert } = entry.prepare()?;
    Ok(vec![insert, sql!("DELETE FROM records WHERE tenant = $1 AND id = $2", DEFAULT_TENANT, id)])
}

/// The tool's id and a line about its params. Both are empty for a request that cannot be read.
fn summarise(request: &str) -> (String, String) {
    #[derive(Deserialize)]
    struct Request {
        tool_call: Call,
    }
    #[derive(Deserialize)]
    struct Call {
        tool_id: String,
        #[serde(default)]
        params: Value,
    }
    let Ok(Request { tool_call: Call { tool_id, params } }) =
        serde_json::from_str(&without_lone_surrogates(request.trim_start_matches('\u{feff}')))
    else {
        return Default::default();
    };
    let summary = match TELLING_PARAMS.iter().find_map(|name| params.get(name)).unwrap_or(&params) {
        Value::Null => String::new(),
        Value::String(text) => shorten(text),
        other => shorten(&other.to_string()),
    };
    (shorten(&tool_id), summary)
}

fn shorten(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST_SUMMARY_BYTES)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.into() }
}

/// Names a policy by its content, wherever its files lie.
pub fn policy_digest(sources: &[Source]) -> String {
    let mut hash = Sha256::new();
    for part in sources.iter().flat_map(|source| [&source.kind, &source.text]) {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(&hash.finalize()[..8])
}

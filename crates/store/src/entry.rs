//! A decision on its way into the store.

use anyhow::Result;
use toolgate_core::{Decision, Review, Source};

use crate::gist::{Gist, digest};
use crate::mask::Masker;
use crate::record::{Record, Status, StoredStance};
use crate::report::Report;
use crate::sql::{Statement, sql};
use crate::time::{Time, new_record_id, record_id_at};
use crate::{DEFAULT_TENANT, announcements, review};

/// Agents write whole files. A person who is asked sees all of the call; otherwise this is enough.
const LONGEST_STRING_BYTES: usize = 16 * 1024;
const POLICY_DIGEST_DIGITS: usize = 16;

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
    pub involvement: Involvement<'a>,
    /// Set where a laptop made the decision.
    pub report: Option<&'a Report>,
}

/// What a record has to do with an inbox.
#[derive(Clone, Copy)]
pub enum Involvement<'a> {
    None,
    /// A laptop will send it to a service's inbox.
    BoundForInbox,
    /// It opens an approval, unless its caller has the same one open.
    Question {
        expires_at: Time,
        is_announced: bool,
    },
    /// It gives the caller a person's answer to this question.
    Collects(&'a Record),
}

/// An entry with its secrets masked, and the id that it will have.
#[derive(Clone)]
pub struct Prepared {
    pub id: String,
    /// The stored request differs from the real one.
    pub is_masked: bool,
    /// By this, the question that is open in its place can be found.
    pub occasion: Option<String>,
    /// The last one changes a row only if the record is new.
    pub(crate) statements: Vec<Statement>,
}

impl<'a> Entry<'a> {
    /// One of the tenant `default`, of which nothing more is known.
    pub fn new(door: &'a str, request: &'a str, review: &'a Review) -> Self {
        Entry {
            tenant: DEFAULT_TENANT,
            door,
            key_id: None,
            tighten_only: false,
            request,
            review,
            policy_version: None,
            policy_digest: "",
            model_reply: None,
            involvement: Involvement::None,
            report: None,
        }
    }

    pub fn prepare(&self) -> Result<Prepared> {
        // A laptop's clock may be ahead.
        let past = self.report.map(|report| report.at).filter(|at| *at < Time::now());
        let (at, id) = past.map_or_else(new_record_id, record_id_at)?;
        let is_shown_whole =
            matches!(self.involvement, Involvement::BoundForInbox | Involvement::Question { .. });
        // A laptop has cut its strings, and a second cut would take off the mark of the first.
        let longest =
            if is_shown_whole || self.report.is_some() { usize::MAX } else { LONGEST_STRING_BYTES };
        let mut masker = Masker::default();
        let request = masker.json(self.request, longest);
        let gist = Gist::of(&request);
        let (masked, hidden_subjects) = review::masked(self.review, &mut masker);
        let is_masked = request != self.request || self.report.is_some_and(|report| report.masked);

        let decision = &self.review.decision;
        let likeness = decision.needs_human.then(|| {
            let reported = self.report.and_then(|report| report.likeness.as_deref());
            reported.map_or_else(|| gist.likeness(self.review), |likeness| digest([likeness]))
        });
        let (mut status, mut expires_at, mut occasion, mut collected) = (None, None, None, None);
        match self.involvement {
            Involvement::None | Involvement::BoundForInbox => {}
            Involvement::Question { expires_at: end, .. } => {
                (status, expires_at) = (Some(Status::Pending), Some(end));
                occasion = Some(self.occasion(likeness.as_deref(), &gist));
            }
            Involvement::Collects(question) => {
                collected = question.approval.as_ref().map(|approval| (&*question.id, approval));
                status = Some(if decision.is_approved() { Status::Used } else { Status::Denied });
                expires_at = collected.and_then(|(_, approval)| approval.expires_at);
            }
        }
        let insert = sql!(
            "INSERT INTO records (tenant, id, at, door, key_id, tighten_only, tool, summary, outcome, code, call_digest,
                 policy_version, policy_digest, masked, status, expires_at, answered_at, answered_by, comment,
                 likeness, occasion, question_id, reported_id, decision, model_reply, request, project)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19,
                 $20, $21, $22, $23, $24, $25, $26, $27)
             ON CONFLICT DO NOTHING",
            self.tenant,
            id.as_str(),
            at,
            self.door,
            self.key_id,
            self.tighten_only,
            gist.tool.as_str(),
            gist.summary.as_str(),
            StoredStance::of_review(self.review).as_str(),
            decision.code.as_str(),
            decision.call_digest.as_str(),
            self.policy_version,
            self.policy_digest,
            is_masked,
            status.map(Status::as_str),
            expires_at,
            collected.and_then(|(_, approval)| approval.answered_at),
            collected.and_then(|(_, approval)| approval.answered_by.as_deref()),
            collected.and_then(|(_, approval)| approval.comment.as_deref()),
            likeness,
            occasion.as_deref(),
            collected.map(|(question_id, _)| question_id),
            self.report.map(|report| report.id.as_str()),
            review::write(masked.clone(), hidden_subjects)?,
            self.model_reply.map(|reply| masker.prose(reply)),
            request,
            gist.project(),
        );

        let mut statements = Vec::from_iter(occasion.as_deref().map(|same| self.closing(same)));
        statements.push(insert);
        if let Involvement::Question { is_announced: true, .. } = self.involvement {
            statements.push(announcements::adding(self.tenant, &id));
        }
        let index = "INSERT INTO call_words SELECT tenant, id, $3, $4 FROM records WHERE tenant = $1 AND id = $2";
        statements.push(sql!(index, self.tenant, &id, gist.words(&masked), gist.task()));
        Ok(Prepared { id, is_masked, occasion, statements })
    }

    /// A key speaks for many conversations, and a yes in one is none in another. Where no laptop names
    /// the conversation, only the call's context tells them apart. Nor is it a yes for another task.
    fn occasion(&self, likeness: Option<&str>, gist: &Gist) -> String {
        let conversation = self.report.and_then(|report| report.conversation.as_deref());
        let [caller, task] = gist.context();
        let context = [conversation.unwrap_or(caller), task];
        // Nor does a laptop's question stand in for one that the service has made.
        let whose = [self.key_id, likeness].map(Option::unwrap_or_default).into_iter();
        digest(whose.chain(context).chain(self.report.map(|_| self.door)))
    }

    /// A question that has run out must not stand in for a new one.
    fn closing(&self, occasion: &str) -> Statement {
        let update = "UPDATE records SET status = 'expired'
            WHERE tenant = $1 AND occasion = $2 AND status = 'pending' AND expires_at <= $3";
        sql!(update, self.tenant, occasion, Time::now())
    }
}

/// Stores a record and deletes it again. As one transaction, this needs the room and the rights that
/// a real record does, and leaves nothing behind.
pub(crate) fn trial_write() -> Result<Vec<Statement>> {
    let request = " ".repeat(LONGEST_STRING_BYTES);
    let review = Decision::internal_error(&[], "this is a trial", [0; 16]).into();
    let Prepared { id, mut statements, .. } = Entry::new("trial", &request, &review).prepare()?;
    statements.push(sql!("DELETE FROM records WHERE tenant = $1 AND id = $2", DEFAULT_TENANT, id));
    Ok(statements)
}

/// Names a policy by its content, wherever its files lie.
pub fn policy_digest(sources: &[Source]) -> String {
    let parts = sources.iter().flat_map(|source| [&*source.kind, &*source.text]);
    digest(parts)[..POLICY_DIGEST_DIGITS].into()
}

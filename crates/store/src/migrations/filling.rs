//! What a new format keeps beside each record, worked out for the records that are there.

use anyhow::Result;
use toolgate_core::{Code, Stance};

use crate::gist::Gist;
use crate::review;
use crate::sql::{Row, Statement, from_row, sql};

/// The changes for one record.
pub type Fill = fn(&Stored) -> Result<Vec<Statement>>;

#[derive(Default)]
pub struct Stored {
    tenant: String,
    id: String,
    decision: String,
    request: String,
}

/// Goes through the records a page at a time, oldest first within each tenant.
#[derive(Default)]
pub struct Filling {
    last: Stored,
}

impl Filling {
    pub fn next_page(&self) -> Statement {
        let select = "SELECT tenant, id, decision, request FROM records
            WHERE (tenant, id) > ($1, $2) ORDER BY tenant, id LIMIT 200";
        sql!(select, &self.last.tenant, &self.last.id)
    }

    /// The changes for that page. None once it is empty.
    pub fn changes(&mut self, page: Vec<Row>, fill: Fill) -> Result<Option<Vec<Statement>>> {
        let (mut changes, has_rows) = (Vec::new(), !page.is_empty());
        for mut row in page {
            self.last = from_row!(row => Stored { tenant, id, decision, request });
            changes.extend(fill(&self.last)?);
        }
        Ok(has_rows.then_some(changes))
    }
}

pub fn for_format_2(Stored { tenant, id, decision, request }: &Stored) -> Result<Vec<Statement>> {
    let (review, gist) = (&review::read(decision)?.0, Gist::of(request));
    let insert = "INSERT INTO call_words VALUES ($1, $2, $3)";
    let mut changes = vec![sql!(insert, tenant, id, gist.words(review))];
    let code = Code::of(&review.decision);
    // Format 1 stored each poll of a question as a question.
    if Stance::of(&review.decision) == Stance::Ask && code != Some(Code::ApprovalPending) {
        let update = "UPDATE records SET likeness = $3, uncollected = CASE
                    WHEN status = 'denied' THEN 'denied' WHEN answered_at IS NOT NULL THEN 'approved' END
                WHERE tenant = $1 AND id = $2";
        changes.push(sql!(update, tenant, id, gist.likeness(review)));
    }
    if matches!(code, Some(Code::HumanApproved | Code::HumanDenied))
        && let Some(question) = question_in(&review.decision.reason)
    {
        let link = "UPDATE records SET (question_id, status, expires_at, answered_at, answered_by, comment) = (
                    SELECT id, status, expires_at, answered_at, answered_by, comment FROM records
                    WHERE tenant = $1 AND id = $3 AND status IN ('used', 'denied'))
                WHERE tenant = $1 AND id = $2";
        changes.push(sql!(link, tenant, id, question));
        let update = "UPDATE records SET uncollected = NULL WHERE tenant = $1 AND id = $2";
        changes.push(sql!(update, tenant, question));
    }
    Ok(changes)
}

pub fn for_format_3(Stored { tenant, id, request, .. }: &Stored) -> Result<Vec<Statement>> {
    let gist = Gist::of(request);
    let project = "UPDATE records SET project = $3 WHERE tenant = $1 AND id = $2";
    let task = "UPDATE call_words SET task = $3 WHERE of_tenant = $1 AND of_record = $2";
    let change =
        |(update, text): (&'static str, Option<String>)| Some(sql!(update, tenant, id, text?));
    Ok([(project, gist.project()), (task, gist.task())].into_iter().filter_map(change).collect())
}

/// Only its reason tells on which question a decision of format 1 rests.
fn question_in(reason: &str) -> Option<&str> {
    reason.split_once("in approval ")?.1.split('.').next()
}

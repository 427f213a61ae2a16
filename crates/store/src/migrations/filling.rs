//! What format 2 keeps beside each record, worked out for the records of format 1.

use anyhow::Result;
use toolgate_core::{Code, Review, Stance};

use crate::gist::Gist;
use crate::review;
use crate::sql::{Row, Statement, sql};

/// Goes through the records a page at a time, oldest first within each tenant.
#[derive(Default)]
pub struct Filling {
    last_tenant: String,
    last_id: String,
}

impl Filling {
    pub fn next_page(&self) -> Statement {
        let select = "SELECT tenant, id, decision, request FROM records
            WHERE (tenant, id) > ($1, $2) ORDER BY tenant, id LIMIT 200";
        sql!(select, &self.last_tenant, &self.last_id)
    }

    /// The changes for that page. There are none once it is empty.
    pub fn changes(&mut self, page: Vec<Row>) -> Result<Vec<Statement>> {
        let mut changes = Vec::new();
        for mut row in page {
            (self.last_tenant, self.last_id) = (row.take()?, row.take()?);
            let (review, _) = review::read(&row.take::<String>()?)?;
            changes.extend(self.changes_of(&review, &row.take::<String>()?));
        }
        Ok(changes)
    }

    fn changes_of(&self, review: &Review, request: &str) -> Vec<Statement> {
        let (tenant, id, gist) = (&*self.last_tenant, &*self.last_id, Gist::of(request));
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
        changes
    }
}

/// Only its reason tells on which question a decision of format 1 rests.
fn question_in(reason: &str) -> Option<&str> {
    reason.split_once("in approval ")?.1.split('.').next()
}

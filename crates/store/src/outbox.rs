//! The records that a laptop owes to a service's log. They are kept until it has them.

use anyhow::Result;

use crate::DEFAULT_TENANT;
use crate::local::LocalStore;
use crate::record::{Detail, Record};
use crate::report::Report;
use crate::sql::{Row, Statement, sql};

/// Whose log a record belongs in.
#[derive(Clone)]
pub struct Destination {
    pub service: String,
    /// None where the laptop never learnt it. Such a record goes to the next tenant that it joins there.
    pub tenant: Option<String>,
}

pub struct Unsent {
    pub report: Report,
    edition: i64,
}

/// For a query on `records`.
pub(crate) const IS_OWED: &str =
    "EXISTS (SELECT 1 FROM outbox WHERE of_tenant = tenant AND of_record = id AND is_due = 1)";

pub(crate) fn adding(id: &str, to: &Destination, is_due: bool) -> Statement {
    let insert = "INSERT INTO outbox VALUES ($1, $2, $3, $4, 0, $5)";
    sql!(insert, DEFAULT_TENANT, id, to.service.as_str(), to.tenant.as_deref(), is_due)
}

/// Makes a record due, again or at last. A record that belongs to no service is left alone.
pub(crate) fn renewing(id: &str) -> Statement {
    let update = "UPDATE outbox SET is_due = 1, edition = edition + 1 WHERE of_tenant = $1 AND of_record = $2";
    sql!(update, DEFAULT_TENANT, id)
}

impl LocalStore {
    /// The oldest come first.
    pub fn unsent(&self, to: &Destination, limit: u32) -> Result<Vec<Unsent>> {
        let due = "is_due = 1 AND service = $1 AND (service_tenant IS NULL OR service_tenant = $2)";
        let select = format!("{} AND {due} ORDER BY of_record LIMIT $3", selecting());
        self.read_unsent(&sql!(select, &to.service, to.tenant.as_deref(), limit))
    }

    pub fn report(&self, id: &str) -> Result<Option<Report>> {
        let select =
            sql!(selecting() + " AND of_tenant = $1 AND of_record = $2", DEFAULT_TENANT, id);
        Ok(self.read_unsent(&select)?.pop().map(|unsent| unsent.report))
    }

    /// A record that has changed since it was read stays due.
    pub fn mark_sent(&mut self, sent: &[Unsent]) -> Result<()> {
        let update =
            "UPDATE outbox SET is_due = 0 WHERE of_tenant = $1 AND of_record = $2 AND edition = $3";
        let marking = |one: &Unsent| sql!(update, DEFAULT_TENANT, &one.report.id, one.edition);
        self.write(&sent.iter().map(marking).collect::<Vec<_>>())
    }

    /// For a question that did not reach the inbox, and so is not in the service's log.
    pub fn make_due(&mut self, id: &str) -> Result<()> {
        self.write(&[renewing(id)])
    }

    /// The service to whose log the record belongs.
    pub fn service_of(&self, id: &str) -> Result<Option<String>> {
        let select = "SELECT service FROM outbox WHERE of_tenant = $1 AND of_record = $2";
        self.read(&sql!(select, DEFAULT_TENANT, id))?.first_mut().map(Row::take).transpose()
    }

    fn read_unsent(&self, select: &Statement) -> Result<Vec<Unsent>> {
        let read = |row: &mut Row| Ok(Unsent { report: Report::read(row)?, edition: row.take()? });
        self.read(select)?.iter_mut().map(read).collect()
    }
}

fn selecting() -> String {
    let columns = Record::columns(Detail::Whole);
    format!(
        "SELECT {columns}, likeness, edition FROM outbox CROSS JOIN records
         WHERE tenant = of_tenant AND id = of_record"
    )
}

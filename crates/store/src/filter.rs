//! Which of a tenant's records to read.

use crate::record::{KEY_NAME, StoredStance};
use crate::sql::{Statement, sql};
use crate::time::Time;

/// Each condition that is set must hold.
#[derive(Clone, Default)]
pub struct Filter {
    /// Text in the call, its code or its reason, in any letter case.
    pub search: Option<String>,
    pub stance: Option<StoredStance>,
    /// Only calls that needed a person, whether or not one could be asked.
    pub needs_person: bool,
    pub tool: Option<String>,
    pub code: Option<String>,
    pub door: Option<String>,
    /// These four are text in the project's root, the user's prompts, the name of the key that asked,
    /// and the name of whoever answered.
    pub project: Option<String>,
    pub task: Option<String>,
    pub asker: Option<String>,
    pub approver: Option<String>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Only records older than the one with this id.
    pub before: Option<String>,
}

/// The condition that a record counts for an outcome. A question counts as asked, and a person's answer
/// counts once: on the record that gave it to the caller, or else on the question.
pub(crate) fn counts_as(stance: StoredStance) -> String {
    match stance.as_str() {
        word if stance == StoredStance::Asked => format!("outcome = '{word}'"),
        word => format!("(outcome = '{word}' OR (outcome = 'asked' AND uncollected = '{word}'))"),
    }
}

impl Filter {
    /// A query that ends in a condition, and whose `$1` is the tenant.
    pub(crate) fn select(&self, columns: &str, tenant: &str) -> Statement {
        // SQLite reads the tables in this order, and so no record whose words do not match.
        let tables = if self.reads_words() { "call_words CROSS JOIN records" } else { "records" };
        self.select_from(columns, tables, tenant)
    }

    /// The same for one row of a SQLite store, without the index, which may be damaged.
    pub(crate) fn select_row(&self, columns: &str, tenant: &str, row: i64) -> Statement {
        let words = if self.reads_words() { " CROSS JOIN call_words" } else { "" };
        let mut select = self.select_from(columns, &format!("records NOT INDEXED{words}"), tenant);
        select.push_with(" AND records.rowid = ?", row);
        select
    }

    /// The column that holds a record's id in the table that is read first.
    pub(crate) fn id_column(&self) -> &'static str {
        if self.reads_words() { "of_record" } else { "id" }
    }

    fn reads_words(&self) -> bool {
        self.search.is_some() || self.task.is_some()
    }

    fn select_from(&self, columns: &str, tables: &str, tenant: &str) -> Statement {
        let mut select = sql!(format!("SELECT {columns} FROM {tables} WHERE tenant = $1"), tenant);
        if let Some(stance) = self.stance {
            select.push(&format!(" AND {}", counts_as(stance)));
        }
        if self.needs_person {
            select.push(" AND likeness IS NOT NULL");
        }
        if self.reads_words() {
            select.push(" AND of_tenant = $1 AND of_record = id");
        }
        // These two are stored in lower case, since SQLite's LOWER knows only ASCII.
        for (column, text) in [("words", &self.search), ("task", &self.task)] {
            if let Some(text) = text {
                select.push_with(
                    &format!(" AND {column} LIKE ? ESCAPE '!'"),
                    holding(&text.to_lowercase()),
                );
            }
        }
        for (column, text) in
            [("project", &self.project), (KEY_NAME, &self.asker), ("answered_by", &self.approver)]
        {
            if let Some(text) = text {
                select.push_with(
                    &format!(" AND LOWER({column}) LIKE LOWER(?) ESCAPE '!'"),
                    holding(text),
                );
            }
        }
        let (from, below) =
            (format!("{} >= ?", self.id_column()), format!("{} < ?", self.id_column()));
        for (condition, value) in [
            (&*from, self.since.map(Time::first_id)),
            (&below, self.until.map(Time::first_id)),
            (&below, self.before.clone()),
            ("tool = ?", self.tool.clone()),
            ("code = ?", self.code.clone()),
            ("door = ?", self.door.clone()),
        ] {
            if let Some(value) = value {
                select.push_with(&format!(" AND {condition}"), value);
            }
        }
        select
    }
}

/// The pattern for any text that holds this one.
fn holding(text: &str) -> String {
    format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

//! Writing, searching, counting and pruning the audit log.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::entry::{Prepared, trial_write};
use super::record::{Detail, Record, StoredStance};
use super::sql::{Commit, Row, Statement, sql};
use super::time::{DAY, Time};
use super::{HTTP_DOOR, Store, WATCH_SUFFIX};

const MINUTE: i64 = 60 * 1000;
const STEPS: [i64; 8] =
    [MINUTE, 5 * MINUTE, 15 * MINUTE, 60 * MINUTE, 360 * MINUTE, DAY, 7 * DAY, 30 * DAY];
const MOST_PERIODS: i64 = 62;
const PRUNED_AT_ONCE: i64 = 500;

/// Which of a tenant's records to read. Each condition that is set must hold.
#[derive(Clone, Default)]
pub struct Filter {
    /// Text in the request or the decision, in any letter case.
    pub search: Option<String>,
    pub stance: Option<StoredStance>,
    pub tool: Option<String>,
    pub code: Option<String>,
    pub door: Option<String>,
    pub since: Option<Time>,
    pub until: Option<Time>,
    /// Only records older than the one with this id.
    pub before: Option<String>,
}

impl Filter {
    /// `select` ends in a condition, and its `$1` is the tenant.
    pub(super) fn apply(&self, select: String, tenant: &str) -> Statement {
        let mut statement = sql!(select, tenant);
        let pattern = |text: &String| {
            format!("%{}%", text.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
        };
        let search = " AND (LOWER(summary) LIKE LOWER(?) ESCAPE '!' OR LOWER(decision) LIKE LOWER(?) ESCAPE '!'
            OR LOWER(request) LIKE LOWER(?) ESCAPE '!')";
        for (condition, value) in [
            (" AND id >= ?", self.since.map(Time::first_id)),
            (" AND id < ?", self.until.map(Time::first_id)),
            (" AND id < ?", self.before.clone()),
            (" AND outcome = ?", self.stance.map(|stance| stance.as_str().into())),
            (" AND tool = ?", self.tool.clone()),
            (" AND code = ?", self.code.clone()),
            (" AND door = ?", self.door.clone()),
            (search, self.search.as_ref().map(pattern)),
        ] {
            if let Some(value) = value {
                statement.push_with(condition, value);
            }
        }
        statement
    }
}

/// The decisions of one period.
#[derive(Serialize, JsonSchema)]
pub struct Period {
    pub start: Time,
    pub approved: i64,
    pub asked: i64,
    pub denied: i64,
}

/// A call that keeps going to a person.
#[derive(Serialize, JsonSchema)]
pub struct Question {
    pub tool: String,
    pub summary: String,
    pub code: String,
    pub count: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Stats {
    pub period_seconds: i64,
    /// Oldest first, with no gaps, from the first record to the last.
    pub periods: Vec<Period>,
    /// The ten most frequent.
    pub most_asked: Vec<Question>,
}

impl Store {
    /// Stores all of the entries or none.
    pub async fn append(&self, entries: Vec<Prepared>) -> Result<()> {
        self.transact(entries.into_iter().map(|entry| entry.insert).collect(), Commit::Always)
            .await
            .map(drop)
    }

    pub async fn record(&self, tenant: &str, id: &str, detail: Detail) -> Result<Option<Record>> {
        Ok(self
            .query(sql!(Record::select(detail) + " AND id = $2", tenant, id), Record::read)
            .await?
            .pop())
    }

    /// Two of the records whose id starts or ends with these hex digits, or fewer if there are no more.
    pub async fn records_named(&self, tenant: &str, digits: &str) -> Result<Vec<Record>> {
        let select = Record::select(Detail::Whole) + " AND (id LIKE $2 OR id LIKE $3) LIMIT 2";
        self.query(sql!(select, tenant, format!("{digits}%"), format!("%{digits}")), Record::read)
            .await
    }

    /// How many of the records are those of a hook that only watches.
    pub async fn count_watched(&self, tenant: &str, filter: &Filter) -> Result<usize> {
        let mut select =
            filter.apply("SELECT COUNT(*) FROM records WHERE tenant = $1".into(), tenant);
        select.push_with(" AND door LIKE ?", format!("%{WATCH_SUFFIX}"));
        let count = self.query(select, |mut row| row.take::<i64>()).await?.pop();
        Ok(count.unwrap_or_default().try_into()?)
    }

    /// Newest first.
    pub async fn records(
        &self,
        tenant: &str,
        filter: &Filter,
        limit: u32,
        detail: Detail,
    ) -> Result<Vec<Record>> {
        let mut statement = filter.apply(Record::select(detail), tenant);
        statement.push_with(" ORDER BY id DESC LIMIT ?", i64::from(limit));
        self.query(statement, Record::read).await
    }

    pub async fn stats(&self, tenant: &str, filter: &Filter) -> Result<Stats> {
        let select = |columns: &str, rest: &str| {
            let mut statement =
                filter.apply(format!("SELECT {columns} FROM records WHERE tenant = $1"), tenant);
            statement.push(rest);
            statement
        };
        let edge = |order| self.query(select("at", order), |mut row| row.take::<i64>());
        let (first, last) = (
            edge(" ORDER BY id LIMIT 1").await?.pop(),
            edge(" ORDER BY id DESC LIMIT 1").await?.pop(),
        );
        let Some((first, last)) = first.zip(last) else {
            return Ok(Stats {
                period_seconds: MINUTE / 1000,
                periods: Vec::new(),
                most_asked: Vec::new(),
            });
        };
        let step = STEPS
            .into_iter()
            .find(|step| (last - first) / step < MOST_PERIODS)
            .unwrap_or(365 * DAY);

        let count = |outcome: &str| format!("COUNT(CASE WHEN outcome = '{outcome}' THEN 1 END)");
        let columns = format!(
            "at / {step} * {step}, {}, {}, {}",
            count("approved"),
            count("asked"),
            count("denied")
        );
        let read_period = |mut row: Row| {
            Ok(Period {
                start: row.take()?,
                approved: row.take()?,
                asked: row.take()?,
                denied: row.take()?,
            })
        };
        let mut periods: Vec<Period> = Vec::new();
        for period in self.query(select(&columns, " GROUP BY 1 ORDER BY 1"), read_period).await? {
            let next = periods.last().map_or(period.start.0, |last| last.start.0 + step);
            let gap = (next..period.start.0).step_by(step as usize);
            periods.extend(gap.map(|start| Period {
                start: Time(start),
                approved: 0,
                asked: 0,
                denied: 0,
            }));
            periods.push(period);
        }

        let most_asked = select(
            "tool, summary, code, COUNT(*)",
            " AND outcome = 'asked' GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 10",
        );
        let read_question = |mut row: Row| {
            Ok(Question {
                tool: row.take()?,
                summary: row.take()?,
                code: row.take()?,
                count: row.take()?,
            })
        };
        Ok(Stats {
            period_seconds: step / 1000,
            periods,
            most_asked: self.query(most_asked, read_question).await?,
        })
    }

    /// Deletes the service's own records from before `cutoff`, a few at a time so that other writes go on.
    pub async fn prune(&self, tenant: &str, cutoff: Time) -> Result<()> {
        while self.change(pruning(tenant, HTTP_DOOR, cutoff)).await? {}
        Ok(())
    }

    /// Fails if a decision could not be stored at this moment.
    pub async fn try_writing(&self) -> Result<()> {
        self.transact(trial_write()?, Commit::Always).await.map(drop)
    }
}

/// Deletes a few of one door's oldest records. No door prunes another's, since each has a retention
/// setting of its own. A hook prunes what it recorded while it only watched, too.
pub(super) fn pruning(tenant: &str, door: &str, cutoff: Time) -> Statement {
    sql!(
        "DELETE FROM records WHERE tenant = $1 AND id IN (
             SELECT id FROM records WHERE tenant = $1 AND id < $2 AND door IN ($3, $4) ORDER BY id LIMIT $5)",
        tenant,
        cutoff.first_id(),
        door,
        format!("{door}{WATCH_SUFFIX}"),
        PRUNED_AT_ONCE,
    )
}

//! Counting the audit log.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::filter::{Filter, counts_as};
use crate::record::StoredStance;
use crate::sql::{Row, from_row};
use crate::time::{DAY, Time};
use crate::{Store, WATCH_SUFFIX};

const MINUTE: i64 = 60 * 1000;
const STEPS: [i64; 8] =
    [MINUTE, 5 * MINUTE, 15 * MINUTE, 60 * MINUTE, 360 * MINUTE, DAY, 7 * DAY, 30 * DAY];
const MOST_PERIODS: i64 = 62;

/// The decisions of one period. A person's answer counts as approved or denied, beside its question.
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
    /// How many of the records are those of a hook that only watches.
    pub async fn count_watched(&self, tenant: &str, filter: &Filter) -> Result<usize> {
        let mut select = filter.select("COUNT(*)", tenant);
        select.push_with(" AND door LIKE ?", format!("%{WATCH_SUFFIX}"));
        let count = self.find(select, Row::take::<i64>).await?;
        Ok(count.unwrap_or_default().try_into()?)
    }

    /// Periods start by a clock that is `utc_offset_minutes` ahead of UTC.
    pub async fn stats(
        &self,
        tenant: &str,
        filter: &Filter,
        utc_offset_minutes: i32,
    ) -> Result<Stats> {
        let edge = async |order: &str| {
            let mut select = filter.select("at", tenant);
            select.push(&format!(" ORDER BY {} {order} LIMIT 1", filter.id_column()));
            self.find(select, Row::take::<i64>).await
        };
        let Some(first) = edge("ASC").await? else {
            let (periods, most_asked) = Default::default();
            return Ok(Stats { period_seconds: MINUTE / 1000, periods, most_asked });
        };
        let span = edge("DESC").await?.unwrap_or(first) - first;
        let step = STEPS.into_iter().find(|step| span / step < MOST_PERIODS).unwrap_or(365 * DAY);
        let offset = i64::from(utc_offset_minutes) * MINUTE;
        Ok(Stats {
            period_seconds: step / 1000,
            periods: self.periods(tenant, filter, step, offset).await?,
            most_asked: self.most_asked(tenant, filter).await?,
        })
    }

    async fn periods(
        &self,
        tenant: &str,
        filter: &Filter,
        step: i64,
        offset: i64,
    ) -> Result<Vec<Period>> {
        let count = |stance| match filter.stance {
            Some(chosen) if chosen != stance => "COUNT(NULL)".into(),
            _ => format!("COUNT(CASE WHEN {} THEN 1 END)", counts_as(stance)),
        };
        let counts = [StoredStance::Approved, StoredStance::Asked, StoredStance::Denied].map(count);
        let start = format!("(at + ({offset})) / {step} * {step} - ({offset})");
        let mut select = filter.select(&format!("{start}, {}", counts.join(", ")), tenant);
        select.push(" GROUP BY 1 ORDER BY 1");
        let read = |row: &mut Row| Ok(from_row!(row => Period { start, approved, asked, denied }));
        let mut periods: Vec<Period> = Vec::new();
        for period in self.query(select, read).await? {
            let next = periods.last().map_or(period.start.0, |last| last.start.0 + step);
            let gap = (next..period.start.0).step_by(step as usize);
            let empty = |start| Period { start: Time(start), approved: 0, asked: 0, denied: 0 };
            periods.extend(gap.map(empty));
            periods.push(period);
        }
        Ok(periods)
    }

    /// Under a filter for an outcome, these are the questions that a person answered so.
    async fn most_asked(&self, tenant: &str, filter: &Filter) -> Result<Vec<Question>> {
        let questions = Filter { stance: Some(StoredStance::Asked), ..filter.clone() };
        let mut select = questions.select("tool, summary, code, COUNT(*)", tenant);
        select.push(match filter.stance {
            Some(StoredStance::Approved) => " AND status IN ('approved', 'used')",
            Some(StoredStance::Denied) => " AND status = 'denied'",
            Some(StoredStance::Asked) | None => "",
            Some(StoredStance::LeftToAgent) => " AND 1 = 0",
        });
        select.push(" GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 10");
        let read = |row: &mut Row| Ok(from_row!(row => Question { tool, summary, code, count }));
        self.query(select, read).await
    }
}

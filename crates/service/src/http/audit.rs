//! The audit log's routes.

use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use toolgate_store::filter::Filter;
use toolgate_store::record::{Detail, Record, StoredStance};
use toolgate_store::stats::Stats;
use utoipa::{IntoParams, ToSchema};

use super::input::{Query, page_size};
use super::schemas;
use crate::refusal::check_length;
use crate::{Access, Approver, Ground, Refusal, Served};

const LONGEST_SEARCH: usize = 500;
const MINUTES_A_DAY: i16 = 24 * 60;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Text in the call, its code or its reason.
    search: Option<String>,
    #[param(value_type = Option<schemas::Outcome>)]
    outcome: Option<StoredStance>,
    tool: Option<String>,
    code: Option<String>,
    door: Option<String>,
    /// Text in the project's root.
    project: Option<String>,
    /// Text in the user's prompts.
    task: Option<String>,
    /// Text in the name of the key that asked.
    asker: Option<String>,
    /// Text in the name of whoever answered.
    approver: Option<String>,
    /// A span such as `2h` or `7d`, a date, or an RFC 3339 time.
    since: Option<String>,
    until: Option<String>,
    /// Only records older than the one with this id.
    before: Option<String>,
    /// The most records to list.
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<u32>,
    /// For counts: how far ahead of UTC the clock is by which a day starts.
    #[param(minimum = -1440, maximum = 1440, default = 0)]
    utc_offset_minutes: Option<i16>,
}

impl Search {
    fn filter(self) -> Served<Filter> {
        let time = |name: &str, text: Option<String>| {
            let time = text.map(|text| text.parse()).transpose();
            time.map_err(|why| Ground::Invalid.because(format!("`{name}`: {why}")))
        };
        let Search {
            search,
            outcome: stance,
            tool,
            code,
            door,
            since,
            until,
            before,
            project,
            task,
            asker,
            approver,
            ..
        } = self;
        let (since, until) = (time("since", since)?, time("until", until)?);
        for (name, text) in [
            ("search", &search),
            ("project", &project),
            ("task", &task),
            ("asker", &asker),
            ("approver", &approver),
        ] {
            check_length(name, text.as_deref().unwrap_or_default(), LONGEST_SEARCH)?;
        }
        Ok(Filter {
            search,
            stance,
            tool,
            code,
            door,
            project,
            task,
            asker,
            approver,
            since,
            until,
            before,
            needs_person: false,
        })
    }
}

/// Runs one of a tenant's searches at a time. The database goes on when a client hangs up, so the
/// turn is held by a task of its own.
async fn in_turn<T: Send + 'static>(
    Access { service, tenant, .. }: &Access,
    search: impl Future<Output = anyhow::Result<T>> + Send + 'static,
) -> Served<T> {
    let tenants_turn = tenant.searching.clone().lock_owned().await;
    let services_turn = service.searches.clone().acquire_owned().await;
    let task = tokio::spawn(async move {
        let _turns = (tenants_turn, services_turn);
        search.await
    });
    Ok(task.await.map_err(anyhow::Error::from)??)
}

#[derive(Serialize, ToSchema)]
pub struct Records {
    #[schema(value_type = Vec<schemas::Record>)]
    records: Vec<Record>,
}

/// Search the audit log
///
/// For the role `approver`.
#[utoipa::path(get, path = "/v1/audit", params(Search),
    responses((status = 200, description = "Records without their requests, newest first", body = Records)),
)]
pub async fn list_records(approver: Approver, search: Query<Search>) -> Served<Json<Records>> {
    let (limit, filter) = (page_size(search.0.limit)?, search.0.filter()?);
    let (store, tenant) = (approver.0.service.store.clone(), approver.0.tenant.clone());
    let search = async move { store.records(&tenant.id, &filter, limit, Detail::Brief).await };
    Ok(Json(Records { records: in_turn(&approver.0, search).await? }))
}

/// Read one record
///
/// For the role `approver`.
#[utoipa::path(get, path = "/v1/audit/{id}", params(("id" = String, Path)),
    responses((status = 200, description = "The record, with its request and the model's reply", body = schemas::Record)),
)]
pub async fn get_record(approver: Approver, Path(id): Path<String>) -> Served<Json<Record>> {
    let record = approver.0.service.store.record(&approver.0.tenant.id, &id, Detail::Whole).await?;
    record.map(Json).ok_or_else(|| Refusal::not_found("record"))
}

/// Count outcomes over time, and what asks most
///
/// For the role `approver`.
#[utoipa::path(get, path = "/v1/stats", params(Search),
    responses((status = 200, description = "Counts over all the records that match", body = schemas::Stats)),
)]
pub async fn get_stats(approver: Approver, Query(search): Query<Search>) -> Served<Json<Stats>> {
    let offset = search.utc_offset_minutes.unwrap_or(0);
    if !(-MINUTES_A_DAY..=MINUTES_A_DAY).contains(&offset) {
        return Err(Ground::Invalid.because("`utc_offset_minutes` must be a day at most"));
    }
    let (store, tenant) = (approver.0.service.store.clone(), approver.0.tenant.clone());
    let filter = search.filter()?;
    let counting = async move { store.stats(&tenant.id, &filter, offset.into()).await };
    in_turn(&approver.0, counting).await.map(Json)
}

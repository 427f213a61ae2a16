//! The audit log's routes.

use anyhow::Result;
use axum::Json;
use axum::extract::Path;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::access::{Access, Approver};
use super::error::{ApiError, ApiResult};
use super::input::{Query, check_length, page_size};
use crate::store::audit::{Filter, Stats};
use crate::store::record::{Detail, Outcome, Record};

const LONGEST_SEARCH: usize = 500;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Text in the request or the decision.
    search: Option<String>,
    #[param(inline)]
    outcome: Option<Outcome>,
    tool: Option<String>,
    code: Option<String>,
    door: Option<String>,
    /// A span such as `2h` or `7d`, a date, or an RFC 3339 time.
    since: Option<String>,
    until: Option<String>,
    /// Only records older than the one with this id.
    before: Option<String>,
    /// The most records to list.
    #[param(minimum = 1, maximum = 1000, default = 100)]
    limit: Option<u32>,
}

impl Search {
    fn filter(self) -> ApiResult<Filter> {
        let time = |name: &str, text: Option<String>| {
            text.map(|text| text.parse())
                .transpose()
                .map_err(|why| ApiError::bad_request(format!("`{name}`: {why}")))
        };
        let Search { search, outcome, tool, code, door, since, until, before, .. } = self;
        check_length("search", search.as_deref().unwrap_or_default(), LONGEST_SEARCH)?;
        let (since, until) = (time("since", since)?, time("until", until)?);
        Ok(Filter { search, outcome, tool, code, door, since, until, before, answered: false })
    }
}

/// Runs one of a tenant's searches at a time. The database goes on when a client hangs up, so the
/// turn is held by a task of its own.
async fn in_turn<T: Send + 'static>(
    access: &Access,
    search: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    let turns = (
        access.tenant.searching.clone().lock_owned().await,
        access.service.searches.clone().acquire_owned().await?,
    );
    tokio::spawn(async move {
        let _turns = turns;
        search.await
    })
    .await?
}

#[derive(Serialize, ToSchema)]
pub struct Records {
    records: Vec<Record>,
}

/// Search the audit log
///
/// For the role `approver`.
#[utoipa::path(get, path = "/v1/audit", params(Search),
    responses((status = 200, description = "Records without their requests, newest first", body = Records)),
)]
pub async fn list_records(
    Approver(access): Approver,
    Query(search): Query<Search>,
) -> ApiResult<Json<Records>> {
    let (limit, filter) = (page_size(search.limit)?, search.filter()?);
    let (store, tenant) = (access.service.store.clone(), access.tenant.clone());
    let records =
        in_turn(
            &access,
            async move { store.records(&tenant.id, &filter, limit, Detail::Brief).await },
        );
    Ok(Json(Records { records: records.await? }))
}

/// Read one record
///
/// For the role `approver`.
#[utoipa::path(get, path = "/v1/audit/{id}", params(("id" = String, Path)),
    responses((status = 200, description = "The record, with its request and the model's reply", body = Record)),
)]
pub async fn get_record(
    Approver(access): Approver,
    Path(id): Path<String>,
) -> ApiResult<Json<Record>> {
    let record = access.service.store.record(&access.tenant.id, &id, Detail::Whole).await?;
    record.map(Json).ok_or_else(|| ApiError::not_found("record"))
}

/// Count outcomes over time, and what asks most
///
/// For the role `approver`.
#[utoipa::path(get, path = "/v1/stats", params(Search),
    responses((status = 200, description = "Counts over all the records that match", body = Stats)),
)]
pub async fn get_stats(
    Approver(access): Approver,
    Query(search): Query<Search>,
) -> ApiResult<Json<Stats>> {
    let filter = search.filter()?;
    let (store, tenant) = (access.service.store.clone(), access.tenant.clone());
    Ok(Json(in_turn(&access, async move { store.stats(&tenant.id, &filter).await }).await?))
}

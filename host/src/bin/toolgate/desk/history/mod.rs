//! The calls of the past, and what today's policy or another would make of them.

mod gates;
pub mod replay;
mod rule;
pub mod suggest;

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;
use toolgate_core::without_lone_surrogates;

use super::service::is_by_approval;
use crate::store::audit::Filter;
use crate::store::reader::Reader;
use crate::store::record::{Detail, Record};
use crate::store::{DEFAULT_TENANT, Store};

/// The records of `tenant` that pass `filter`.
pub async fn open(store: &Path, tenant: String, filter: Filter) -> Result<Reader> {
    let store = Store::open(store).await?;
    ensure!(
        tenant == DEFAULT_TENANT || store.tenant(&tenant).await?.is_some(),
        "there is no tenant `{tenant}`"
    );
    Ok(Reader::new(store, tenant, filter))
}

/// The next record of a call, with its request. The use of an approval is no new call.
async fn next_call(reader: &mut Reader) -> Result<Option<Record>> {
    loop {
        match reader.next(Detail::Whole).await? {
            Some(record) if is_by_approval(&record.review.decision) => {}
            other => return Ok(other),
        }
    }
}

fn request_of(record: &Record) -> &str {
    record.request.as_deref().unwrap_or_default()
}

/// Null for a request that is not JSON.
fn parsed_request(record: &Record) -> Value {
    let text = request_of(record).trim_start_matches('\u{feff}');
    serde_json::from_str(&without_lone_surrogates(text)).unwrap_or_default()
}

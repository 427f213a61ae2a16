//! The calls of the past, and what today's policy or another would make of them.

mod gates;
pub mod replay;
pub mod suggest;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use toolgate_core::without_lone_surrogates;
use toolgate_session::is_by_approval;
use toolgate_store::filter::Filter;
use toolgate_store::reader::Reader;
use toolgate_store::record::{Detail, Record};
use toolgate_store::{DEFAULT_TENANT, Store};

use crate::{Project, folders};

/// The records of `tenant` that pass `filter`.
pub async fn open(store: &Path, tenant: String, filter: Filter) -> Result<Reader> {
    let store = Store::open(store).await?;
    ensure!(
        tenant == DEFAULT_TENANT || store.tenant(&tenant).await?.is_some(),
        "there is no tenant `{tenant}`"
    );
    Ok(Reader::new(store, tenant, filter))
}

/// The one record whose id starts or ends with `part`.
pub async fn named(reader: &Reader, part: &str) -> Result<Record> {
    let digits = part.trim().to_ascii_lowercase();
    let is_id = !digits.is_empty() && digits.chars().all(|digit| digit.is_ascii_hexdigit());
    ensure!(is_id, "`{part}` is no id; `toolgate log` shows the ids");
    let mut found = reader.store.records_named(&reader.tenant, &digits).await?;
    ensure!(found.len() < 2, "several ids start or end with `{part}`; give more of it");
    found
        .pop()
        .with_context(|| format!("no record has the id `{part}`; `toolgate log` shows the ids"))
}

/// The record in the local store whose id starts or ends with `part`.
pub fn local_record(part: &str) -> Result<Record> {
    in_local_store(Filter::default(), async |reader| named(reader, part).await)
}

fn in_local_store(
    filter: Filter,
    find: impl AsyncFnOnce(&mut Reader) -> Result<Record>,
) -> Result<Record> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        find(&mut open(&folders::store_file()?, DEFAULT_TENANT.into(), filter).await?).await
    })
}

/// The last question of `project` in the local store.
pub fn last_question(project: &Project) -> Result<Record> {
    let filter = Filter { needs_person: true, ..Filter::default() };
    in_local_store(filter, async |reader| {
        while let Some(record) = reader.next(Detail::Whole).await? {
            if root_of(&record).is_some_and(|root| Project::around(&root) == *project) {
                return Ok(record);
            }
        }
        bail!(
            "nothing was asked in {}. For another project's question, give --id and an id from \
             `toolgate log`",
            project.folder().display()
        )
    })
}

/// The folder that the user worked in.
pub fn root_of(record: &Record) -> Option<PathBuf> {
    parsed_request(record)["caller"]["workspace_root"].as_str().map(PathBuf::from)
}

/// A shell line as it was written, or the summary of any other call.
pub fn call_in_full(record: &Record) -> String {
    let request = parsed_request(record);
    request["tool_call"]["params"]["command"].as_str().unwrap_or(&record.summary).into()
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

pub(crate) fn request_of(record: &Record) -> &str {
    record.request.as_deref().unwrap_or_default()
}

/// Null for a request that is not JSON.
pub(crate) fn parsed_request(record: &Record) -> Value {
    let text = request_of(record).trim_start_matches('\u{feff}');
    serde_json::from_str(&without_lone_surrogates(text)).unwrap_or_default()
}

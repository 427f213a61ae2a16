//! The disk's findings in the form that a component of 0.1.0 takes: inside the request.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde_json::value::{RawValue, to_raw_value};
use toolgate_core::{Finding, Inquiry, Lookup};

use crate::bindings::wit::TouchedPath;
use crate::disk::Disk;

/// Values stay as they were written, so that no number or key changes on the way.
type Members<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// The request with `caller.resolved_paths` filled in, if the disk has anything to add.
pub fn added_to(
    request: &str,
    paths: Vec<TouchedPath>,
    disk: &mut Disk,
) -> serde_json::Result<String> {
    let mut resolved = BTreeMap::new();
    for TouchedPath { path, glob } in paths {
        let kind = if glob { Inquiry::Glob } else { Inquiry::Path };
        let Finding { lookup, found } = disk.find(Lookup { kind, path });
        if found.as_ref().is_none_or(|found| found.iter().any(|real| *real != lookup.path)) {
            // One text can be named both as a glob and as a plain path.
            let known: &mut Option<Vec<String>> =
                resolved.entry(lookup.path).or_insert(Some(Vec::new()));
            *known = known.take().zip(found).map(|(known, found)| [known, found].concat());
        }
    }
    if resolved.is_empty() {
        return Ok(request.into());
    }
    let mut members: Members<'_> = serde_json::from_str(request.trim_start_matches('\u{feff}'))?;
    let caller = members
        .get("caller")
        .map(|caller| serde_json::from_str::<Option<Members<'_>>>(caller.get()))
        .transpose()?;
    let resolved = to_raw_value(&resolved)?;
    let mut caller = caller.flatten().unwrap_or_default();
    caller.remove("resolvedPaths");
    caller.insert("resolved_paths".into(), &resolved);
    let caller = to_raw_value(&caller)?;
    members.insert("caller".into(), &caller);
    serde_json::to_string(&members)
}

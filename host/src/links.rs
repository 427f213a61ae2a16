//! Tells the guest, which cannot see the disk, where a call's paths really lead.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use serde_json::value::{RawValue, to_raw_value};

use crate::bindings::wit::TouchedPath;

/// As on Linux.
const MOST_LINKS: usize = 40;
const MOST_MATCHES: usize = 5000;

/// Values stay as they were written, so that no number or key changes on the way.
type Members<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// The request with `caller.resolved_paths` filled in, if the disk has anything to add.
pub fn with_resolved<'r>(
    request: &'r str,
    paths: &[TouchedPath],
) -> serde_json::Result<Cow<'r, str>> {
    let mut resolved = BTreeMap::new();
    for TouchedPath { path, glob } in
        paths.iter().filter(|touched| Path::new(&touched.path).is_absolute())
    {
        let real =
            if *glob { expand(path) } else { real_path(Path::new(path)).map(|real| vec![real]) };
        if real
            .as_ref()
            .is_none_or(|real| real.iter().any(|real| Path::new(real) != Path::new(path)))
        {
            // One text can be named both as a glob and as a plain path.
            let known: &mut Option<Vec<String>> = resolved.entry(path).or_insert(Some(Vec::new()));
            *known = known.take().zip(real).map(|(known, real)| [known, real].concat());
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
    serde_json::to_string(&members).map(Into::into)
}

fn expand(pattern: &str) -> Option<Vec<String>> {
    if pattern.contains("[:") {
        return None;
    }
    // The glob crate hides dot files even from a pattern that starts with a dot, which a shell does not.
    let names_hidden =
        pattern.split('/').any(|name| name.starts_with('.') && name.contains(['*', '?', '[']));
    let options = glob::MatchOptions {
        require_literal_leading_dot: !names_hidden,
        ..glob::MatchOptions::new()
    };
    let found = glob::glob_with(&pattern.replace("[^", "[!"), options).ok()?;
    let real: Vec<_> =
        found.take(MOST_MATCHES + 1).map(|path| real_path(&path.ok()?)).collect::<Option<_>>()?;
    (real.len() <= MOST_MATCHES).then_some(real)
}

/// Where opening or creating `path` would lead. Unlike `fs::canonicalize`, it follows a dangling link
/// and takes a file that does not exist yet.
fn real_path(path: &Path) -> Option<String> {
    let mut real = PathBuf::new();
    follow(&mut real, path, &mut 0)?;
    real.into_os_string().into_string().ok()
}

fn follow(real: &mut PathBuf, path: &Path, links: &mut usize) -> Option<()> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::Prefix(_) | Component::RootDir => real.push(component),
            Component::Normal(name) => {
                real.push(name);
                match real.symlink_metadata() {
                    Ok(metadata) if metadata.is_symlink() => {
                        *links += 1;
                        // A link under /proc means something else to the process that makes the call.
                        let target = real
                            .read_link()
                            .ok()
                            .filter(|_| *links <= MOST_LINKS && !real.starts_with("/proc"))?;
                        real.pop();
                        follow(real, &target, links)?;
                    }
                    Ok(_) => {}
                    Err(error)
                        if matches!(
                            error.kind(),
                            ErrorKind::NotFound
                                | ErrorKind::NotADirectory
                                | ErrorKind::InvalidFilename
                        ) => {}
                    Err(_) => return None,
                }
            }
        }
    }
    Some(())
}

//! Joins words to the folders in which they are used.

use crate::Obstacle;
use crate::word::{HOME, NUMBER, START, TOP, among, is_reserved};

/// The word that a process substitution becomes.
pub const PIPE: &str = "/dev/fd/63";

pub fn is_stream(path: &str) -> bool {
    const STREAMS: &str = "null stdin stdout stderr zero urandom fd/0 fd/1 fd/2";
    path == PIPE || path.strip_prefix("/dev/").is_some_and(|name| among(STREAMS, name))
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

fn is_anchored(path: &str) -> bool {
    // Many programs expand a quoted `~` themselves.
    path.starts_with(['/', '\\', HOME, START, TOP])
        || path == "~"
        || path.starts_with("~/")
        || has_drive(path)
}

/// Absolute to some systems or programs, and a way out of the current folder to others.
pub fn is_ambiguous(path: &str) -> bool {
    (has_drive(path) || path.starts_with(['~', '\\'])) && path.split('/').any(|step| step == "..")
}

/// `folder` is empty for the folder where the line starts.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || is_anchored(path) {
        path.into()
    } else if path == "." {
        folder.into()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

/// Removes each `name/..`, as `cd` does before it looks at the disk.
pub fn without_parent_steps(path: &str) -> String {
    let mut kept: Vec<&str> = Vec::new();
    for step in path.split('/') {
        let is_name = |name: &&str| {
            !matches!(*name, "" | "." | ".." | "~")
                && !name.contains(is_reserved)
                && !has_drive(name)
        };
        if step == ".." && kept.last().is_some_and(is_name) {
            kept.pop();
        } else if step != "." && (kept.is_empty() || !step.is_empty()) {
            kept.push(step);
        }
    }
    if kept == [""] && path.starts_with('/') { "/".into() } else { kept.join("/") }
}

/// A joined path as the core expects it.
pub fn spell(path: &str) -> Result<String, Obstacle> {
    let mut chars = path.chars();
    let spelt = match (chars.next(), chars.as_str()) {
        (Some(HOME | START | TOP), rest) if !rest.is_empty() && !rest.starts_with(['/', '\\']) => {
            return Err(Obstacle::ComputedPath);
        }
        // The top may lie above the start, so a step up from it cannot be placed.
        (Some(TOP), rest) if rest.split(['/', '\\']).any(|step| step == "..") => {
            return Err(Obstacle::ComputedPath);
        }
        (Some(HOME), rest) => format!("~{rest}"),
        (Some(START | TOP), rest) => format!(".{rest}"),
        (Some('~'), rest) if !rest.is_empty() && !rest.starts_with('/') => format!("./{path}"),
        (None, _) => ".".into(),
        _ => path.into(),
    };
    let spelt = spelt.replace(NUMBER, "[0-9]*");
    if spelt.contains(is_reserved) { Err(Obstacle::ComputedPath) } else { Ok(spelt) }
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(path)
}

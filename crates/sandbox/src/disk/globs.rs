//! The files that a glob may stand for. Shells and their options differ, so this finds all that any
//! of them would: `**` is both one name, as in plain bash, and any depth of folders.

use std::collections::{BTreeSet, HashSet};
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::Disk;
use super::links::is_link;

/// The guest must judge each of them within its own time limit.
const MOST_MATCHES: usize = 20_000;

/// Who expands a glob.
#[derive(Clone, Copy, PartialEq)]
pub enum Expander {
    Shell,
    /// It also finds hidden files, and other letter cases.
    Search,
}

/// One component of a glob.
enum Segment<'g> {
    Fixed(&'g Path),
    Wild(NamePattern),
    AnyDepth,
}

struct NamePattern {
    exact: Pattern,
    /// For names outside ASCII, where the locale says whether `?` is a letter or a byte.
    loose: Pattern,
    starts_with_dot: bool,
}

/// A file by the name that the glob gives it, and by where that leads.
#[derive(Clone, Default)]
struct Match {
    named: PathBuf,
    real: PathBuf,
}

/// The length of the bracket expression at the start of `text`, if the shell takes it for one.
fn class_length(text: &str) -> Option<usize> {
    let body = text.strip_prefix('[')?;
    let mut at = usize::from(body.starts_with(['!', '^']));
    at += usize::from(body[at..].starts_with(']'));
    loop {
        let rest = &body[at..];
        let named = [":]", ".]", "=]"]
            .into_iter()
            .find(|end| rest.strip_prefix('[').is_some_and(|rest| rest.starts_with(&end[..1])));
        match (named.and_then(|end| rest[2..].find(end)), rest.chars().next()?) {
            (Some(length), _) => at += length + 4,
            (None, ']') => return Some(at + 2),
            (None, letter) => at += letter.len_utf8(),
        }
    }
}

impl NamePattern {
    fn new(name: &str) -> Option<Self> {
        let (mut exact, mut loose, mut rest) = (String::new(), String::new(), name);
        while let Some(letter) = rest.chars().next() {
            let (piece, after) = rest.split_at(class_length(rest).unwrap_or(letter.len_utf8()));
            let members = piece.get(1..piece.len() - 1).unwrap_or_default();
            let is_plain = members.len() == 1
                || members
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
            let (one, any) = match (letter, piece.len()) {
                ('*' | '?', _) => (piece.into(), "*".into()),
                // What a range or a negation holds depends on the locale and on the shell.
                ('[', 2..) => (if is_plain { piece } else { "?" }.into(), "*".into()),
                _ => (Pattern::escape(piece), Pattern::escape(piece)),
            };
            for (pattern, piece) in [(&mut exact, one), (&mut loose, any)] {
                if !(piece == "*" && pattern.ends_with('*')) {
                    pattern.push_str(&piece);
                }
            }
            rest = after;
        }
        let [exact, loose] = [exact, loose].map(|pattern| Pattern::new(&pattern).ok());
        Some(NamePattern { exact: exact?, loose: loose?, starts_with_dot: name.starts_with('.') })
    }

    fn matches(&self, entry: &DirEntry, expander: Expander) -> bool {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let options =
            MatchOptions { case_sensitive: expander == Expander::Shell, ..MatchOptions::new() };
        (self.starts_with_dot || is_seen(entry, expander))
            && if name.is_ascii() { &self.exact } else { &self.loose }.matches_with(&name, options)
    }
}

fn is_seen(entry: &DirEntry, expander: Expander) -> bool {
    expander == Expander::Search || !entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn segments_of(glob: &Path, expander: Expander) -> Option<Vec<Segment<'_>>> {
    let mut segments = Vec::new();
    let mut is_searching = false;
    for component in glob.components() {
        let name = component.as_os_str().to_str()?;
        segments.push(if name.len() > 1 && name.bytes().all(|byte| byte == b'*') {
            is_searching = expander == Expander::Search;
            Segment::AnyDepth
        } else if name.contains(['*', '?', '[']) || (is_searching && name != "..") {
            Segment::Wild(NamePattern::new(name)?)
        } else {
            Segment::Fixed(Path::new(name))
        });
    }
    Some(segments)
}

impl Disk {
    pub(super) fn expand(&mut self, glob: &Path, expander: Expander) -> Option<Vec<PathBuf>> {
        let segments = segments_of(glob, expander)?;
        let mut found = BTreeSet::new();
        // Each folder is read once for each segment, however many links lead to it.
        let mut seen = HashSet::new();
        let mut open = vec![(0, Match::default())];
        while let Some((index, at)) = open.pop() {
            let Some(segment) = segments.get(index) else {
                if at.real.symlink_metadata().is_ok() || at.named.is_symlink() {
                    found.extend([at.named, at.real]);
                }
                (found.len() <= MOST_MATCHES).then_some(())?;
                continue;
            };
            if !seen.insert((index, at.real.clone())) {
                continue;
            }
            match segment {
                Segment::Fixed(name) => {
                    let real = self.real_path_from(at.real, name)?;
                    open.push((index + 1, Match { named: at.named.join(name), real }));
                }
                Segment::Wild(pattern) => {
                    let entries = self.entries_of(&at.real)?;
                    for entry in entries.iter().filter(|entry| pattern.matches(entry, expander)) {
                        open.push((index + 1, self.enter(&at, entry)?));
                    }
                }
                Segment::AnyDepth => {
                    let is_last = index + 1 == segments.len();
                    for entry in
                        self.entries_of(&at.real)?.iter().filter(|entry| is_seen(entry, expander))
                    {
                        // No shell goes on down through a link, and a search does not go through one at all.
                        if entry.file_type().ok()?.is_dir() {
                            open.push((index, self.enter(&at, entry)?));
                        } else if is_last || (is_link(entry) && expander == Expander::Shell) {
                            open.push((index + 1, self.enter(&at, entry)?));
                        }
                    }
                    open.push((index + 1, at));
                }
            }
        }
        Some(found.into_iter().collect())
    }

    fn enter(&mut self, folder: &Match, entry: &DirEntry) -> Option<Match> {
        let name = PathBuf::from(entry.file_name());
        let real = if is_link(entry) {
            self.real_path_from(folder.real.clone(), &name)?
        } else {
            entry.path()
        };
        Some(Match { named: folder.named.join(name), real })
    }
}

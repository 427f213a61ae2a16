//! Patterns that cover the files which a search prints, as narrow as the line makes them.

use crate::paths;
use crate::word::{Origin, Source, WILDCARDS, Word, escaped};

/// Past this depth, `**` is no wider in practice than a pattern for each level.
const MAX_SPELT_DEPTH: usize = 4;
/// The end of a pattern for all that lies in a folder.
pub const EVERYTHING: &str = "/**/*";

/// What every file that is found must match.
#[derive(Clone, Default, PartialEq)]
pub struct Sieve {
    /// A glob for the last step of its path.
    pub name: Option<String>,
    /// A glob for its whole path, whose wildcards match slashes too.
    pub path: Option<String>,
}

pub struct Listing<'a> {
    pub source: Source,
    /// A file passes if it matches any of these.
    pub sieves: &'a [Sieve],
    pub max_depth: Option<usize>,
}

impl Listing<'_> {
    /// The root, which may be a file itself, and the patterns for what lies below it.
    pub fn of(&self, root: &Word) -> Vec<Word> {
        let root = listed(root, self.source);
        let mut words = vec![root.clone()];
        for word in self.below(&root) {
            if !words.contains(&word) {
                words.push(word);
            }
        }
        words
    }

    pub fn below(&self, root: &Word) -> Vec<Word> {
        let folder = if root.glob { root.text.clone() } else { escaped(&root.text) };
        let folder = folder.trim_end_matches('/');
        let patterns = self.sieves.iter().flat_map(|sieve| sieve.patterns(folder));
        let patterns = patterns.flat_map(|pattern| self.within_depth(folder, pattern));
        patterns.map(|text| Word { text, glob: true, ..listed(root, self.source) }).collect()
    }

    fn within_depth(&self, folder: &str, pattern: String) -> Vec<String> {
        let name = pattern.strip_prefix(folder).and_then(|rest| rest.strip_prefix("/**/"));
        match (self.max_depth, name) {
            (Some(0), _) => Vec::new(),
            (Some(depth @ ..=MAX_SPELT_DEPTH), Some(name)) if !name.contains('/') => {
                (0..depth).map(|level| format!("{folder}/{}{name}", "*/".repeat(level))).collect()
            }
            _ => vec![pattern],
        }
    }
}

/// The word as an item of a listing.
pub fn listed(word: &Word, source: Source) -> Word {
    // A search among the results of a walk may print any of them.
    let is_walked = word.origin == Origin::Listing(Source::Walk);
    let origin = if is_walked { word.origin } else { Origin::Listing(source) };
    Word { origin, splits: true, written: Some("…".into()), ..word.clone() }
}

/// Whether the word stands for files that a search finds at any depth.
pub fn is_deep(word: &Word) -> bool {
    word.origin != Origin::Line && word.text.contains("/**/")
}

/// Whether the word stands for all the files that a search finds in a folder.
pub fn is_whole(word: &Word) -> bool {
    let last_named = word.text.rsplit('/').find(|step| !matches!(*step, "*" | "**"));
    matches!(word.origin, Origin::Listing(Source::Walk | Source::Selection))
        && word.text.ends_with("/*")
        && !last_named.is_some_and(|step| step.contains(['*', '?']))
}

impl Sieve {
    pub fn named(glob: &str) -> Self {
        let narrows =
            |name: &String| name.starts_with('.') || name.contains(|c| !"*?.".contains(c));
        Self { name: Some(simplified(glob)).filter(narrows), path: None }
    }

    pub fn along(glob: &str) -> Self {
        Self { name: None, path: Some(simplified(glob)) }
    }

    /// A sieve that passes at least what both pass.
    pub fn and(&self, other: &Self) -> Self {
        let either = |own: &Option<String>, theirs: &Option<_>| own.clone().or(theirs.clone());
        Self { name: either(&self.name, &other.name), path: either(&self.path, &other.path) }
    }

    fn patterns(&self, folder: &str) -> Vec<String> {
        let by_path = self.path.as_ref().and_then(|glob| path_patterns(folder, glob));
        let with_name = |pattern: String| match (pattern.strip_suffix("/*"), &self.name) {
            (Some(above), Some(name)) => format!("{above}/{name}"),
            _ => pattern,
        };
        let patterns = by_path.unwrap_or_else(|| vec![format!("{folder}{EVERYTHING}")]);
        patterns.into_iter().map(with_name).collect()
    }
}

/// A glob that matches no less, and has neither escapes nor `**`.
fn simplified(glob: &str) -> String {
    if glob.contains('\\') && glob.contains('[') {
        return "*".into();
    }
    let (mut simple, mut chars) = (String::new(), glob.chars());
    while let Some(c) = chars.next() {
        match c {
            '\\' => simple.extend(chars.next().map(|c| if c == '*' { '?' } else { c })),
            '*' if simple.ends_with('*') => {}
            _ => simple.push(c),
        }
    }
    simple
}

/// Uses the fixed text at the two ends of a glob whose wildcards match slashes too.
fn path_patterns(folder: &str, glob: &str) -> Option<Vec<String>> {
    if folder.contains(WILDCARDS) {
        return None;
    }
    let is_inside = |path: &&str| path.strip_prefix(folder).is_some_and(|r| r.starts_with('/'));
    let closed = glob.trim_end_matches('*');
    let stem = match closed.split_once(WILDCARDS) {
        None => Some(closed).filter(is_inside)?.to_string(),
        Some((start, _)) => {
            let base = start.rsplit_once('/').map(|(base, _)| base).filter(is_inside);
            let base = base.unwrap_or(folder);
            let end = closed.rsplit(['*', '?', ']']).next().unwrap_or_default().to_lowercase();
            // The folder's own name could be what matches, and then all that it holds is found.
            let folder = folder.to_lowercase();
            let is_in_folder = |step: &str| !step.is_empty() && folder.contains(step);
            if end.is_empty() || end.contains('[') || end.split('/').any(is_in_folder) {
                return Some(vec![format!("{base}{EVERYTHING}")]);
            }
            format!("{base}/**{}{end}", if end.starts_with('/') { "" } else { "/*" })
        }
    };
    Some(match stem.strip_suffix('/') {
        _ if closed == glob => vec![stem],
        Some(above) => vec![format!("{above}{EVERYTHING}")],
        None => vec![format!("{stem}*"), format!("{stem}*{EVERYTHING}")],
    })
}

/// The files that a pathspec of git covers.
pub fn in_pathspec(pathspec: &Word) -> Vec<Word> {
    let mut listing =
        Listing { source: Source::Selection, sieves: &[Sieve::default()], max_depth: None };
    let Some((start, _)) = pathspec.text.split_once(WILDCARDS) else {
        return listing.of(pathspec);
    };
    let (folder, glob) = match start.rsplit_once('/') {
        Some((folder, _)) => (format!("{folder}/"), pathspec.text.clone()),
        None => (".".into(), paths::join(".", &pathspec.text)),
    };
    let sieves = [Sieve::along(&glob)];
    listing.sieves = &sieves;
    let mut words = listing.of(&Word { glob: false, ..pathspec.with_text(folder) });
    // The shell may have turned it into the names of folders.
    if pathspec.splits && !super::patterns::has_extension(&pathspec.text) {
        words.push(Word {
            text: format!("{}{EVERYTHING}", pathspec.text),
            ..listed(pathspec, listing.source)
        });
    }
    words
}

/// A glob for the texts in which a regular expression finds a match, if that is a simple one.
pub fn glob_of_regex(regex: &str) -> Option<String> {
    let (body, end) = regex.strip_suffix('$').map_or((regex, "*"), |body| (body, ""));
    let mut chars = body.strip_prefix('^').unwrap_or(body).chars().peekable();
    let mut glob = String::from("*");
    while let Some(c) = chars.next() {
        glob.push(match c {
            '\\' => chars.next_if_eq(&'.')?,
            '.' => chars.next_if_eq(&'*').unwrap_or('?'),
            _ if c.is_ascii_alphanumeric() || "_-/".contains(c) => c,
            _ => return None,
        });
    }
    Some(glob + end)
}

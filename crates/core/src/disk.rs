//! What the core needs to know of the disk, and what the host found there.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use toolgate_shell::{Command, Dialect, Surroundings, analyse_in};

/// What to find out about a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Inquiry {
    /// Where opening or creating it would lead, with every link followed.
    Path,
    /// Each file that a shell could expand this glob to, by its name and by where that leads.
    Glob,
    /// The same for a search, which also finds hidden files and other letter cases.
    Search,
    /// The entries of this folder that are links.
    Links,
    /// The top folder of the git repository that holds this folder, if one does.
    Repository,
    /// The branch that is checked out in that repository, if one is.
    Branch,
    /// The branch that each remote of that repository has for its default. If none has said, those of
    /// `main`, `master` and `trunk` that exist.
    DefaultBranch,
    /// A tracked file of that repository that has a change which is not committed, if there is one.
    Uncommitted,
    /// The branch that is checked out, if git's settings surely send a bare `git push` to the branch of its name.
    /// With one of `revisions`, the same for a push that names that branch.
    PushedBranch,
    /// The text of this regular file, and nothing if there is no such file. Null if a link lies on
    /// the way to it, or if it is not UTF-8 or larger than 256 KiB.
    Text,
    /// The outermost folder or file on the way to this path that git ignores, if there is one.
    Ignored,
    /// One file at or below this path that git tracks, if there is any.
    Tracked,
    /// One git repository at or below this folder, if there is any. The search goes level by
    /// level, and may stop after 2,000 folders or 20,000 entries.
    InnerRepository,
    /// The path itself, if it leads to a folder.
    Folder,
    /// The path itself, if another user owns what is there.
    Foreign,
    /// The file that this path leads to, if it is not empty, and no commit at `HEAD` has it as it is.
    UnsavedFile,
    /// Each file at or below this path that is not as committed at `HEAD`. A repository, and an
    /// ignored folder with no tracked file, stand for all that they hold. Null past a few hundred.
    Unsaved,
    /// The path itself, if a line of this file matches `line`.
    Line,
    /// The files below this folder that are sought. Of a `.git` folder, `config` is always
    /// sought, and nothing else.
    Files,
    /// The files at or below this path that git tracks, and that have the `names` and the `line`.
    TrackedFiles,
    /// The files at or below this path that have the `names`, and that `git diff` compares for the
    /// `revisions`. With none, all that is not committed counts, staged or not.
    Diff,
    /// The same for the commits that `git log` shows.
    Log,
    /// The ids that `git rev-list` prints for the `revisions`, in the repository around this folder.
    Commits,
    /// The file with that repository's own settings.
    Settings,
}

/// What a lookup is after, besides its path.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Sought {
    /// Globs with `*` and `?`, in any letter case, for the name of a file or of a folder that holds it.
    pub names: Vec<String>,
    /// The same for files that count only if a pattern of git's ignores them.
    pub ignored_names: Vec<String>,
    /// The same for the folders to leave out.
    pub skipped_folders: Vec<String>,
    /// The folders that git ignores are left out too.
    pub skips_ignored_folders: bool,
    /// Each file that a link leads to counts, whatever its name, and a linked folder is searched.
    pub follows_links: bool,
    /// A regular expression that a line of the file must match. A file counts if it cannot be read.
    pub line: Option<String>,
    /// Git's own arguments: names and ids with `~` and `^`, ranges, `^` in front, `--all`,
    /// `--remotes` and `--max-count=N`. One that names a file and no commit is left out.
    pub revisions: Vec<String>,
}

/// One thing for the host to look up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lookup {
    /// What to find out.
    pub kind: Inquiry,
    /// It may hold `..`. Nothing is found for one that is not absolute on the host.
    pub path: String,
    /// For the kinds that speak of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sought: Option<Box<Sought>>,
}

/// A lookup with its result.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Finding {
    /// As the gate named it.
    pub lookup: Lookup,
    /// Null if the host cannot tell, which puts the call in doubt.
    pub found: Option<Vec<String>>,
}

/// A path, a name or a text that the host found; `None` where it cannot tell.
pub type Found<'a> = Option<&'a str>;

/// The findings of a host that sees the disk.
#[derive(Default)]
pub struct Disk {
    findings: BTreeMap<Inquiry, BTreeMap<String, Option<Vec<String>>>>,
    /// Those of the lookups that say what they seek.
    searches: BTreeMap<Lookup, Option<Vec<String>>>,
    missing: RefCell<BTreeSet<Lookup>>,
    /// Each round of lookups meets the lines of the round before, which are not parsed again.
    analyses: RefCell<BTreeMap<Line, Vec<Command>>>,
}

/// A shell line with its [`Surroundings`].
type Line = (String, Dialect, Option<String>, Vec<String>, Vec<String>);

impl Disk {
    pub fn add(&mut self, Finding { lookup, found }: Finding) {
        match lookup.sought {
            Some(_) => self.searches.insert(lookup, found),
            None => self.findings.entry(lookup.kind).or_default().insert(lookup.path, found),
        };
    }

    pub fn doubt_all(&mut self) {
        let plain = self.findings.values_mut().flat_map(BTreeMap::values_mut);
        plain.chain(self.searches.values_mut()).for_each(|found| *found = None);
    }

    fn finding(&self, kind: Inquiry, path: &str) -> Option<&Option<Vec<String>>> {
        self.findings.get(&kind)?.get(path)
    }

    /// What the host found. A lookup that it has not made yet is noted, and finds nothing for now.
    pub fn look(&self, kind: Inquiry, path: &str) -> Option<&[String]> {
        self.finding(kind, path).map(Option::as_deref).unwrap_or_else(|| {
            self.missing.borrow_mut().insert(Lookup { kind, path: path.into(), sought: None });
            Some(&[])
        })
    }

    /// The same for a lookup that says what it seeks.
    pub fn seek(&self, kind: Inquiry, path: &str, sought: Sought) -> Option<&[String]> {
        let lookup = Lookup { kind, path: path.into(), sought: Some(sought.into()) };
        self.searches.get(&lookup).map(Option::as_deref).unwrap_or_else(|| {
            self.missing.borrow_mut().insert(lookup);
            Some(&[])
        })
    }

    /// Whether the host has looked, and is sure that there is nothing.
    pub fn has_found_nothing(&self, kind: Inquiry, path: &str) -> bool {
        self.look(kind, path).is_some_and(<[_]>::is_empty) && self.finding(kind, path).is_some()
    }

    /// How many commits `git rev-list` prints for these arguments. None if the host cannot tell.
    pub fn count_commits(&self, repository: &str, revisions: &[&str]) -> Option<usize> {
        let revisions = revisions.iter().map(|one| one.to_string()).collect();
        let sought = Sought { revisions, ..Sought::default() };
        self.seek(Inquiry::Commits, repository, sought).map(<[_]>::len)
    }

    /// The lookups that the host must make before there can be a decision.
    pub fn take_missing(&self) -> Vec<Lookup> {
        self.missing.take().into_iter().collect()
    }
}

/// A request's `caller.resolved_paths`.
pub type Resolved<'a> = BTreeMap<&'a str, Option<Vec<&'a str>>>;

/// All that is known of the disk: from the host, from the request, from both or from neither.
#[derive(Clone, Copy, Default)]
pub struct Sight<'a> {
    pub disk: Option<&'a Disk>,
    pub resolved: Option<&'a Resolved<'a>>,
}

impl<'a> Sight<'a> {
    pub fn is_blind(self) -> bool {
        self.disk.is_none() && self.resolved.is_none()
    }

    pub fn look(self, kind: Inquiry, path: &str) -> Vec<Found<'a>> {
        let mut all = Vec::new();
        match self.disk.map(|disk| disk.look(kind, path)) {
            Some(Some(found)) => all.extend(found.iter().map(|one| Some(one.as_str()))),
            Some(None) => all.push(None),
            None => {}
        }
        let is_about_files = matches!(kind, Inquiry::Path | Inquiry::Glob | Inquiry::Search);
        match self.resolved.filter(|_| is_about_files).and_then(|resolved| resolved.get(path)) {
            Some(Some(found)) => all.extend(found.iter().copied().map(Some)),
            Some(None) => all.push(None),
            None => {}
        }
        all
    }

    /// For a lookup that has one result at most.
    pub fn first(self, kind: Inquiry, path: &str) -> Option<&'a str> {
        self.look(kind, path).first().copied().flatten()
    }

    /// Everything that a shell line would run.
    pub fn analyse(self, line: &str, around: Surroundings<'_>) -> Vec<Command> {
        let Some(disk) = self.disk else { return analyse_in(line, around) };
        let Surroundings { dialect, repository_top, unmatched, parameters } = around;
        let key = (
            line.into(),
            dialect,
            repository_top.map(Into::into),
            unmatched.into(),
            parameters.into(),
        );
        disk.analyses.borrow_mut().entry(key).or_insert_with(|| analyse_in(line, around)).clone()
    }
}

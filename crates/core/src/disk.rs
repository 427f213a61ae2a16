//! What the core needs to know of the disk, and what the host found there.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use toolgate_shell::{Command, Surroundings, analyse_in};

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
}

/// One thing for the host to look up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Lookup {
    /// What to find out.
    pub kind: Inquiry,
    /// It may hold `..`. Nothing is found for one that is not absolute on the host.
    pub path: String,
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
    missing: RefCell<BTreeSet<Lookup>>,
    /// Each round of lookups meets the lines of the round before, which are not parsed again.
    analyses: RefCell<BTreeMap<Line, Vec<Command>>>,
}

/// A shell line with its [`Surroundings`].
type Line = (String, Option<String>, Vec<String>, Vec<String>);

impl Disk {
    pub fn add(&mut self, Finding { lookup, found }: Finding) {
        self.findings.entry(lookup.kind).or_default().insert(lookup.path, found);
    }

    pub fn doubt_all(&mut self) {
        self.findings.values_mut().flat_map(BTreeMap::values_mut).for_each(|found| *found = None);
    }

    fn finding(&self, kind: Inquiry, path: &str) -> Option<&Option<Vec<String>>> {
        self.findings.get(&kind)?.get(path)
    }

    /// What the host found. A lookup that it has not made yet is noted, and finds nothing for now.
    fn look(&self, kind: Inquiry, path: &str) -> Option<&[String]> {
        self.finding(kind, path).map(Option::as_deref).unwrap_or_else(|| {
            self.missing.borrow_mut().insert(Lookup { kind, path: path.into() });
            Some(&[])
        })
    }

    /// Whether the host has looked, and is sure that there is nothing.
    pub fn has_found_nothing(&self, kind: Inquiry, path: &str) -> bool {
        self.look(kind, path).is_some_and(<[_]>::is_empty) && self.finding(kind, path).is_some()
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

    /// Everything that a bash line would run.
    pub fn analyse(self, line: &str, around: Surroundings<'_>) -> Vec<Command> {
        let Some(disk) = self.disk else { return analyse_in(line, around) };
        let Surroundings { repository_top, unmatched, parameters } = around;
        let key =
            (line.into(), repository_top.map(Into::into), unmatched.into(), parameters.into());
        disk.analyses.borrow_mut().entry(key).or_insert_with(|| analyse_in(line, around)).clone()
    }
}

//! A run of deeds and names, as the calls that it speaks of or as what must have happened.

use super::file::NoteFile;
use super::tokens::{Token, is_file, is_flag, is_tool};
use super::vocabulary::{self, Class, Deed, is_among, items};
use crate::condition::Condition;
use crate::lists::Texts;
use crate::place::climbs;

pub fn may_hold(token: &Token) -> bool {
    use Class::*;
    matches!(
        token.class,
        Deed | Name
            | Branches
            | Files
            | Run
            | Use
            | Things
            | Local
            | Passing
            | Failing
            | Clean
            | Dirty
            | And
            | Comma
    )
}

/// Verbs with the names that they are about, such as "edit `a` or `b`".
#[derive(Clone, Default)]
struct Group<'t> {
    deeds: Vec<Deed>,
    names: Vec<&'t Token>,
    /// The classes of its other words.
    others: Vec<Class>,
    /// Its names come before its verb, as they may in Chinese.
    is_fronted: bool,
}

#[derive(Clone)]
pub struct Phrase<'t> {
    groups: Vec<Group<'t>>,
    /// It has a verb after a comma and no "and" or "or" after that, so it may rather be two clauses.
    pub is_loose: bool,
}

impl<'t> Group<'t> {
    fn of(tokens: &[&'t Token]) -> Self {
        let mut group = Group::default();
        for token in tokens {
            match token.class {
                Class::Deed => {
                    Deed::named(&token.text).into_iter().for_each(|deed| group.add(deed))
                }
                Class::Name | Class::Branches | Class::Files => {
                    group.is_fronted |= !group.has_verb();
                    group.names.push(token);
                }
                other => group.others.push(other),
            }
        }
        group
    }

    fn add(&mut self, deed: Deed) {
        // "Changes" is the noun in "commit changes", and in "changes are committed".
        self.deeds.retain(|earlier| earlier.name != "edit" || !deed.has("absorbs", "edit"));
        if !self
            .deeds
            .iter()
            .any(|earlier| earlier.name == deed.name || earlier.has("absorbs", deed.name))
        {
            self.deeds.push(deed);
        }
    }

    fn has(&self, class: Class) -> bool {
        self.others.contains(&class)
    }

    fn has_verb(&self) -> bool {
        !self.deeds.is_empty()
            || self.has(Class::Run)
            || self.has(Class::Use)
            || self.has(Class::Passing)
    }

    fn takes(&self, what: &str) -> bool {
        self.deeds.iter().any(|deed| deed.has("takes", what))
    }

    /// Sorts its names into paths, branches, commands, pages and tools. None if one could be anything.
    fn sorted(&self) -> Option<NoteFile> {
        let (mut named, mut flags) = (NoteFile::default(), Vec::new());
        let is_toward = self.is_toward();
        let shared_marker = self.names.iter().find_map(|name| name.marker);
        // "Pass" is also what one does with a flag.
        let is_run = self.has(Class::Run) || self.has(Class::Passing) || self.has(Class::Failing);
        let is_means = self.deeds.is_empty() || is_run || self.has(Class::Use);
        for name in &self.names {
            let text = name.text.as_str();
            let first = text.split(' ').next().unwrap_or_default();
            let is_program = is_among("programs", first.trim_start_matches("./"));
            let is_like_program =
                first.starts_with(|c: char| c.is_ascii_lowercase() || "./~".contains(c));
            let marker = name.marker.or(shared_marker.filter(|_| !is_file(text) && !is_program));
            let is_one_word = first == text && !text.contains(['(', ')', '<', '>', '$', ':', '=']);
            let is_path = is_file(text) || is_among("folders", text);
            let list = match (name.class, marker) {
                (Class::Files, _) if is_run && self.deeds.is_empty() => return None,
                (Class::Files | Class::Branches, _) => {
                    let list = if name.class == Class::Files {
                        &mut named.path
                    } else {
                        &mut named.branch
                    };
                    list.0.extend(items(text).map(String::from));
                    continue;
                }
                (_, Some(Class::Page)) if text.chars().count() > 1 => &mut named.page.0,
                (_, Some(Class::Folder)) if !climbs(text) => &mut named.path.0,
                (_, Some(Class::Branch)) if is_one_word => &mut named.branch.0,
                (_, Some(Class::Tool)) if is_one_word => &mut named.about.0,
                (_, Some(_)) => return None,
                _ if is_flag(first) => &mut flags,
                _ if is_tool(text) && is_one_word => &mut named.about.0,
                _ if !text.is_ascii() && !is_path => return None,
                _ if is_means
                    && (is_program || (is_run && is_like_program && !self.takes("path"))) =>
                {
                    &mut named.command.0
                }
                _ if self.has(Class::Use) && text.starts_with("./") && !self.takes("path") => {
                    &mut named.command.0
                }
                _ if !is_one_word || climbs(text) || matches!(text, "origin" | "upstream") => {
                    return None;
                }
                _ if is_path => &mut named.path.0,
                _ if self.takes("branch")
                    && (is_toward || !self.takes("path"))
                    && !self.is_about_files() =>
                {
                    &mut named.branch.0
                }
                _ if vocabulary::class_of(text) == Some(Class::Branches) => &mut named.branch.0,
                _ if text.contains(['/', '*']) => &mut named.path.0,
                _ => return None,
            };
            list.push(text.into());
        }
        for branch in &mut named.branch.0 {
            *branch = branch.strip_prefix("origin/").unwrap_or(branch).into();
        }
        named.command.0 = match (named.command.0.as_slice(), flags.is_empty()) {
            (_, true) => named.command.0,
            ([], false) => flags.clone(),
            ([command], false) => flags.iter().map(|flag| format!("{command} {flag}")).collect(),
            _ => return None,
        };
        let is_sound = |text: &String| super::file::is_simple_command(text);
        named.command.0.iter().all(is_sound).then_some(named)
    }

    fn is_toward(&self) -> bool {
        self.names.iter().any(|name| name.passed.contains(&Class::Toward))
    }

    fn is_about_files(&self) -> bool {
        self.deeds.iter().any(|deed| deed.has("shares", "path"))
    }

    /// One rule, with no effect yet, for each of its deeds.
    fn calls(&self, is_ban: bool) -> Option<Vec<NoteFile>> {
        let mut named = self.sorted()?;
        let is_state = |class: &Class| match class {
            Class::Passing => !named.command.0.iter().any(|text| text.contains('-')),
            other => matches!(other, Class::Failing | Class::Clean | Class::Dirty),
        };
        if self.others.iter().any(is_state) {
            return None;
        }
        let mut deeds = self.deeds.clone();
        // In "don't edit the tests", they are files.
        if self.takes("path")
            && !self.has(Class::Run)
            && deeds.pop_if(|last| last.name == "test").is_some()
        {
            named.path.0.extend(vocabulary::test_files().map(String::from));
        }
        // "Update dependencies" and "delete tags" are neither of their two deeds.
        if deeds.len() > 1 && !deeds.iter().all(|deed| is_ban && !deed.text("shares").is_empty()) {
            return None;
        }
        if deeds.is_empty() {
            return (named != NoteFile::default()).then(|| vec![named]);
        }
        let is_toward = self.is_toward();
        // In "push main to feat/x", only the second is written.
        if !is_ban
            && is_toward
            && self.names.first().is_some_and(|first| !first.passed.contains(&Class::Toward))
        {
            return None;
        }
        let rule = |deed: &Deed| {
            let fits = |what, names: &Texts| names.0.is_empty() || deed.has("takes", what);
            let has_branch = !named.branch.0.is_empty();
            let about = match deed.name {
                _ if !fits("path", &named.path) || !fits("branch", &named.branch) => return None,
                _ if !named.about.0.is_empty() => return None,
                // In "merge main", that branch is only read.
                "merge" if has_branch && !is_toward => return None,
                "access" | "change" if !named.page.0.is_empty() => "",
                "access" => Some("").filter(|_| !named.path.0.is_empty())?,
                "edit" | "change" if has_branch && is_ban => "edit commit git-push delete-branch",
                "change" if !named.path.0.is_empty() => "edit delete",
                name => Some(deed.text("bans"))
                    .filter(|more| is_ban && !more.is_empty())
                    .unwrap_or(name),
            };
            Some(NoteFile { about: about.split_whitespace().collect(), ..named.clone() })
        };
        deeds.iter().map(rule).collect()
    }
}

impl<'t> Phrase<'t> {
    pub fn of(tokens: &[&'t Token]) -> Self {
        let (mut groups, mut is_loose, mut joiner) = (Vec::<Group<'t>>::new(), false, None);
        for piece in tokens.split_inclusive(|token| token.joins()) {
            let next = piece.last().filter(|last| last.joins()).map(|last| last.class);
            let group = Group::of(
                piece.get(..piece.len() - usize::from(next.is_some())).unwrap_or_default(),
            );
            match std::mem::replace(&mut joiner, next) {
                Some(Class::Comma) => {
                    is_loose |=
                        group.has_verb() || groups.last().is_some_and(|last| last.names.is_empty())
                }
                _ => is_loose = false,
            }
            match groups.last_mut() {
                _ if group.names.is_empty()
                    && group.deeds.is_empty()
                    && group.others.is_empty() => {}
                // More names for the verb before, or the verb for the names before.
                Some(last)
                    if !last.names.is_empty() && (!last.has_verb() || group.is_only_names()) =>
                {
                    last.deeds.extend(group.deeds);
                    last.names.extend(group.names);
                    last.others.extend(group.others);
                }
                _ => groups.push(group),
            }
        }
        Phrase { groups, is_loose }
    }

    pub fn has(&self, class: Class) -> bool {
        self.groups.iter().any(|group| group.has(class))
    }

    pub fn has_names(&self) -> bool {
        self.groups.iter().any(|group| !group.names.is_empty())
    }

    pub fn has_verb(&self) -> bool {
        self.groups.iter().any(Group::has_verb)
    }

    pub fn deeds(&self) -> impl Iterator<Item = Deed> {
        self.groups.iter().flat_map(|group| group.deeds.iter().copied())
    }

    /// Gives this deed to each group that has none.
    pub fn doing(mut self, name: &str) -> Self {
        for group in self.groups.iter_mut().filter(|group| group.deeds.is_empty()) {
            group.deeds.extend(Deed::named(name));
        }
        self
    }

    /// The calls that it speaks of. Where a name may or may not belong to a deed, a ban covers more and
    /// a permission less.
    pub fn calls(&self, is_ban: bool) -> Option<Vec<NoteFile>> {
        let mut all = Vec::new();
        for (index, group) in self.groups.iter().enumerate() {
            let (before, after) = self.groups.split_at(index);
            let has_names =
                |other: &&Group<'_>| !other.names.is_empty() || other.has(Class::Things);
            let earlier = before.iter().rfind(has_names);
            let lender = earlier.filter(|other| other.is_fronted);
            let lender = after.iter().find(has_names).filter(|other| !other.is_fronted).or(lender);
            let borrowed =
                lender.filter(|lender| !has_names(&group) && group.may_borrow(lender, is_ban));
            // "You may commit to main and push" may or may not be about pushing to main.
            let is_unclear =
                |other: &Group<'_>| !has_names(&group) && group.may_borrow(other, false);
            if !is_ban && borrowed.is_none() && earlier.is_some_and(is_unclear) {
                return None;
            }
            let names = borrowed.unwrap_or(group).names.clone();
            all.extend(Group { names, ..group.clone() }.calls(is_ban)?);
        }
        Some(all).filter(|all| !all.is_empty())
    }

    /// The paths, branches and commands that it names, as the exceptions to calls with these deeds.
    pub fn exceptions(&self, of: &Phrase<'_>) -> Option<NoteFile> {
        let [group] = self.groups.as_slice() else { return None };
        let is_same = group.deeds.iter().all(|own| of.deeds().any(|deed| deed.name == own.name));
        let named = Group { deeds: of.deeds().collect(), ..group.clone() }.sorted();
        let named = named.or_else(|| group.sorted());
        named.filter(|named| {
            is_same
                && !group.names.is_empty()
                && named.about.0.is_empty()
                && named.page.0.is_empty()
        })
    }

    /// The commands that it says to use. Its deeds only say what for.
    pub fn commands(&self) -> Option<Vec<String>> {
        let mut all = Vec::new();
        for group in &self.groups {
            let named = Group { deeds: Vec::new(), ..group.clone() }.sorted()?;
            if named != (NoteFile { command: named.command.clone(), ..NoteFile::default() }) {
                return None;
            }
            all.extend(named.command.0);
        }
        Some(all).filter(|all| !all.is_empty() && !self.has(Class::Failing))
    }

    /// For "commit with `-s`": the calls without the flag, which is their exception.
    pub fn flagged(&self) -> Option<Vec<NoteFile>> {
        let [group] = self.groups.as_slice() else { return None };
        let (flags, names) =
            group.names.iter().partition::<Vec<&Token>, _>(|name| is_flag(&name.text));
        let [flag] = flags.as_slice() else { return None };
        let others = vec![Class::Use];
        let calls = Group { names, others, ..group.clone() }.calls(true)?;
        let except_command: Texts = [flag.text.as_str()].into_iter().collect();
        Some(
            calls
                .into_iter()
                .map(|call| NoteFile { except_command: except_command.clone(), ..call })
                .collect(),
        )
    }

    /// What must have happened. With `is_negative`, the phrase says that it has not.
    pub fn needs(&self, is_negative: bool) -> Option<NoteFile> {
        if is_negative != (self.has(Class::Failing) || self.has(Class::Dirty))
            || (is_negative && (self.has(Class::Passing) || self.has(Class::Clean)))
        {
            return None;
        }
        let mut needs = NoteFile::default();
        for group in &self.groups {
            let reads = group.deeds.iter().any(|deed| deed.name == "read");
            let others =
                [group.others.as_slice(), if reads { &[] } else { &[Class::Run] }].concat();
            let named = Group { others, ..group.clone() }.sorted()?;
            if !named.branch.0.is_empty() || !named.about.0.is_empty() || !named.page.0.is_empty() {
                return None;
            }
            match (named.command.0.as_slice(), named.path.0.as_slice()) {
                ([], [_, ..]) if reads && group.deeds.len() == 1 => {
                    needs.after_reading.0.extend(named.path.0)
                }
                ([flag], []) if is_flag(flag) => needs.except_command.0.extend(named.command.0),
                // A file's name alone, as in "update `a.md`", is nothing to run.
                ([_, ..], [])
                    if group.deeds.iter().all(|deed| !deed.text("shown_by").is_empty())
                        && !named.command.0.iter().any(|text| {
                            is_flag(text)
                                || (is_file(text) && !text.contains(' ') && !group.has(Class::Run))
                        }) =>
                {
                    needs.after.0.extend(named.command.0);
                }
                ([], []) if group.deeds.is_empty() => {
                    (group.has(Class::Clean) || group.has(Class::Dirty)).then_some(())?;
                    needs.require.0.push(Condition::TreeClean);
                }
                ([], []) => {
                    for deed in &group.deeds {
                        match deed.text("shown_by") {
                            "after" => needs.after.0.push(deed.name.into()),
                            "tests-passed" => needs.require.0.push(Condition::TestsPassed),
                            "tree-clean" => needs.require.0.push(Condition::TreeClean),
                            _ => return None,
                        }
                    }
                }
                _ => return None,
            }
        }
        needs.require.0.dedup();
        Some(needs).filter(|needs| *needs != NoteFile::default())
    }
}

impl Group<'_> {
    fn is_only_names(&self) -> bool {
        !self.names.is_empty()
            && self.deeds.is_empty()
            && !self.has(Class::Run)
            && !self.has(Class::Use)
    }

    /// Whether the lender's names are about this group's deeds too, as in "read or edit `a`".
    fn may_borrow(&self, lender: &Group<'_>, is_ban: bool) -> bool {
        let Some(named) = lender.sorted() else { return false };
        let key = if is_ban { "shares" } else { "takes" };
        let shares = |what, names: &Texts| {
            !names.0.is_empty() && self.deeds.iter().all(|deed| deed.has(key, what))
        };
        let is_page = !named.page.0.is_empty() && self.is_about_files();
        shares("path", &named.path) || shares("branch", &named.branch) || is_page
    }
}

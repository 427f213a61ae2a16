//! One policy file, read and checked on its own.

use std::sync::Arc;

use bumpalo::Bump;
use serde::Deserialize;

use super::built_in::PRESETS;
use super::document::Document;
use super::file::{Action, PolicyFile, RuleFile, Texts};
use super::outline::Outline;
use crate::json::{Location, Misfit, Segment};
use crate::matching::values::looks_like_test;
use crate::place::{Place, climbs, is_anchored};
use crate::problem::Problem;

const VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    BuiltIn,
    Operator,
    /// The user of a laptop that a service's policy governs.
    Member,
    /// Anyone who can write to the repository, the agent included.
    Repository,
}

impl Author {
    pub fn only_tightens(self) -> bool {
        matches!(self, Author::Member | Author::Repository)
    }
}

pub struct Layer<'a> {
    pub document: Document<'a>,
    /// What its origins call it.
    pub(super) source: Arc<str>,
    pub file: PolicyFile,
    pub author: Author,
    /// False for a file that can only tighten, unless it is a repository's and the user trusts it.
    pub may_allow: bool,
}

impl<'a> Layer<'a> {
    pub fn read(
        name: &'a str,
        text: &'a str,
        author: Author,
        arena: &'a Bump,
    ) -> Result<Self, Vec<Problem>> {
        let document = Document::parse(name, text, arena).map_err(|problem| vec![problem])?;
        Layer::of(document, name.into(), author)
    }

    pub fn built_in(name: &'a str, outline: Outline<'a>) -> Result<Self, Vec<Problem>> {
        Layer::of(
            Document::built_in(name, outline),
            format!("preset {name}").into(),
            Author::BuiltIn,
        )
    }

    /// Whether it says no more than `toolgate allow` writes.
    pub fn only_allows(&self) -> bool {
        let mut keys = self.document.outline.tree.members().iter().map(|(key, _)| *key);
        keys.all(|key| matches!(key, "version" | "rule" | "folder" | "tools"))
            && self.file.rule.iter().all(|rule| rule.action == Action::Allow)
    }

    fn of(document: Document<'a>, source: Arc<str>, author: Author) -> Result<Self, Vec<Problem>> {
        let tree = &document.outline.tree;
        // A later format may have other keys, and its version is the clearer complaint.
        let version = tree.get("version").and_then(|version| u32::deserialize(version).ok());
        if let Some(other) = version.filter(|version| *version != VERSION) {
            let misfit =
                Misfit::new(Location::of("version"), format!("format {other} is not known"));
            return Err(vec![document.problem(&misfit.with_help("this toolgate reads format 1"))]);
        }
        let file =
            PolicyFile::deserialize(tree).map_err(|misfit| vec![document.problem(&misfit)])?;
        let errors: Vec<_> =
            errors_in(&file).iter().map(|misfit| document.problem(misfit)).collect();
        let may_allow = !author.only_tightens();
        if errors.is_empty() {
            Ok(Layer { document, source, file, author, may_allow })
        } else {
            Err(errors)
        }
    }
}

pub fn preset_named(name: &str) -> Option<(&'static str, Outline<'static>)> {
    PRESETS.iter().copied().find(|(preset, _)| preset.eq_ignore_ascii_case(name.trim()))
}

fn errors_in(file: &PolicyFile) -> Vec<Misfit> {
    let mut errors = Vec::new();
    for name in file.extends.0.iter().filter(|name| preset_named(name).is_none()) {
        errors.push(Misfit::unknown(
            Location::of("extends"),
            "preset",
            name,
            &PRESETS.map(|(name, _)| name),
        ));
    }
    let root = file.scope.root.iter().map(|root| (Location::of("scope.root"), root));
    let folders = file.folder.iter().enumerate();
    let folders = folders
        .map(|(index, folder)| (Location::of("folder").index(index).key("path"), &folder.path));
    for (location, path) in root.chain(folders) {
        if !is_anchored(path) || Place::unknown_base().join(path, None).is_err() {
            errors.push(Misfit::new(location, "must be an absolute path"));
        }
    }
    let scope = &file.scope;
    let lists = [
        ("secrets", &scope.secrets),
        ("key_files", &scope.key_files),
        ("not_secrets", &scope.not_secrets),
        ("protected", &scope.protected),
    ];
    for (key, globs) in lists {
        errors.extend(bad_path_glob(globs, || Location::of("scope").key(key)));
    }
    for (index, note) in file.note.iter().enumerate() {
        let placed = |misfit: Misfit| {
            misfit.inside(Segment::Index(index)).inside(Segment::Key("note".into()))
        };
        errors.extend(note.errors().into_iter().map(placed));
    }
    for (index, rule) in file.rule.iter().enumerate() {
        errors.extend(rule_error(rule, || Location::of("rule").index(index)));
    }
    errors
}

/// Such a glob would match nothing, and so guard nothing.
fn bad_path_glob(globs: &Texts, location: impl Fn() -> Location) -> Option<Misfit> {
    let is_bad = |glob: &String| glob.trim().is_empty() || climbs(glob);
    globs.0.iter().any(is_bad).then(|| {
        Misfit::new(location(), "a path glob must not be blank or hold `..`")
            .with_help("write it from the root, from `~` or as an absolute path")
    })
}

fn rule_error(rule: &RuleFile, location: impl Fn() -> Location) -> Option<Misfit> {
    if rule.reason.trim().is_empty() {
        return Some(Misfit::new(location().key("reason"), "must not be blank"));
    }
    let has_condition = rule.conditions().any(|(_, globs)| globs.is_some())
        || rule.kinds.is_some()
        || !rule.params.is_empty()
        || !rule.when.is_empty();
    let has_more = has_condition
        || rule.other_params.is_some()
        || !(rule.require.0.is_empty() && rule.must_match.is_empty() && rule.not_match.is_empty());
    if rule.grant.is_some() && (has_more || rule.action != Action::Allow) {
        let message = "only an allow rule with no condition and no example can state a grant";
        return Some(Misfit::new(location().key("grant"), message));
    }
    if !has_condition && rule.grant.is_none() {
        let misfit = Misfit::new(location(), "the rule has no condition");
        return Some(misfit.with_help("to match every call, write tools = \"*\""));
    }
    if rule.risk.is_some() && (rule.action != Action::Allow || rule.commands.is_none()) {
        let misfit = Misfit::new(
            location().key("risk"),
            "only an allow rule with `commands` can set a risk",
        );
        return Some(misfit.with_help("set a tool's risk under [tools.NAME]"));
    }
    if rule.script.is_some() && (rule.action != Action::Allow || rule.commands.is_none()) {
        let message = "only an allow rule with `commands` can name a script's text";
        return Some(Misfit::new(location().key("script"), message));
    }
    if rule.inbox && rule.action != Action::Ask {
        return Some(Misfit::new(
            location().key("inbox"),
            "only an ask rule has a question to send",
        ));
    }
    if rule.other_params.is_some() && rule.action != Action::Allow {
        let message = "only an allow rule can limit a call's parameters";
        let misfit = Misfit::new(location().key("other_params"), message);
        return Some(misfit.with_help("any further parameter would get a call past this rule"));
    }
    if let Some((key, why)) = rule.when.iter().find_map(|(key, tests)| Some((key, tests.error()?)))
    {
        return Some(Misfit::new(location().key("when").key(key), why));
    }
    bad_path_glob(rule.paths.as_ref()?, || location().key("paths"))
}

impl RuleFile {
    /// An allow rule that has yet to be given its conditions.
    pub fn allowing() -> Self {
        RuleFile { action: Action::Allow, ..RuleFile::default() }
    }

    /// The parameters with a glob that was meant as a comparison or a negation, and that glob.
    pub fn false_tests(&self) -> impl Iterator<Item = (&String, &String)> {
        self.params.iter().filter_map(|(key, globs)| {
            Some((key, globs.0.iter().find(|glob| looks_like_test(glob))?))
        })
    }

    pub fn conditions(&self) -> impl Iterator<Item = (&'static str, Option<&[String]>)> {
        let conditions = [
            ("tools", &self.tools),
            ("commands", &self.commands),
            ("paths", &self.paths),
            ("branches", &self.branches),
            ("remotes", &self.remotes),
            ("urls", &self.urls),
        ];
        conditions
            .into_iter()
            .map(|(key, globs)| (key, globs.as_ref().map(|globs| globs.0.as_slice())))
    }
}

//! Allow, ask and deny rules, and the index that finds the few that could apply to a call.

use rustc_hash::FxHashSet;

use super::file::{Action, RuleFile, Texts};
use super::layer::{Author, Layer};
use super::origin::Origin;
use super::restrictions::readings_of;
use super::when::ParamTests;
use crate::condition::Condition;
use crate::kind::Kinds;
use crate::matching::values::{looks_like_test, tightening_globs};
use crate::matching::{CommandGlob, Conditions, Glob, PathGlob, Sieve, UrlGlob};
use crate::rating::Risk;
use crate::text::fold;

/// A condition that is `None` holds for every call.
pub struct Rule {
    pub action: Action,
    pub reason: String,
    pub origin: Option<Origin>,
    pub risk: Option<Risk>,
    pub script: Option<String>,
    pub is_for_inbox: bool,
    pub require: Vec<Condition>,
    pub tools: Option<Vec<Glob>>,
    pub kinds: Option<Kinds>,
    pub commands: Option<Vec<CommandGlob>>,
    pub paths: Option<Vec<PathGlob>>,
    pub branches: Option<Vec<Glob>>,
    pub remotes: Option<Vec<Glob>>,
    pub urls: Option<Vec<UrlGlob>>,
    pub params: Vec<ParamGlobs>,
    pub when: Vec<ParamTests>,
    pub other_params: Option<Vec<String>>,
}

pub struct ParamGlobs {
    pub key: String,
    pub values: Vec<Glob>,
    /// The same globs, for a parameter that holds a shell line.
    pub commands: Vec<CommandGlob>,
    /// A glob that was meant as a comparison or a negation. Nobody can say which values it matches.
    pub false_test: Option<String>,
}

pub struct Rules {
    rules: Vec<Rule>,
    sieve: Sieve,
    /// The top-level parameters that rules look into, folded. No other value is scanned.
    named_params: FxHashSet<String>,
    /// Some ask or deny rule is about branches, so an unknown branch could be the one it means.
    pub guards_branches: bool,
    pub guards_remotes: bool,
    pub guards_urls: bool,
    pub guards_kinds: bool,
    /// A file other than a preset has an ask or deny rule, or a tool that is never approved.
    pub has_users_guard: bool,
}

impl Rules {
    pub fn new(layers: &[Layer<'_>]) -> Self {
        let counted = layers.iter().flat_map(|layer| {
            let mut origins = layer.origins("rule");
            let rules = layer.file.rule.iter().map(move |rule| (rule, origins.next()));
            let rules = rules.filter(|(rule, _)| rule.grant.is_none());
            rules.filter(|(rule, _)| layer.may_allow || rule.action != Action::Allow)
        });
        let rules: Vec<_> =
            counted.map(|(rule, origin)| Rule { origin, ..Rule::new(rule) }).collect();
        let keys = rules.iter().flat_map(|rule| &rule.params).map(|param| param.key.as_str());
        let named_params = keys.flat_map(|key| [key, key.split('.').next().unwrap_or(key)]);
        let guards = || rules.iter().filter(|rule| rule.action != Action::Allow);
        let mut users = layers.iter().filter(|layer| layer.author != Author::BuiltIn);
        Rules {
            has_users_guard: users.any(|Layer { file, .. }| {
                !file.never_auto.0.is_empty()
                    || file.rule.iter().any(|rule| rule.action != Action::Allow)
            }),
            guards_kinds: guards().any(|rule| rule.kinds.is_some()),
            guards_branches: guards().any(|rule| rule.branches.is_some()),
            guards_remotes: guards().any(|rule| rule.remotes.is_some()),
            guards_urls: guards().any(|rule| rule.urls.is_some()),
            named_params: named_params.map(|key| fold(key).into_owned()).collect(),
            sieve: Sieve::new(&rules.iter().map(Rule::conditions).collect::<Vec<_>>()),
            rules,
        }
    }

    /// The path globs of the ask and deny rules.
    pub fn guarded_paths(&self) -> impl Iterator<Item = &PathGlob> {
        let guards = self.rules.iter().filter(|rule| rule.action != Action::Allow);
        guards.flat_map(|rule| rule.paths.iter().flatten())
    }

    pub fn look_into(&self, param: &str) -> bool {
        self.named_params.contains(&*fold(param))
    }

    /// A few rules, among which are all that can match these texts. `texts` hands each to its argument.
    pub fn candidates(&self, texts: impl FnOnce(&mut dyn FnMut(&str))) -> Vec<&Rule> {
        self.sieve.candidates(texts).iter().filter_map(|index| self.rules.get(*index)).collect()
    }
}

impl Rule {
    pub fn new(file: &RuleFile) -> Self {
        let glob = if file.action == Action::Allow { Glob::exact_case } else { Glob::any_case };
        let command = |text: &String| CommandGlob::new(text, glob);
        let params = file.params.iter().map(|(key, values)| ParamGlobs {
            key: key.clone(),
            values: match file.action {
                Action::Allow => values.0.iter().map(|text| glob(text)).collect(),
                _ => values.0.iter().flat_map(|text| tightening_globs(text)).collect(),
            },
            false_test: values.0.iter().find(|text| looks_like_test(text)).cloned(),
            commands: values.0.iter().map(command).collect(),
        });
        Rule {
            action: file.action,
            reason: file.reason.trim().into(),
            origin: None,
            risk: file.risk,
            script: file.script.clone(),
            is_for_inbox: file.inbox,
            require: file.require.0.clone(),
            tools: each(file.action, &file.tools, glob),
            kinds: file.kinds.as_ref().map(|kinds| kinds.0.iter().copied().collect()),
            commands: file.commands.as_ref().map(|texts| texts.0.iter().map(command).collect()),
            paths: each(file.action, &file.paths, PathGlob::new),
            branches: each(file.action, &file.branches, glob),
            remotes: each(file.action, &file.remotes, glob),
            urls: file
                .urls
                .as_ref()
                .map(|texts| texts.0.iter().map(|url| UrlGlob::new(url)).collect()),
            params: params.collect(),
            when: file.when.iter().map(|(key, tests)| ParamTests::new(key, tests)).collect(),
            other_params: file.other_params.as_ref().map(|names| names.0.clone()),
        }
    }

    fn conditions(&self) -> Conditions<'_> {
        let names = [&self.tools, &self.branches, &self.remotes].into_iter().flatten();
        let mut conditions: Conditions<'_> =
            names.map(|globs| globs.iter().map(Glob::as_str).collect()).collect();
        conditions.extend(
            self.commands.iter().map(|globs| globs.iter().flat_map(CommandGlob::texts).collect()),
        );
        let params = self.params.iter().filter(|param| param.false_test.is_none());
        conditions.extend(params.map(|param| {
            let lines = param.commands.iter().flat_map(CommandGlob::texts);
            lines.chain(param.values.iter().map(Glob::as_str)).collect()
        }));
        conditions
            .extend(self.paths.iter().map(|globs| globs.iter().map(PathGlob::as_str).collect()));
        conditions.extend(self.urls.iter().map(|globs| globs.iter().map(UrlGlob::host).collect()));
        conditions
    }
}

fn each<T>(action: Action, texts: &Option<Texts>, make: impl Fn(&str) -> T) -> Option<Vec<T>> {
    let entries = texts.as_ref()?.0.iter();
    Some(match action {
        Action::Allow => entries.map(|entry| make(entry.trim())).collect(),
        Action::Ask | Action::Deny => {
            entries.flat_map(|entry| readings_of(entry)).map(make).collect()
        }
    })
}

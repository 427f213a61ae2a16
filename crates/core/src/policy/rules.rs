//! Allow, ask and deny rules.
//!
//! An ask or deny rule matches if any part of a call may meet it. An allow rule covers a part only
//! where it surely does: every value must match, in exact letter case.

use std::borrow::Cow;
use std::collections::HashSet;

use toolgate_shell::{Effect, Target};

use super::file::{Action, RuleFile, Texts};
use super::layer::{Author, Layer};
use crate::facts::{Bases, Part, PathFact, name_of};
use crate::json::Json;
use crate::kind::Kinds;
use crate::matching::{Conditions, Glob, PathGlob, Sieve, UrlGlob};
use crate::risk::Risk;
use crate::text::fold;

pub struct Rule {
    pub action: Action,
    pub reason: String,
    pub risk: Option<Risk>,
    tools: Option<Vec<Glob>>,
    kinds: Option<Kinds>,
    commands: Option<Vec<Glob>>,
    paths: Option<Vec<PathGlob>>,
    branches: Option<Vec<Glob>>,
    remotes: Option<Vec<Glob>>,
    urls: Option<Vec<UrlGlob>>,
    params: Vec<(String, Vec<Glob>)>,
}

pub struct Rules {
    rules: Vec<Rule>,
    sieve: Sieve,
    /// The top-level parameters that rules look into, folded. No other value is scanned.
    named_params: HashSet<String>,
    /// Some ask or deny rule is about branches, so an unknown branch could be the one it means.
    pub guards_branches: bool,
    pub guards_remotes: bool,
    pub guards_urls: bool,
}

impl Rules {
    pub fn new(layers: &[Layer<'_>]) -> Self {
        let counted = layers.iter().flat_map(|layer| {
            let may_allow = layer.author != Author::Repository;
            layer.file.rule.iter().filter(move |rule| may_allow || rule.action != Action::Allow)
        });
        let rules: Vec<_> = counted.map(Rule::new).collect();
        let keys = rules.iter().flat_map(|rule| &rule.params).map(|(key, _)| key.as_str());
        let named_params = keys.flat_map(|key| [key, key.split('.').next().unwrap_or(key)]);
        let guards = || rules.iter().filter(|rule| rule.action != Action::Allow);
        Rules {
            guards_branches: guards().any(|rule| rule.branches.is_some()),
            guards_remotes: guards().any(|rule| rule.remotes.is_some()),
            guards_urls: guards().any(|rule| rule.urls.is_some()),
            named_params: named_params.map(|key| fold(key).into_owned()).collect(),
            sieve: Sieve::new(&rules.iter().map(Rule::conditions).collect::<Vec<_>>()),
            rules,
        }
    }

    /// A few rules, among which are all that can apply to this part.
    pub fn candidates(&self, part: &Part<'_>, bases: &Bases) -> Vec<&Rule> {
        if self.rules.is_empty() {
            return Vec::new();
        }
        let found = self.sieve.candidates(|scan| {
            part.all_names().for_each(&mut *scan);
            part.command_lines().for_each(|line| scan(&line));
            part.paths.iter().flat_map(|path| path.spellings(bases)).for_each(&mut *scan);
            part.branches.iter().chain(&part.remotes).filter_map(name_of).for_each(&mut *scan);
            part.urls.iter().for_each(|url| scan(url));
            for (_, value) in part
                .params
                .members()
                .iter()
                .filter(|(key, _)| self.named_params.contains(&*fold(key)))
            {
                scalars_in(value).iter().for_each(|text| scan(text));
            }
        });
        found.into_iter().filter_map(|index| self.rules.get(index)).collect()
    }
}

fn scalars_in<'a>(value: &'a Json<'a>) -> Vec<Cow<'a, str>> {
    match value {
        Json::List(items) => items.iter().flat_map(scalars_in).collect(),
        Json::Object(members) => members.iter().flat_map(|(_, value)| scalars_in(value)).collect(),
        _ => value.scalar().into_iter().collect(),
    }
}

/// Every scalar under `key`, where a dot steps into an object, through lists too.
fn values_at<'a>(node: &'a Json<'a>, key: &str) -> Vec<Cow<'a, str>> {
    if let Json::List(items) = node {
        return items.iter().flat_map(|item| values_at(item, key)).collect();
    }
    let under = |(name, value): &'a (Cow<'a, str>, Json<'a>)| match key.split_once('.') {
        _ if name.eq_ignore_ascii_case(key) => scalars_in(value),
        Some((first, rest)) if name.eq_ignore_ascii_case(first) => values_at(value, rest),
        _ => Vec::new(),
    };
    node.members().iter().flat_map(under).collect()
}

fn any_matches(globs: &[Glob], text: &str) -> bool {
    globs.iter().any(|glob| glob.matches(text))
}

/// `git push *` matches a bare `git push` too.
fn matches_command(globs: &[Glob], line: &str) -> bool {
    any_matches(globs, line) || any_matches(globs, &format!("{line} "))
}

fn all_and_some<T>(items: impl IntoIterator<Item = T>, test: impl FnMut(T) -> bool) -> bool {
    let mut items = items.into_iter().peekable();
    items.peek().is_some() && items.all(test)
}

impl Rule {
    pub fn new(file: &RuleFile) -> Self {
        fn each<T>(texts: &Option<Texts>, make: impl Fn(&str) -> T) -> Option<Vec<T>> {
            texts.as_ref().map(|texts| texts.0.iter().map(|text| make(text.trim())).collect())
        }
        let glob = if file.action == Action::Allow { Glob::exact_case } else { Glob::any_case };
        let params = file
            .params
            .iter()
            .map(|(key, values)| (key.clone(), values.0.iter().map(|text| glob(text)).collect()));
        Rule {
            action: file.action,
            reason: file.reason.trim().into(),
            risk: file.risk,
            tools: each(&file.tools, glob),
            kinds: file.kinds.as_ref().map(|kinds| kinds.iter().copied().collect()),
            commands: each(&file.commands, |text| {
                glob(&text.split_whitespace().collect::<Vec<_>>().join(" "))
            }),
            paths: each(&file.paths, PathGlob::new),
            branches: each(&file.branches, glob),
            remotes: each(&file.remotes, glob),
            urls: each(&file.urls, UrlGlob::new),
            params: params.collect(),
        }
    }

    fn conditions(&self) -> Conditions<'_> {
        let named =
            [&self.tools, &self.commands, &self.branches, &self.remotes].into_iter().flatten();
        let globs = named.chain(self.params.iter().map(|(_, globs)| globs));
        let mut conditions: Conditions<'_> =
            globs.map(|globs| globs.iter().map(Glob::as_str).collect()).collect();
        conditions
            .extend(self.paths.iter().map(|globs| globs.iter().map(PathGlob::as_str).collect()));
        conditions.extend(self.urls.iter().map(|globs| globs.iter().map(UrlGlob::host).collect()));
        conditions
    }

    pub fn names_commands(&self) -> bool {
        self.commands.is_some()
    }

    fn fits_tool(&self, part: &Part<'_>) -> bool {
        let is_named = |globs: &Vec<Glob>| match self.action {
            Action::Allow => part.names().any(|name| any_matches(globs, name)),
            Action::Ask | Action::Deny => part.all_names().any(|name| any_matches(globs, name)),
        };
        self.tools.as_ref().is_none_or(is_named)
            && self.kinds.is_none_or(|kinds| kinds.overlaps(part.kinds))
    }

    /// For an ask or deny rule.
    pub fn matches(&self, part: &Part<'_>, bases: &Bases) -> bool {
        let any_target = |globs: &Option<Vec<Glob>>, targets: &[Target]| {
            globs.as_ref().is_none_or(|globs| {
                targets.iter().filter_map(name_of).any(|name| any_matches(globs, name))
            })
        };
        let any_command =
            |globs: &[Glob]| part.command_lines().any(|line| matches_command(globs, &line));
        let any_path = |globs: &Vec<PathGlob>| {
            let mut views = part.paths.iter().filter_map(|path| path.view(bases));
            views.any(|view| globs.iter().any(|glob| glob.may_match(view)))
        };
        let any_value = |(key, globs): &(String, Vec<Glob>)| {
            let mut as_paths = part.paths_from(key).flat_map(|path| path.spellings(bases));
            values_at(part.params, key).iter().any(|value| any_matches(globs, value))
                || as_paths.any(|spelling| any_matches(globs, spelling))
                || (part.is_command_from(key) && any_command(globs))
        };
        self.fits_tool(part)
            && self.commands.as_deref().is_none_or(any_command)
            && self.paths.as_ref().is_none_or(any_path)
            && any_target(&self.branches, &part.branches)
            && any_target(&self.remotes, &part.remotes)
            && self.urls.as_ref().is_none_or(|globs| {
                part.urls.iter().any(|url| globs.iter().any(|glob| glob.matches(url)))
            })
            && self.params.iter().all(any_value)
    }

    /// Whether the allow rules among `rules` cover the part, each of its paths by at least one.
    pub fn cover(rules: &[&Rule], part: &Part<'_>, bases: &Bases) -> bool {
        // The words of such a command do not show all that it does.
        if [Effect::Opaque, Effect::Privileged, Effect::ControlsGate]
            .into_iter()
            .any(|effect| part.has_effect(effect))
        {
            return false;
        }
        let fitting: Vec<_> = rules
            .iter()
            .filter(|rule| rule.action == Action::Allow && rule.covers(part, bases))
            .collect();
        let covers_path = |path: &PathFact<'_>| {
            let mut globs = fitting.iter().flat_map(|rule| rule.paths.iter().flatten());
            path.view(bases).is_some_and(|view| globs.any(|glob| glob.surely_matches(view)))
        };
        fitting.iter().any(|rule| rule.paths.is_none())
            || all_and_some(part.touched_paths(), covers_path)
    }

    /// Every condition but `paths`.
    fn covers(&self, part: &Part<'_>, bases: &Bases) -> bool {
        let all_targets = |globs: &Option<Vec<Glob>>, targets: &[Target]| {
            let is_match = |globs: &[Glob], target| {
                name_of(target).is_some_and(|name| any_matches(globs, name))
            };
            globs
                .as_ref()
                .is_none_or(|globs| all_and_some(targets, |target| is_match(globs, target)))
        };
        let the_command = |globs: &[Glob]| {
            part.literal_command().is_some_and(|line| matches_command(globs, &line))
        };
        // A glob over a whole line or a raw path would let `&&` or `..` carry anything through.
        let all_values = |(key, globs): &(String, Vec<Glob>)| {
            let the_path = |path: &PathFact<'_>| {
                path.spellings(bases).any(|spelling| any_matches(globs, spelling))
            };
            if part.is_command_from(key) {
                the_command(globs)
            } else if part.paths_from(key).next().is_some() {
                part.paths_from(key).all(the_path)
            } else {
                all_and_some(values_at(part.params, key), |value| any_matches(globs, &value))
            }
        };
        let all_urls = |globs: &Vec<UrlGlob>| {
            all_and_some(&part.urls, |url| globs.iter().any(|glob| glob.surely_matches(url)))
        };
        self.fits_tool(part)
            && self.commands.as_deref().is_none_or(the_command)
            && all_targets(&self.branches, &part.branches)
            && all_targets(&self.remotes, &part.remotes)
            && self.urls.as_ref().is_none_or(all_urls)
            && self.params.iter().all(all_values)
    }
}

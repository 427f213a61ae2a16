//! The recipes that GNU make may run for some targets, whether or not those are up to date.

mod parse;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use toolgate_shell::Invocation;

use self::variables::{Automatic, Variables};
use super::steps::{Steps, UNKNOWN};
use crate::place::Place;

/// In the order in which make looks for them.
pub const FILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const MOST_TARGETS: usize = 256;

#[derive(Default)]
struct Rule {
    prerequisites: Vec<String>,
    recipe: Vec<String>,
}

struct Makefile<'i> {
    variables: Variables<'i>,
    rules: Vec<Rule>,
    /// Where each target's rules stand in `rules`. A pattern is a target with a `%`.
    targets: BTreeMap<String, Vec<usize>>,
    first_target: Option<String>,
    steps: Steps,
}

pub fn steps(text: &str, invocation: &Invocation, folder: &Place) -> Steps {
    let mut makefile = parse::read(text, Variables::new(&invocation.variables, folder));
    let mut goals = invocation.names.clone();
    if goals.is_empty() {
        let chosen = makefile.variables.default_goal(&mut makefile.steps);
        goals.extend(chosen.or(makefile.first_target.clone()));
    }
    // Make first remakes its own file, if a rule tells it how.
    let remakes = |target: &String| {
        FILES.iter().any(|file| target.starts_with(file) || matches_pattern(target, file))
    };
    makefile.steps.is_partial |= goals.is_empty()
        || goals.iter().any(|goal| !makefile.targets.contains_key(goal))
        || makefile.targets.keys().any(remakes);
    let mut made = BTreeSet::new();
    goals.iter().for_each(|goal| makefile.make(goal, &mut made));
    makefile.variables.add_settings(&mut makefile.steps);
    makefile.steps
}

fn matches_pattern(pattern: &str, name: &str) -> bool {
    let ends = pattern.split_once('%');
    ends.is_some_and(|(start, end)| {
        name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
    })
}

impl Makefile<'_> {
    fn rules_of<'m>(&'m self, target: &str) -> impl Iterator<Item = &'m Rule> {
        self.targets.get(target).into_iter().flatten().filter_map(|place| self.rules.get(*place))
    }

    fn make(&mut self, target: &str, made: &mut BTreeSet<String>) {
        let is_lost = target.contains(UNKNOWN) || target.contains(['*', '?', '[']);
        if is_lost || made.len() >= MOST_TARGETS {
            self.steps.is_partial = true;
            return;
        }
        if !made.insert(target.into()) {
            return;
        }
        let prerequisites: Vec<_> = self
            .rules_of(target)
            .flat_map(|rule| &rule.prerequisites)
            .take(MOST_TARGETS + 1)
            .cloned()
            .collect();
        let mut recipe: Vec<_> =
            self.rules_of(target).flat_map(|rule| rule.recipe.clone()).collect();
        let is_phony =
            self.rules_of(".PHONY").flat_map(|rule| &rule.prerequisites).any(|name| name == target);
        if recipe.is_empty() && !is_phony {
            // Which patterns make chooses, and chains, depends on the files that exist.
            let patterns: Vec<_> = self.targets.keys().filter(|name| name.contains('%')).collect();
            let fitting = patterns.iter().filter(|pattern| matches_pattern(pattern, target));
            recipe = fitting
                .flat_map(|pattern| self.rules_of(pattern))
                .flat_map(|rule| rule.recipe.clone())
                .collect();
            self.steps.is_partial |= !patterns.is_empty();
        }
        self.steps.is_partial |= prerequisites.len() > MOST_TARGETS;
        prerequisites.iter().for_each(|name| self.make(name, made));
        // With several rules for one target, the order of its prerequisites is another.
        let has_one_rule = self.rules_of(target).count() == 1;
        let automatic = Automatic { target, prerequisites: has_one_rule.then_some(&prerequisites) };
        for line in recipe {
            let line = self.variables.expand(&line, Some(automatic), &mut self.steps);
            self.steps.push(line.trim_start_matches(['@', '-', '+', ' ', '\t']));
        }
    }
}

//! The recipes that GNU make may run for some targets, whether or not those are up to date.

mod expand;
mod functions;
mod parse;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use toolgate_shell::Invocation;

use self::expand::Automatic;
use self::functions::stem;
use self::variables::Variables;
use super::steps::{Jobs, Steps, UNKNOWN};
use super::texts::Texts;
use crate::facts::bases::Folder;

/// In the order in which make looks for them.
const FILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Of those that have a rule.
const MOST_TARGETS: usize = 256;

#[derive(Clone, Default)]
struct Rule {
    /// The `%.o` of `a.o b.o: %.o: %.c`.
    pattern: Option<String>,
    prerequisites: Vec<String>,
    recipe: Vec<String>,
    /// An assignment, in place of the rest.
    setting: Option<String>,
}

struct Makefile<'i> {
    variables: Variables<'i>,
    /// Its own names, and each file that it includes.
    files: Vec<String>,
    rules: Vec<Rule>,
    /// Where each target's rules stand in `rules`. A pattern is a target with a `%`.
    targets: BTreeMap<String, Vec<usize>>,
    first_target: Option<String>,
    steps: Steps,
}

struct Making<'m, 'i, 't, 'r> {
    makefile: Makefile<'i>,
    folder: &'m Folder,
    texts: &'m mut Texts<'t, 'r>,
    is_trial: bool,
    made: BTreeSet<String>,
}

pub fn jobs(invocation: &Invocation, folder: &Folder, texts: &mut Texts<'_, '_>) -> Option<Jobs> {
    let named = invocation.file.as_deref().map(|file| [file]);
    let names = named.as_ref().map_or(FILES.as_slice(), |names| names);
    let text = texts.script(folder, names).filter(|text| !is_generated(text, texts))?;
    let mut makefile = Makefile {
        variables: Variables::new(invocation, folder.place.as_ref().ok()?),
        files: names.iter().map(|name| (*name).into()).collect(),
        rules: Vec::new(),
        targets: BTreeMap::new(),
        first_target: None,
        steps: Steps::default(),
    };
    makefile.variables.note_file(names.last()?);
    parse::read(text, &mut makefile, folder, texts);
    let mut goals = invocation.names.clone();
    if goals.is_empty() {
        goals = makefile.variables.values(".DEFAULT_GOAL", &mut makefile.steps);
        goals.extend(makefile.first_target.clone().filter(|_| goals.is_empty()));
    }
    // Make first remakes its own files, if a rule tells it how. It does so in a trial too.
    let mut remade = makefile.files.clone();
    remade.retain(|file| makefile.targets.contains_key(file));
    makefile.steps.is_partial |= goals.is_empty()
        || goals.iter().any(|goal| !makefile.targets.contains_key(goal.trim()))
        || makefile.targets.keys().any(|target| {
            names.iter().any(|file| target.starts_with(file) || stem(target, file).is_some())
        });
    let mut making = Making { makefile, folder, texts, is_trial: false, made: BTreeSet::new() };
    remade.iter().for_each(|file| making.make(file));
    making.is_trial = invocation.is_trial;
    goals.iter().for_each(|goal| making.make(goal.trim()));
    let Makefile { mut variables, mut steps, .. } = making.makefile;
    variables.add_settings(&mut steps);
    texts.is_cut |= variables.is_spent();
    let mut seen = BTreeSet::new();
    steps.lines.retain(|line| !line.trim().is_empty() && seen.insert(line.clone()));
    // A yes holds in every checkout.
    let here = folder.place.as_ref().ok()?.to_string();
    steps.written.iter_mut().for_each(|line| *line = line.replace(&here, "."));
    Some(vec![(folder.clone(), steps)])
}

/// What CMake or Automake writes is a build tool's own working, as the steps of `cargo build` are.
fn is_generated(text: &str, texts: &Texts<'_, '_>) -> bool {
    let is_mark =
        |line: &str| line.starts_with('#') && line.to_ascii_lowercase().contains("generated");
    text.lines().take(3).any(is_mark) && texts.is_last_ignored()
}

impl Makefile<'_> {
    fn rules_of<'m>(&'m self, target: &str) -> impl Iterator<Item = &'m Rule> {
        self.targets.get(target).into_iter().flatten().filter_map(|place| self.rules.get(*place))
    }

    /// The rules that may make a target. Which patterns make chooses depends on the files that exist.
    fn rules_for(&mut self, target: &str) -> Vec<Rule> {
        let mut rules: Vec<_> = self.rules_of(target).cloned().collect();
        let is_phony =
            self.rules_of(".PHONY").flat_map(|rule| &rule.prerequisites).any(|name| name == target);
        if !is_phony && rules.iter().all(|rule| rule.recipe.is_empty()) {
            let patterns: Vec<_> = self.targets.keys().filter(|name| name.contains('%')).collect();
            let fits = |name: &&String| {
                stem(name, target).is_some() || (rules.is_empty() && *name == ".DEFAULT")
            };
            let fitting: Vec<_> = self.targets.keys().filter(fits).collect();
            for pattern in fitting {
                rules.extend(
                    self.rules_of(pattern)
                        .map(|rule| Rule { pattern: Some(pattern.clone()), ..rule.clone() }),
                );
            }
            self.steps.is_partial |= !patterns.is_empty();
        }
        rules
    }
}

impl Making<'_, '_, '_, '_> {
    fn make(&mut self, target: &str) {
        self.makefile.steps.is_partial |=
            target.contains(UNKNOWN) || target.contains(['*', '?', '[']);
        if self.made.contains(target) || self.texts.is_cut {
            return;
        }
        let rules = self.makefile.rules_for(target);
        if rules.is_empty() {
            return;
        }
        self.made.insert(target.into());
        self.texts.is_cut |= self.made.len() > MOST_TARGETS;
        for setting in rules.iter().filter_map(|rule| rule.setting.as_ref()) {
            parse::set_for_target(setting, &mut self.makefile, self.folder, self.texts);
        }
        for rule in &rules {
            let stem = rule.pattern.as_ref().and_then(|pattern| stem(pattern, target));
            let with_stem = |name: &String| name.replacen('%', stem.unwrap_or("%"), 1);
            let prerequisites: Vec<_> = rule.prerequisites.iter().map(with_stem).collect();
            // A pattern that fits its own prerequisite would lead on without an end.
            let leads_on = |name: &&String| {
                stem.is_none()
                    || !name.contains(target)
                    || self.makefile.targets.contains_key(*name)
            };
            let needed: Vec<_> = prerequisites.iter().filter(leads_on).collect();
            needed.into_iter().for_each(|name| self.make(name));
            // With several rules for one target, the order of its prerequisites is another.
            let prerequisites = (rules.len() == 1).then_some(prerequisites.as_slice());
            rule.recipe
                .iter()
                .for_each(|line| self.run(line, Automatic { target, prerequisites, stem }));
        }
    }

    fn run(&mut self, line: &str, automatic: Automatic<'_>) {
        const MARKS: [char; 5] = ['@', '-', '+', ' ', '\t'];
        let starts_make = line.contains("$(MAKE)") || line.contains("${MAKE}");
        let Makefile { variables, steps, .. } = &mut self.makefile;
        let texts = variables.expand_all(line, Some(automatic), steps);
        for line in texts.iter().flat_map(|text| parse::joined_lines(text)) {
            let command = line.trim_start_matches(MARKS);
            let is_forced = line.strip_suffix(command).is_some_and(|marks| marks.contains('+'));
            if !self.is_trial || starts_make || is_forced {
                steps.push(command);
            }
        }
        for more in std::mem::take(&mut variables.evaluated) {
            parse::read(&more, &mut self.makefile, self.folder, self.texts);
        }
    }
}

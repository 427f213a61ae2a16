//! A Makefile's variables. One that a condition sets has several values, and each is tried.

use std::collections::BTreeMap;

use toolgate_shell::Invocation;

use crate::facts::scripts::steps::{Steps, UNKNOWN, is_variable_name, quoted};
use crate::place::Place;

/// Bytes handled for one Makefile. Variables could multiply the work otherwise.
const FUEL: usize = 1 << 22;
/// The shell analysis keeps only so many variables of one line.
const SETTINGS_IN_A_LINE: usize = 32;

const BUILT_IN: [(&str, &str); 7] = [
    ("MAKE", "make"),
    ("RM", "rm -f"),
    ("CC", "cc"),
    ("CXX", "g++"),
    ("AR", "ar"),
    ("HOME", "$${HOME}"),
    ("MAKEFILE_LIST", ""),
];
const USUAL_SHELLS: [&str; 6] =
    ["sh", "bash", "/bin/sh", "/bin/bash", "/usr/bin/bash", "/usr/bin/env bash"];

#[derive(Default)]
pub(super) struct Variable {
    /// Each is expanded at each use.
    pub texts: Vec<String>,
    /// What is added to it is expanded at once.
    is_simple: bool,
    /// No condition stands around the assignment that made it.
    is_sure: bool,
    /// Its conditions may all fail.
    pub may_be_unset: bool,
    is_exported: bool,
    /// It replaces a value from the environment, and recipes then get it in that one's place.
    overrides: bool,
    /// The command line has given it a value, which wins over the file's.
    pub is_given: bool,
}

#[derive(Clone, Copy)]
pub struct Assignment<'t> {
    pub name: &'t str,
    /// What stands before the `=`.
    pub operator: &'t str,
    pub value: &'t str,
    /// It holds whatever the conditions and the target.
    pub is_sure: bool,
}

/// The part of a condition in which a line stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Branch {
    Then,
    Else,
}

pub struct Variables<'i> {
    pub(super) all: BTreeMap<String, Variable>,
    /// The line sets these, to values that may win over the file's.
    pub(super) set_by_line: &'i [String],
    /// The values of `$(1)` in a `call`, and of the variable of a `foreach`.
    pub(super) bound: Vec<(String, String)>,
    /// What `$(eval …)` has made, which is more of the Makefile.
    pub evaluated: Vec<String>,
    pub exports_all: bool,
    /// Which of several values is taken, and how many there have been to choose from.
    pub(super) pass: usize,
    pub(super) choices: usize,
    pub(super) fuel: usize,
    pub(super) depth: usize,
}

impl<'i> Variables<'i> {
    pub fn new(invocation: &'i Invocation, folder: &Place) -> Self {
        let here = folder.to_string().replace('$', "$$");
        let entry = |(name, text): (&str, &str), is_given| {
            (
                name.into(),
                Variable {
                    texts: vec![text.into()],
                    is_sure: true,
                    is_given,
                    ..Variable::default()
                },
            )
        };
        let known = BUILT_IN.into_iter().chain([("CURDIR", here.as_str()), ("PWD", &here)]);
        let given = invocation.arguments.iter().filter_map(|word| word.split_once('='));
        Variables {
            all: known
                .map(|pair| entry(pair, false))
                .chain(given.map(|pair| entry(pair, true)))
                .collect(),
            set_by_line: &invocation.variables,
            bound: Vec::new(),
            evaluated: Vec::new(),
            exports_all: false,
            pass: 0,
            choices: 0,
            fuel: FUEL,
            depth: 0,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.fuel == 0
    }

    pub fn assign(
        &mut self,
        assignment: Assignment<'_>,
        branch: Option<Branch>,
        steps: &mut Steps,
    ) {
        let Assignment { name, operator, value, is_sure } = assignment;
        let earlier = self.all.get(name).filter(|one| !one.texts.is_empty());
        if operator == "?" && earlier.is_some_and(|one| one.is_sure) {
            return;
        }
        let is_simple =
            operator == ":" || (operator == "+" && earlier.is_some_and(|one| one.is_simple));
        let mut texts = match operator {
            "!" => self.expand_all(&format!("$(shell {value})"), None, steps),
            _ if is_simple => self
                .expand_all(value, None, steps)
                .iter()
                .map(|text| text.replace('$', "$$"))
                .collect(),
            _ => vec![value.into()],
        };
        steps.is_partial |= match name {
            "SHELL" => !texts.iter().all(|text| USUAL_SHELLS.contains(&text.trim())),
            _ => !is_variable_name(name) && name != ".DEFAULT_GOAL",
        };
        let variable = self.all.entry(name.into()).or_default();
        variable.may_be_unset = branch.is_some()
            && (variable.texts.is_empty()
                || (variable.may_be_unset && branch == Some(Branch::Then)));
        if operator == "+" && !variable.texts.is_empty() {
            let added = texts.join(" ");
            texts = variable.texts.iter().map(|start| format!("{start} {added}")).collect();
            // Under a condition the oldest value stays too. All of them would double at each line.
            variable.texts.truncate(usize::from(!is_sure));
        } else if is_sure && operator != "?" && !variable.is_given {
            variable.texts.clear();
        }
        self.fuel = self
            .fuel
            .saturating_sub(texts.iter().map(String::len).sum::<usize>() + variable.texts.len());
        texts.retain(|text| self.fuel > 0 && !variable.texts.contains(text));
        variable.texts.extend(texts);
        variable.is_simple = is_simple;
        variable.is_sure |= is_sure;
        variable.overrides |= operator != "?" && name != "SHELL";
    }

    pub fn export(&mut self, name: &str) {
        self.all.entry(name.into()).or_default().is_exported = true;
    }

    /// `$(MAKEFILE_LIST)` tells a file where it lies.
    pub fn note_file(&mut self, name: &str) {
        let list = self.all.get_mut("MAKEFILE_LIST").and_then(|list| list.texts.first_mut());
        list.into_iter().for_each(|list| *list += &format!(" {name}"));
    }

    /// The values of a variable, if the file sets it.
    pub fn values(&mut self, name: &str, steps: &mut Steps) -> Vec<String> {
        let texts = self.all.get(name).map(|one| one.texts.clone()).unwrap_or_default();
        texts.iter().flat_map(|text| self.expand_all(text, None, steps)).collect()
    }

    /// Adds lines that set what recipes may find in their environment, such as another `PATH`.
    /// Make works an exported value out, whether or not a recipe names it.
    pub fn add_settings(&mut self, steps: &mut Steps) {
        let mut settings = Vec::new();
        for name in
            self.all.keys().filter(|name| is_variable_name(name)).cloned().collect::<Vec<_>>()
        {
            let (export, values) = match self.all.get(&name) {
                Some(one) if one.is_exported || (self.exports_all && one.overrides) => {
                    ("export ", self.values(&name, steps))
                }
                Some(one) if one.overrides => ("", one.texts.clone()),
                _ => continue,
            };
            let setting = |value: &String| {
                format!("{export}{name}={}\n", quoted(value.replace(UNKNOWN, "$").trim()))
            };
            settings.extend(values.iter().map(setting));
        }
        settings.chunks(SETTINGS_IN_A_LINE).for_each(|some| steps.push(&some.concat()));
    }
}

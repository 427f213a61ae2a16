//! A Makefile's variables, and what text comes to with them.

use std::collections::BTreeMap;

use crate::facts::scripts::steps::{Steps, UNKNOWN, is_variable_name, quoted};
use crate::place::Place;

/// Bytes handled for one Makefile. Variables could multiply the work otherwise.
const FUEL: usize = 1 << 20;
const MOST_DEPTH: usize = 16;
/// The shell analysis keeps only so many variables of one line.
const SETTINGS_IN_A_LINE: usize = 32;

const BUILT_IN: [(&str, &str); 5] =
    [("MAKE", "make"), ("RM", "rm -f"), ("CC", "cc"), ("CXX", "g++"), ("HOME", "$${HOME}")];
const USUAL_SHELLS: [&str; 6] =
    ["sh", "bash", "/bin/sh", "/bin/bash", "/usr/bin/bash", "/usr/bin/env bash"];
/// These define rules, write files or expand further text.
const ACTIVE_FUNCTIONS: [&str; 4] = ["eval", "file", "guile", "call"];

#[derive(Default)]
struct Variable {
    /// It is expanded at each use.
    text: String,
    /// What is added to it is expanded at once.
    is_simple: bool,
    is_exported: bool,
    /// It replaces a value from the environment, and recipes then get it in that one's place.
    overrides: bool,
}

/// `$@`, `$<` and `$^`.
#[derive(Clone, Copy)]
pub struct Automatic<'t> {
    pub target: &'t str,
    pub prerequisites: Option<&'t [String]>,
}

pub struct Variables<'i> {
    all: BTreeMap<String, Variable>,
    /// The line sets these, to values that may win over the file's.
    set_by_line: &'i [String],
    fuel: usize,
    depth: usize,
}

/// Where the first of these characters stands that is in no `$(…)` or `${…}`.
pub fn outside_references(text: &str, wanted: &[char]) -> Option<usize> {
    let mut depth = 0_usize;
    text.find(|c: char| {
        let is_found = depth == 0 && wanted.contains(&c);
        depth = match c {
            '(' | '{' => depth + 1,
            ')' | '}' => depth.saturating_sub(1),
            _ => depth,
        };
        is_found
    })
}

/// The reference at the start of the text after a `$`, and what follows it.
fn reference(text: &str) -> Option<(&str, &str)> {
    let first = text.chars().next()?;
    let (start, rest) = text.split_at_checked(first.len_utf8())?;
    let close = match first {
        '(' => ')',
        '{' => '}',
        _ => return Some((start, rest)),
    };
    let (inside, after) = rest.split_at_checked(outside_references(rest, &[close])?)?;
    Some((inside, after.get(1..)?))
}

impl<'i> Variables<'i> {
    pub fn new(set_by_line: &'i [String], folder: &Place) -> Self {
        let here = folder.to_string().replace('$', "$$");
        let known = BUILT_IN.into_iter().chain([("CURDIR", here.as_str())]);
        let entry = |(name, text): (&str, &str)| {
            (name.into(), Variable { text: text.into(), ..Variable::default() })
        };
        Variables { all: known.map(entry).collect(), set_by_line, fuel: FUEL, depth: 0 }
    }

    /// `operator` is what stands before the `=`.
    pub fn assign(
        &mut self,
        name: &str,
        operator: &str,
        value: &str,
        is_exported: bool,
        steps: &mut Steps,
    ) {
        let earlier = self.all.get(name);
        let is_simple =
            operator == ":" || (operator == "+" && earlier.is_some_and(|one| one.is_simple));
        let start = match (operator, earlier) {
            ("?", Some(_)) if !is_exported => return,
            ("?", Some(_)) => UNKNOWN.into(),
            ("+", Some(earlier)) => format!("{} ", earlier.text),
            _ => String::new(),
        };
        let value = if operator == "!" {
            self.run(value, None, steps)
        } else if is_simple {
            self.expand(value, None, steps).replace('$', "$$")
        } else {
            value.into()
        };
        self.fuel = self.fuel.saturating_sub(start.len());
        let text = if self.fuel > 0 { start + &value } else { UNKNOWN.into() };
        steps.is_partial |= match name {
            "SHELL" => !USUAL_SHELLS.contains(&text.trim()),
            _ => !is_variable_name(name) && name != ".DEFAULT_GOAL",
        };
        let variable = self.all.entry(name.into()).or_default();
        (variable.text, variable.is_simple) = (text, is_simple);
        variable.is_exported |= is_exported;
        variable.overrides |= operator != "?" && name != "SHELL";
    }

    pub fn forget(&mut self, name: &str) {
        self.all.entry(name.into()).or_default().text = UNKNOWN.into();
    }

    pub fn default_goal(&mut self, steps: &mut Steps) -> Option<String> {
        let text = self.all.get(".DEFAULT_GOAL")?.text.clone();
        Some(self.expand(&text, None, steps).trim().into())
    }

    /// Adds lines that set what recipes may find in their environment, such as another `PATH`.
    pub fn add_settings(&self, steps: &mut Steps) {
        let is_passed_on = |(name, variable): &(&String, &Variable)| {
            is_variable_name(name) && (variable.is_exported || variable.overrides)
        };
        let setting = |(name, variable): (&String, &Variable)| {
            let export = if variable.is_exported { "export " } else { "" };
            format!("{export}{name}={}\n", quoted(variable.text.replace(UNKNOWN, "$").trim()))
        };
        let settings: Vec<_> = self.all.iter().filter(is_passed_on).map(setting).collect();
        settings.chunks(SETTINGS_IN_A_LINE).for_each(|some| steps.push(&some.concat()));
    }

    /// The commands of each `$(shell …)` in the text become steps.
    pub fn expand(
        &mut self,
        text: &str,
        automatic: Option<Automatic<'_>>,
        steps: &mut Steps,
    ) -> String {
        self.fuel = self.fuel.saturating_sub(text.len() + 1);
        if self.fuel == 0 || self.depth >= MOST_DEPTH {
            steps.is_partial = true;
            return UNKNOWN.into();
        }
        self.depth += 1;
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded += before;
            let Some((inside, after)) = reference(after) else {
                (steps.is_partial, rest) = (true, UNKNOWN);
                break;
            };
            let value =
                self.value_of(inside, automatic, steps).filter(|value| value.len() < self.fuel);
            self.fuel -= value.as_ref().map_or(0, String::len);
            expanded += value.as_deref().unwrap_or(UNKNOWN);
            rest = after;
        }
        self.depth -= 1;
        expanded + rest
    }

    fn value_of(
        &mut self,
        inside: &str,
        automatic: Option<Automatic<'_>>,
        steps: &mut Steps,
    ) -> Option<String> {
        match (inside, inside.split_once([' ', '\t'])) {
            ("$", _) => Some("$".into()),
            ("@", _) => Some(automatic?.target.into()),
            ("<", _) => automatic?.prerequisites?.first().cloned(),
            ("^", _) => Some(automatic?.prerequisites?.join(" ")),
            (_, Some(("shell", line))) => Some(self.run(line, automatic, steps)),
            (_, Some((function, arguments))) => {
                steps.is_partial |= ACTIVE_FUNCTIONS.contains(&function);
                self.expand(arguments, automatic, steps);
                None
            }
            (name, None) if !is_variable_name(name) => {
                // It expands some variable, whose text may run commands.
                steps.is_partial = true;
                None
            }
            (name, None) => {
                let text = self.all.get(name).filter(|_| self.fuel > 0)?.text.clone();
                let value = self.expand(&text, automatic, steps);
                (!self.set_by_line.iter().any(|set| set == name)).then_some(value)
            }
        }
    }

    fn run(&mut self, line: &str, automatic: Option<Automatic<'_>>, steps: &mut Steps) -> String {
        let line = self.expand(line, automatic, steps);
        steps.push(&line);
        UNKNOWN.into()
    }
}

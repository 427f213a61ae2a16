//! What text comes to with a Makefile's variables and functions.

use super::functions;
use super::variables::Variables;
use crate::facts::scripts::steps::{Steps, UNKNOWN, is_variable_name, named, unset};

const MOST_DEPTH: usize = 16;
const MOST_PASSES: usize = 32;

/// `$@`, `$<`, `$^` and `$*`.
#[derive(Clone, Copy)]
pub struct Automatic<'t> {
    pub target: &'t str,
    pub prerequisites: Option<&'t [String]>,
    pub stem: Option<&'t str>,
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

/// What stands before and after the first of these characters that is in no reference.
pub fn split_outside<'t>(text: &'t str, wanted: &[char]) -> Option<(&'t str, &'t str)> {
    let (before, after) = text.split_at_checked(outside_references(text, wanted)?)?;
    Some((before, after.get(1..)?))
}

/// The reference at the start of the text after a `$`, and what follows it.
fn reference(text: &str) -> Option<(&str, &str)> {
    let first = text.chars().next()?;
    let (start, rest) = text.split_at_checked(first.len_utf8())?;
    match first {
        '(' => split_outside(rest, &[')']),
        '{' => split_outside(rest, &['}']),
        _ => Some((start, rest)),
    }
}

fn arguments_in(mut text: &str) -> Vec<&str> {
    let mut all = Vec::new();
    while let Some((argument, rest)) = split_outside(text, &[',']) {
        all.push(argument);
        text = rest;
    }
    all.push(text);
    all
}

impl Variables<'_> {
    /// Each text that this may come to. The commands of each `$(shell …)` in it become steps.
    pub fn expand_all(
        &mut self,
        text: &str,
        automatic: Option<Automatic<'_>>,
        steps: &mut Steps,
    ) -> Vec<String> {
        let mut all = Vec::new();
        (self.pass, self.choices) = (0, 1);
        while self.pass < self.choices {
            let one = self.expand(text, automatic, steps);
            all.extend((!all.contains(&one)).then_some(one));
            self.pass += 1;
            if self.pass > MOST_PASSES {
                self.fuel = 0;
                break;
            }
        }
        all
    }

    /// Which of so many values this pass takes.
    fn choose(&mut self, count: usize, steps: &mut Steps) -> usize {
        steps.is_partial |= count > 1;
        self.choices = self.choices.max(count);
        self.pass % count.max(1)
    }

    fn expand(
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
                (steps.is_partial, rest) = (true, after);
                expanded += UNKNOWN;
                continue;
            };
            let value = self.value_of(inside, automatic, steps).unwrap_or(UNKNOWN.into());
            self.fuel = self.fuel.saturating_sub(value.len());
            expanded += if self.fuel > 0 { &value } else { UNKNOWN };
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
        match (inside, split_outside(inside, &[' ', '\t'])) {
            ("$", _) => Some("$".into()),
            ("@", _) => Some(automatic?.target.into()),
            ("@D", _) => {
                Some(automatic?.target.rsplit_once('/').map_or(".", |(folder, _)| folder).into())
            }
            ("*", _) => automatic?.stem.map(Into::into),
            ("<", _) => automatic?.prerequisites?.first().cloned(),
            ("^", _) => Some(automatic?.prerequisites?.join(" ")),
            (_, Some(("shell", line))) => {
                let line = self.expand(line, automatic, steps);
                if line.trim() == "pwd" {
                    return self.variable("CURDIR", automatic, steps);
                }
                steps.push(&line);
                None
            }
            (_, Some((function, rest))) => {
                self.call(function, &arguments_in(rest.trim_start()), automatic, steps)
            }
            (name, None) if is_variable_name(name) => self.variable(name, automatic, steps),
            (_, None) => {
                steps.is_partial = true;
                let inside = self.expand(inside, automatic, steps);
                let Some((name, change)) = inside.split_once(':') else {
                    return self.variable(&inside, automatic, steps);
                };
                // `$(SOURCES:.c=.o)`.
                let (from, to) = change.split_once('=')?;
                let start = if from.contains('%') { "" } else { "%" };
                let list = self.variable(name, automatic, steps).unwrap_or(UNKNOWN.into());
                functions::apply(
                    "patsubst",
                    &[format!("{start}{from}"), format!("{start}{to}"), list],
                )
            }
        }
    }

    fn variable(
        &mut self,
        name: &str,
        automatic: Option<Automatic<'_>>,
        steps: &mut Steps,
    ) -> Option<String> {
        if let Some((_, value)) = self.bound.iter().rfind(|(bound, _)| bound == name) {
            return Some(value.clone());
        }
        let (known, is_given, may_be_unset) = self
            .all
            .get(name)
            .map_or((0, false, false), |one| (one.texts.len(), one.is_given, one.may_be_unset));
        let is_set_by_line = !is_given && self.set_by_line.iter().any(|set| set == name);
        // The command line's value stands first.
        let chosen = if is_given {
            0
        } else {
            self.choose(known + usize::from(is_set_by_line || may_be_unset), steps)
        };
        match self
            .all
            .get(name)
            .and_then(|one| one.texts.get(chosen))
            .filter(|_| self.fuel > 0)
            .cloned()
        {
            Some(text) => Some(named(name, self.expand(&text, automatic, steps))),
            None if is_set_by_line => Some(named(name, UNKNOWN.into())),
            None if may_be_unset => Some(String::new()),
            None => is_variable_name(name).then(|| unset(name)),
        }
    }

    /// What a function gives is only near enough to show harm, so the steps are partial.
    fn call(
        &mut self,
        function: &str,
        arguments: &[&str],
        automatic: Option<Automatic<'_>>,
        steps: &mut Steps,
    ) -> Option<String> {
        if let ("if", [condition, flag]) = (function, arguments)
            && flag.starts_with('-')
            && self.is_unset(condition)
        {
            // An optional flag that nobody has asked for. The shell's own variables are trusted.
            return Some(String::new());
        }
        steps.is_partial |= !matches!(function, "info" | "warning" | "error");
        if let ("foreach", [name, list, body @ ..]) = (function, arguments) {
            let (list, body) = (self.expand(list, automatic, steps), body.join(","));
            let each = |word: &str| {
                self.with_bound(vec![(name.trim().into(), word.into())], &body, automatic, steps)
            };
            return Some(list.split_whitespace().map(each).collect::<Vec<_>>().join(" "));
        }
        let values: Vec<_> =
            arguments.iter().map(|text| self.expand(text, automatic, steps)).collect();
        match (function, values.as_slice()) {
            ("if", [_, branches @ ..]) => {
                Some(branches.get(self.choose(2, steps)).cloned().unwrap_or_default())
            }
            ("or", all) => all.get(self.choose(all.len(), steps)).cloned(),
            ("and", [.., last]) => Some(last.clone()),
            ("call", [name, given @ ..]) => {
                let bound =
                    (1..).zip(given).map(|(at, value): (u32, _)| (at.to_string(), value.clone()));
                Some(self.with_bound(
                    bound.collect(),
                    &format!("$({})", name.trim()),
                    automatic,
                    steps,
                ))
            }
            ("file", [redirect, ..]) => {
                steps.push(&format!("cat {redirect}"));
                None
            }
            ("eval", _) => {
                self.evaluated.push(values.join(","));
                Some(String::new())
            }
            _ => {
                // Some functions multiply their arguments' lengths.
                let longest =
                    values.iter().map(String::len).rev().skip(1).max().unwrap_or_default();
                let words = values.last().map_or(0, String::len);
                (longest.saturating_mul(words) < self.fuel)
                    .then(|| functions::apply(function, &values))?
            }
        }
    }

    fn is_unset(&self, text: &str) -> bool {
        let name =
            text.trim().strip_prefix('$').and_then(reference).filter(|(_, rest)| rest.is_empty());
        name.is_some_and(|(name, _)| {
            is_variable_name(name)
                && !self.all.contains_key(name)
                && !self
                    .set_by_line
                    .iter()
                    .chain(self.bound.iter().map(|(bound, _)| bound))
                    .any(|set| set == name)
        })
    }

    fn with_bound(
        &mut self,
        bound: Vec<(String, String)>,
        text: &str,
        automatic: Option<Automatic<'_>>,
        steps: &mut Steps,
    ) -> String {
        let outer = self.bound.len();
        self.bound.extend(bound);
        let value = self.expand(text, automatic, steps);
        self.bound.truncate(outer);
        value
    }
}

//! The values of variables, and arithmetic.

use brush_parser::word::{Parameter, ParameterExpr, SpecialParameter};

use super::state::{is_number, number};
use super::{Shell, environment};
use crate::word::{HOME, NUMBER, PROCESS, Value, Word, among, is_reserved};
use crate::{Effect, Obstacle, programs};

impl Shell {
    pub(super) fn parameter(
        &mut self,
        expression: &ParameterExpr,
        written: &str,
    ) -> Result<Value, Obstacle> {
        use ParameterExpr as E;
        // This also finds the names in a default, as in `${a:-$TOKEN}`.
        for rest in written.split('$').skip(1) {
            let name = names(rest).next().map_or("", |(name, _)| name);
            let is_own = |value: &Value| value.is_some() || name.contains(char::is_lowercase);
            if !self.state.get(name).is_some_and(is_own) && environment::is_secret(name) {
                let mut report = self.report();
                report.effect(Effect::Secrets);
                self.record(report);
            }
        }
        let is_digits = |text: &str| text.chars().all(|c| c.is_ascii_digit() || " -".contains(c));
        let (parameter, value) = match expression {
            E::Parameter { parameter, indirect: false } => (parameter, self.value_of(parameter)),
            E::ParameterLength { parameter, indirect: false } => (parameter, number()),
            E::Substring { parameter, indirect: false, offset, length }
                if is_digits(&offset.value)
                    && length.iter().all(|length| is_digits(&length.value)) =>
            {
                (parameter, None)
            }
            E::UseDefaultValues { parameter, indirect: false, .. }
            | E::UseAlternativeValue { parameter, indirect: false, .. }
            | E::IndicateErrorIfNullOrUnset { parameter, indirect: false, .. }
            | E::RemoveSmallestSuffixPattern { parameter, indirect: false, .. }
            | E::RemoveLargestSuffixPattern { parameter, indirect: false, .. }
            | E::RemoveSmallestPrefixPattern { parameter, indirect: false, .. }
            | E::RemoveLargestPrefixPattern { parameter, indirect: false, .. }
            | E::UppercaseFirstChar { parameter, indirect: false, .. }
            | E::UppercasePattern { parameter, indirect: false, .. }
            | E::LowercaseFirstChar { parameter, indirect: false, .. }
            | E::LowercasePattern { parameter, indirect: false, .. }
            | E::ReplaceSubstring { parameter, indirect: false, .. } => (parameter, None),
            _ => return Err(Obstacle::ActiveParameter),
        };
        self.note_counter(&value);
        match parameter {
            Parameter::NamedWithIndex { index, .. } if !is_digits(index) => {
                Err(Obstacle::ActiveParameter)
            }
            _ => Ok(value),
        }
    }

    fn note_counter(&mut self, value: &Value) {
        self.counters_read +=
            value.iter().flatten().filter(|word| word.text.contains(NUMBER)).count();
    }

    fn value_of(&self, parameter: &Parameter) -> Value {
        use SpecialParameter::*;
        match parameter {
            Parameter::Special(LastExitStatus | ProcessId | PositionalParameterCount) => number(),
            Parameter::Special(LastBackgroundProcessId) => Some(vec![Word::literal(PROCESS)]),
            Parameter::NamedWithIndex { name, .. } if name == "PIPESTATUS" => number(),
            Parameter::Special(ShellName) => self.positional(0),
            Parameter::Positional(index) => self.positional(*index as usize),
            Parameter::NamedWithIndex { name, index } if name == "BASH_SOURCE" && index == "0" => {
                self.positional(0)
            }
            Parameter::Named(name) => match self.state.get(name) {
                Some(value) => value.clone(),
                None if name == "HOME" => Some(vec![Word::literal(HOME)]),
                None if name == "PWD" => programs::current_folder(&self.state.folders),
                None if among("RANDOM SECONDS LINENO UID EUID", name) => number(),
                None => None,
            },
            _ => None,
        }
    }

    fn positional(&self, index: usize) -> Value {
        let text = self.parameters.get(index).map_or("", String::as_str);
        (!self.parameters.is_empty() && !text.contains(is_reserved))
            .then(|| vec![Word::literal(text)])
    }

    /// The words of `"$@"`, in a script whose arguments are known.
    pub(super) fn all_arguments(&self, word: &str) -> Option<Vec<Word>> {
        let (_, arguments) =
            self.parameters.split_first().filter(|_| among(r#""$@" "${@}""#, word))?;
        let known = |text: &String| (!text.contains(is_reserved)).then(|| Word::literal(text));
        arguments.iter().map(known).collect()
    }

    /// Bash evaluates a variable's text as arithmetic too, and `a[$(…)]` in it would run.
    pub(super) fn arithmetic(&mut self, expression: &str) {
        if !self.spend(expression.len())
            || expression.contains(['[', '\'', '"'])
            || expression.contains("$(")
        {
            return self.give_up(Obstacle::IntricateArithmetic);
        }
        let assigns = ["=", "++", "--"].iter().any(|operator| expression.contains(operator));
        let mut assigned = Vec::new();
        for (index, (name, rest)) in names(expression).enumerate() {
            let rest = rest.trim_start();
            // Only the first assignment is sure to happen, and only after its right side is read.
            let is_set = index == 0
                && expression.trim_start().starts_with(name)
                && rest.starts_with('=')
                && !rest.starts_with("==");
            let value = self.value_of(&Parameter::Named(name.into()));
            self.note_counter(&value);
            if !is_set && !is_number(&value) {
                return self.give_up(Obstacle::ComputedArithmetic);
            }
            if assigns && !assigned.contains(&name) {
                assigned.push(name);
            }
        }
        for name in assigned {
            self.assign(name, number());
        }
    }
}

/// Each name in `text`, with what follows it.
fn names(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        text = &text[text.find(|c: char| c.is_ascii_alphabetic() || c == '_')?..];
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest;
        Some((name, rest))
    })
}

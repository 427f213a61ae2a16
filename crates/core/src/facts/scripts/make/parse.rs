//! Reads a Makefile's rules and variables. Anything else makes its steps partial.

use std::collections::BTreeMap;

use super::variables::{Variables, outside_references};
use super::{Makefile, Rule};
use crate::facts::scripts::steps::{Steps, UNKNOWN};

/// The special targets that change neither what is run nor how.
const HARMLESS_TARGETS: [&str; 7] = [
    ".PHONY",
    ".SILENT",
    ".SUFFIXES",
    ".PRECIOUS",
    ".SECONDARY",
    ".NOTPARALLEL",
    ".DELETE_ON_ERROR",
];

struct Parser<'i> {
    makefile: Makefile<'i>,
    /// A line that starts with a tab belongs to the last rule.
    is_in_rule: bool,
    open_conditions: usize,
}

pub fn read<'i>(text: &str, variables: Variables<'i>) -> Makefile<'i> {
    let steps = Steps { is_partial: text.contains(['\r', '\0']), ..Steps::default() };
    let makefile = Makefile {
        variables,
        rules: Vec::new(),
        targets: BTreeMap::new(),
        first_target: None,
        steps,
    };
    let mut parser = Parser { makefile, is_in_rule: false, open_conditions: 0 };
    let mut lines = joined_lines(text).into_iter();
    while let Some(line) = lines.next() {
        let mut words =
            line.split_whitespace().skip_while(|word| matches!(*word, "export" | "override"));
        if let Some(command) = line.strip_prefix('\t').filter(|_| parser.is_in_rule) {
            parser.add_command(&command.replace("\n\t", "\n"));
        } else if words.next() == Some("define") {
            parser.makefile.variables.forget(words.next().unwrap_or_default());
            parser.makefile.steps.is_partial = true;
            lines.find(|line| line.trim_start().starts_with("endef"));
        } else {
            let pieces: Vec<_> = line.split("\\\n").map(str::trim_start).collect();
            parser.statement(&pieces.join(" "));
        }
    }
    parser.makefile
}

/// A line that ends in a backslash keeps that and its line break, and goes on.
fn joined_lines(text: &str) -> Vec<String> {
    let (mut all, mut open) = (Vec::new(), String::new());
    for line in text.lines() {
        open += line;
        if line.chars().rev().take_while(|c| *c == '\\').count() % 2 == 1 {
            open.push('\n');
        } else {
            all.push(std::mem::take(&mut open));
        }
    }
    all.push(open);
    all
}

impl Parser<'_> {
    fn add_command(&mut self, command: &str) {
        if let Some(rule) = self.makefile.rules.last_mut() {
            rule.recipe.push(command.into());
        }
    }

    fn statement(&mut self, whole: &str) {
        let (line, _) = whole.split_once('#').unwrap_or((whole, ""));
        // Such a `#` starts no comment.
        self.makefile.steps.is_partial |=
            line.len() < whole.len() && (line.ends_with('\\') || line.contains(';'));
        let Some(first) = line.split_whitespace().next() else { return };
        match first.split('(').next().unwrap_or_default() {
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => self.open_conditions += 1,
            "endif" => self.open_conditions = self.open_conditions.saturating_sub(1),
            "else" | "include" | "-include" | "sinclude" | "vpath" | "load" | "-load"
            | "undefine" => {}
            _ if self.rule_or_assignment(line).is_some() => return,
            _ => {}
        }
        self.expand(line);
        self.makefile.steps.is_partial = true;
    }

    fn expand(&mut self, text: &str) -> String {
        self.makefile.variables.expand(text, None, &mut self.makefile.steps)
    }

    /// `None` for a line that is neither.
    fn rule_or_assignment(&mut self, line: &str) -> Option<()> {
        let (before, after) = line.split_at_checked(outside_references(line, &[':', '='])?)?;
        let Some(value) = after.trim_start_matches(':').strip_prefix('=') else {
            self.rule(before, after.trim_start_matches(':'));
            return Some(());
        };
        let name = before.trim_end_matches(['?', '+', '!']);
        let operator = if after.starts_with(':') { ":" } else { before.get(name.len()..)? };
        self.is_in_rule = false;
        let (is_exported, name) = match name.split_whitespace().collect::<Vec<_>>().as_slice() {
            [name] => (false, *name),
            ["export", name] => (true, *name),
            _ => return None,
        };
        let Makefile { variables, steps, .. } = &mut self.makefile;
        variables.assign(name, operator, value.trim_start(), is_exported, steps);
        if self.open_conditions > 0 {
            variables.forget(name);
        }
        Some(())
    }

    fn rule(&mut self, targets: &str, rest: &str) {
        let (needed, command) = rest
            .split_at_checked(outside_references(rest, &[';']).unwrap_or(rest.len()))
            .unwrap_or_default();
        // A variable for this target alone, or a pattern for its prerequisites.
        let is_plain = outside_references(needed, &[':', '=']).is_none();
        let (targets, needed) = (self.expand(targets), self.expand(needed));
        let names = |text: &str| -> Vec<String> {
            text.split_whitespace().map(|name| name.trim_start_matches("./").into()).collect()
        };
        let prerequisites = if is_plain { names(&needed) } else { Vec::new() };
        let makefile = &mut self.makefile;
        makefile.steps.is_partial |= !is_plain || needed.contains([':', '=', ';', '|', '\\', '(']);
        for target in names(&targets) {
            let is_special = target.starts_with('.') && !target.contains('/');
            // Other names with a dot in front may be settings, or rules for a suffix.
            makefile.steps.is_partial |= (is_special
                && !HARMLESS_TARGETS.contains(&target.as_str()))
                || target.contains(UNKNOWN)
                || target.contains(['*', '?', '[', '&', '(', '\\', ':', '=', ';']);
            if !is_special && !target.contains('%') {
                makefile.first_target.get_or_insert_with(|| target.clone());
            }
            makefile.targets.entry(target).or_default().push(makefile.rules.len());
        }
        makefile.rules.push(Rule { prerequisites, recipe: Vec::new() });
        self.is_in_rule = true;
        command.strip_prefix(';').into_iter().for_each(|command| self.add_command(command));
    }
}

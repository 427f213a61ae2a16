//! Reads a Makefile's rules and variables, and those of the files that it includes. Anything but
//! plain ones makes its steps partial.

use super::expand::{outside_references, split_outside};
use super::variables::{Assignment, Branch};
use super::{Makefile, Rule};
use crate::facts::bases::Folder;
use crate::facts::scripts::steps::{UNKNOWN, is_unset};
use crate::facts::scripts::texts::{Text, Texts};
use crate::matching::has_wildcard;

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
const MODIFIERS: [&str; 3] = ["export", "override", "private"];
/// Of includes and `$(eval …)` in one another. Each include may cost the host a round of lookups.
const MOST_DEPTH: usize = 5;
const MOST_FILES: usize = 64;

struct Parser<'p, 'i, 't, 'r> {
    makefile: &'p mut Makefile<'i>,
    folder: &'p Folder,
    texts: &'p mut Texts<'t, 'r>,
    /// A line that starts with `prefix` belongs to the last rule.
    is_in_rule: bool,
    prefix: char,
    open_conditions: Vec<Branch>,
    depth: usize,
}

pub fn read(text: &str, makefile: &mut Makefile<'_>, folder: &Folder, texts: &mut Texts<'_, '_>) {
    Parser::new(makefile, folder, texts).read(text);
}

/// A line that ends in a backslash keeps that and its line break, and goes on.
pub fn joined_lines(text: &str) -> Vec<String> {
    let (mut all, mut open) = (Vec::new(), String::new());
    for line in text.lines() {
        open += line;
        if line.chars().rev().take_while(|c| *c == '\\').count() % 2 == 1 {
            open.push('\n');
        } else {
            all.push(std::mem::take(&mut open));
        }
    }
    all.extend((!open.is_empty()).then_some(open));
    all
}

impl<'p, 'i, 't, 'r> Parser<'p, 'i, 't, 'r> {
    fn new(
        makefile: &'p mut Makefile<'i>,
        folder: &'p Folder,
        texts: &'p mut Texts<'t, 'r>,
    ) -> Self {
        Parser {
            makefile,
            folder,
            texts,
            is_in_rule: false,
            prefix: '\t',
            open_conditions: Vec::new(),
            depth: 0,
        }
    }

    fn read(&mut self, text: &str) {
        if self.depth >= MOST_DEPTH {
            self.texts.is_cut = true;
            return;
        }
        self.depth += 1;
        self.makefile.steps.is_partial |= text.contains(['\r', '\0']);
        let mut lines = joined_lines(text).into_iter();
        while let Some(line) = lines.next() {
            let mut words = line.split_whitespace().skip_while(|word| MODIFIERS.contains(word));
            if let Some(command) = line.strip_prefix(self.prefix).filter(|_| self.is_in_rule) {
                self.add_command(&command.replace("\n\t", "\n"));
            } else if words.next() == Some("define") {
                let body =
                    lines.by_ref().take_while(|line| !line.trim_start().starts_with("endef"));
                let value = &body.collect::<Vec<_>>().join("\n");
                let name = words.next().unwrap_or_default().trim_end_matches([':', '=']);
                self.assign(Assignment { name, operator: "", value, is_sure: true });
                self.makefile.steps.is_partial = true;
            } else {
                let pieces: Vec<_> = line.split("\\\n").map(str::trim_start).collect();
                self.statement(&pieces.join(" "));
            }
            std::mem::take(&mut self.makefile.variables.evaluated)
                .iter()
                .for_each(|more| self.read(more));
        }
        self.depth -= 1;
    }

    fn add_command(&mut self, command: &str) {
        if let Some(rule) = self.makefile.rules.last_mut() {
            rule.recipe.push(command.into());
        }
    }

    fn statement(&mut self, whole: &str) {
        // Some versions of make take a `#` in a function for text.
        let (line, comment) = split_outside(whole, &['#']).unwrap_or((whole, ""));
        // Such a `#` starts no comment.
        self.makefile.steps.is_partial |= line.contains('#')
            || (!comment.is_empty() && (line.ends_with('\\') || line.contains(';')));
        let line = line.trim_start();
        let (first, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
        match first {
            "" if rest.is_empty() => return,
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => self.open_conditions.push(Branch::Then),
            "endif" => drop(self.open_conditions.pop()),
            "else" if rest.trim().is_empty() => {
                self.open_conditions.last_mut().into_iter().for_each(|last| *last = Branch::Else);
            }
            "include" | "-include" | "sinclude" => self.include(rest),
            "else" | "vpath" | "load" | "-load" | "undefine" => {}
            _ if self.rule_or_assignment(line).is_some() => return,
            "export" => {
                self.makefile.variables.exports_all |= rest.trim().is_empty();
                self.words(rest).iter().for_each(|name| self.makefile.variables.export(name));
            }
            _ => {}
        }
        self.words(line);
        self.makefile.steps.is_partial = true;
    }

    /// All the words that the text may come to.
    fn words(&mut self, text: &str) -> Vec<String> {
        let each = self.makefile.variables.expand_all(text, None, &mut self.makefile.steps);
        let words = each.iter().flat_map(|text| text.split_whitespace());
        words.map(|word| word.trim_start_matches("./").into()).collect()
    }

    fn include(&mut self, names: &str) {
        // A compiler's lists of headers hold no recipe, and there may be thousands.
        for name in self.words(names).into_iter().filter(|name| !name.ends_with(".d")) {
            let files = if name.contains(UNKNOWN) {
                // A variable that is not set names no file.
                self.texts.is_cut |= !is_unset(&name);
                Vec::new()
            } else if has_wildcard(&name) {
                self.texts.matching(self.folder, &name).iter().map(ToString::to_string).collect()
            } else {
                vec![name]
            };
            files.into_iter().for_each(|file| self.include_file(file));
        }
        self.is_in_rule = false;
    }

    fn include_file(&mut self, file: String) {
        if self.makefile.files.contains(&file) {
            return;
        }
        self.makefile.variables.note_file(&file);
        self.makefile.files.push(file.clone());
        let is_within_limit = self.makefile.files.len() <= MOST_FILES;
        match is_within_limit.then(|| self.texts.first(self.folder, &[&file])) {
            Some(Text::Found(text)) => self.read(text),
            // A secret one, such as `.env`, holds values.
            Some(Text::Absent | Text::Secret) => {}
            _ => self.texts.is_cut = true,
        }
    }

    /// `None` for a line that is neither.
    fn rule_or_assignment(&mut self, line: &str) -> Option<()> {
        let (before, after) = line.split_at_checked(outside_references(line, &[':', '='])?)?;
        if after.trim_start_matches(':').starts_with('=') {
            self.is_in_rule = false;
            return self.assignment(line, true);
        }
        self.rule(before, after.trim_start_matches(':'));
        Some(())
    }

    fn assignment(&mut self, line: &str, is_sure: bool) -> Option<()> {
        let (before, value) = split_outside(line, &['='])?;
        let names = before.trim_end_matches([':', '?', '+', '!']);
        let operator = before.get(names.len()..)?.get(..1).unwrap_or_default();
        let words = self.words(names);
        let (name, modifiers) = words.split_last()?;
        self.assign(Assignment { name, operator, value: value.trim_start(), is_sure });
        if name == ".RECIPEPREFIX" {
            self.prefix = value.trim().chars().next().unwrap_or('\t');
        }
        if modifiers.iter().any(|word| word == "export") {
            self.makefile.variables.export(name);
        }
        self.makefile.steps.is_partial |= modifiers.iter().any(|word| word != "export");
        Some(())
    }

    fn assign(&mut self, assignment: Assignment<'_>) {
        let branch = self.open_conditions.last().copied();
        let is_sure = assignment.is_sure && branch.is_none();
        self.makefile.variables.assign(
            Assignment { is_sure, ..assignment },
            branch,
            &mut self.makefile.steps,
        );
    }

    fn rule(&mut self, targets: &str, rest: &str) {
        let (needed, command) = split_outside(rest, &[';'])
            .map_or((rest, None), |(needed, command)| (needed, Some(command)));
        let targets = self.words(targets);
        let mut rule = Rule::default();
        if outside_references(needed, &['=']).is_some() {
            // It holds only for these targets, so it waits until one of them is made.
            rule.setting = Some(rest.into());
        } else {
            let (pattern, needed) = split_outside(needed, &[':']).unwrap_or(("", needed));
            (rule.pattern, rule.prerequisites) = (self.words(pattern).pop(), self.words(needed));
            rule.recipe.extend(command.map(String::from));
        }
        let makefile = &mut *self.makefile;
        makefile.steps.is_partial |= rule.setting.is_some()
            || rule.pattern.is_some()
            || rule.prerequisites.iter().any(|name| name.contains([':', '=', ';', '|', '\\', '(']));
        for target in targets {
            let is_special = target.starts_with('.') && !target.contains('/');
            // Other names with a dot in front may be settings, or rules for a suffix.
            makefile.steps.is_partial |= (is_special
                && !HARMLESS_TARGETS.contains(&target.as_str()))
                || target.contains(UNKNOWN)
                || target.contains(['*', '?', '[', '&', '(', '\\', ':', '=', ';']);
            makefile.variables.exports_all |= target == ".EXPORT_ALL_VARIABLES";
            if !is_special && !target.contains('%') && rule.setting.is_none() {
                makefile.first_target.get_or_insert_with(|| target.clone());
            }
            // `.c.o` is the older way to write a pattern rule for `%.o`.
            let suffixes = target.strip_prefix('.').and_then(|rest| rest.split_once('.'));
            let pattern = suffixes.filter(|_| is_special).map(|(_, made)| format!("%.{made}"));
            for name in pattern.into_iter().chain([target]) {
                makefile.targets.entry(name).or_default().push(makefile.rules.len());
            }
        }
        makefile.rules.push(rule);
        self.is_in_rule = true;
    }
}

/// Makes the assignment that a rule holds for its targets alone.
pub fn set_for_target(
    setting: &str,
    makefile: &mut Makefile<'_>,
    folder: &Folder,
    texts: &mut Texts<'_, '_>,
) {
    Parser::new(makefile, folder, texts).assignment(setting, false);
}

//! Scripts, targets and the tools that package managers start.

use super::options::Arguments;
use super::patterns::has_extension;
use super::table::{self, List, Mark, Spec, WordRole};
use super::{Run, usual};
use crate::names::is_usual_task;
use crate::word::{Argv, Word};
use crate::{Access, Effect, Lacking, Runs, harm};

impl Run<'_> {
    /// Runs the program or script among `words`, as the role says.
    pub(super) fn start(&mut self, role: WordRole, mut words: &[Word], header: &Spec) {
        while header.has(Mark::Assigns)
            && let Some((word, rest)) = words.split_first()
            && let Some((name, value)) = word.setting().filter(|_| !word.splits)
        {
            self.exports.push((name.into(), value));
            words = rest;
        }
        if role == WordRole::Task && words.len() > 1 && words[0].is("run") {
            words = &words[1..];
        }
        let Some(argv) = Argv::new(words.to_vec()) else { return };
        let (name, rest) = (argv.program(), argv.arguments());
        if role == WordRole::Package && name.is("@biomejs/biome") {
            return self.start(role, &[&[Word::literal("biome")], rest].concat(), header);
        }
        let is_marked =
            |mark| name.exact().and_then(table::find).is_some_and(|entry| entry.has(mark));
        match role {
            WordRole::Task if !is_marked(Mark::Npm) => {
                self.script(name);
                (0..rest.len()).for_each(|index| self.apply_operand(WordRole::Loose, rest, index));
                // With no script of this name, the package manager starts the program.
                if self.report.has(Effect::Unknown)
                    && table::find(&name.text).is_some_and(|entry| entry.has_subcommands())
                {
                    self.rereadings.push(argv.clone());
                }
                let is_grave =
                    |effect: &Effect| !matches!(effect, Effect::Build | Effect::RunsCode);
                if self.report.has(Effect::Unknown)
                    && table::find(&name.text)
                        .is_some_and(|entry| entry.header().effects.iter().any(is_grave))
                {
                    self.report.effect(Effect::RunsCode);
                }
                return;
            }
            WordRole::Task => self.report.effect(Effect::Build),
            WordRole::Package if !is_marked(Mark::Npm) => {
                self.fetch_package(name);
                // `name@version` starts the same program as `name`.
                if let Some((bare, _)) = name.exact().and_then(|name| name.split_once('@'))
                    && table::find(bare).is_some()
                {
                    self.rereadings.extend(Argv::new([&[Word::literal(bare)], rest].concat()));
                }
            }
            WordRole::Module if !is_marked(Mark::Py) => {
                self.report.runs(Runs::Script);
                self.report.here(Access::Enter);
            }
            // Python looks for the module in the current folder first.
            WordRole::Module => self.report.effect(Effect::Build),
            _ => {}
        }
        self.wrap(argv);
    }

    pub(super) fn script(&mut self, word: &Word) {
        if let Some((name, value)) = word.setting() {
            return self.exports.push((name.into(), value));
        }
        // A number is the value of `-j`.
        if word.is_number() && self.report.has(Effect::Build) {
            return;
        }
        if word.exact().is_some_and(|names| names.split(',').all(is_usual_task)) {
            self.report.is_task = true;
            self.report.effect(Effect::Build);
            self.report.here(Access::Enter);
            // Any other script may be a formatter.
            if word.text.starts_with("test") {
                self.operand_access.get_or_insert(Access::Read);
            }
        } else {
            self.report.runs(Runs::Script);
            self.report.unknown(Lacking::Task, &word.text);
            self.report.here(Access::Enter);
            // Some runners also take a file.
            if word.text.contains('/') || has_extension(&word.text) {
                self.report.path(word, Access::Read);
            } else {
                self.tasks.push(word.text.clone());
            }
        }
    }

    pub(super) fn goal(&mut self, word: &Word) {
        let text = word.exact().unwrap_or_default();
        if List::Goals.holds(text) {
            return;
        }
        let is_named = |start| self.report.command.names.iter().any(|name| name.starts_with(start));
        match text.rsplit_once(':') {
            // Gradle names a task after its project.
            Some((_, task)) if is_named("gradle") => self.goal(&Word::literal(task)),
            // Maven takes what stands before a colon for a plugin, which it may fetch.
            _ if is_named("mvn") => {
                self.report.runs(Runs::Script);
                self.report.unknown(Lacking::Goal, &word.text);
                self.tasks.push(word.text.clone());
            }
            _ => self.script(word),
        }
    }

    pub(super) fn property(&mut self, word: &Word) {
        let name = word.text.split('=').next().unwrap_or_default();
        if !List::Properties.holds(name) || word.text.contains(crate::word::ANY) {
            self.report.unknown(Lacking::Property, name);
            let value = word.setting().map(|(_, value)| value).unwrap_or_default();
            self.report.is_steered |= !usual::is_plain_setting(name, &value);
            harm::of_flag(name).into_iter().for_each(|effect| self.report.sign(effect, name));
        }
        self.apply_role(
            WordRole::Loose,
            &word.with_text(word.text.split_once('=').map_or("", |(_, value)| value)),
        );
    }
}

/// `mise run TASK ARGUMENTS ::: TASK ARGUMENTS`.
pub fn mise_run(run: &mut Run, arguments: &Arguments) {
    for pair in arguments.operands.windows(2).filter(|pair| pair[0].is(":::")) {
        run.script(&pair[1]);
    }
}

/// `nx run PROJECT:TASK`.
pub fn nx(run: &mut Run, arguments: &Arguments) {
    for word in &arguments.operands {
        run.script(&word.with_text(word.text.split_once(':').map_or("", |(_, task)| task)));
    }
}

//! Scripts, targets and the tools that package managers start.

use super::options::Arguments;
use super::roles::Role;
use super::{Call, table};
use crate::word::Word;
use crate::{Access, Effect};

impl Call<'_> {
    /// Runs `words`, which are not empty, as the role says.
    pub(super) fn start(&mut self, role: Role, mut words: &[Word], assigns: bool) {
        while assigns
            && let Some((word, rest)) = words.split_first()
            && let Some((name, value)) = word.text.split_once('=').filter(|_| !word.splits)
        {
            self.exports.push((name.into(), word.with_text(value)));
            words = rest;
        }
        if role == Role::Task && words.len() > 1 && words[0].is("run") {
            words = &words[1..];
        }
        let Some((name, rest)) = words.split_first() else { return };
        if role == Role::Package && name.is("@biomejs/biome") {
            return self.wrap(&[&[Word::literal("biome")], rest].concat());
        }
        let is_marked =
            |mark| name.exact().and_then(table::find).is_some_and(|entry| entry.header.has(mark));
        match role {
            Role::Task if !is_marked("npm") => {
                self.script(name);
                rest.iter().for_each(|word| self.apply_role(Role::Loose, word));
                return;
            }
            Role::Task => self.report.effect(Effect::Build),
            Role::Package if !is_marked("npm") => {
                [Effect::Install, Effect::Network, Effect::RunsCode]
                    .into_iter()
                    .for_each(|e| self.report.effect(e));
            }
            Role::Module if !is_marked("py") => self.report.effect(Effect::RunsCode),
            // Python looks for the module in the current folder first.
            Role::Module => self.report.effect(Effect::Build),
            _ => {}
        }
        self.wrap(words);
    }

    pub(super) fn script(&mut self, word: &Word) {
        if let Some((name, value)) = word.text.split_once('=') {
            return self.exports.push((name.into(), word.with_text(value)));
        }
        // A number is the value of `-j`.
        if word.is_number() && self.report.has(Effect::Build) {
            return;
        }
        if word.exact().is_some_and(|names| names.split(',').all(is_usual_task)) {
            self.report.effect(Effect::Build);
            self.report.here(Access::Enter);
        } else {
            self.report.effect(Effect::RunsCode);
            self.report.unknown("task", &word.text);
        }
    }

    pub(super) fn goal(&mut self, word: &Word) {
        let text = word.exact().unwrap_or_default();
        if table::lists("%goals", text) {
            return;
        }
        // Gradle names a task after its project. Maven would fetch a plugin for `group:name:goal`.
        let is_gradle = self.report.command.names.iter().any(|name| name.starts_with("gradle"));
        match text.rsplit_once(':') {
            Some((_, task)) if is_gradle => self.goal(&Word::literal(task)),
            None if is_gradle => self.script(word),
            _ => {
                self.report.effect(Effect::RunsCode);
                self.report.unknown("goal", &word.text);
            }
        }
    }

    pub(super) fn property(&mut self, word: &Word) {
        let name = word.text.split('=').next().unwrap_or_default();
        if !table::lists("%properties", name) || word.text.contains(crate::word::ANY) {
            self.report.unknown("property", name);
        }
        self.apply_role(
            Role::Loose,
            &word.with_text(word.text.split_once('=').map_or("", |(_, value)| value)),
        );
    }
}

/// `nx run PROJECT:TASK`.
pub fn nx(call: &mut Call, arguments: &Arguments) {
    for word in &arguments.operands {
        call.script(&word.with_text(word.text.split_once(':').map_or("", |(_, task)| task)));
    }
}

/// `test`, `test:unit` and `type-check` are usual. `build:deploy` and `dev` are not.
fn is_usual_task(name: &str) -> bool {
    const MAX_NAME_BYTES: usize = 80;
    if name.len() > MAX_NAME_BYTES
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || ":-_".contains(c))
    {
        return false;
    }
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_ascii_uppercase() {
            spaced.push(':');
        }
        spaced.push(c.to_ascii_lowercase());
    }
    let parts: Vec<_> = spaced.split([':', '-', '_']).filter(|part| !part.is_empty()).collect();
    let is_usual = |part: &&str| table::lists("%usual-tasks", part);
    let mut meaningful =
        parts.iter().skip_while(|part| !is_usual(part) && table::lists("%task-qualifiers", part));
    // A build for production stays on this machine, unlike a test against it.
    let is_risky = |part: &&str| {
        table::lists("%risky-tasks", part)
            || (parts[0] != "build" && table::lists("%live-systems", part))
    };
    meaningful.next().is_some_and(is_usual) && !parts.iter().any(is_risky)
}

//! Simple commands: their assignments, words and redirects.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item};

use super::builtins::starts_trace;
use super::redirects::{self, Redirected};
use super::state::Ending;
use super::{Shell, environment};
use crate::head::Head;
use crate::programs::{self, LiveVariable, table::List};
use crate::report::Report;
use crate::syntax::Part;
use crate::word::{ANY, Argv, Value, Word, among, quoted};
use crate::{Access, Effect, Obstacle, paths};

const MAX_VARIABLES: usize = 64;

impl Shell {
    pub(super) fn simple(
        &mut self,
        simple: &ast::SimpleCommand,
        parts: &[Part],
        input: &Value,
    ) -> Ending {
        // Assignments and redirects get an entry of their own, before the program's.
        let mut report = self.report();
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0);
        let name = simple.word_or_name.as_ref().map(|name| name.value.as_str());
        let first_entry = self.reports.len();
        let mut words = name.map(|name| self.expand(name, parts)).unwrap_or_default();
        let declares = name.is_some_and(|name| among("export local declare readonly", name));
        for item in suffix {
            match item {
                Item::AssignmentWord(_, word) if declares => {
                    words.push(self.expand_whole(&word.value, parts));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(self.expand(&word.value, parts));
                }
                Item::ProcessSubstitution(_, inner) => {
                    self.pipe_file(&inner.list, parts);
                    words.push(Word::literal(paths::PIPE));
                }
                Item::IoRedirect(_) => {}
            }
        }

        let meaning = self.meaning_of(&words);
        if let Some(meaning) = &meaning {
            words.clone_from(&meaning.words);
        }
        if self.evaluates_setup(&words, first_entry) {
            words.truncate(1);
        }
        let own_entry = self.reports.len();
        let (before, live) = (self.state.clone(), self.live.len());
        let settings =
            (!words.is_empty() && simple.prefix.is_some()).then(|| self.settings.clone());
        for item in prefix {
            if let Item::AssignmentWord(assignment, _) = item {
                self.assignment(assignment, &words, parts, &mut report);
            }
        }
        let prefixed = live..self.live.len();
        let list = redirects::of_simple(simple);
        if prints_nothing(&words) && list.iter().any(|one| redirects::overwrites_file(one)) {
            report.effect(Effect::Delete);
        }
        report.stays_open = matches!(&words[..], [word] if word.is("exec"));
        if report.stays_open && !list.iter().all(|one| redirects::moves_output(one)) {
            report.opaque(Obstacle::ExecInput);
        }
        let is_output_known = list.iter().all(|one| redirects::keeps_output(one))
            && !words.iter().any(|word| word.text == paths::PIPE);
        let is_measured = words.first().is_some_and(programs::only_measures);
        let listed_input = if is_measured { Access::List } else { Access::Read };
        let applied = Redirected { report, input: input.clone(), listed_input };
        let is_export = meaning.is_some() && words.first().is_some_and(|word| word.is("export"));
        let mut ending =
            self.redirected(&list, applied, parts, |shell, input| match Argv::new(words) {
                _ if let Some(meaning) = meaning => shell.run_meaning(meaning, input),
                Some(argv) => {
                    shell.builtin(&argv, input).unwrap_or_else(|| shell.program(&argv, input))
                }
                None => {
                    // With redirects alone, zsh runs `cat`.
                    shell.print(&shell.inflow.clone());
                    shell.unchanged()
                }
            });
        self.live.drain(prefixed);
        if let Some(settings) = settings {
            self.settings = settings;
        }
        if simple.prefix.is_some() {
            self.lend_variables_to_tasks(own_entry);
        }
        self.is_prepared |=
            is_export || name.is_some_and(|name| among("export unset declare set source .", name));
        if !list.is_empty() {
            // A redirect that fails keeps the command from running.
            ending.failure = ending.failure.or(&before);
        }
        if !is_output_known {
            ending.output = None;
        }
        ending
    }

    /// Whether the words are `eval "$(mise activate bash)"` or its like, whose code is not shown.
    fn evaluates_setup(&mut self, words: &[Word], first_entry: usize) -> bool {
        let ([program, code], [printer]) = (words, &mut self.reports[first_entry..]) else {
            return false;
        };
        let is_substitution = |text: &String| {
            let is_plain = !text.replace("2>/dev/null", "").contains([';', '|', '<', '>', '\n']);
            text.starts_with("$(") && text.ends_with(')') && is_plain
        };
        let is_mild = |effect: &Effect| matches!(effect, Effect::Build | Effect::Secrets);
        let is_setup = program.is("eval")
            && code.text.chars().eq([ANY])
            && code.written.as_ref().is_some_and(is_substitution)
            && printer.prints_setup
            && printer.command.effects.iter().all(is_mild);
        if is_setup {
            // A trace shows the code all the same.
            let is_shown =
                self.may_trace || self.wrappers.iter().flatten().any(|word| starts_trace(word));
            let effects = &mut printer.command.effects;
            effects.retain(|effect| is_shown && *effect == Effect::Secrets);
            effects.insert(0, Effect::Build);
        }
        is_setup
    }

    fn assignment(
        &mut self,
        assignment: &ast::Assignment,
        words: &[Word],
        parts: &[Part],
        report: &mut Report,
    ) {
        let (ast::AssignmentName::VariableName(name)
        | ast::AssignmentName::ArrayElementName(name, _)) = &assignment.name;
        if matches!(assignment.name, ast::AssignmentName::ArrayElementName(..)) {
            report.opaque(Obstacle::Subscript);
        }
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => Some(self.expand_value(&word.value, parts)),
            ast::AssignmentValue::Array(elements) => {
                for (key, element) in elements {
                    if key.is_some() || element.value.starts_with('[') {
                        report.opaque(Obstacle::Subscript);
                    }
                    self.expand(&element.value, parts);
                }
                None
            }
        };
        let value = value.filter(|_| !assignment.append);
        match words.first() {
            None => self.assign(name, value),
            Some(program) if program.is("read") && name == "IFS" => {}
            Some(_) => {
                let value = value.and_then(|words| words.into_iter().next());
                self.hand_on(report, name, &value.unwrap_or_else(Word::unknown));
                // Some shells keep a prefix of a builtin, and later prefixes see it.
                if self.state.get(name).is_some() {
                    self.state.set(name, None);
                }
            }
        }
    }

    pub(super) fn assign(&mut self, name: &str, value: Value) {
        let mut report = self.report();
        let word = value.iter().flatten().next().cloned().unwrap_or_else(Word::unknown);
        environment::assign(&mut report, name, &word);
        self.note_setting(name, None);
        self.note_variable(name);
        if self.state.variables.len() < MAX_VARIABLES {
            self.state.set(name, value);
        } else {
            report.opaque(Obstacle::TooManyVariables);
        }
        self.record(report);
    }

    /// Sets a variable for the programs that follow.
    pub(super) fn hand_on(&mut self, report: &mut Report, name: &str, value: &Word) {
        environment::export(report, name, value);
        self.note_variable(name);
        if self.live.len() < MAX_VARIABLES {
            self.live.extend(LiveVariable::of(name, value));
        }
        self.note_setting(name, Some(value));
    }

    /// A variable may be what makes a run a trial. With no value, it is no longer known to be set.
    fn note_setting(&mut self, name: &str, value: Option<&Word>) {
        let start = format!("{name}=");
        self.settings.retain(|setting| !setting.starts_with(&start));
        let is_telling = !List::HarmlessVariables.holds(name)
            || name.ends_with("ENV")
            || name.starts_with("TEST");
        if let Some(value) = value.filter(|_| is_telling && self.settings.len() < MAX_VARIABLES) {
            self.settings.push(start + &quoted(value));
        }
    }

    /// A variable may tell git to use another repository than that of its folder.
    pub(super) fn note_variable(&mut self, name: &str) {
        if self.spend(self.variables_set.len()) && !self.variables_set.iter().any(|set| set == name)
        {
            self.variables_set.push(name.into());
        }
        if List::RepositoryVariables.holds(name) {
            self.state.head = Head::Redirected;
        }
    }
}

/// With its output in a file, such a command is a way to empty that file.
fn prints_nothing(words: &[Word]) -> bool {
    let Some((program, arguments)) = words.split_first() else { return true };
    let only = |blanks: &[&str]| arguments.iter().all(|word| blanks.contains(&word.text.as_str()));
    among(": true false", &program.text)
        || (program.is("exec") && arguments.is_empty())
        || (among("echo printf", &program.text) && only(&["", "-n"]))
        || (program.is("cat") && !arguments.is_empty() && only(&["/dev/null"]))
}

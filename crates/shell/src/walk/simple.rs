//! Simple commands: their assignments, words and redirects.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Kind};
use brush_parser::ast::{IoFileRedirectTarget as RedirectTarget, IoRedirect};

use super::state::Outcome;
use super::{Shell, environment};
use crate::report::Report;
use crate::syntax::Part;
use crate::word::{Value, Word, among};
use crate::{Access, Effect, paths};

const MAX_VARIABLES: usize = 64;

impl Shell {
    pub(super) fn simple(
        &mut self,
        simple: &ast::SimpleCommand,
        parts: &[Part],
        input: &Value,
    ) -> Outcome {
        // Assignments and redirects get an entry of their own, before the program's.
        let (mut report, mut input) = (self.report(), input.clone());
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0);
        let name = simple.word_or_name.as_ref().map(|name| name.value.as_str());
        let mut words = name.map(|name| self.expand(name, parts)).unwrap_or_default();
        let declares = name.is_some_and(|name| among("export local declare readonly", name));
        for item in suffix.clone() {
            match item {
                Item::AssignmentWord(_, word) if declares => {
                    words.push(self.expand_whole(&word.value, parts));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(self.expand(&word.value, parts));
                }
                Item::ProcessSubstitution(_, inner) => {
                    self.subshell(|shell| shell.list(&inner.list, parts, &None));
                    words.push(Word::literal(paths::PIPE));
                }
                Item::IoRedirect(_) => {}
            }
        }

        let before = self.state.clone();
        for item in prefix.clone() {
            if let Item::AssignmentWord(assignment, _) = item {
                self.assignment(assignment, &words, parts, &mut report);
            }
        }
        let (mut redirected, mut output_known) = (false, true);
        for item in prefix.chain(suffix) {
            if let Item::IoRedirect(redirect) = item {
                redirected = true;
                output_known &= keeps_output(redirect);
                if prints_nothing(&words) && overwrites_file(redirect) {
                    report.effect(Effect::Delete);
                }
                if matches!(&words[..], [word] if word.is("exec")) && !moves_output(redirect) {
                    report.opaque("`exec` changes what the rest of the line reads");
                }
                self.redirect(redirect, parts, &mut report, &mut input);
            }
        }
        self.record(report);

        let mut outcome = match self.builtin(&words, &input) {
            Some(outcome) => outcome,
            None => self.program(&words, &input),
        };
        if redirected {
            // A redirect that fails keeps the command from running.
            outcome.failure = outcome.failure.or(&before);
        }
        if !output_known || words.iter().any(|word| word.text == paths::PIPE) {
            outcome.output = None;
        }
        outcome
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
            report.opaque("a subscript may run commands");
        }
        let value = match &assignment.value {
            ast::AssignmentValue::Scalar(word) => Some(self.expand_value(&word.value, parts)),
            ast::AssignmentValue::Array(elements) => {
                for (key, element) in elements {
                    if key.is_some() || element.value.starts_with('[') {
                        report.opaque("a subscript may run commands");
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
                environment::export(report, name, &value.unwrap_or_else(Word::unknown));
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
        if self.state.variables.len() < MAX_VARIABLES {
            self.state.set(name, value);
        } else {
            report.opaque("the line sets too many variables");
        }
        self.record(report);
    }

    pub(super) fn redirect(
        &mut self,
        redirect: &IoRedirect,
        parts: &[Part],
        report: &mut Report,
        input: &mut Value,
    ) {
        let (kind, target) = match redirect {
            IoRedirect::File(_, kind, target) => (kind, target),
            IoRedirect::OutputAndError(word, _) => {
                return self.open(word, Access::Write, parts, report);
            }
            IoRedirect::HereDocument(..) => return report.opaque("a here-document is misplaced"),
            IoRedirect::HereString(descriptor, word) => {
                let text = self.expand_whole(&word.value, parts);
                *input = descriptor.is_none().then(|| vec![text]);
                return;
            }
        };
        let reads = matches!(kind, Kind::Read | Kind::DuplicateInput);
        let descriptor =
            if let IoRedirect::File(descriptor, ..) = redirect { *descriptor } else { None };
        if reads || descriptor == Some(0) || matches!(kind, Kind::ReadAndWrite) {
            *input = None;
        }
        match target {
            RedirectTarget::Fd(_) => {}
            RedirectTarget::Duplicate(word)
                if word.value.bytes().all(|b| b.is_ascii_digit() || b == b'-') => {}
            RedirectTarget::Filename(word) | RedirectTarget::Duplicate(word) => {
                self.open(word, if reads { Access::Read } else { Access::Write }, parts, report);
            }
            RedirectTarget::ProcessSubstitution(_, inner) => {
                let output = self.subshell(|shell| shell.list(&inner.list, parts, &None)).output;
                if reads && descriptor.is_none() {
                    *input = output;
                }
            }
        }
    }

    fn open(&mut self, file: &ast::Word, access: Access, parts: &[Part], report: &mut Report) {
        if file.value.starts_with('!') {
            report.opaque("`>!` names another file in zsh");
        }
        for word in self.expand(&file.value, parts) {
            report.path(&word, access);
        }
    }
}

/// Whether the command still prints its usual output, and nothing else.
fn keeps_output(redirect: &IoRedirect) -> bool {
    match redirect {
        IoRedirect::File(Some(2), Kind::Write, RedirectTarget::Filename(file)) => {
            file.value == "/dev/null"
        }
        _ => matches!(redirect, IoRedirect::File(None, Kind::Read, _)),
    }
}

fn moves_output(redirect: &IoRedirect) -> bool {
    matches!(
        redirect,
        IoRedirect::File(None | Some(1 | 2), Kind::Write | Kind::Append | Kind::DuplicateOutput, _)
            | IoRedirect::OutputAndError(..)
    )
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

fn overwrites_file(redirect: &IoRedirect) -> bool {
    match redirect {
        IoRedirect::File(_, Kind::Write | Kind::Clobber, RedirectTarget::Filename(file))
        | IoRedirect::OutputAndError(file, false) => !paths::is_stream(&file.value),
        _ => false,
    }
}

//! Redirects: the files that they open, and what flows through them.

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind as Kind};
use brush_parser::ast::{IoFileRedirectTarget as RedirectTarget, IoRedirect};

use super::Shell;
use super::state::Ending;
use crate::flow::Flow;
use crate::report::Report;
use crate::syntax::Part;
use crate::word::{Origin, Value};
use crate::{Access, Effect, Fate, Obstacle, paths};

/// A command's redirects, once they are applied.
pub struct Redirected {
    pub report: Report,
    pub input: Value,
    /// How the command uses a file of a listing that is its input.
    pub listed_input: Access,
}

pub fn of_simple(simple: &ast::SimpleCommand) -> Vec<&IoRedirect> {
    let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
    let items = prefix.chain(simple.suffix.iter().flat_map(|suffix| &suffix.0));
    items
        .filter_map(|item| if let Item::IoRedirect(one) = item { Some(one) } else { None })
        .collect()
}

pub fn of_command(command: &ast::Command) -> Vec<&IoRedirect> {
    let list = match command {
        ast::Command::Simple(simple) => return of_simple(simple),
        ast::Command::Compound(_, list) | ast::Command::ExtendedTest(_, list) => list,
        ast::Command::Function(function) => &function.body.1,
    };
    list.iter().flat_map(|list| &list.0).collect()
}

impl Shell {
    /// Applies the redirects, reports them as one entry, and runs the command with its input.
    pub(super) fn redirected(
        &mut self,
        list: &[&IoRedirect],
        mut applied: Redirected,
        parts: &[Part],
        run: impl FnOnce(&mut Self, &Value) -> Ending,
    ) -> Ending {
        list.iter().for_each(|redirect| self.redirect(redirect, parts, &mut applied));
        // zsh reads all of them in turn, where bash reads only the last.
        if list.iter().filter(|redirect| sets_input(redirect)).count() > 1 {
            applied.input = None;
        }
        self.inflow.join(&applied.report.reads);
        let entry = self.record(applied.report);
        let start = self.reports.len();
        let (ending, mut flow) = self.capture(|shell| run(shell, &applied.input));
        flow.is_diverted |= list.iter().any(|redirect| duplicates_output(redirect));
        let is_moved = list.iter().any(|redirect| takes_output(redirect));
        if is_moved {
            self.divert(start);
        }
        if let Some(entry) = entry.filter(|_| is_moved || flow.is_diverted) {
            self.reports[entry].fill(&flow);
        }
        if flow.is_endless() && list.iter().any(|redirect| feeds_process(redirect)) {
            let mut report = self.report();
            report.effect(Effect::Endless);
            self.record(report);
        }
        // With no file among the targets, one such as `/dev/stdout` hands the output on.
        let is_taken = is_moved && (entry.is_some() || list.iter().any(|one| discards(one)));
        if flow.is_diverted || !is_taken {
            self.outflow.join(&flow);
        }
        ending
    }

    /// Notes that the output of the entries from `start` on does not reach the caller as it is.
    pub(super) fn divert(&mut self, start: usize) {
        self.reports.iter_mut().skip(start).for_each(|report| report.command.is_diverted = true);
    }

    /// Runs the commands of a process substitution. What they print is the command's to read.
    pub(super) fn pipe_file(&mut self, list: &ast::CompoundList, parts: &[Part]) -> Value {
        let (ending, flow) =
            self.capture(|shell| shell.subshell(|sub| sub.list(list, parts, &None)));
        self.inflow.join(&flow);
        ending.output
    }

    /// Runs something whose output goes elsewhere than that of the commands around it.
    pub(super) fn capture(&mut self, run: impl FnOnce(&mut Self) -> Ending) -> (Ending, Flow) {
        let outer = std::mem::take(&mut self.outflow);
        let ending = run(self);
        (ending, std::mem::replace(&mut self.outflow, outer))
    }

    pub(super) fn print(&mut self, flow: &Flow) {
        self.outflow.join(flow);
        self.reports.iter_mut().filter(|exec| exec.stays_open).for_each(|exec| exec.fill(flow));
    }

    fn redirect(&mut self, redirect: &IoRedirect, parts: &[Part], into: &mut Redirected) {
        let (descriptor, kind, target) = match redirect {
            IoRedirect::File(descriptor, kind, target) => (*descriptor, kind, target),
            IoRedirect::OutputAndError(word, appends) => {
                into.report.appends |= appends;
                return self.open(word, Access::Write, redirect, parts, into);
            }
            IoRedirect::HereDocument(..) => return into.report.opaque(Obstacle::MisplacedDocument),
            IoRedirect::HereString(descriptor, word) => {
                let text = self.expand_value(&word.value, parts);
                into.input = descriptor.is_none().then_some(text);
                return;
            }
        };
        let reads = matches!(kind, Kind::Read | Kind::DuplicateInput);
        into.report.appends |= matches!(kind, Kind::Append);
        if reads || sets_input(redirect) || matches!(kind, Kind::ReadAndWrite) {
            into.input = None;
        }
        match target {
            RedirectTarget::Fd(_) => {}
            RedirectTarget::Duplicate(word) if is_descriptor(word) => {}
            RedirectTarget::Filename(word) | RedirectTarget::Duplicate(word) => {
                let access = if reads { Access::Read } else { Access::Write };
                self.open(word, access, redirect, parts, into);
            }
            RedirectTarget::ProcessSubstitution(_, inner) => {
                let output = self.pipe_file(&inner.list, parts);
                if reads && descriptor.is_none() {
                    into.input = output;
                }
            }
        }
    }

    fn open(
        &mut self,
        file: &ast::Word,
        access: Access,
        redirect: &IoRedirect,
        parts: &[Part],
        into: &mut Redirected,
    ) {
        let fate = if overwrites_file(redirect) { Fate::Replaced } else { Fate::Kept };
        if file.value.starts_with('!') {
            into.report.opaque(Obstacle::ZshClobber);
        }
        for word in self.expand(&file.value, parts) {
            let is_listed_input = access == Access::Read && word.origin != Origin::Line;
            let access = if is_listed_input { into.listed_input } else { access };
            into.report.written_path(&word, access, fate);
        }
    }
}

fn is_descriptor(word: &ast::Word) -> bool {
    word.value.bytes().all(|b| b.is_ascii_digit() || b == b'-')
}

pub fn sets_input(redirect: &IoRedirect) -> bool {
    matches!(
        redirect,
        IoRedirect::File(Some(0), ..)
            | IoRedirect::File(None, Kind::Read | Kind::DuplicateInput | Kind::ReadAndWrite, _)
            | IoRedirect::HereString(None | Some(0), _)
    )
}

/// Whether it sends the standard output, or a descriptor that may stand for it, to a file.
fn takes_output(redirect: &IoRedirect) -> bool {
    match redirect {
        IoRedirect::File(Some(0 | 2), ..) => false,
        IoRedirect::File(None, Kind::ReadAndWrite, _) => false,
        IoRedirect::File(_, kind, _) => !matches!(kind, Kind::Read | Kind::DuplicateInput),
        other => matches!(other, IoRedirect::OutputAndError(..)),
    }
}

/// Whether it makes the standard output a copy of another descriptor, or another a way to it.
fn duplicates_output(redirect: &IoRedirect) -> bool {
    match redirect {
        IoRedirect::File(Some(3..), ..) => true,
        IoRedirect::File(None | Some(1), Kind::DuplicateOutput, target) => {
            !matches!(target, RedirectTarget::Duplicate(word) if !is_descriptor(word))
        }
        IoRedirect::File(None | Some(1), _, RedirectTarget::Filename(file)) => {
            file.value == "/dev/stderr" || file.value == "/dev/fd/2"
        }
        _ => false,
    }
}

fn discards(redirect: &IoRedirect) -> bool {
    let file = match redirect {
        IoRedirect::File(_, _, RedirectTarget::Filename(file)) => file,
        IoRedirect::OutputAndError(file, _) => file,
        _ => return false,
    };
    takes_output(redirect) && file.value == "/dev/null"
}

/// The commands in `> >(…)` are followed before it is known what they will be fed.
fn feeds_process(redirect: &IoRedirect) -> bool {
    takes_output(redirect)
        && matches!(redirect, IoRedirect::File(_, _, RedirectTarget::ProcessSubstitution(..)))
}

/// Whether the command still prints its usual output, and nothing else.
pub fn keeps_output(redirect: &IoRedirect) -> bool {
    match redirect {
        IoRedirect::File(Some(2), Kind::Write, RedirectTarget::Filename(file)) => {
            file.value == "/dev/null"
        }
        _ => matches!(redirect, IoRedirect::File(None, Kind::Read, _)),
    }
}

pub fn moves_output(redirect: &IoRedirect) -> bool {
    matches!(
        redirect,
        IoRedirect::File(None | Some(1 | 2), Kind::Write | Kind::Append | Kind::DuplicateOutput, _)
            | IoRedirect::OutputAndError(..)
    )
}

pub fn overwrites_file(redirect: &IoRedirect) -> bool {
    match redirect {
        IoRedirect::File(_, Kind::Write | Kind::Clobber, RedirectTarget::Filename(file))
        | IoRedirect::OutputAndError(file, false) => !paths::is_stream(&file.value),
        IoRedirect::File(_, Kind::DuplicateOutput, RedirectTarget::Duplicate(file)) => {
            !is_descriptor(file) && !paths::is_stream(&file.value)
        }
        _ => false,
    }
}

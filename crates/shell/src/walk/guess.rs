//! Follows the known commands that an unknown one could start, and reports them as guesses.

use super::{COMMAND_COST, Shell};
use crate::programs::guesses::{self, Candidate};
use crate::programs::table::List;
use crate::report::Report;
use crate::word::{Argv, Value, Word};
use crate::{Command, Effect, Obstacle};

/// Each guess copies the words that follow it, so their number must be bounded.
const MAX_PROGRAMS: usize = 32;

/// Where the command that is being followed was found.
#[derive(Clone, Copy, PartialEq)]
pub enum Footing {
    Line,
    /// Among the arguments of an unknown command, all of which are tried in their turn.
    Arguments,
    /// Inside one such argument, which may as well be a sentence.
    Text,
}

/// What is left to guess about a command.
pub struct Leads<'a> {
    /// The command's words, joined by spaces.
    pub label: String,
    pub rereadings: Vec<Argv>,
    /// The arguments that could start a program.
    pub suspects: &'a [Word],
    /// Where the command's own entries start.
    pub first_entry: usize,
}

impl Shell {
    pub(super) fn guess(&mut self, leads: &Leads, input: &Value) {
        let start = self.reports.len();
        for argv in &leads.rereadings {
            let reread = self.reports.len();
            self.on_footing(Footing::Arguments, |shell| drop(shell.program(argv, input)));
            let real = &self.reports[leads.first_entry].command;
            if self.reports.get(reread).is_some_and(|other| adds_nothing(&other.command, real)) {
                self.reports.remove(reread);
            }
        }
        let is_complete = self.footing == Footing::Arguments || self.try_all(leads, input);
        for mut guess in self.reports.split_off(start) {
            let is_repeat = self.reports[leads.first_entry..].iter().any(|earlier| {
                let (earlier, guess) = (&earlier.command, &guess.command);
                earlier.words == guess.words && adds_nothing(guess, earlier)
            });
            let is_idle = !self.is_handed_more && only_starts_prompt(&guess);
            if is_worth_keeping(&guess) && !is_repeat && !is_idle && self.spend(leads.label.len()) {
                guess.command.guessed_from = Some(leads.label.clone());
                self.reports.push(guess);
            }
        }
        if !is_complete {
            let mut report = self.report();
            report.is_known = true;
            report.opaque(Obstacle::TooManyGuesses);
            self.record(report);
        }
    }

    /// Whether all that the arguments could start was tried.
    fn try_all(&mut self, leads: &Leads, input: &Value) -> bool {
        let may_be_sentence =
            self.footing == Footing::Text && !self.reports[leads.first_entry].is_known;
        let mut programs = 0;
        for candidate in guesses::candidates(leads.suspects) {
            match candidate {
                Candidate::Program(words)
                    if may_be_sentence && !guesses::looks_like_command(words) => {}
                Candidate::Program(_) if programs == MAX_PROGRAMS => return false,
                Candidate::Program(words) => {
                    programs += 1;
                    self.on_footing(Footing::Arguments, |shell| {
                        shell.try_words(words.to_vec(), input)
                    });
                }
                Candidate::Line(line) => self.on_footing(Footing::Text, |shell| {
                    shell.state = shell.line_of_new_shell(&line).merged();
                }),
            }
        }
        true
    }

    pub(super) fn try_words(&mut self, words: Vec<Word>, input: &Value) {
        if let Some(argv) = Argv::new(words).filter(|_| self.spend(COMMAND_COST)) {
            self.state = self.program(&argv, input).merged();
        }
    }

    /// A guess may or may not run, so it can only make the branch less certain.
    pub(super) fn on_footing(&mut self, footing: Footing, run: impl FnOnce(&mut Self)) {
        let (outer, footing) = (self.state.clone(), std::mem::replace(&mut self.footing, footing));
        let jumped = self.jumped.take();
        run(self);
        let head = outer.head.or(&self.state.head);
        (self.state, self.footing, self.jumped) = (outer, footing, jumped);
        self.state.head = head;
    }
}

/// Any text could be an unknown program or fail to parse, so that says nothing.
pub(super) fn is_worth_keeping(guess: &Report) -> bool {
    let is_redirect = !guess.command.paths.is_empty() && !guess.has(Effect::Opaque);
    (guess.is_known && !guesses::is_ordinary_word(&guess.command.words))
        || (guess.command.words.is_empty() && (is_redirect || guess.has(Effect::Secrets)))
}

/// A shell or an interpreter that is given nothing is more likely a choice, as in `test.sh fish`.
fn only_starts_prompt(guess: &Report) -> bool {
    matches!(&guess.command.words[..], [name] if guess.runs_unseen_code || List::OtherShells.holds(name))
}

fn adds_nothing(guess: &Command, known: &Command) -> bool {
    fn within<T: PartialEq>(some: &[T], all: &[T]) -> bool {
        some.iter().all(|item| all.contains(item))
    }
    within(&guess.effects, &known.effects)
        && within(&guess.names, &known.names)
        && within(&guess.paths, &known.paths)
        && within(&guess.branches, &known.branches)
        && within(&guess.remotes, &known.remotes)
        && within(&guess.urls, &known.urls)
}

//! Follows a line as the shell would, along every path that it may take.

mod braces;
mod builtins;
mod compound;
mod environment;
mod expand;
mod parameters;
mod simple;
mod state;

use brush_parser::ast;

use crate::programs::{self, Inner};
use crate::report::Report;
use crate::syntax::{self, Part, Script};
use crate::word::{Value, Word};
use crate::{Command, Doubt};
use state::{Outcome, State};

/// Work allowed for one line, in bytes handled. Loops and variables could multiply it otherwise.
const FUEL: usize = 1 << 20;
const COMMAND_COST: usize = 1024;
const WORD_COST: usize = 64;
/// Levels of lists, wrappers and `sh -c`, together.
const MAX_DEPTH: usize = 24;

pub struct Shell {
    commands: Vec<Command>,
    state: State,
    /// The state at any `break` or `continue` of the loops that are open.
    jumped: Option<State>,
    fuel: usize,
    depth: usize,
}

impl Shell {
    pub fn new() -> Self {
        Self { commands: Vec::new(), state: State::new(), jumped: None, fuel: FUEL, depth: 0 }
    }

    pub fn finish(mut self) -> Vec<Command> {
        if self.fuel == 0 {
            self.give_up("the line is too large to follow");
        }
        self.commands
    }

    pub fn give_up(&mut self, why: Doubt) {
        let mut report = self.report();
        report.opaque(why);
        self.record(report);
    }

    fn report(&self) -> Report {
        Report::new(&self.state.folders)
    }

    fn record(&mut self, report: Report) {
        self.spend(report.command.paths.iter().map(|used| used.path.len() + WORD_COST).sum());
        if report.command != Command::default() {
            self.commands.push(report.command);
        }
    }

    /// Whether any fuel is left.
    fn spend(&mut self, cost: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(cost);
        self.fuel > 0
    }

    fn unchanged(&self) -> Outcome {
        Outcome::either(self.state.clone())
    }

    fn deeper(&mut self, cost: usize, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.depth >= MAX_DEPTH {
            self.fuel = 0;
        }
        if !self.spend(cost) {
            return self.unchanged();
        }
        self.depth += 1;
        let outcome = run(self);
        self.depth -= 1;
        outcome
    }

    fn subshell(&mut self, run: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let (outer, jumped) = (self.state.clone(), self.jumped.take());
        let outcome = run(self).seen_from(&outer);
        self.jumped = jumped;
        self.state = outcome.success.clone().or(&outcome.failure);
        outcome
    }

    pub fn run_line(&mut self, line: &str) {
        self.line(line);
    }

    fn line(&mut self, line: &str) -> Outcome {
        match syntax::lift(line) {
            Ok(script) => self.script(&script),
            Err(why) => {
                self.give_up(why);
                self.unchanged()
            }
        }
    }

    fn script(&mut self, script: &Script) -> Outcome {
        self.deeper(script.text.len(), |shell| match syntax::parse(script) {
            Ok(program) => {
                let items = program.complete_commands.into_iter().flat_map(|list| list.0);
                shell.list(&ast::CompoundList(items.collect()), &script.parts, &None)
            }
            Err(why) => {
                shell.give_up(why);
                shell.unchanged()
            }
        })
    }

    fn list(&mut self, list: &ast::CompoundList, parts: &[Part], input: &Value) -> Outcome {
        self.deeper(WORD_COST, |shell| {
            let mut outcome = shell.unchanged();
            for ast::CompoundListItem(chain, separator) in &list.0 {
                shell.state = outcome.merged();
                outcome = match separator {
                    ast::SeparatorOperator::Sequence => shell.chain(chain, parts, input),
                    ast::SeparatorOperator::Async => {
                        let before = shell.state.clone();
                        let after = shell.subshell(|shell| shell.chain(chain, parts, input));
                        Outcome::either(after.merged().or(&before))
                    }
                };
            }
            if list.0.len() > 1 {
                outcome.output = None;
            }
            outcome
        })
    }

    fn chain(&mut self, chain: &ast::AndOrList, parts: &[Part], input: &Value) -> Outcome {
        let mut so_far = self.pipeline(&chain.first, parts, input);
        for link in &chain.additional {
            so_far = match link {
                ast::AndOr::And(pipeline) => {
                    self.state = so_far.success;
                    let next = self.pipeline(pipeline, parts, input);
                    Outcome { failure: next.failure.or(&so_far.failure), output: None, ..next }
                }
                ast::AndOr::Or(pipeline) => {
                    self.state = so_far.failure;
                    let next = self.pipeline(pipeline, parts, input);
                    Outcome { success: next.success.or(&so_far.success), output: None, ..next }
                }
            };
        }
        so_far
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, parts: &[Part], input: &Value) -> Outcome {
        let Some((last, earlier)) = pipeline.seq.split_last() else { return self.unchanged() };
        let before = self.state.clone();
        let mut piped = None;
        for stage in earlier {
            let input = piped.as_ref().unwrap_or(input);
            piped = Some(self.subshell(|shell| shell.command(stage, parts, input)).output);
        }
        let mut outcome = self.command(last, parts, piped.as_ref().unwrap_or(input));
        if !earlier.is_empty() {
            // The last stage runs in a subshell in bash, but not in zsh.
            let output = outcome.output.take();
            outcome = Outcome { output, ..Outcome::either(outcome.merged().or(&before)) };
        }
        if pipeline.bang {
            std::mem::swap(&mut outcome.success, &mut outcome.failure);
        }
        outcome
    }

    pub fn run_program(&mut self, words: Vec<Word>, input: Value) {
        self.program(&words, &input);
    }

    /// Runs a program, and then whatever it starts.
    fn program(&mut self, words: &[Word], input: &Value) -> Outcome {
        let cost = words.iter().map(|word| word.text.len() + WORD_COST).sum();
        self.deeper(cost, |shell| {
            let branch = shell.state.branch.clone();
            let call = programs::describe(words, shell.report(), &branch, input);
            let mut outcome = Outcome { output: call.output, ..shell.unchanged() };
            if let Some(branch) = call.switched_to {
                outcome.success.branch = branch;
            }
            let mut report = call.report;
            for (name, value) in &call.exports {
                environment::export(&mut report, name, value);
            }
            let folders = std::mem::take(&mut report.folders);
            shell.record(report);
            for inner in call.inner {
                outcome = shell.subshell(|shell| {
                    if *shell.state.folders != *folders {
                        shell.state.folders = folders.as_slice().into();
                    }
                    match &inner {
                        Inner::Program(words) => shell.program(words, &None),
                        Inner::Line(line) => {
                            // Whether a variable reaches a new shell depends on `export`.
                            shell.state.variables.iter_mut().for_each(|v| v.1 = None.into());
                            (shell.state.previous, shell.state.pushed) = (None, Vec::new());
                            shell.line(line)
                        }
                    }
                });
                outcome.output = None;
            }
            outcome
        })
    }
}

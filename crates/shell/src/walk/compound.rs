//! Groups, conditions and loops.

use brush_parser::ast::{self, BinaryPredicate, CompoundCommand, ExtendedTestExpr, UnaryPredicate};

use super::redirects::{self, Redirected};
use super::state::{Ending, State};
use super::{COMMAND_COST, Shell};
use crate::flow::Flow;
use crate::report::Report;
use crate::syntax::Part;
use crate::word::{Origin, Value, Word};
use crate::{Access, Effect, Expansion, Obstacle};

/// Rounds after which a loop that still changes folder has an unknown one.
const ROUNDS_BEFORE_WIDENING: usize = 2;

/// A count with this many digits is as good as no end.
const HUGE_DIGITS: usize = 9;

const MAX_FUNCTIONS: usize = 64;
const MAX_NAME: usize = 80;

impl Shell {
    pub(super) fn command(
        &mut self,
        command: &ast::Command,
        parts: &[Part],
        input: &Value,
    ) -> Ending {
        if !self.spend(COMMAND_COST) {
            return self.unchanged();
        }
        let inflow = self.inflow.clone();
        let ending = match command {
            ast::Command::Simple(simple) => self.simple(simple, parts, input),
            ast::Command::Compound(compound, _) => {
                self.enclosed(command, parts, input, |shell, input| {
                    shell.compound(compound, parts, input)
                })
            }
            ast::Command::Function(function) => {
                self.give_up(Obstacle::Function);
                if self.functions.len() < MAX_FUNCTIONS {
                    self.functions.push(function.fname.value.chars().take(MAX_NAME).collect());
                }
                self.enclosed(command, parts, input, |shell, _| {
                    shell.without_parameters(|shell| {
                        shell.subshell(|shell| shell.compound(&function.body.0, parts, &None))
                    })
                })
            }
            ast::Command::ExtendedTest(test, _) => {
                self.enclosed(command, parts, input, |shell, _| {
                    shell.extended_test(&test.expr, parts);
                    shell.unchanged()
                })
            }
        };
        self.inflow = inflow;
        ending
    }

    /// Runs the body of a command that is not simple, inside its redirects.
    fn enclosed(
        &mut self,
        command: &ast::Command,
        parts: &[Part],
        input: &Value,
        body: impl FnOnce(&mut Self, &Value) -> Ending,
    ) -> Ending {
        let (list, before) = (redirects::of_command(command), self.state.clone());
        let applied =
            Redirected { report: self.report(), input: input.clone(), listed_input: Access::Read };
        let mut ending = self.redirected(&list, applied, parts, body);
        if !list.is_empty() {
            ending.failure = ending.failure.or(&before);
            ending.output = None;
        }
        ending
    }

    fn compound(&mut self, compound: &CompoundCommand, parts: &[Part], input: &Value) -> Ending {
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, parts, input),
            CompoundCommand::Subshell(inner) => {
                return self.subshell(|shell| shell.list(&inner.list, parts, input));
            }
            CompoundCommand::Arithmetic(arithmetic) => self.arithmetic(&arithmetic.expr.value),
            CompoundCommand::IfClause(clause) => self.if_clause(clause, parts, input),
            CompoundCommand::CaseClause(clause) => self.case_clause(clause, parts, input),
            CompoundCommand::ForClause(clause) => self.for_clause(clause, parts, input),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let until = matches!(compound, CompoundCommand::UntilClause(_));
                let (start, mut has_end) = (self.reports.len(), false);
                self.repeat(|shell| {
                    let (tested, counters) = (shell.reports.len(), shell.counters_read);
                    let Ending { success, failure, .. } = shell.list(&clause.0, parts, input);
                    has_end = shell.has_end(&shell.reports[tested..], counters);
                    let (go_on, stop) = if until { (failure, success) } else { (success, failure) };
                    shell.state = go_on;
                    shell.list(&clause.1.list, parts, input).merged().or(&stop)
                });
                if !has_end {
                    self.repeat_for_ever(start);
                }
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                clause.initializer.iter().for_each(|start| self.arithmetic(&start.value));
                let start = self.reports.len();
                self.repeat(|shell| {
                    clause.condition.iter().for_each(|test| shell.arithmetic(&test.value));
                    shell.state = shell.list(&clause.body.list, parts, input).merged();
                    shell.state = shell.with_jumps(shell.state.clone());
                    clause.updater.iter().for_each(|step| shell.arithmetic(&step.value));
                    shell.state.clone()
                });
                let test = clause.condition.as_ref().map_or("", |test| &test.value);
                if !test.contains(char::is_alphabetic) || holds_huge_number(test) {
                    self.repeat_for_ever(start);
                }
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.give_up(Obstacle::Coprocess);
                self.subshell(|shell| shell.command(&coprocess.body, parts, &None));
            }
        }
        self.unchanged()
    }

    fn if_clause(&mut self, clause: &ast::IfClauseCommand, parts: &[Part], input: &Value) {
        let elses = clause.elses.iter().flatten().map(|arm| (arm.condition.as_ref(), &arm.body));
        let mut after = State { exited: true, ..self.state.clone() };
        for (condition, body) in [(Some(&clause.condition), &clause.then)].into_iter().chain(elses)
        {
            let mut otherwise = State { exited: true, ..self.state.clone() };
            if let Some(condition) = condition {
                let tested = self.list(condition, parts, input);
                (self.state, otherwise) = (tested.success, tested.failure);
            }
            after = after.or(&self.list(body, parts, input).merged());
            self.state = otherwise;
        }
        self.state = after.or(&self.state);
    }

    fn case_clause(&mut self, clause: &ast::CaseClauseCommand, parts: &[Part], input: &Value) {
        self.expand_whole(&clause.value.value, parts);
        for arm in &clause.cases {
            for pattern in &arm.patterns {
                self.expand_whole(&pattern.value, parts);
            }
            // An arm may fall through, so each starts from the earlier ones' end too.
            if let Some(body) = &arm.cmd {
                let before = self.state.clone();
                self.state = self.list(body, parts, input).merged().or(&before);
            }
        }
    }

    fn for_clause(&mut self, clause: &ast::ForClauseCommand, parts: &[Part], input: &Value) {
        let items = match &clause.values {
            Some(words) => words.iter().flat_map(|word| self.expand(&word.value, parts)).collect(),
            None => vec![Word::unknown()],
        };
        let mut report = self.report();
        for item in items.iter().filter(|item| item.glob) {
            report.path(item, Access::List);
        }
        self.record(report);
        for item in items {
            let many = item.splits || item.glob || item.origin != Origin::Line;
            let value = (!item.spills()).then(|| vec![Word { splits: false, ..item }]);
            let round = |shell: &mut Self| {
                shell.assign(&clause.variable_name, value.clone());
                shell.list(&clause.body.list, parts, input).merged()
            };
            if many {
                self.repeat(round);
            } else {
                let after = round(self);
                self.state = self.with_jumps(after);
            }
        }
    }

    /// Whether a loop's condition reads an input that ends, or looks at a number that changes.
    fn has_end(&self, condition: &[Report], counters_before: usize) -> bool {
        let mut words = condition.iter().flat_map(|report| &report.command.words);
        let reads = condition.iter().any(|report| report.command.names == ["read"]);
        (reads && !self.inflow.is_endless())
            || (self.counters_read > counters_before && !words.any(|word| holds_huge_number(word)))
    }

    /// The entries from `start` on belong to a loop that may never end.
    fn repeat_for_ever(&mut self, start: usize) {
        for report in &mut self.reports[start..] {
            // A computed name may be a new one in each round.
            let makes_files = report
                .command
                .paths
                .iter()
                .any(|used| used.access == Access::Write && used.expansion != Expansion::None);
            if report.appends || makes_files {
                report.fill(&Flow::ENDLESS);
            }
        }
        self.print(&Flow::ENDLESS);
    }

    fn with_jumps(&self, state: State) -> State {
        self.jumped.iter().fold(state, State::or)
    }

    /// Runs `round` until the state at its start covers every round, and keeps the last report.
    fn repeat(&mut self, mut round: impl FnMut(&mut Self) -> State) {
        let reported = self.reports.len();
        for count in 1.. {
            let before = self.state.clone();
            let after = round(self);
            self.state = before.clone().or(&self.with_jumps(after));
            if self.state == before || before.exited || !self.spend(COMMAND_COST) {
                return;
            }
            if count >= ROUNDS_BEFORE_WIDENING && self.state.folders != before.folders {
                self.state.folders = [Word::unknown().text].into();
            }
            // With an unknown folder, the next round would no longer name the first ones.
            if self.state.folders == before.folders {
                self.reports.truncate(reported);
            }
        }
    }

    fn extended_test(&mut self, test: &ExtendedTestExpr, parts: &[Part]) {
        let mut report = self.report();
        report.name("test");
        let mut open = vec![test];
        while let Some(test) = open.pop() {
            match test {
                ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                    open.extend([&**right, &**left]);
                }
                ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                    open.push(inner);
                }
                ExtendedTestExpr::UnaryTest(predicate, word) => {
                    unary_test(&mut report, predicate, &self.expand_whole(&word.value, parts));
                }
                ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                    for side in [left, right] {
                        // The parser takes a process substitution in a regex for text.
                        if side.value.contains("<(") || side.value.contains(">(") {
                            report.effect(Effect::RunsCode);
                        }
                        binary_test(&mut report, predicate, &self.expand_whole(&side.value, parts));
                    }
                }
            }
        }
        self.record(report);
    }
}

fn holds_huge_number(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= HUGE_DIGITS)
}

fn unary_test(report: &mut Report, predicate: &UnaryPredicate, word: &Word) {
    use UnaryPredicate::*;
    match predicate {
        StringHasZeroLength | StringHasNonZeroLength | ShellOptionEnabled => {}
        // zsh evaluates the descriptor as arithmetic.
        FdIsOpenTerminal if word.is_number() => {}
        FdIsOpenTerminal => report.opaque(Obstacle::ComputedArithmetic),
        ShellVariableIsSetAndAssigned | ShellVariableIsSetAndNameRef => {
            if !word.exact().is_some_and(super::environment::is_name) {
                report.opaque(Obstacle::Subscript);
            }
        }
        _ => report.path(word, Access::List),
    }
}

fn binary_test(report: &mut Report, predicate: &BinaryPredicate, word: &Word) {
    use BinaryPredicate::*;
    match predicate {
        FilesReferToSameDeviceAndInodeNumbers
        | LeftFileIsNewerOrExistsWhenRightDoesNot
        | LeftFileIsOlderOrDoesNotExistWhenRightDoes => report.path(word, Access::List),
        ArithmeticEqualTo
        | ArithmeticNotEqualTo
        | ArithmeticLessThan
        | ArithmeticLessThanOrEqualTo
        | ArithmeticGreaterThan
        | ArithmeticGreaterThanOrEqualTo
            if !word.is_number() =>
        {
            report.opaque(Obstacle::ComputedArithmetic);
        }
        _ => {}
    }
}

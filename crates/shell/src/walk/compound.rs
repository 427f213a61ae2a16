//! Groups, conditions and loops.

use brush_parser::ast::{self, BinaryPredicate, CompoundCommand, ExtendedTestExpr, UnaryPredicate};

use super::state::{Outcome, State};
use super::{COMMAND_COST, Shell};
use crate::report::Report;
use crate::syntax::Part;
use crate::word::{Origin, Value, Word};
use crate::{Access, Effect};

/// Rounds after which a loop that still changes folder has an unknown one.
const ROUNDS_BEFORE_WIDENING: usize = 2;

impl Shell {
    pub(super) fn command(
        &mut self,
        command: &ast::Command,
        parts: &[Part],
        input: &Value,
    ) -> Outcome {
        if !self.spend(COMMAND_COST) {
            return self.unchanged();
        }
        match command {
            ast::Command::Simple(simple) => self.simple(simple, parts, input),
            ast::Command::Compound(compound, redirects) => {
                let input = self.redirects(redirects, parts, input);
                let before = self.state.clone();
                let mut outcome = self.compound(compound, parts, &input);
                if redirects.is_some() {
                    outcome.failure = outcome.failure.or(&before);
                    outcome.output = None;
                }
                outcome
            }
            ast::Command::Function(function) => {
                self.give_up("the line defines a function");
                self.redirects(&function.body.1, parts, input);
                self.subshell(|shell| shell.compound(&function.body.0, parts, &None))
            }
            ast::Command::ExtendedTest(test, redirects) => {
                self.redirects(redirects, parts, input);
                self.extended_test(&test.expr, parts);
                self.unchanged()
            }
        }
    }

    fn redirects(
        &mut self,
        list: &Option<ast::RedirectList>,
        parts: &[Part],
        input: &Value,
    ) -> Value {
        let (mut report, mut input) = (self.report(), input.clone());
        for redirect in list.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, parts, &mut report, &mut input);
        }
        self.record(report);
        input
    }

    fn compound(&mut self, compound: &CompoundCommand, parts: &[Part], input: &Value) -> Outcome {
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
                self.repeat(|shell| {
                    let Outcome { success, failure, .. } = shell.list(&clause.0, parts, input);
                    let (go_on, stop) = if until { (failure, success) } else { (success, failure) };
                    shell.state = go_on;
                    shell.list(&clause.1.list, parts, input).merged().or(&stop)
                });
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                clause.initializer.iter().for_each(|start| self.arithmetic(&start.value));
                self.repeat(|shell| {
                    clause.condition.iter().for_each(|test| shell.arithmetic(&test.value));
                    shell.state = shell.list(&clause.body.list, parts, input).merged();
                    shell.state = shell.with_jumps(shell.state.clone());
                    clause.updater.iter().for_each(|step| shell.arithmetic(&step.value));
                    shell.state.clone()
                });
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.give_up("the line starts a coprocess");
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

    fn with_jumps(&self, state: State) -> State {
        self.jumped.iter().fold(state, State::or)
    }

    /// Runs `round` until the state at its start covers every round, and keeps the last report.
    fn repeat(&mut self, mut round: impl FnMut(&mut Self) -> State) {
        let reported = self.commands.len();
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
                self.commands.truncate(reported);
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

fn unary_test(report: &mut Report, predicate: &UnaryPredicate, word: &Word) {
    use UnaryPredicate::*;
    match predicate {
        StringHasZeroLength | StringHasNonZeroLength | ShellOptionEnabled | FdIsOpenTerminal => {}
        ShellVariableIsSetAndAssigned | ShellVariableIsSetAndNameRef => {
            if !word.exact().is_some_and(super::environment::is_name) {
                report.opaque("a subscript in a test may run commands");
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
            report.opaque("arithmetic on unknown text may run commands");
        }
        _ => {}
    }
}

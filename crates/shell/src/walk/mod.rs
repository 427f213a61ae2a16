//! Follows a line as the shell would, along every path that it may take.

mod braces;
mod builtins;
mod compound;
mod environment;
mod expand;
mod guess;
mod parameters;
mod redirects;
mod simple;
mod state;
mod unread;
mod windows;

use std::borrow::Cow;
use std::rc::Rc;

use brush_parser::ast;

use crate::flow::Flow;
use crate::head::Head;
use crate::programs::{self, Context, Inner, LiveVariable, Run};
use crate::report::Report;
use crate::syntax::{self, Part, Script};
use crate::windows::{Meaning, lower};
use crate::word::{ANY, Argv, TOP, Value, is_reserved};
use crate::{Access, Command, Dialect, Effect, Obstacle, Surroundings};
use guess::{Footing, Leads};
use state::{Ending, State};

/// Work allowed for one line, in bytes handled. Loops and variables could multiply it otherwise.
const FUEL: usize = 1 << 20;
const COMMAND_COST: usize = 1024;
const WORD_COST: usize = 64;
/// Levels of lists, wrappers and `sh -c`, together.
const MAX_DEPTH: usize = 24;
/// How many commands of a line are known to have succeeded, besides its tests.
const MAX_SUCCEEDED: usize = 16;
const WRAPPER_WORDS: usize = 8;
/// That of a program in the line's own list.
const OUTERMOST_DEPTH: usize = 3;

pub struct Shell {
    reports: Vec<Report>,
    /// The shell that runs the current command.
    dialect: Dialect,
    /// What each command of PowerShell or cmd does, by the number that it was lowered to.
    meanings: Vec<Meaning>,
    /// That of the command whose entry comes next.
    meant: Option<Meaning>,
    /// The top of the repository in which the line starts.
    top: String,
    /// The globs that the host knows to match no file.
    unmatched: Rc<[String]>,
    /// `$0`, `$1` and so on, where they are known.
    parameters: Vec<String>,
    /// The name of each variable that has been set so far.
    variables_set: Vec<String>,
    /// Those that name a live system, and that the current command may be given.
    live: Vec<LiveVariable>,
    functions: Vec<String>,
    /// The own words of each program that has started the current command.
    wrappers: Vec<Vec<String>>,
    /// What the current command finds in its environment, as `NAME=value`.
    settings: Vec<String>,
    /// A wrapper may have started the current command in a folder that is not among the state's.
    has_roamed: bool,
    has_exit: bool,
    /// The current command has an input or a wrapper.
    is_handed_more: bool,
    /// A builtin has changed the shell in which later commands run.
    is_prepared: bool,
    /// A `set` may have made the shell print what it runs.
    may_trace: bool,
    state: State,
    /// The state at any `break` or `continue` of the loops that are open.
    jumped: Option<State>,
    /// What the current command is fed.
    inflow: Flow,
    /// What has been printed to the current output.
    outflow: Flow,
    /// How often a number that changes was read, which tells a counting loop from an endless one.
    counters_read: usize,
    footing: Footing,
    fuel: usize,
    depth: usize,
}

impl Shell {
    pub fn new(surroundings: Surroundings<'_>) -> Self {
        let top = surroundings.repository_top.filter(|top| !top.is_empty());
        Self {
            reports: Vec::new(),
            dialect: surroundings.dialect,
            meanings: Vec::new(),
            meant: None,
            top: top.map_or(TOP.into(), |top| top.replace(is_reserved, &ANY.to_string())),
            unmatched: surroundings.unmatched.into(),
            parameters: surroundings.parameters.into(),
            variables_set: Vec::new(),
            live: Vec::new(),
            functions: Vec::new(),
            wrappers: Vec::new(),
            settings: Vec::new(),
            has_roamed: false,
            has_exit: false,
            is_handed_more: false,
            is_prepared: false,
            may_trace: false,
            state: State::new(),
            jumped: None,
            inflow: Flow::default(),
            outflow: Flow::default(),
            counters_read: 0,
            footing: Footing::Line,
            fuel: FUEL,
            depth: 0,
        }
    }

    pub fn finish(mut self) -> Vec<Command> {
        if self.fuel == 0 {
            self.give_up(Obstacle::TooLarge);
        }
        self.reports.into_iter().map(Report::finish).collect()
    }

    pub fn give_up(&mut self, why: Obstacle) {
        let mut report = self.report();
        report.opaque(why);
        self.record(report);
    }

    fn report(&self) -> Report {
        let mut report = Report::new(&self.state.folders);
        report.unmatched = self.unmatched.clone();
        report
    }

    /// Returns the entry's place, unless it has nothing to say.
    fn record(&mut self, mut report: Report) -> Option<usize> {
        self.spend(report.command.paths.iter().map(|used| used.path.len() + WORD_COST).sum());
        (report.command != Command::default()).then(|| {
            self.note_dialect(&mut report);
            self.reports.push(report);
            self.reports.len() - 1
        })
    }

    /// Whether any fuel is left.
    fn spend(&mut self, cost: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(cost);
        self.fuel > 0
    }

    fn unchanged(&self) -> Ending {
        Ending::either(self.state.clone())
    }

    fn deeper(&mut self, cost: usize, run: impl FnOnce(&mut Self) -> Ending) -> Ending {
        if self.depth >= MAX_DEPTH {
            self.fuel = 0;
        }
        if !self.spend(cost) {
            return self.unchanged();
        }
        self.depth += 1;
        let ending = run(self);
        self.depth -= 1;
        ending
    }

    fn subshell(&mut self, run: impl FnOnce(&mut Self) -> Ending) -> Ending {
        let (outer, jumped) = (self.state.clone(), self.jumped.take());
        let settings = self.settings.clone();
        let ending = run(self).seen_from(&outer);
        self.settings = settings;
        self.jumped = jumped;
        self.state = ending.success.clone().or(&ending.failure);
        ending
    }

    pub fn run_line(&mut self, line: &str) {
        let ending = self.line(line);
        self.mark_succeeded(&ending);
        let is_export = |report: &Report| report.command.names.iter().any(|name| name == "export");
        if let Some(first) = self.reports.iter().position(is_export) {
            self.lend_variables_to_tasks(first);
        }
        self.search_feeders();
    }

    /// Variables that only usual tasks are given belong to those tasks. `start` is where they are set.
    fn lend_variables_to_tasks(&mut self, start: usize) {
        let reached = &mut self.reports[start..];
        if reached.iter().any(|report| report.is_task) && reached.iter().all(Report::is_everyday) {
            reached.iter_mut().for_each(|report| report.is_task |= !report.variables.is_empty());
        }
    }

    fn mark_succeeded(&mut self, ending: &Ending) {
        // An `exit` may end the line well though something before it has failed.
        if self.has_exit {
            return;
        }
        for entry in &ending.success.succeeded {
            if let Some(report) = self.reports.get_mut(*entry) {
                report.command.succeeds_with_line = true;
            }
        }
    }

    fn line(&mut self, line: &str) -> Ending {
        let start = self.reports.len();
        let text = match self.dialect.is_of_windows() {
            true if !self.spend(line.len()) => Err(Obstacle::TooLong),
            true => lower(line, self.dialect, &mut self.meanings).map(Cow::Owned),
            false => Ok(line.into()),
        };
        let ending = match text.and_then(|text| syntax::lift(&text)) {
            Ok(script) => self.script(&script),
            Err(why) => {
                self.give_up(why);
                self.unchanged()
            }
        };
        self.search_if_unread(line, start);
        ending
    }

    fn script(&mut self, script: &Script) -> Ending {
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

    fn list(&mut self, list: &ast::CompoundList, parts: &[Part], input: &Value) -> Ending {
        self.deeper(WORD_COST, |shell| {
            let mut ending = shell.unchanged();
            for ast::CompoundListItem(chain, separator) in &list.0 {
                shell.state = ending.merged();
                ending = match separator {
                    ast::SeparatorOperator::Sequence => shell.chain(chain, parts, input),
                    ast::SeparatorOperator::Async => {
                        let before = shell.state.clone();
                        let after = shell.subshell(|shell| shell.chain(chain, parts, input));
                        Ending::either(after.merged().or(&before))
                    }
                };
            }
            if list.0.len() > 1 {
                ending.output = None;
            }
            ending
        })
    }

    fn chain(&mut self, chain: &ast::AndOrList, parts: &[Part], input: &Value) -> Ending {
        let mut so_far = self.pipeline(&chain.first, parts, input);
        for link in &chain.additional {
            so_far = match link {
                ast::AndOr::And(pipeline) => {
                    self.state = so_far.success;
                    let next = self.pipeline(pipeline, parts, input);
                    Ending { failure: next.failure.or(&so_far.failure), output: None, ..next }
                }
                ast::AndOr::Or(pipeline) => {
                    self.state = so_far.failure;
                    let next = self.pipeline(pipeline, parts, input);
                    Ending { success: next.success.or(&so_far.success), output: None, ..next }
                }
            };
        }
        so_far
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, parts: &[Part], input: &Value) -> Ending {
        let Some((last, earlier)) = pipeline.seq.split_last() else { return self.unchanged() };
        let before = self.state.clone();
        let inflow = self.inflow.clone();
        let (mut piped, mut succeeded) = (None, Vec::new());
        let start = self.reports.len();
        for stage in earlier {
            let (ending, flow) = self.capture(|shell| {
                shell.subshell(|sub| sub.stage(stage, parts, piped.as_ref(), input))
            });
            succeeded.extend(
                ending
                    .success
                    .succeeded
                    .into_iter()
                    .filter(|entry| !before.succeeded.contains(entry)),
            );
            (piped, self.inflow) = (Some(ending.output), flow);
        }
        self.divert(start);
        let mut ending = self.stage(last, parts, piped.as_ref(), input);
        self.inflow = inflow;
        if !earlier.is_empty() {
            // The last stage runs in a subshell in bash, but not in zsh.
            let output = ending.output.take();
            ending = Ending { output, ..Ending::either(ending.merged().or(&before)) };
            ending.success.succeeded.extend(succeeded.into_iter().filter(|_| before.has_pipefail));
        }
        if pipeline.bang {
            std::mem::swap(&mut ending.success, &mut ending.failure);
        }
        ending
    }

    /// Runs a command of a pipeline, on what is `piped` to it or else on the pipeline's own input.
    fn stage(
        &mut self,
        command: &ast::Command,
        parts: &[Part],
        piped: Option<&Value>,
        input: &Value,
    ) -> Ending {
        let has_input = redirects::of_command(command).into_iter().any(redirects::sets_input);
        if piped.is_some() && has_input {
            self.give_up(Obstacle::SeveralInputs);
        }
        let is_fed = piped.is_some() || has_input;
        self.handing_more(is_fed, |shell| shell.command(command, parts, piped.unwrap_or(input)))
    }

    fn handing_more(&mut self, is_more: bool, run: impl FnOnce(&mut Self) -> Ending) -> Ending {
        let outer = self.is_handed_more;
        self.is_handed_more |= is_more;
        let ending = run(self);
        self.is_handed_more = outer;
        ending
    }

    fn is_as_at_start(&self) -> bool {
        self.depth <= OUTERMOST_DEPTH
            && !self.is_handed_more
            && !self.is_prepared
            && self.variables_set.is_empty()
            && self.state.folders.iter().all(String::is_empty)
    }

    pub fn run_program(&mut self, argv: &Argv) {
        let ending = self.program(argv, &None);
        self.mark_succeeded(&ending);
        self.search_feeders();
    }

    /// Runs a program, and then whatever it starts.
    fn program(&mut self, argv: &Argv, input: &Value) -> Ending {
        let cost = argv.words().iter().map(|word| word.text.len() + WORD_COST).sum();
        self.deeper(cost, |shell| {
            let (state, top, inflow) =
                (shell.state.clone(), shell.top.clone(), shell.inflow.clone());
            let unmatched = shell.unmatched.clone();
            let (live, functions) = (shell.live.clone(), shell.functions.clone());
            let context = Context {
                dialect: shell.dialect,
                folders: &state.folders,
                head: &state.head,
                top: &top,
                input,
                inflow: &inflow,
                unmatched: &unmatched,
                live: &live,
                functions: &functions,
            };
            let mut run = programs::describe(argv, context);
            shell.print(&run.flow);
            run.report.command.stands_alone =
                shell.is_as_at_start() && run.report.command.words.len() == argv.words().len();
            let settings = shell.settings.clone();
            run.report.settings.clone_from(&settings);
            for (name, value) in &run.exports {
                shell.hand_on(&mut run.report, name, value);
            }
            if let Some(invocation) = &mut run.report.command.invocation {
                invocation.variables = shell.variables_set.clone();
                invocation.is_plain &= !shell.has_roamed && shell.footing == Footing::Line;
                shell.spend(invocation.variables.iter().map(|name| name.len() + WORD_COST).sum());
            }
            let mut ending = Ending { output: run.output.take(), ..shell.unchanged() };
            move_head(&run, &mut ending);
            let folders = run.report.folders.clone();
            let has_leads = !run.rereadings.is_empty() || !run.suspects.is_empty();
            let label = has_leads.then(|| run.report.command.words.join(" "));
            let hides_status = programs::hides_status(&run.report.command);
            let runs_tests = run.report.command.runs_tests;
            let command = &mut run.report.command;
            command.follows =
                state.succeeded.iter().map(|entry| shell.reports.len() - entry).collect();
            command.wrappers.clone_from(&shell.wrappers);
            let depth = shell.wrappers.len();
            if !run.inner.is_empty() {
                shell.wrappers.push(command.words.iter().take(WRAPPER_WORDS).cloned().collect());
            }
            let outer_dialect = shell.dialect;
            let dialect = inner_dialect(&mut run, outer_dialect);
            let first_entry = shell.record(run.report);
            shell.dialect = dialect;
            let had_roamed = shell.has_roamed;
            shell.has_roamed |= run.may_roam;
            // The shell has expanded the inner program's globs where the wrapper was started.
            if shell.has_roamed || *state.folders != *folders {
                shell.unmatched = Rc::default();
            }
            let handed = if run.hands_input_on { input } else { &None };
            for inner in &run.inner {
                let start = |shell: &mut Self| shell.start(inner, &folders, handed);
                ending = shell.handing_more(true, |shell| shell.subshell(start));
                ending.output = None;
            }
            (shell.has_roamed, shell.unmatched) = (had_roamed, unmatched.clone());
            shell.dialect = outer_dialect;
            shell.live.truncate(live.len());
            shell.wrappers.truncate(depth);
            shell.settings = settings;
            if let Some(entry) = first_entry {
                if !run.exports.is_empty() {
                    shell.lend_variables_to_tasks(entry);
                }
                run.code.iter().for_each(|code| shell.search_code(code, entry));
            }
            if hides_status {
                ending.success.succeeded.clone_from(&state.succeeded);
            }
            let has_room = ending.success.succeeded.len() < MAX_SUCCEEDED;
            ending.success.succeeded.extend(first_entry.filter(|_| runs_tests || has_room));
            if let Some((label, first_entry)) = label.zip(first_entry) {
                let head = shell.state.head.clone();
                let leads = Leads {
                    label,
                    rereadings: run.rereadings,
                    suspects: &run.suspects,
                    first_entry,
                };
                shell.guess(&leads, input);
                if shell.state.head != head {
                    ending.success.head = ending.success.head.or(&shell.state.head);
                    ending.failure.head = ending.failure.head.or(&shell.state.head);
                }
            }
            ending
        })
    }

    fn start(&mut self, inner: &Inner, folders: &[String], input: &Value) -> Ending {
        if *self.state.folders != *folders {
            self.state.folders = folders.into();
        }
        match inner {
            Inner::Program(argv) => self.program(argv, input),
            Inner::Line(line) => {
                // Its words are new ones, even inside a guess.
                let footing = std::mem::replace(&mut self.footing, Footing::Line);
                let ending = self.line_of_new_shell(line);
                self.footing = footing;
                ending
            }
        }
    }

    fn line_of_new_shell(&mut self, line: &str) -> Ending {
        // Whether a variable reaches a new shell depends on `export`.
        self.state.variables.iter_mut().for_each(|variable| variable.1 = None.into());
        (self.state.previous, self.state.pushed) = (None, Vec::new());
        self.state.has_pipefail = false;
        self.without_parameters(|shell| shell.line(line))
    }

    /// A function or a new shell has parameters of its own.
    fn without_parameters(&mut self, run: impl FnOnce(&mut Self) -> Ending) -> Ending {
        let outer = std::mem::take(&mut self.parameters);
        let ending = run(self);
        self.parameters = outer;
        ending
    }
}

/// The shell of what a program starts. From PowerShell or cmd, `bash` may be that of Git or of WSL,
/// and a task runner may use any shell.
fn inner_dialect(run: &mut Run, outer: Dialect) -> Dialect {
    let starts_line = run.inner.iter().any(|inner| matches!(inner, Inner::Line(_)));
    let is_eval = run.report.command.names.iter().any(|name| name == "eval");
    match run.dialect {
        None if starts_line && outer.is_of_windows() && !is_eval => {
            run.report.opaque(Obstacle::UnknownShell);
            Dialect::Bash
        }
        chosen => chosen.unwrap_or(outer),
    }
}

/// Notes what a program does to the branch that is checked out.
fn move_head(run: &Run, ending: &mut Ending) {
    let (report, head) = (&run.report, ending.success.head.clone());
    let makes_tree = report.command.paths.iter().any(|used| used.access == Access::WriteTree);
    if let Some(branch) = &run.switched_to {
        ending.success.head = head.switched(&report.folders, branch.clone());
        if run.switches_first {
            ending.failure.head = head.or(&Head::Unknown);
        }
    } else if makes_tree && !report.has(Effect::Delete) {
        // A new tree may be a repository, which the disk does not show before the line runs.
        let head = head.switched(&report.folders, head.branch_in(&report.folders));
        (ending.success.head, ending.failure.head) = (head.clone(), head);
    }
}

//! What one program does with its arguments: mostly from the tables, with a handler where a
//! program has a grammar of its own.

mod compilers;
mod databases;
mod files;
mod find;
mod git;
mod git_sweeps;
pub mod guesses;
mod handlers;
mod invocations;
mod languages;
mod launchers;
mod listing;
mod machines;
mod options;
mod other_shells;
mod output;
mod packages;
mod patterns;
mod remote;
mod revisions;
mod roles;
mod searches;
mod sed;
mod signature;
mod signs;
mod sweeps;
mod system;
pub mod table;
mod tasks;
mod test_runs;
pub mod usual;
mod vocabulary;
mod volume;
mod wrappers;

use std::borrow::Cow;
use std::rc::Rc;

use crate::flow::Flow;
use crate::head::Head;
use crate::report::Report;
use crate::word::{Argv, HOME, START, Value, Word, among, is_reserved};
use crate::{Access, Dialect, Doubt, Effect, Lacking, Obstacle, Runner, Runs, Target, paths};
use guesses::Taken;
use options::{Arguments, Given};
pub use output::current_folder;
pub use remote::loopback_port;
pub use signs::LiveVariable;
use table::{Entry, List, Mark, Spec, WordRole};
pub use test_runs::hides_status;

const MAX_WORDS: usize = 1024;
const MAX_COMBINED_BYTES: usize = 1 << 20;
const PROJECT_FOLDERS: &str =
    "node_modules/.bin .venv/bin venv/bin .venv/Scripts venv/Scripts vendor/bin";

/// Something that a program starts.
pub enum Inner {
    Program(Argv),
    Line(String),
}

/// What the rest of the line tells of one command.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub dialect: Dialect,
    pub folders: &'a [String],
    pub head: &'a Head,
    /// The top of the repository in which the line starts.
    pub top: &'a str,
    pub input: &'a Value,
    pub inflow: &'a Flow,
    /// The globs that the host knows to match no file.
    pub unmatched: &'a Rc<[String]>,
    /// The variables that it is given and that name a live system.
    pub live: &'a [LiveVariable],
    /// The functions that the line defines, whose text has been followed.
    pub functions: &'a [String],
}

/// What one program does with the arguments that it is given.
pub struct Run<'a> {
    pub report: Report,
    pub output: Value,
    /// How much it prints. While it is being described, this is how much it is fed.
    pub flow: Flow,
    pub inner: Vec<Inner>,
    /// The shell of what it starts, if it chooses one.
    pub dialect: Option<Dialect>,
    /// Variables that it sets for what it runs.
    pub exports: Vec<(String, Word)>,
    /// The branch that is checked out if it succeeds.
    pub switched_to: Option<Target>,
    /// It may switch branches and then fail.
    pub switches_first: bool,
    /// Other ways to read a command with a word that the tables lack.
    pub rereadings: Vec<Argv>,
    /// The arguments after such a word, any of which could start a program.
    pub suspects: Vec<Word>,
    /// The program that it starts reads the same input.
    pub hands_input_on: bool,
    /// Code in another language that the line hands it.
    pub code: Vec<String>,
    /// It may start its inner programs in folders that the line does not name.
    pub may_roam: bool,
    context: Context<'a>,
    head: Head,
    /// The folders and files that it searches, for whoever reads its output.
    searched: Vec<Word>,
    /// What it does to the files among its operands, if the tables say.
    operand_access: Option<Access>,
    /// The scripts and targets that it starts, other than the usual ones.
    tasks: Vec<String>,
    /// How many of its last words are those of a program that it starts.
    handed_on: usize,
}

pub fn describe<'a>(argv: &Argv, context: Context<'a>) -> Run<'a> {
    let mut run = Run {
        report: Report::new(context.folders),
        output: None,
        flow: Flow::default(),
        inner: Vec::new(),
        dialect: None,
        exports: Vec::new(),
        switched_to: None,
        switches_first: false,
        rereadings: Vec::new(),
        suspects: Vec::new(),
        hands_input_on: false,
        code: Vec::new(),
        may_roam: false,
        context,
        head: context.head.clone(),
        searched: Vec::new(),
        operand_access: None,
        tasks: Vec::new(),
        handed_on: 0,
    };
    let words = argv.words();
    run.report.set_words(words);
    run.report.unmatched = context.unmatched.clone();
    // Some programs combine each word with another, as `cp` does with its target.
    let longest = words.iter().map(|word| word.text.len()).max().unwrap_or_default();
    if words.len() > MAX_WORDS || words.len() * longest > MAX_COMBINED_BYTES {
        run.report.opaque(Obstacle::TooManyArguments);
    } else if let Some(entry) = run.identify(argv) {
        let argv = &*options::with_dashes(entry, argv);
        let arguments = options::parse(entry, argv.arguments(), &mut run.report);
        if entry.key == "git" {
            run.report.command.words.drain(1..=arguments.before_subcommand);
        }
        run.report.is_known |= arguments.entry.key != entry.key;
        if !arguments.asks_for_help {
            run.apply(argv, &arguments);
            run.gather_leads(argv, &arguments);
            run.report.command.runs_tests = test_runs::runs_tests(&run, argv, &arguments);
            run.search_for_harm(argv, Some(&arguments));
            run.gather_code(argv, &arguments);
        }
        // A yes to fetching a package is one to that package, whatever it is then told to do.
        let is_fetch = run.report.command.runs == Some(Runs::FetchedPackage);
        let own =
            argv.arguments().len() - if is_fetch { run.handed_on.saturating_sub(1) } else { 0 };
        let argv = argv.with_arguments(argv.arguments()[..own].iter().cloned());
        run.name_signature(&argv, (!arguments.entry.has(Mark::Partial)).then_some(&arguments));
    } else {
        run.search_for_harm(argv, None);
        run.name_signature(argv, None);
        run.suspects = argv.arguments().to_vec();
    }
    if run.report.has(Effect::Opaque) {
        run.report.opaque(Obstacle::OpaqueProgram);
    }
    run
}

/// Whether the program shows only a count, a hash or a type of what it reads.
pub fn only_measures(program: &Word) -> bool {
    let entry = program.exact().and_then(table::find);
    entry.is_some_and(|entry| entry.header().takes(WordRole::Measure))
}

impl Run<'_> {
    fn identify(&mut self, argv: &Argv) -> Option<Entry> {
        let program = argv.program();
        let is_spelt =
            program.with_text(program.text.replacen([HOME, START], "", 1)).exact().is_some()
                && !paths::file_name(&program.text).contains(is_reserved);
        if !is_spelt {
            self.report.opaque(Obstacle::ComputedProgram);
        }
        let file = paths::file_name(&program.text);
        let name = &*plain_name(file);
        let entry = table::find(name).filter(|_| !name.contains(' '));
        if !name.contains(is_reserved) {
            self.report.name(name);
        }
        self.report.is_known = entry.is_some();
        if file != program.text {
            let folder = program.text.strip_suffix(file).unwrap_or_default().trim_end_matches('/');
            let is_tool = PROJECT_FOLDERS.split(' ').any(|tools| {
                folder
                    .strip_suffix(tools)
                    .is_some_and(|above| above.is_empty() || above.ends_with('/'))
            });
            let is_launcher =
                entry.is_some_and(|entry| entry.has(Mark::Local)) && among(". bin ./bin", folder);
            // Among another command's arguments, `src/test` is more likely a file than a program.
            self.report.is_known &= entry.is_some_and(|entry| entry.has(Mark::Local))
                || paths::file_name(folder).ends_with("bin");
            if !is_installed(folder) {
                if is_tool || is_launcher {
                    self.report.effect(Effect::Build);
                } else {
                    self.report.runs(Runs::Script);
                    // What the tables say of a program with this name is not the script's doing.
                    self.invoke_file(Runner::System, argv.words(), entry.is_none());
                }
                // The folder, because a virtual environment's programs are links to outside.
                let access = if name == "git" { Access::List } else { Access::Enter };
                self.report.path(&program.with_text(format!("{folder}/")), access);
            }
        }
        if entry.is_none() && is_spelt {
            self.report.unknown(Lacking::Program, &program.text);
        }
        entry
    }

    fn apply(&mut self, argv: &Argv, arguments: &Arguments) {
        let (entry, header) = (arguments.entry, arguments.entry.header());
        // An unknown flag may undo an `instead`, or take it for its value. So may `false`.
        let is_undone = |given: &Given| {
            given.flag.spec.has(Mark::Instead) && given.values.len() > given.flag.spec.slots.len()
        };
        let is_replaced = arguments.marked(Mark::Instead)
            && !self.report.has(Effect::Unknown)
            && !arguments.operands.iter().any(|word| word.is("false"))
            && !arguments.flags.iter().any(is_undone);
        let specs = arguments.flags.iter().map(|given| given.flag.spec);
        specs.chain((!is_replaced).then_some(header)).for_each(|spec| self.take_effects(spec));
        self.name_subcommand(arguments);
        self.flow = self.context.inflow.clone();
        if entry.program() == "git" {
            git::before(self, arguments);
        }
        self.apply_flags(arguments);
        self.name_packages(argv, arguments);
        if header.has(Mark::Here) || self.report.has(Effect::Build) || header.runs.is_some() {
            self.report.here(Access::Enter);
        }
        if header.has(Mark::Needs) && arguments.operands.is_empty() {
            self.report.unknown(Lacking::BareCommand, entry.key);
        }
        self.apply_operands(arguments);
        if let Some(handler) = header.handler {
            handler.apply(self, arguments);
        }
        invocations::of_task_runner(self, arguments);
        if self.report.has(Effect::Build) {
            self.replace_outputs(entry, argv.arguments());
        }
        if entry.program() == "git" {
            git::after(self);
        }
        if header.has(Mark::Partial) {
            self.count_as_unknown(arguments);
        }
        self.weigh_task(argv, arguments);
        self.report.prints_setup = header.has(Mark::Setup);
        self.may_roam = invocations::chooses_workspace(arguments)
            || self.report.command.effects.iter().any(|effect| *effect != Effect::Build);
        if self.output.is_none() {
            self.output = self.printed(arguments);
        }
        self.pass_flow_on(arguments);
    }

    /// Whatever has no entry below this one counts as it would for a program that the tables lack.
    fn count_as_unknown(&mut self, arguments: &Arguments) {
        self.report.command.doubt.take_if(|doubt| matches!(doubt, Doubt::Unknown(..)));
        match (arguments.operands.first(), self.report.command.runs) {
            (Some(name), None) => self.report.unknown(Lacking::Operand, &name.text),
            (None, None) => self.report.unknown(Lacking::BareCommand, arguments.entry.key),
            (_, Some(_)) => self.report.unknown(Lacking::Task, arguments.entry.key),
        }
    }

    /// Notes what else the command could do, if the tables lack one of its words.
    fn gather_leads(&mut self, argv: &Argv, arguments: &Arguments) {
        let is_unknown = self.report.has(Effect::Unknown);
        // An entry that accepts any flag still cannot tell its value from a subcommand.
        let may_hide_subcommand = arguments.entry.has_subcommands() && arguments.may_be_value(0);
        let runs_file = arguments.operands.first().is_some_and(|word| word.text.contains('/'));
        if is_unknown && !(runs_file && self.report.command.runs == Some(Runs::Script)) {
            self.rereadings.extend(guesses::from_subcommand(argv, arguments));
        }
        if is_unknown || may_hide_subcommand {
            for taken in [Taken::Nothing, Taken::NextWord] {
                self.rereadings.extend(guesses::with_flags_resolved(argv, arguments, taken));
            }
        }
        let first_flag = arguments.unlisted.first().map(|flag| flag.place);
        let after_operand = arguments.operand_places.first().map(|place| place + 1);
        if let Some(start) =
            first_flag.into_iter().chain(after_operand).min().filter(|_| is_unknown)
        {
            self.suspects = argv.arguments()[start.max(arguments.after_subcommand)..].to_vec();
        }
    }

    /// Lets a rule name a subcommand or a task that has no entry, such as `kubectl_apply`.
    fn name_subcommand(&mut self, arguments: &Arguments) {
        let (entry, header) = (arguments.entry, arguments.entry.header());
        let is_name = |text: &&str| text.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        if let Some(name) = arguments.operands.first().and_then(Word::exact).filter(is_name)
            && (entry.has_subcommands()
                || header.takes(WordRole::Script)
                || header.takes(WordRole::Task))
        {
            self.report.name(&format!("{} {name}", entry.key));
        }
    }

    fn take_effects(&mut self, spec: &Spec) {
        for effect in spec.effects {
            match (effect, spec.reading, spec.runs) {
                (Effect::Network, Some(reading), _) => self.report.reads_from(reading),
                (Effect::RunsCode | Effect::Install, _, Some(code)) => self.report.runs(code),
                _ => self.report.effect(*effect),
            }
        }
        spec.names.iter().for_each(|name| self.report.name(name));
    }

    /// Starts a program, and takes its words out of this command's own.
    fn wrap(&mut self, argv: Argv) {
        let own = self.report.command.words.len().saturating_sub(argv.words().len());
        self.report.command.words.truncate(own.max(1));
        (self.handed_on, self.hands_input_on) = (argv.words().len(), true);
        self.inner.push(Inner::Program(argv));
    }
}

/// Whether this is a folder in which the system or a toolchain keeps its programs.
pub fn is_installed(folder: &str) -> bool {
    // A `~` that the shell did not expand is a folder's name.
    !folder.starts_with('~')
        && !folder.contains("..")
        && List::InstalledFolders.holds(&folder.replacen(HOME, "~", 1))
}

/// `python3.12` and `python3.exe` are `python3`.
pub fn plain_name(file: &str) -> Cow<'_, str> {
    let is_of_windows =
        |(_, ending): &(&str, &str)| among("exe cmd bat", &ending.to_ascii_lowercase());
    let stem = file.rsplit_once('.').filter(is_of_windows).map(|(stem, _)| stem);
    let name = stem.unwrap_or(file);
    match name.split_once('.') {
        Some((base @ ("python3" | "pip3"), minor)) if minor.parse::<u8>().is_ok() => base.into(),
        // Windows finds a program in any letter case.
        _ if stem.is_some() && table::find(name).is_none() => name.to_ascii_lowercase().into(),
        _ => name.into(),
    }
}

//! What one program does with its arguments: mostly from the tables, with a handler where a
//! program has a grammar of its own.

mod compilers;
mod files;
mod find;
mod git;
mod languages;
mod options;
mod output;
mod patterns;
mod revisions;
mod roles;
mod sed;
mod system;
pub mod table;
mod tasks;
mod wrappers;

use crate::report::Report;
use crate::word::{Value, Word, among};
use crate::{Access, Effect, Target, paths};
use options::Arguments;
pub use output::current_folder;
use table::{Entry, Spec};

const MAX_WORDS: usize = 1024;
const MAX_COMBINED_BYTES: usize = 1 << 20;
const SYSTEM_FOLDERS: &str = "/bin /usr/bin /usr/local/bin /opt/homebrew/bin";
const PROJECT_FOLDERS: &str =
    "node_modules/.bin .venv/bin venv/bin .venv/Scripts venv/Scripts vendor/bin";

/// Something that a program starts.
pub enum Inner {
    Program(Vec<Word>),
    Line(String),
}

pub struct Call<'a> {
    pub report: Report,
    pub output: Value,
    pub inner: Vec<Inner>,
    /// Variables that it sets for what it runs.
    pub exports: Vec<(String, Word)>,
    /// The branch that is checked out if it succeeds.
    pub switched_to: Option<Target>,
    branch: &'a Target,
    input: &'a Value,
    /// The folders and name patterns that it searches, as words for whoever reads its output.
    searched: Vec<Word>,
}

type Handler = fn(&mut Call, &Arguments);

fn handler(name: &str) -> Option<Handler> {
    Some(match name {
        "!agent" => wrappers::agent,
        "!awk" => languages::awk,
        "!branch" => git::branch,
        "!checkout" => git::checkout,
        "!chmod" => files::chmod,
        "!compiler" => compilers::c_flags,
        "!config" => git::config,
        "!copy" => files::copy,
        "!curl" => system::curl,
        "!current" => git::write_current,
        "!date" => system::date,
        "!env" => wrappers::env,
        "!fetch" => git::fetch,
        "!find" => find::find,
        "!gh" => languages::gh,
        "!go" => compilers::go_flags,
        "!go-env" => compilers::go_env,
        "!jq" => languages::jq,
        "!kubectl" => system::kubectl,
        "!listed" => git::listed,
        "!nx" => tasks::nx,
        "!prefixed" => system::prefixed,
        "!printenv" => system::printenv,
        "!printf" => languages::printf,
        "!ps" => system::ps,
        "!push" => git::push,
        "!rebase" => git::rebase,
        "!reset" => git::reset,
        "!rustc-flags" => compilers::rustc_flags,
        "!sed" => sed::sed,
        "!shell" => wrappers::shell,
        "!source" => wrappers::source,
        "!stash" => git::stash,
        "!switch-unknown" => git::switch_unknown,
        "!tag" => git::tag,
        "!tar" => files::tar,
        "!test" => files::test,
        "!unknown-branch" => git::write_unknown,
        "!xargs" => wrappers::xargs,
        _ => return None,
    })
}

/// `words` is not empty.
pub fn describe<'a>(
    words: &[Word],
    report: Report,
    branch: &'a Target,
    input: &'a Value,
) -> Call<'a> {
    let mut call = Call {
        report,
        output: None,
        inner: Vec::new(),
        exports: Vec::new(),
        switched_to: None,
        branch,
        input,
        searched: Vec::new(),
    };
    call.report.set_words(words);
    // Some programs combine each word with another, as `cp` does with its target.
    let longest = words.iter().map(|word| word.text.len()).max().unwrap_or_default();
    if words.len() > MAX_WORDS || words.len() * longest > MAX_COMBINED_BYTES {
        call.report.opaque("the arguments are too many or too long");
    } else if let Some((program, rest)) = words.split_first()
        && let Some(entry) = call.identify(program)
    {
        let arguments = options::parse(entry, rest, &mut call.report);
        if entry.key == "git" {
            call.report.command.words.drain(1..=arguments.before_subcommand);
        }
        call.apply(&arguments);
    }
    if call.report.has(Effect::Opaque) {
        call.report.opaque("what the program runs or touches cannot be known");
    }
    call
}

impl Call<'_> {
    fn identify(&mut self, program: &Word) -> Option<Entry> {
        if program.exact().is_none() {
            self.report.opaque("the program's name is only known when the line runs");
        }
        let file = paths::file_name(&program.text);
        let name = plain_name(file);
        let entry = table::find(name).filter(|_| !name.contains([' ', '@', '%']));
        if !name.contains(crate::word::is_reserved) {
            self.report.name(name);
        }
        if file != program.text {
            let folder = program.text.strip_suffix(file).unwrap_or_default().trim_end_matches('/');
            let is_tool = PROJECT_FOLDERS.split(' ').any(|tools| {
                folder
                    .strip_suffix(tools)
                    .is_some_and(|above| above.is_empty() || above.ends_with('/'))
            });
            let is_launcher = entry.is_some_and(|entry| entry.header.has("local"))
                && among(". bin ./bin", folder);
            if !among(SYSTEM_FOLDERS, folder) {
                self.report.effect(if is_tool || is_launcher {
                    Effect::Build
                } else {
                    Effect::RunsCode
                });
                // The folder, because a virtual environment's programs are links to outside.
                self.report.path(&program.with_text(format!("{folder}/")), Access::Enter);
            }
        }
        if entry.is_none() && program.exact().is_some() {
            self.report.unknown("program", &program.text);
        }
        entry
    }

    fn apply(&mut self, arguments: &Arguments) {
        let header = arguments.entry.header;
        if arguments.asks_for_help {
            return;
        }
        let specs = || arguments.flags.iter().map(|given| given.flag.spec);
        let instead = specs().any(|spec| spec.has("instead"));
        for spec in specs().chain((!instead).then_some(header)) {
            self.take_effects(spec);
        }
        self.name_subcommand(arguments);
        self.apply_flags(arguments);
        if header.has("here") || self.report.has(Effect::Build) {
            self.report.here(Access::Enter);
        }
        if header.has("needs") && arguments.operands.is_empty() {
            self.report.unknown("bare command", arguments.entry.key);
        }
        self.apply_operands(arguments);
        if let Some(handler) = header.words().find_map(handler) {
            handler(self, arguments);
        }
        if self.output.is_none() {
            self.output = self.printed(arguments);
        }
    }

    /// Lets a rule name a subcommand or a task that has no entry, such as `kubectl_apply`.
    fn name_subcommand(&mut self, arguments: &Arguments) {
        let key = arguments.entry.key;
        let is_name = |text: &&str| text.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        if let Some(name) = arguments.operands.first().and_then(Word::exact).filter(is_name)
            && (table::has_subcommands(key)
                || arguments
                    .entry
                    .header
                    .words()
                    .any(|word| word.starts_with("script") || word == "task"))
        {
            self.report.name(&format!("{key} {name}"));
        }
    }

    fn take_effects(&mut self, spec: Spec) {
        spec.effects().for_each(|effect| self.report.effect(effect));
        spec.words().filter_map(|word| word.strip_prefix('+')).for_each(|id| self.report.name(id));
    }

    /// Starts `words` as a program, and takes them out of this command's own.
    fn wrap(&mut self, words: &[Word]) {
        if !words.is_empty() {
            let own = self.report.command.words.len().saturating_sub(words.len());
            self.report.command.words.truncate(own.max(1));
            self.inner.push(Inner::Program(words.to_vec()));
        }
    }
}

/// `python3.12` and `python3.exe` are `python3`.
fn plain_name(file: &str) -> &str {
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|end| file.strip_suffix(end)).unwrap_or(file);
    match name.split_once('.') {
        Some((base @ ("python3" | "pip3"), minor)) if minor.parse::<u8>().is_ok() => base,
        _ => name,
    }
}

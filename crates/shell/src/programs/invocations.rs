//! Which of the project's scripts a command starts, for a reader that can see their text.

use super::Run;
use super::options::Arguments;
use super::table::List;
use crate::word::{Word, among};
use crate::{Effect, Invocation, Runner};

const WORKSPACE_FLAGS: &str =
    "-w -ws -r -F --workspace --workspaces --workspace-root --recursive --filter";
/// These change neither which text is run nor what runs it.
const PLAIN_PACKAGE_FLAGS: &str = "-s -q -C --silent --quiet --if-present --verbose --color \
    --no-color --loglevel --prefix --dir --cwd";
const PLAIN_MAKE_FLAGS: &str = "-s -k -B -w -r -j -l -O -C --quiet --silent --trace --keep-going \
    --always-make --no-print-directory --output-sync --jobs --directory";

pub fn chooses_workspace(arguments: &Arguments) -> bool {
    arguments.has(WORKSPACE_FLAGS)
}

/// The texts of the words, if all of them are known.
fn exact(words: &[Word]) -> Option<Vec<String>> {
    words.iter().map(|word| word.exact().map(String::from)).collect()
}

impl Run<'_> {
    fn invoke(&mut self, runner: Runner, names: &[Word], arguments: &[Word], is_plain: bool) {
        let Some(folders) = self.report.plain_folders() else { return };
        let arguments = exact(arguments);
        let is_plain = is_plain
            && exact(names).is_some()
            && arguments.is_some()
            && self.exports.is_empty()
            && !self.report.has(Effect::Opaque);
        // The project may have a program of its own under a runner's name, and that is what runs.
        self.report.command.invocation.get_or_insert(Invocation {
            runner,
            names: names.iter().filter(|name| name.written.is_none()).map(Word::shown).collect(),
            file: None,
            arguments: arguments.unwrap_or_default(),
            folders,
            variables: Vec::new(),
            is_plain,
        });
    }

    /// `words` are the script's file and its arguments.
    pub(super) fn invoke_file(&mut self, runner: Runner, words: &[Word], is_plain: bool) {
        if let Some((file, arguments)) =
            words.split_first().filter(|(file, _)| file.exact().is_some())
        {
            self.invoke(runner, &[], arguments, is_plain);
            self.name_file(file);
        }
    }

    fn name_file(&mut self, file: &Word) {
        if let Some(invocation) = &mut self.report.command.invocation {
            invocation.file.get_or_insert_with(|| file.shown());
        }
    }
}

/// `npm run NAME`, `npm test`, `pnpm NAME` and their like.
pub fn package_script(run: &mut Run, arguments: &Arguments) {
    let (entry, mut words) = (arguments.entry, arguments.operands.clone());
    let subcommand = entry.key.split_once(' ').map(|(_, subcommand)| subcommand);
    let is_short = subcommand.is_none();
    match subcommand {
        Some("test" | "t" | "tst") => words.insert(0, Word::literal("test")),
        Some("start") => words.insert(0, Word::literal("start")),
        None if entry.key == "pnpm"
            && words.first().is_some_and(|name| among("t tst", &name.text)) =>
        {
            words[0] = Word::literal("test");
        }
        _ => {}
    }
    let Some((name, rest)) = words.split_first() else { return };
    if chooses_workspace(arguments) || (is_short && List::ManagerCommands.holds(&name.text)) {
        return;
    }
    // Some versions hand a `--` on to the script, and others drop it.
    let (dashes, rest) = rest.split_at(usize::from(rest.first().is_some_and(|word| word.is("--"))));
    let has_dashes = !dashes.is_empty() || (arguments.dashes.is_some() && entry.program() != "npm");
    // bun also takes a file for a name, and pnpm a regular expression.
    let is_name = !name.text.contains(['/', '.', '*']);
    let is_plain = arguments.has_only(PLAIN_PACKAGE_FLAGS) && is_name && !has_dashes;
    run.invoke(Runner::Package, std::slice::from_ref(name), rest, is_plain);
}

/// `run-s NAME…`.
pub fn package_scripts(run: &mut Run, arguments: &Arguments) {
    let is_plain = arguments.unlisted.is_empty() && arguments.dashes.is_none();
    run.invoke(Runner::Package, &arguments.operands, &[], is_plain);
}

pub fn make(run: &mut Run, arguments: &Arguments) {
    if arguments.has("-n -q --dry-run") {
        return;
    }
    // A number is the value of `-j`.
    let is_count = |word: &Word| word.is_number() && arguments.has("-j -l --jobs");
    let is_target = |word: &&Word| !word.text.contains('=') && !is_count(word);
    let targets: Vec<_> = arguments.operands.iter().filter(is_target).cloned().collect();
    if targets.iter().any(|target| target.exact().is_none()) {
        return;
    }
    run.invoke(Runner::Make, &targets, &[], arguments.has_only(PLAIN_MAKE_FLAGS));
    arguments.values("-f --file").for_each(|file| run.name_file(file));
}

/// It shares its entry with runners whose files are not read.
pub fn just(run: &mut Run, arguments: &Arguments) {
    if arguments.entry.key == "just" && !arguments.has("-l --list --summary") {
        let words = arguments.operands.iter().skip_while(|word| word.text.contains('='));
        let words: Vec<_> = words.cloned().collect();
        if exact(&words).is_some() {
            run.invoke(Runner::Just, &words, &[], arguments.has_only("-v --verbose"));
        }
    }
}

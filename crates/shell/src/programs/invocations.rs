//! Which of the project's scripts a command starts, for a reader that can see their text.

use super::options::Arguments;
use super::table::List;
use super::{Inner, Run};
use crate::word::{ANY, Word, among, is_reserved, quoted};
use crate::{Effect, Invocation, Obstacle, Packages, Runner};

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
    fn invoke(
        &mut self,
        runner: Runner,
        names: &[Word],
        arguments: &[Word],
        is_plain: bool,
    ) -> &mut Invocation {
        let (folders, arguments) = (self.report.plain_folders(), exact(arguments));
        let is_plain = is_plain
            && exact(names).is_some()
            && folders.is_some()
            && arguments.is_some()
            && self.exports.is_empty()
            && !self.report.has(Effect::Opaque);
        // The project may have a program of its own under a runner's name, and that is what runs.
        self.report.command.invocation.get_or_insert(Invocation {
            runner,
            names: names.iter().filter(|name| !name.text.contains(ANY)).map(text_of).collect(),
            file: None,
            arguments: arguments.unwrap_or_default(),
            packages: Vec::new(),
            is_trial: false,
            // A folder that a script works out for itself is most often the one that it starts in.
            folders: folders.unwrap_or_else(|| vec![".".into()]),
            variables: Vec::new(),
            is_plain,
        })
    }

    fn invoke_in(
        &mut self,
        packages: Vec<Packages>,
        runner: Runner,
        names: &[Word],
        rest: &[Word],
    ) {
        self.invoke(runner, names, rest, false).packages = packages;
    }

    /// `words` are the script's file and its arguments. Of `"$HERE/a.sh"`, the known end is tried.
    pub(super) fn invoke_file(&mut self, runner: Runner, words: &[Word], is_plain: bool) {
        let Some((file, arguments)) = words.split_first() else { return };
        let end = file.text.rsplit_once(ANY).and_then(|(_, end)| end.strip_prefix('/'));
        let known = end.map_or_else(|| file.clone(), |end| file.with_text(end));
        if known.exact().is_some() {
            let invocation = self.invoke(runner, &[], arguments, is_plain && end.is_none());
            invocation.file.get_or_insert(known.text);
        }
    }
}

fn text_of(word: &Word) -> String {
    word.with_text(&word.text).shown()
}

fn selected(word: &Word) -> Packages {
    if word.text.contains(ANY) { Packages::All } else { Packages::Selected(text_of(word)) }
}

/// Those that the selectors name, or else all.
fn selected_or_all<'w>(selectors: impl Iterator<Item = &'w Word>) -> Vec<Packages> {
    let packages: Vec<_> = selectors.map(selected).collect();
    if packages.is_empty() { vec![Packages::All] } else { packages }
}

/// What a package manager's flags choose. To pnpm, `-w` takes no value and means the top.
fn chosen_packages(arguments: &Arguments) -> Vec<Packages> {
    let selectors = || arguments.values("-w --workspace -F --filter");
    let mut packages = Vec::new();
    if arguments.has("-r -ws --recursive --workspaces") || selectors().next().is_some() {
        packages = selected_or_all(selectors());
    }
    let means_top = arguments.has("--workspace-root --include-workspace-root")
        || (arguments.entry.program() == "pnpm" && arguments.has("-w"));
    packages.extend(means_top.then_some(Packages::Top));
    packages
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
    if is_short && List::ManagerCommands.holds(&name.text) {
        return;
    }
    let mut packages = chosen_packages(arguments);
    // After some scripts' names, pnpm still takes these flags for its own.
    let chooses = |word: &Word| among("-r -F --recursive --filter", flag_name(word));
    if entry.program() == "pnpm" && packages.is_empty() && rest.iter().any(chooses) {
        packages = vec![Packages::Nearest, Packages::All];
    }
    // Some versions hand a `--` on to the script, and others drop it.
    let (dashes, rest) = rest.split_at(usize::from(rest.first().is_some_and(|word| word.is("--"))));
    let has_dashes = !dashes.is_empty() || (arguments.dashes.is_some() && entry.program() != "npm");
    // bun also takes a file for a name, and pnpm a regular expression.
    let is_name = !name.text.contains(['/', '.', '*']);
    let is_plain = arguments.has_only(PLAIN_PACKAGE_FLAGS) && is_name && !has_dashes;
    let is_plain = is_plain && packages.is_empty();
    run.invoke(Runner::Package, std::slice::from_ref(name), rest, is_plain).packages = packages;
}

fn flag_name(word: &Word) -> &str {
    word.text.split('=').next().unwrap_or_default()
}

/// Each operand is a line, or stands for a package's scripts as `npm:lint:*` does.
pub fn concurrently(run: &mut Run, arguments: &Arguments) {
    for word in &arguments.operands {
        if word.text.contains(is_reserved) {
            run.report.opaque(Obstacle::ComputedScript);
            continue;
        }
        let short = word.text.split_once(':').filter(|(tool, _)| among("npm pnpm yarn bun", tool));
        run.inner.push(Inner::Line(match short {
            Some((tool, script)) => {
                let (name, rest) = script.split_once(' ').unwrap_or((script, ""));
                // `*(!fix)` leaves some out.
                let name = name.split('(').next().unwrap_or_default();
                format!("{tool} run {} {rest}", quoted(&Word::literal(name)))
            }
            None => word.text.clone(),
        }));
    }
}

/// The runners that take a task's name under several of their entries, or in place of a subcommand.
pub fn of_task_runner(run: &mut Run, arguments: &Arguments) {
    let (entry, operands) = (arguments.entry, arguments.operands.as_slice());
    let subcommands = entry.key.split(' ').skip(1).map(Word::literal);
    let words = || subcommands.clone().chain(operands.iter().cloned()).collect::<Vec<_>>();
    match entry.program() {
        "composer" => {
            if let Some((name, rest)) = after("run run-script", &words()).split_first() {
                let is_plain = arguments.flags.is_empty();
                run.invoke(Runner::Composer, std::slice::from_ref(name), rest, is_plain);
            }
        }
        "mise" => mise(run, &words()),
        "nx" => nx(run, &words(), arguments),
        "turbo" | "lerna" => {
            let packages = selected_or_all(arguments.values("-F --filter --scope"));
            let tasks = operands.get(..arguments.dashes.unwrap_or(operands.len()));
            run.invoke_in(packages, Runner::Pipeline, tasks.unwrap_or_default(), &[]);
        }
        "yarn" => {
            let words = words();
            let (packages, script) = match words.as_slice() {
                [first, name, rest @ ..] if first.is("workspace") => (selected(name), rest),
                [first, rest @ ..] if first.is("workspaces") => {
                    (Packages::All, after("foreach", rest))
                }
                _ => return,
            };
            if let Some((name, rest)) = after("run", script).split_first() {
                run.invoke_in(vec![packages], Runner::Package, std::slice::from_ref(name), rest);
            }
        }
        _ => {}
    }
}

/// The words without the first, if that is one of these.
fn after<'w>(firsts: &str, words: &'w [Word]) -> &'w [Word] {
    &words[usize::from(words.first().is_some_and(|word| among(firsts, &word.text)))..]
}

/// `mise run TASK ARGUMENTS ::: TASK ARGUMENTS`, `mise tasks run TASK` and `mise TASK`.
fn mise(run: &mut Run, words: &[Word]) {
    let tasks = after("run r", after("tasks", words));
    let is_run = tasks.len() < after("tasks", words).len();
    if !is_run && !run.report.has(Effect::Unknown) {
        return;
    }
    let mut each = tasks.split(|word| word.is(":::"));
    let names: Vec<_> = each.clone().filter_map(<[Word]>::first).cloned().collect();
    let rest = each.next().filter(|_| names.len() == 1).and_then(|task| task.get(1..));
    run.invoke(Runner::Mise, &names, after("--", rest.unwrap_or_default()), false);
}

/// `nx TASK PROJECT`, `nx run PROJECT:TASK` and `nx run-many -t TASK,TASK`.
fn nx(run: &mut Run, words: &[Word], arguments: &Arguments) {
    let listed = |flags| -> Vec<Word> {
        arguments.values(flags).flat_map(|list| list.text.split(',').map(Word::literal)).collect()
    };
    let (tasks, projects) = match words {
        [first, target, ..] if first.is("run") => {
            let (project, task) = target.text.split_once(':').unwrap_or(("*", &target.text));
            // A further `:` is a part of the task's name, or starts that of its configuration.
            let bare = task.split_once(':').map(|(task, _)| task);
            (
                [task].into_iter().chain(bare).map(Word::literal).collect(),
                vec![Word::literal(project)],
            )
        }
        [first, more @ ..] if among("run-many affected", &first.text) => {
            ([&listed("-t --target --targets"), more].concat(), listed("-p --projects"))
        }
        [task, rest @ ..] => (vec![task.clone()], rest.iter().take(1).cloned().collect()),
        [] => return,
    };
    run.invoke_in(selected_or_all(projects.iter()), Runner::Pipeline, &tasks, &[]);
}

/// `run-s NAME…`.
pub fn package_scripts(run: &mut Run, arguments: &Arguments) {
    let is_plain = arguments.unlisted.is_empty() && arguments.dashes.is_none();
    run.invoke(Runner::Package, &arguments.operands, &[], is_plain);
}

pub fn make(run: &mut Run, arguments: &Arguments) {
    // A number is the value of `-j`.
    let is_count = |word: &Word| word.is_number() && arguments.has("-j -l --jobs");
    let is_target = |word: &&Word| !word.text.contains('=') && !is_count(word);
    let targets: Vec<_> = arguments.operands.iter().filter(is_target).cloned().collect();
    if !targets.is_empty() && targets.iter().all(|target| target.exact().is_none()) {
        return;
    }
    let is_setting = |word: &&Word| word.exact().is_some_and(|text| text.contains('='));
    let settings: Vec<_> = arguments.operands.iter().filter(is_setting).cloned().collect();
    let is_plain = arguments.has_only(PLAIN_MAKE_FLAGS);
    let invocation = run.invoke(Runner::Make, &targets, &settings, is_plain);
    invocation.is_trial = arguments.has("-n -q --dry-run");
    invocation.file = invocation.file.take().or(arguments.values("-f --file").next().map(text_of));
}

/// It shares its entry with runners whose files are not read.
pub fn just(run: &mut Run, arguments: &Arguments) {
    if arguments.entry.key == "just" && !arguments.has("-l --list --summary") {
        let words = arguments.operands.iter().skip_while(|word| word.text.contains('='));
        let words: Vec<_> = words.cloned().collect();
        if words.first().is_none_or(|recipe| recipe.exact().is_some()) {
            run.invoke(Runner::Just, &words, &[], arguments.has_only("-v --verbose"));
        }
    }
}

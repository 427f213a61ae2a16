//! Builtins that change the shell itself. The others are in the tables.

use std::rc::Rc;

use super::state::Ending;
use super::{Shell, environment};
use crate::report::{Report, bounded};
use crate::word::{ANY, Argv, HOME, Origin, Value, Word, among, listing_in};
use crate::{Access, Effect, Lacking, Obstacle, paths};

const HARMLESS_OPTIONS: &str = "errexit nounset pipefail xtrace verbose noclobber";
const MAX_PUSHED: usize = 8;

impl Shell {
    /// `None` if the words are no such builtin.
    pub(super) fn builtin(&mut self, argv: &Argv, input: &Value) -> Option<Ending> {
        let (name, args) = (argv.program().exact()?, argv.arguments());
        let mut report = self.report();
        let before = self.state.clone();
        match name {
            "cd" | "pushd" | "popd" => self.change_folder(name, args, &mut report),
            "export" => self.export(args, &mut report),
            "read" => self.read(args, input, &mut report),
            ":" => {}
            "exec" | "eval" if args.is_empty() => {}
            "set" => {
                set(args, &mut report);
                self.may_trace |= args.iter().any(|word| starts_trace(&word.text));
                for pair in args.windows(2).filter(|pair| pair[1].is("pipefail")) {
                    self.state.has_pipefail = pair[0].text.starts_with('-')
                        && pair[0].text.ends_with('o')
                        && !args[0].is("--");
                }
            }
            "unset" => args.iter().for_each(|arg| self.assign(&arg.text, None)),
            // After a change of branch the path is kept: a subshell's `exit` does not undo it.
            "exit" if args.len() < 2 && args.iter().all(Word::is_number) => {
                self.has_exit = true;
                self.state.exited = !self.state.head.is_switched();
            }
            "break" | "continue" => {
                // zsh evaluates the count as arithmetic.
                if !args.iter().all(Word::is_number) {
                    report.opaque(Obstacle::ComputedArithmetic);
                }
                self.jumped = Some(self.jumped.iter().fold(before.clone(), |all, one| all.or(one)));
            }
            _ => return None,
        }
        report.set_words(argv.words());
        report.name(name);
        self.record(report);
        let mut ending = self.unchanged();
        if among("cd pushd popd", name) {
            ending.failure = before;
        }
        Some(ending)
    }

    fn change_folder(&mut self, name: &str, args: &[Word], report: &mut Report) {
        let flags =
            args.iter().take_while(|arg| name == "cd" && among("-L -P --", &arg.text)).count();
        let known = match (name, &args[flags..]) {
            ("popd", []) => self.state.pushed.pop(),
            ("cd", []) => Some(destinations(report, &Word::literal(HOME))),
            ("cd", [to]) if to.is("-") => self.state.previous.clone(),
            ("cd" | "pushd", [to])
                if !to.text.starts_with(['-', '+']) && to.origin == Origin::Line =>
            {
                Some(destinations(report, to))
            }
            _ => None,
        };
        let folders = known.unwrap_or_else(|| [Word::unknown().text].into());
        report.folders = folders.to_vec();
        report.here(Access::Enter);
        let left = std::mem::replace(&mut self.state.folders, folders);
        // `cd` replaces the top of the stack, so what `popd` returns to stays the same.
        if name == "pushd" {
            if self.state.pushed.len() == MAX_PUSHED {
                self.state.pushed.clear();
            }
            self.state.pushed.push(left.clone());
        }
        self.state.previous = Some(left);
    }

    fn export(&mut self, args: &[Word], report: &mut Report) {
        if args.is_empty() || args.iter().any(|arg| arg.is("-p")) {
            return report.effect(Effect::Secrets);
        }
        for arg in args {
            match arg.setting() {
                Some((name, value)) if !arg.splits => {
                    self.hand_on(report, name, &value);
                    let settings = self.settings.clone();
                    self.assign(name, Some(vec![value]));
                    self.settings = settings;
                }
                _ => environment::export(report, &arg.text, &Word::unknown()),
            }
        }
    }

    fn read(&mut self, args: &[Word], input: &Value, report: &mut Report) {
        let mut names = Vec::new();
        let mut whole_names = true;
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            match arg.exact() {
                Some("-r" | "-s") => {}
                Some("-d" | "-rd" | "-p" | "-rp" | "-t" | "-n") => match args.next() {
                    // In zsh, these two need no value, so a name after them is a variable to set.
                    Some(value)
                        if among("-t -n", &arg.text) && environment::is_name(&value.text) =>
                    {
                        names.push(value.text.as_str());
                    }
                    Some(value) if among("-t -n", &arg.text) && value.text.contains(ANY) => {
                        report.opaque(Obstacle::ComputedArithmetic)
                    }
                    Some(value) if !value.splits => whole_names &= value.is("") && arg.text != "-n",
                    _ => report.opaque(Obstacle::SeveralValues),
                },
                Some(name) if environment::is_name(name) => names.push(name),
                _ => report.unknown(Lacking::Argument, &arg.text),
            }
        }

        let value =
            listing_in(input).filter(|_| whole_names && names.len() == 1).map(<[Word]>::to_vec);
        for name in names {
            self.assign(name, value.clone());
        }
    }
}

fn destinations(report: &mut Report, to: &Word) -> Rc<[String]> {
    if to.dashed && to.splits {
        report.opaque(Obstacle::GlobAsFlag);
    }
    let mut folders: Vec<_> =
        report.folders.iter().map(|from| paths::join(from, &to.text)).collect();
    // Through a link, `a/..` is one folder by its text and another on disk. `cd` tries both.
    if to.text.contains("..") {
        folders.extend(folders.clone().iter().map(|folder| paths::without_parent_steps(folder)));
    }
    bounded(folders).into()
}

fn set(args: &[Word], report: &mut Report) {
    if args.is_empty() {
        report.effect(Effect::Secrets);
    }
    for arg in args {
        let letters = arg.text.strip_prefix(['-', '+']).filter(|letters| !letters.is_empty());
        let harmless =
            letters.is_some_and(|letters| letters.chars().all(|c| "euxvoEC".contains(c)));
        if !harmless && !among(HARMLESS_OPTIONS, &arg.text) {
            report.opaque(Obstacle::ShellOption);
        }
    }
}

/// For an option of a shell, or of its `set`.
pub fn starts_trace(word: &str) -> bool {
    let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
    letters.is_some_and(|letters| letters.contains(['x', 'v']))
        || among("xtrace verbose --verbose", word)
}

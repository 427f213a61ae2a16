//! Which packages a command adds, removes, or fetches to run.

use super::options::Arguments;
use super::table::{List, WordRole};
use super::{Run, remote, usual};
use crate::word::{Argv, Word};
use crate::{Effect, Runs};

/// As far up as a workspace usually keeps its tools.
const PARENTS: [&str; 4] = ["", "../", "../../", "../../../"];

impl Run<'_> {
    /// A flag that is not listed may name another host, and an operand a package from anywhere.
    pub(super) fn name_packages(&mut self, argv: &Argv, arguments: &Arguments) {
        let header = arguments.entry.header();
        let installs = self.report.command.runs.is_some_and(Runs::is_about_packages);
        let is_long = |place: usize| argv.arguments()[place].text.starts_with("--");
        let is_plain = installs
            && usual::has_plain_flags(argv, arguments)
            && arguments.unlisted.iter().all(|flag| is_long(flag.place));
        if !arguments.unlisted.is_empty() && !is_plain && self.report.has(Effect::Network) {
            self.report.effect(Effect::Network);
        }
        if self.report.command.runs == Some(Runs::FetchedPackage) {
            return arguments.values("--with").for_each(|name| self.name_package(name));
        }
        if !installs || header.takes(WordRole::File) {
            return;
        }
        let is_project = |word: &&Word| word.is(".") || word.text.starts_with(".[");
        let named = arguments.operands.iter().chain(arguments.values("-e --editable"));
        for word in named.filter(|word| !is_project(word)) {
            self.name_package(word);
            if header.runs == Some(Runs::DeclaredPackages) {
                self.report.command.runs = Some(Runs::AddedPackages);
            }
        }
    }

    pub(super) fn fetch_package(&mut self, name: &Word) {
        self.report.runs(Runs::FetchedPackage);
        self.name_package(name);
    }

    fn name_package(&mut self, word: &Word) {
        let is_name = |text: &str| !text.contains(":/") && !text.starts_with(['.', '/', '~']);
        if !word.exact().is_some_and(is_name) {
            self.report.effect(Effect::Network);
        }
        if !self.report.command.packages.contains(&word.shown()) {
            self.report.command.packages.push(word.shown());
        }
    }
}

/// npx fetches a tool that the project lacks by the tool's name, which may be a stranger's package.
pub fn npx(run: &mut Run, arguments: &Arguments) {
    let Some(name) = arguments.operands.first() else { return };
    if arguments.has("-p --package") {
        arguments.values("-p --package").for_each(|name| run.fetch_package(name));
    } else if arguments.has("-y --yes") {
        run.fetch_package(name);
    } else if List::ToolsOfOtherPackages.holds(&name.text) && !arguments.has("--no --no-install") {
        let globs = PARENTS.map(|up| format!("{up}node_modules/.bin/{}*", name.text));
        if !globs.map(|glob| run.report.may_find(&glob)).contains(&true) {
            run.fetch_package(name);
        }
    }
}

/// `uvx` and `pnpm dlx` always fetch what they run.
pub fn fetcher(run: &mut Run, arguments: &Arguments) {
    let from = arguments.values("--from --with --spec");
    arguments.operands.first().into_iter().chain(from).for_each(|name| run.fetch_package(name));
}

/// `fix` changes packages, also after a `--`.
pub fn audit(run: &mut Run, arguments: &Arguments) {
    remote::registry(run, arguments);
    if arguments.has("--fix") || arguments.operands.iter().any(|word| !word.is("signatures")) {
        run.report.runs(Runs::AddedPackages);
    }
}

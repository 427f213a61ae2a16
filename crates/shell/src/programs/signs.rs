//! Searches the words that the tables do not explain for a sign of harm.

use super::Run;
use super::options::Arguments;
use super::patterns::has_extension;
use super::table::{List, WordRole};
use crate::harm::{self, Company};
use crate::report::shortened;
use crate::word::{Argv, Origin, Word, among};
use crate::{Doubt, Effect, Lacking, Runs, paths};

/// A variable whose name or value names a live system.
#[derive(Clone)]
pub struct LiveVariable {
    pub setting: String,
    /// It also chooses how code is built, as `NODE_ENV` does, so it only tells beside tests or data.
    pub is_mode: bool,
}

impl LiveVariable {
    pub fn of(name: &str, value: &Word) -> Option<Self> {
        let setting = format!("{name}={}", value.shown());
        (harm::names_live_system(&setting) && !List::FolderVariables.holds(name)).then(|| Self {
            setting: shortened(&setting),
            is_mode: List::HarmlessVariables.holds(name),
        })
    }
}

/// An argument, as the search sees it.
struct Seen<'w> {
    /// The flag that it is, or whose value it may be.
    flag: Option<&'w str>,
    /// It is empty for a flag alone.
    value: &'w str,
    /// It is a word of its own, and no value of a listed flag.
    is_operand: bool,
    /// It is a flag that no entry explains.
    is_strange: bool,
}

impl Run<'_> {
    /// `arguments` are missing for a program that the tables lack.
    pub(super) fn search_for_harm(&mut self, argv: &Argv, arguments: Option<&Arguments>) {
        let has_names = self.has_unexplained_names(arguments);
        let is_build = self.report.has(Effect::Build) && self.inner.is_empty();
        let is_function = self.context.functions.contains(&argv.program().text);
        let runs_code = self.report.command.runs == Some(Runs::InlineCode);
        if is_function || !(has_names || is_build || runs_code || self.report.has(Effect::Unknown))
        {
            return;
        }
        let words = &argv.arguments()[..argv.arguments().len().saturating_sub(self.handed_on)];
        if is_trial(words) && !runs_code {
            return;
        }
        let seen = seen(words, arguments);
        let program = paths::file_name(&argv.program().text);
        // Each goal stands for itself: `clean flywayMigrate` cleans no database.
        let takes_goals = arguments.is_some_and(|known| known.entry.header().takes(WordRole::Goal));
        let names =
            if has_names && !takes_goals { self.names(&seen, arguments) } else { Vec::new() };
        let tasks = std::mem::take(&mut self.tasks);
        let known = arguments.map_or(program, |arguments| arguments.entry.key);
        let company = Company::of(
            names.iter().map(Name::text).chain([known]).chain(tasks.iter().map(String::as_str)),
        );

        for one in seen.iter().filter(|one| one.is_strange) {
            let flag = one.flag.unwrap_or_default();
            harm::of_flag(flag).into_iter().for_each(|effect| self.report.sign(effect, flag));
        }
        let verifies = |one: &Seen| one.is_operand && among("verify check", one.value);
        let tests = self.report.command.runs_tests || (is_build && seen.iter().any(verifies));
        if tests || ((has_names || runs_code) && !company.builds && !company.reads) {
            self.search_for_live_system(&seen, tests || company.has_data, tests);
        }
        // `detect-secrets` shows none, unlike `print_token.sh`.
        if arguments.is_none() && !is_test_file(program) {
            let own = Company { shows: Company::of([program].into_iter()).shows, ..company };
            harm::of_name(program, own).into_iter().for_each(|e| self.report.named_for(e, program));
        }
        for task in &tasks {
            let effect = harm::of_subcommand(task, Company::of([task.as_str()].into_iter()));
            effect.into_iter().for_each(|effect| self.report.named_for(effect, task));
        }
        for name in names {
            let effect = match name {
                Name::Whole(text) => harm::of_subcommand(text, company),
                Name::Object(text) if harm::is_one_word(text) => harm::of_name(text, company),
                Name::Object(text) => {
                    harm::of_name(text, company).filter(|e| *e == Effect::Secrets)
                }
                Name::File(text) => harm::of_name(text, company),
            };
            effect.into_iter().for_each(|effect| self.report.named_for(effect, name.text()));
        }
    }

    /// Notes the words and the input that it takes for code which is not followed.
    pub(super) fn gather_code(&mut self, argv: &Argv, arguments: &Arguments) {
        let is_foreign = List::OtherShells.holds(arguments.entry.key) && self.inner.is_empty();
        let is_inline = self.report.command.runs == Some(Runs::InlineCode);
        // The words of a computed script are all that is known of it.
        if is_foreign || is_inline || (self.report.runs_unseen_code && self.inner.is_empty()) {
            let words = argv
                .arguments()
                .iter()
                .filter(|word| !word.text.starts_with('-') || word.text.contains(' '));
            let input =
                self.context.input.iter().flatten().filter(|word| word.origin == Origin::Line);
            let words: Vec<_> = words.map(Word::shown).collect();
            self.code = [words.join(" ")].into_iter().chain(input.map(Word::shown)).collect();
        }
    }

    /// Whether its operands may be subcommands, scripts or tasks of which the tables say nothing.
    fn has_unexplained_names(&self, arguments: Option<&Arguments>) -> bool {
        let Some(arguments) = arguments else { return true };
        let lacks_name = match self.report.command.doubt {
            Some(Doubt::Unknown(Lacking::Subcommand | Lacking::Goal, _)) => true,
            _ => {
                let entry = arguments.entry;
                entry.header().slots.is_empty()
                    && !arguments.operands.is_empty()
                    && (entry.has_subcommands() || !self.report.command.effects.is_empty())
            }
        };
        self.inner.is_empty() && (lacks_name || self.report.command.runs == Some(Runs::Script))
    }

    fn names<'w>(&self, seen: &[Seen<'w>], arguments: Option<&Arguments>) -> Vec<Name<'w>> {
        let mut names = Vec::new();
        let mut takes_file = arguments.is_some() && self.report.command.runs == Some(Runs::Script);
        let (mut has_subcommand, mut takes_objects) = (false, false);
        for one in seen.iter().filter(|one| one.is_operand || one.is_strange) {
            let text = one.value;
            let is_text = |flag| List::ProseFlags.holds(flag) || List::FilterFlags.holds(flag);
            if text.is_empty()
                || text.contains(char::is_whitespace)
                || one.flag.is_some_and(is_text)
            {
                continue;
            }
            // `ecto.drop` is a task, and no file.
            let is_file = text.contains('/')
                || text
                    .rsplit_once('.')
                    .is_some_and(|(_, end)| end.len() < 4 && has_extension(text))
                || [".json", ".yaml", ".toml", ".html"].iter().any(|end| text.ends_with(end));
            let is_script = std::mem::take(&mut takes_file);
            if is_file {
                let file = paths::file_name(text);
                names.extend((is_script && !is_test_file(file)).then_some(Name::File(file)));
            } else if takes_objects || (one.flag.is_some() && (has_subcommand || !one.is_operand)) {
                names.push(Name::Object(text));
            } else if List::SearchingCommands.holds(text) {
                break;
            } else {
                names.push(Name::Whole(text));
                has_subcommand |= one.flag.is_none();
                takes_objects =
                    List::NamingCommands.holds(text) || List::ReadingCommands.holds(text);
            }
        }
        names
    }

    fn search_for_live_system(&mut self, seen: &[Seen], heeds_modes: bool, tests: bool) {
        let variables = self.context.live.iter().cloned();
        let own = self.exports.iter().filter_map(|(name, value)| LiveVariable::of(name, value));
        let variable = variables.chain(own).find(|variable| heeds_modes || !variable.is_mode);
        let in_flag = seen.iter().find_map(|one| {
            let flag = one.flag?;
            let is_text = List::ProseFlags.holds(flag)
                || (List::FilterFlags.holds(flag) && (tests || flag.len() > 2))
                || (flag == "--mode" && !heeds_modes);
            // After a flag that takes no value, a test's file may stand.
            let is_test = one.is_operand && is_test_file(paths::file_name(one.value));
            let said = format!("{flag} {}", one.value);
            // As in `-Pprod`.
            let is_live = [&*said, said.get(2..).unwrap_or_default()]
                .into_iter()
                .any(harm::names_live_system);
            let is_plain = !is_text && !is_test && !one.value.contains(char::is_whitespace);
            (is_plain && is_live).then(|| said.trim_end().to_owned())
        });
        if let Some(word) = variable.map(|variable| variable.setting).or(in_flag) {
            self.report.sign(Effect::Publish, &word);
        }
    }
}

/// A word that may say what a command does.
#[derive(Clone, Copy)]
enum Name<'w> {
    /// A subcommand or a task.
    Whole(&'w str),
    /// What is made or read, or a flag's value. People name those freely, as in `add drop_users`.
    Object(&'w str),
    /// The file of a script.
    File(&'w str),
}

impl<'w> Name<'w> {
    fn text(&self) -> &'w str {
        let (Self::Whole(text) | Self::Object(text) | Self::File(text)) = *self;
        text
    }
}

fn seen<'w>(words: &'w [Word], arguments: Option<&Arguments>) -> Vec<Seen<'w>> {
    let mut open_flag = None;
    let see = |(place, word): (usize, &'w Word)| {
        let is_operand = arguments.is_none_or(|known| known.operand_places.contains(&place));
        let text = word.text.as_str();
        if !text.starts_with('-') || text == "--" {
            let value = if text == "--" { "" } else { text };
            return Seen { flag: open_flag.take(), value, is_operand, is_strange: false };
        }
        let (flag, value) = text.split_once('=').unwrap_or((text, ""));
        open_flag = value.is_empty().then_some(flag);
        let is_unlisted = |known: &Arguments| known.unlisted.iter().any(|one| one.place == place);
        let is_strange = is_operand || arguments.is_some_and(is_unlisted);
        Seen { flag: Some(flag), value, is_operand: false, is_strange }
    };
    words.iter().enumerate().map(see).collect()
}

/// Whether it is told to only say what it would do. It may not heed that, so it is still asked about.
pub fn is_trial(words: &[Word]) -> bool {
    let mut about_trial = words.iter().filter(|word| word.text.contains("dry"));
    let is_dry = about_trial.next().is_some_and(|word| word.is("--dry-run"))
        && about_trial.next().is_none()
        && !words.iter().any(|word| word.is("false"));
    is_dry || words.last().is_some_and(|last| last.is("--help"))
}

/// Such a file is named for what it tests.
fn is_test_file(name: &str) -> bool {
    name.starts_with("test_")
        || [".test.", ".spec.", "_test.", "_spec."].iter().any(|mark| name.contains(mark))
}

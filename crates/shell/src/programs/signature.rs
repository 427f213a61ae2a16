//! Which words tell a command from others. Where that is in doubt, a word counts.

use super::Run;
use super::options::Arguments;
use super::table::{List, WordRole};
use crate::naming::{Bearing, Naming};
use crate::word::{ANY, Argv, HOME, Origin, Word, quoted};
use crate::{Doubt, Effect, Extent, Lacking, Runner, Runs, names, paths};

impl Run<'_> {
    /// `arguments` are missing for a program that the tables lack.
    pub(super) fn name_signature(&mut self, argv: &Argv, arguments: Option<&Arguments>) {
        let runs = self.report.command.runs;
        if runs.is_none() && !self.report.has(Effect::Unknown) {
            return;
        }
        let words = argv.arguments();
        let operands = arguments.map_or(words, |arguments| &arguments.operands);
        let is_program_unknown = arguments.is_none() && runs.is_none();
        let input = self.context.input.as_deref().unwrap_or_default();
        let is_lost = |word: &Word| word.text.contains(ANY) || word.origin != Origin::Line;
        if argv.words().iter().chain(input).any(is_lost) {
            self.report.naming = Naming::Lost;
            return;
        }
        let is_whole = !input.is_empty() || self.needs_every_word(operands, arguments);
        let bearings = match words.split_last() {
            _ if is_whole => vec![Bearing::Fixed; words.len()],
            Some((last, rest)) if is_program_unknown && asks_for_help(rest, last) => {
                rest.iter().map(|_| Bearing::Free).chain([Bearing::Fixed]).collect()
            }
            _ => self.bearings(argv, arguments),
        };
        let mut spelt = vec![(Bearing::Fixed, quoted(argv.program()))];
        spelt.extend(bearings.into_iter().zip(words.iter().map(quoted)));
        spelt.extend(input.iter().map(|text| (Bearing::Fixed, format!("<<< {}", quoted(text)))));
        let only_reads = is_program_unknown && input.is_empty() && only_reads(argv);
        let extent = if is_whole { Extent::Whole } else { Extent::Subcommand };
        self.report.naming = Naming::Words { extent, words: spelt, only_reads };
    }

    fn needs_every_word(&self, operands: &[Word], arguments: Option<&Arguments>) -> bool {
        let command = &self.report.command;
        let lacks_only_names = matches!(
            command.doubt,
            None | Some(Doubt::Unknown(Lacking::Program | Lacking::Task | Lacking::Operand, _))
        );
        // With no subcommand in front, any flag may say what the program does.
        let starts_with_name = match (arguments, operands.first()) {
            (Some(arguments), first) => {
                arguments.unlisted.is_empty() && !first.is_some_and(is_flag)
            }
            (None, _) if command.runs == Some(Runs::Script) => true,
            (None, first) => first.is_some_and(|word| is_name(&word.text) || word.is("--help")),
        };
        command.runs == Some(Runs::InlineCode)
            || !command.packages.is_empty()
            || !lacks_only_names
            || !starts_with_name
    }

    /// Whether the further operands are handed to one script, and are not more tasks to run.
    fn hands_operands_on(&self, arguments: Option<&Arguments>) -> bool {
        let command = &self.report.command;
        let takes_tasks = |arguments: &Arguments| {
            let roles = [WordRole::Script, WordRole::Goal, WordRole::Task];
            roles.into_iter().any(|role| arguments.entry.header().takes(role))
        };
        let is_one_script = command.invocation.as_ref().is_some_and(|invocation| {
            invocation.runner == Runner::Package && invocation.names.len() == 1
        });
        command.runs == Some(Runs::Script) && (is_one_script || !arguments.is_some_and(takes_tasks))
    }

    fn bearings(&self, argv: &Argv, arguments: Option<&Arguments>) -> Vec<Bearing> {
        let words = argv.arguments();
        let mut reader =
            Reader { is_script: self.hands_operands_on(arguments), ..Reader::default() };
        if arguments.is_none() {
            reader.see_name(&argv.program().text);
        }
        let bearing = |(place, word): (usize, &Word)| {
            // A known program's own flags may choose the script, as `-f` does for `make`.
            let is_own = arguments.is_some_and(|arguments| {
                !arguments.operand_places.iter().skip(1).any(|operand| *operand == place)
            });
            let previous = words[..place].last().map_or("", |word| word.text.as_str());
            let next = words.get(place + 1).map_or("", |word| word.text.as_str());
            if is_own || (place == 0 && !is_flag(word) && !reader.is_script) {
                reader.see_name(&word.text);
                Bearing::Fixed
            } else if is_flag(word) && !is_number(&word.text) {
                reader.flag(&word.text, next)
            } else {
                reader.operand(&word.text, previous)
            }
        };
        words.iter().enumerate().map(bearing).collect()
    }
}

/// Weighs a command's words in their order.
#[derive(Default)]
struct Reader {
    is_script: bool,
    /// A word so far says that it changes or removes things, so any flag or number may say how many.
    is_risky: bool,
    /// The last name was a reading verb.
    only_reads: bool,
    last_name: String,
}

impl Reader {
    fn see_name(&mut self, text: &str) {
        let name = paths::file_name(text);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        self.is_risky |= has_word(stem, &[List::RiskyWords, List::WideWords]);
        self.only_reads = List::ReadingCommands.holds(text);
        self.last_name = stem.into();
    }

    fn flag(&mut self, text: &str, next: &str) -> Bearing {
        let (flag, value) = text.split_once('=').unwrap_or((text, ""));
        let has_number = is_number(if value.is_empty() { next } else { value });
        if (has_number && self.takes_any_number(flag)) || List::OutputFlags.holds(text) {
            return Bearing::Free;
        }
        let of_value = if value.is_empty() { Bearing::Free } else { self.operand(value, flag) };
        if is_telling_flag(flag)
            || of_value == Bearing::Fixed
            || (self.is_risky && !self.only_reads)
        {
            Bearing::Fixed
        } else if self.only_reads || List::ProseFlags.holds(flag) {
            of_value
        } else {
            Bearing::Kept
        }
    }

    /// The text of a new entry, or a name of several words for a subcommand that changes nothing by its own.
    fn is_chosen_name(&self, text: &str) -> bool {
        let after = |list: List| list.holds(&self.last_name);
        if text.contains(' ') {
            return after(List::NamingCommands) && !self.is_risky;
        }
        is_name(text)
            && text.contains('-')
            && shows_no_harm(text)
            && !self.is_risky
            && !self.is_script
            && !after(List::ChangingWords)
    }

    fn takes_any_number(&self, flag: &str) -> bool {
        self.only_reads || (List::CountingFlags.holds(flag) && !self.is_risky)
    }

    fn operand(&mut self, text: &str, previous: &str) -> Bearing {
        let flag = Some(previous).filter(|flag| flag.starts_with('-') && *flag != "--");
        let flag = flag.filter(|flag| !flag.contains('=') && !List::OutputFlags.holds(flag));
        let is_prose = flag.is_some_and(|flag| List::ProseFlags.holds(flag));
        if (is_prose && !text.starts_with(['@', '/', HOME])) || (self.only_reads && is_object(text))
        {
            return Bearing::Free;
        }
        if is_number(text) {
            let is_id = !self.is_risky && text != "0" && !text.starts_with('-');
            let may_differ =
                flag.map_or(is_id || self.only_reads, |flag| self.takes_any_number(flag));
            return if may_differ { Bearing::Free } else { Bearing::Fixed };
        }
        let names_target =
            flag.is_some_and(|flag| List::TargetFlags.holds(flag) || is_telling_flag(flag));
        if names_target || leads_away(text) || has_word(text, &[List::LiveSystems]) {
            Bearing::Fixed
        } else if !is_telling_operand(text) || (flag.is_none() && self.is_chosen_name(text)) {
            Bearing::Free
        } else if flag == Some("-m") && text.contains(' ') {
            Bearing::Loose
        } else if self.is_script && !self.is_risky && shows_no_harm(text) {
            let is_trial =
                is_name(text) && has_word(text, &[List::TrialWords, List::ReadingCommands]);
            if is_trial { Bearing::Kept } else { Bearing::Loose }
        } else {
            if flag.is_none() && is_name(text) {
                self.see_name(text);
            }
            Bearing::Fixed
        }
    }
}

/// Whether an unknown program only prints its help, or has a subcommand that reads.
fn only_reads(argv: &Argv) -> bool {
    if List::SecretStores.holds(paths::file_name(&argv.program().text)) {
        return false;
    }
    let all = argv.arguments();
    if all.split_last().is_some_and(|(last, rest)| asks_for_help(rest, last)) {
        return true;
    }
    let words = all.iter().map(|word| word.text.as_str());
    let words: Vec<_> = words.filter(|text| !List::OutputFlags.holds(text)).collect();
    let is_verb = |(place, text): (usize, &&str)| match place {
        0 => List::ReadingCommands.holds(text) || ["help", "version", "--version"].contains(text),
        _ => List::LateReadingCommands.holds(text),
    };
    let Some(verb) = words.iter().take(3).enumerate().position(is_verb) else { return false };
    let is_plain = |text: &str| shows_no_harm(text) && !has_word(text, &[List::PrivateWords]);
    let is_noun = |text: &&str| is_name(text) && (is_plain(text) || List::ListedThings.holds(text));
    let is_read = |text: &&str| match text.split_once('=').unwrap_or((text, "")) {
        ("-a" | "--all", "") => true,
        (flag, value) if flag.starts_with('-') => !is_telling_flag(flag) && is_plain(value),
        _ => is_plain(text),
    };
    words[..verb].iter().all(is_noun) && words[verb + 1..].iter().all(is_read)
}

/// A program that ignored the flag would run the subcommand, so that must not sound harmful.
fn asks_for_help(subcommands: &[Word], last: &Word) -> bool {
    let is_harmless = |word: &Word| is_name(&word.text) && !names::is_risky(&word.text);
    last.is("--help") && subcommands.iter().all(is_harmless)
}

/// What is listed or shown: a name, or several with commas, that is no further verb and no secret.
fn is_object(text: &str) -> bool {
    text.split(',').all(|name| {
        is_name(name) && !names::is_risky(name) && !List::ChangingWords.holds(&name.to_lowercase())
    })
}

fn is_flag(word: &Word) -> bool {
    word.text.starts_with('-')
}

fn is_number(text: &str) -> bool {
    let digits = text.trim_start_matches(['-', '+']);
    // A short unit may follow, as in `30d`.
    let number = digits.trim_end_matches(char::is_alphabetic);
    digits.len() - number.len() <= 2 && !number.is_empty() && number.parse::<f32>().is_ok()
}

fn has_word(text: &str, lists: &[List]) -> bool {
    names::words_in(text).iter().any(|word| lists.iter().any(|list| list.holds(word)))
}

fn is_telling_flag(flag: &str) -> bool {
    names::is_telling_flag(flag.trim_start_matches('-'))
        || has_word(flag, &[List::WideWords, List::RiskyWords])
}

/// Whether an operand names no place or host of its own, no odd file, and no deed.
fn shows_no_harm(text: &str) -> bool {
    let lists = [List::RiskyWords, List::ChangingWords, List::WideWords, List::LiveSystems];
    !leads_away(text)
        && !text.contains(['$', '`', ';', '|', '&', '>', '*', '=', '\\', '\n'])
        && !text.contains(":/")
        && !text.split([' ', ',', ':']).any(leads_away)
        && ending_of(text)
            .is_none_or(|end| List::DocumentEndings.holds(end) || List::SourceEndings.holds(end))
        && !has_word(text, &lists)
        && !names::is_grave(text, false)
        && !names::is_risky(text)
}

fn leads_away(text: &str) -> bool {
    let mut steps = text.trim_start_matches("./").split('/');
    text.starts_with(['/', '~', HOME]) || steps.any(|step| step.starts_with('.'))
}

fn ending_of(text: &str) -> Option<&str> {
    let (_, end) = paths::file_name(text).rsplit_once('.')?;
    Some(end).filter(|end| end.contains(char::is_alphabetic) && !end.contains(' '))
}

/// All but ids, documents and plain folders. Any other ending may be that of a script, a key or a host.
fn is_telling_operand(text: &str) -> bool {
    !text.chars().all(|c| c.is_alphanumeric() || "-_./#".contains(c))
        || ending_of(text).is_some_and(|end| !List::DocumentEndings.holds(end))
        || is_name(text)
}

/// `list` and `e2e` may be subcommands, unlike `a.txt`, `12`, `ABC-1`, `abc-7k2` or a commit id.
fn is_name(text: &str) -> bool {
    let is_numbered =
        text.rsplit_once('-').is_some_and(|(_, end)| end.starts_with(char::is_numeric));
    let is_id = text.len() > 6 && text.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
        && !is_numbered
        && !is_id
}

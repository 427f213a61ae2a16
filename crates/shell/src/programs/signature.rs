//! Which words tell a command from others. Where that is in doubt, a word counts.

use super::Run;
use super::options::Arguments;
use super::table::List;
use crate::report::Naming;
use crate::word::{ANY, Argv, HOME, Origin, Word, quoted};
use crate::{Doubt, Effect, Extent, Lacking, Runs, names, paths};

impl Run<'_> {
    /// `arguments` are missing for a program that the tables lack.
    pub(super) fn name_signature(&mut self, argv: &Argv, arguments: Option<&Arguments>) {
        let runs = self.report.command.runs;
        if runs.is_none() && !self.report.has(Effect::Unknown) {
            return;
        }
        let words = argv.arguments();
        let operands = arguments.map_or(words, |arguments| &arguments.operands);
        if runs == Some(Runs::Script)
            && [argv.program()].into_iter().chain(operands).any(|word| sounds_grave(&word.text))
        {
            self.report.effect(Effect::RunsCode);
        }
        let input = self.context.input.as_deref().unwrap_or_default();
        let is_lost = |word: &Word| word.text.contains(ANY) || word.origin != Origin::Line;
        if argv.words().iter().chain(input).any(is_lost) {
            self.report.naming = Naming::Lost;
            return;
        }
        let is_whole = !input.is_empty() || self.needs_every_word(operands, arguments);
        let is_program_unknown = arguments.is_none() && runs.is_none();
        // Whatever such a program is, the word says that it destroys or sends something.
        if is_program_unknown && has_grave_subcommand(words) {
            self.report.naming = Naming::Lost;
            return;
        }
        let counted = match words.split_last() {
            _ if is_whole => words.iter().collect(),
            Some((last, rest)) if is_program_unknown && asks_for_help(rest, last) => vec![last],
            _ => counted(words, arguments),
        };
        let mut spelt: Vec<_> = [argv.program()].into_iter().chain(counted).map(quoted).collect();
        spelt.extend(input.iter().map(|text| format!("<<< {}", quoted(text))));
        let extent = if is_whole { Extent::Whole } else { Extent::Subcommand };
        self.report.naming = Naming::Words(extent, spelt.join(" "));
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
        command.runs == Some(Runs::InlineCode) || !lacks_only_names || !starts_with_name
    }
}

/// The arguments that may not differ from one run to the next.
fn counted<'w>(words: &'w [Word], arguments: Option<&Arguments>) -> Vec<&'w Word> {
    let mut counted = Vec::new();
    let (mut only_reads, mut previous) = (false, "");
    for (place, word) in words.iter().enumerate() {
        // A known program's own flags may choose the script, as `-f` does for `make`.
        let is_own = arguments.is_some_and(|arguments| {
            !arguments.operand_places.iter().skip(1).any(|operand| *operand == place)
        });
        let flag = word.text.split_once('=').map_or(previous, |(flag, _)| flag);
        let may_differ = (List::ProseFlags.holds(flag) && !word.text.starts_with(['@', '/', HOME]))
            || (only_reads && is_object(&word.text))
            || !is_telling(&word.text);
        if is_own || (place == 0 && !is_flag(word)) || !may_differ {
            // After a flag, such a word is a value.
            only_reads = List::ReadingCommands.holds(&word.text) && !previous.starts_with('-');
            counted.push(word);
        }
        previous = &word.text;
    }
    counted
}

/// A reading verb ends the subcommands, and says that those before it are only read: `release list`.
fn has_grave_subcommand(words: &[Word]) -> bool {
    let leading = || words.iter().map(|word| word.text.as_str()).take_while(|text| is_name(text));
    let verb = leading().position(|text| List::ReadingCommands.holds(text));
    leading().take(verb.unwrap_or(usize::MAX)).any(|text| match verb {
        Some(_) => names::is_grave(text, true),
        None => names::is_grave_script(text),
    })
}

/// A program that ignored the flag would run the subcommand, so that must not sound harmful.
fn asks_for_help(subcommands: &[Word], last: &Word) -> bool {
    let is_harmless = |word: &Word| is_name(&word.text) && !names::is_risky(&word.text);
    last.is("--help") && subcommands.iter().all(is_harmless)
}

/// What is listed or shown: a name, or several with commas, that is no further verb and no secret.
fn is_object(text: &str) -> bool {
    let value = text.strip_prefix("--").and_then(|flag| flag.split_once('='));
    let is_plain = |name: &str| {
        is_name(name) && !names::is_risky(name) && !List::ChangingWords.holds(&name.to_lowercase())
    };
    match value {
        Some((flag, value)) => !is_telling(&format!("--{flag}")) && value.split(',').all(is_plain),
        None => text.split(',').all(is_plain),
    }
}

fn is_flag(word: &Word) -> bool {
    word.text.starts_with('-')
}

/// For a script, or a word that it is given.
fn sounds_grave(text: &str) -> bool {
    !text.starts_with('-')
        && !text.contains(char::is_whitespace)
        && names::is_grave_script(paths::file_name(text))
}

/// Numbers, ids, plain files below the folder and most flags are all that may differ.
fn is_telling(text: &str) -> bool {
    if text.starts_with('-') {
        let (flag, value) = text.split_once('=').unwrap_or((text, ""));
        return names::is_telling_flag(flag.trim_start_matches('-')) || is_telling_operand(value);
    }
    is_telling_operand(text)
}

fn is_telling_operand(text: &str) -> bool {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || "-_./#".contains(c));
    let mut steps = text.trim_start_matches("./").split('/');
    let leads_away = text.starts_with(['/', HOME]) || steps.any(|step| step.starts_with('.'));
    // Any other ending may be that of a script, a key or a host.
    let has_odd_ending = paths::file_name(text).rsplit_once('.').is_some_and(|(_, end)| {
        end.contains(char::is_alphabetic) && !List::DocumentEndings.holds(end)
    });
    !is_plain || leads_away || has_odd_ending || is_name(text)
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

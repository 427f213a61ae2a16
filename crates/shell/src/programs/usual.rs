//! Whether a flag or a variable that the tables lack leaves a usual task as it is.

use super::Run;
use super::options::Arguments;
use super::remote::is_loopback;
use super::table::{self, List, WordRole};
use crate::Effect;
use crate::names::words_in;
use crate::word::{Argv, Word, among};

impl Run<'_> {
    /// Notes a build, test or lint task whose unlisted flags are all plain.
    pub(super) fn weigh_task(&mut self, argv: &Argv, arguments: &Arguments) {
        self.report.is_task |= arguments.entry.header().effects.contains(&Effect::Build);
        self.report.is_task &= self.inner.is_empty();
        if !self.report.is_task || !self.report.has(Effect::Unknown) {
            return;
        }
        self.report.is_steered |= !has_plain_flags(argv, arguments);
        // An operand's own role may report no path.
        for (index, word) in arguments.operands.iter().enumerate() {
            let slots = arguments.entry.header().slots;
            let role = slots.get(index).or(slots.last()).map(|slot| slot.role);
            if arguments.may_be_value(index) && role == Some(WordRole::Text) {
                self.apply_role(WordRole::Loose, word);
            }
        }
    }
}

/// Whether no unlisted flag may choose other code, another host or another place.
pub fn has_plain_flags(argv: &Argv, arguments: &Arguments) -> bool {
    arguments.unlisted.iter().all(|unlisted| {
        let words = &argv.arguments()[unlisted.place..];
        let next =
            words.get(1).filter(|_| arguments.operand_places.contains(&(unlisted.place + 1)));
        match (words[0].setting(), next) {
            (Some((name, value)), _) => is_plain_setting(name, &value),
            (None, next) => is_plain_setting(&words[0].text, next.unwrap_or(&Word::default())),
        }
    })
}

/// For a flag or a property, whose paths are reported.
pub fn is_plain_setting(name: &str, value: &Word) -> bool {
    let is_program =
        table::find(value.text.split(' ').next().unwrap_or_default()).is_some_and(|entry| {
            let header = entry.header();
            header.takes(WordRole::Command)
                || among("sh bash zsh", entry.key)
                || (header.runs.is_none()
                    && header.effects.iter().any(|effect| *effect != Effect::Build))
        });
    name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:/".contains(c))
        && (name.starts_with("--no-")
            || !words_in(name).iter().any(|word| List::SteeringWords.holds(word)))
        && !value.text.contains(|c| "$`;&|<>\n".contains(c))
        && !value.text.contains("://")
        && !value.text.starts_with('-')
        && !is_program
}

/// For a variable that is on none of the lists. It may point at this machine, and at a test's database.
pub fn is_plain_variable(name: &str, value: &Word) -> bool {
    let Some(text) = value.exact().filter(|text| !text.contains(char::is_whitespace)) else {
        return value.is_number();
    };
    let (capitals, words) = (name.to_ascii_uppercase(), words_in(name));
    if List::ShellVariables.holds(&capitals) || List::SteeringVariables.holds(&capitals) {
        return false;
    }
    let address = text.split_once("://").map_or(text, |(_, rest)| rest);
    let is_data = words.iter().any(|word| List::DataWords.holds(word))
        || (address != text && !text.starts_with("http"));
    let is_for_tests =
        words_in(text).iter().any(|word| word.starts_with("test") || word == "memory");
    let is_address = address != text || words.iter().any(|word| among("host url uri", word));
    if is_address {
        let authority = address.split('/').next().unwrap_or_default();
        let host = authority.rsplit('@').next().and_then(|host| host.split(':').next());
        let is_local = host.is_some_and(is_loopback) && !text.contains(['?', '#', '\\', ',']);
        return (is_local || text == "sqlite:///:memory:") && (!is_data || is_for_tests);
    }
    // Nothing reports the paths in a variable.
    let may_lead_away = text.starts_with(['/', '.', '~', '\\']) || text.contains("/.");
    is_plain_setting(name, value) && !may_lead_away && (!is_data || is_for_tests)
}

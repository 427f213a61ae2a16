//! What a name says that a command, a script, a flag or a tool does. `tables/words.txt` has the words.

use crate::programs::table::List;

/// What a tool's name says, from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sense {
    Reads,
    Unclear,
    /// It destroys, sends, publishes or shows secrets.
    Grave,
}

/// The sense of a tool's name. Many servers put their own in front, as in `slack_list_channels`.
pub fn sense_of_tool(server: &str, name: &str) -> Sense {
    let (own, words) = (words_in(server), words_in(name));
    let verb = words.iter().find(|word| List::ReadingVerbs.holds(word) || !own.contains(word));
    // Others put the verb last, as in `issue_read`. There, `list` and `search` may be nouns.
    let has_reading_verb = verb.is_some_and(|verb| List::ReadingVerbs.holds(verb))
        || words.last().is_some_and(|last| last == "get" || last == "read");
    if is_grave(name, has_reading_verb) {
        Sense::Grave
    } else if has_reading_verb && !words.iter().any(|word| List::ChangingWords.holds(word)) {
        Sense::Reads
    } else {
        Sense::Unclear
    }
}

/// Whether this is one of [`Command::names`](crate::Command::names) that no script may run unasked.
pub fn is_grave_command(name: &str) -> bool {
    List::GraveCommands.holds(name)
}

/// For the name of a script or a task, or a word that one is given.
pub fn is_grave_script(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    // `fetch_release.sh` puts what it fetches in place, which a tool that fetches does not.
    let only_shows =
        |verb: &String| List::ReadingVerbs.holds(verb) && List::ReadingCommands.holds(verb);
    is_grave(name, words_in(name).first().is_some_and(only_shows))
        && (!is_usual_task(stem) || is_grave(&name[stem.len()..], false))
}

/// `is_read` says that a reading verb goes with the name, which makes a noun in it the thing read.
pub fn is_grave(name: &str, is_read: bool) -> bool {
    let mut words = words_in(name);
    let is_build = words.first().is_some_and(|word| List::BuildingWords.holds(word));
    // `tearDown` is one word too.
    let pieces = name.split(|c: char| !c.is_ascii_alphanumeric());
    words.extend(pieces.map(str::to_ascii_lowercase));
    let has = |list: List| words.iter().any(|word| list.holds(word));
    // In `get_and_release`, the verb is one of several.
    let does_more =
        |word: &String| List::ChangingWords.holds(word) && !List::GraveNouns.holds(word);
    let has_noun = has(List::GraveNouns) || (!is_build && has(List::LiveSystems));
    has(List::GraveWords) || (has_noun && (!is_read || words.iter().any(does_more)))
}

/// `test`, `test:unit` and `type-check` are usual. `build:deploy` and `dev` are not.
pub fn is_usual_task(name: &str) -> bool {
    const MAX_NAME_BYTES: usize = 80;
    if name.len() > MAX_NAME_BYTES
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || ":-_".contains(c))
    {
        return false;
    }
    let words = words_in(name);
    let is_usual = |word: &String| List::UsualTasks.holds(word);
    let mut meaningful =
        words.iter().skip_while(|word| !is_usual(word) && List::TaskQualifiers.holds(word));
    let is_risky = |word: &String| {
        // A build is for a release or a live system, and Android names each task after such a variant.
        let is_variant = List::BuildingWords.holds(&words[0]) || name.contains(char::is_uppercase);
        (List::RiskyWords.holds(word) || List::LiveSystems.holds(word))
            && !(is_variant && (word == "release" || List::LiveSystems.holds(word)))
    };
    meaningful.next().is_some_and(is_usual) && !words.iter().any(is_risky)
}

/// Whether a name may stand for more than something to read.
pub fn is_risky(name: &str) -> bool {
    let is_risky = |word: &str| List::RiskyWords.holds(word) || List::LiveSystems.holds(word);
    name.to_ascii_lowercase().split(['-', '_', ':']).any(is_risky)
        || List::SecretVariables.holds(&name.to_ascii_uppercase())
}

/// For a flag's name, without its dashes.
pub fn is_telling_flag(name: &str) -> bool {
    let lists = [List::TellingFlags, List::RiskyWords, List::ChangingWords];
    lists.iter().any(|list| list.holds(name)) || is_grave(name, false)
}

/// `listUIItems`, `list-ui-items` and `list.ui_items` have the same words.
pub fn words_in(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for piece in name.split(|c: char| !c.is_alphanumeric()).filter(|piece| !piece.is_empty()) {
        let letters = piece.as_bytes();
        let starts_word = |at: &usize| {
            letters[*at].is_ascii_uppercase()
                && (!letters[at - 1].is_ascii_uppercase()
                    || letters.get(at + 1).is_some_and(u8::is_ascii_lowercase))
        };
        let mut start = 0;
        for end in (1..piece.len()).filter(starts_word).chain([piece.len()]) {
            words.push(piece[start..end].to_ascii_lowercase());
            start = end;
        }
    }
    words
}

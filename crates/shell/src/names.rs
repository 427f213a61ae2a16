//! What a name says that a command, a script, a flag or a tool does. `tables/words.txt` has the words.

use crate::programs::table::List;
use crate::word::among;

/// What a tool's name says, from the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sense {
    Reads,
    Unclear,
    /// It destroys, sends, publishes or shows secrets.
    Grave,
}

/// The sense of a tool's name. Its verb may stand behind a prefix, as in `web_search`, or last, as in
/// `pods_list`.
pub fn sense_of_tool(server: &str, name: &str) -> Sense {
    let (own, words) = (words_in(server), words_in(name.rsplit('.').next().unwrap_or(name)));
    let is_verb = |word: &String| List::ReadingVerbs.holds(word) || List::ToolReads.holds(word);
    // After a word that may itself be a verb, `list` and `search` may be nouns: `reorder_list`.
    let is_prefix =
        |word: &String| own.contains(word) || word.ends_with('s') || List::ToolPrefixes.holds(word);
    let first = words.iter().find(|word| is_verb(word) || !is_prefix(word));
    let asks = first.is_some_and(|word| word == "query")
        && words.iter().any(|word| word.starts_with("doc"));
    let has_reading_verb = first.is_some_and(is_verb)
        || asks
        || words.last().is_some_and(|last| among("get read search", last));
    let changes = |word: &String| List::ChangingWords.holds(word) && !(asks && word == "query");
    if is_grave(name, has_reading_verb) {
        Sense::Grave
    } else if has_reading_verb && !words_in(name).iter().any(changes) {
        Sense::Reads
    } else {
        Sense::Unclear
    }
}

/// Whether what goes by this name tends to hold tokens, as settings do.
pub fn is_private(name: &str) -> bool {
    words_in(name).iter().any(|word| List::PrivateWords.holds(word))
}

/// Whether this is one of [`Command::names`](crate::Command::names) that no script may run unasked.
pub fn is_grave_command(name: &str) -> bool {
    List::GraveCommands.holds(name)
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

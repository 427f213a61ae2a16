//! What SQL does, by its words alone. It errs towards finding a change.

use crate::programs::table::List;

/// From the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Query {
    Reads,
    /// It adds something, or cannot be told to only read.
    Changes,
    ShowsSecrets,
    /// It drops, deletes or overwrites.
    Destroys,
}

pub fn sense_of_sql(text: &str) -> Query {
    let text = text.to_ascii_lowercase();
    // With any of these, databases differ on where a string ends.
    let is_plain = !text.contains(['\\', '$', '#', '`', '['])
        && !text.contains("--")
        && !text.contains("/*")
        && text.split('"').skip(1).step_by(2).all(|name| !name.contains('\''));
    let code: Vec<_> = text.split('\'').step_by(if is_plain { 2 } else { 1 }).collect();
    code.join(" ").split(';').map(of_statement).max().unwrap_or(Query::Reads)
}

fn of_statement(text: &str) -> Query {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    let words = || text.split(|c| !is_letter(c)).filter(|word| !word.is_empty());
    let has = |list: List| words().any(|word| list.holds(word));
    let is_known_call = |before: &str| {
        let before = before.trim_end();
        let name = before.rsplit(|c| !is_letter(c)).next().unwrap_or_default();
        List::SqlFunctions.holds(name) || (name.is_empty() && !before.ends_with(['"', '`', '/']))
    };
    let starts_well = words().next().is_none_or(|first| {
        List::SqlReads.holds(first) || (first == "pragma" && text.contains('('))
    });
    let shows_all_of_secrets = || {
        let mut pieces = words().flat_map(|word| word.split('_'));
        text.replace("(*)", "").contains('*') && pieces.any(|piece| List::LeakWords.holds(piece))
    };
    if has(List::SqlDestroys) {
        Query::Destroys
    } else if !starts_well || has(List::SqlChanges) {
        Query::Changes
    } else if has(List::SqlSecrets) || shows_all_of_secrets() {
        Query::ShowsSecrets
    } else if text.rsplit('(').skip(1).all(is_known_call) {
        Query::Reads
    } else {
        Query::Changes
    }
}

//! Lowers a literal line of PowerShell or cmd onto bash, so that all else is said only once.
//!
//! `literal` reads the line, `table` holds the cmdlets and built-ins, `bind` sorts their arguments,
//! and `meaning` and `lowering` name the command of the tables that does the same.
//! `search` is for all other lines.

mod bind;
pub mod literal;
mod lowering;
mod meaning;
pub mod search;
mod table;

use crate::word::{Word, quoted};
use crate::{Dialect, Obstacle};
use literal::Redirect;
use meaning::Feed;
pub use meaning::Meaning;

const MAX_BYTES: usize = 1 << 19;

/// A bash line with the same lists, pipes and redirects. Each of its commands is only a number:
/// the place in `meanings` of what that command does.
pub fn lower(
    line: &str,
    dialect: Dialect,
    meanings: &mut Vec<Meaning>,
) -> Result<String, Obstacle> {
    if line.len() > MAX_BYTES {
        return Err(Obstacle::TooLong);
    }
    if line.contains(|c: char| c.is_control() && !matches!(c, '\t' | '\n' | '\r')) {
        return Err(Obstacle::ControlCharacter);
    }
    let (mut text, mut feed) = (String::new(), Feed::Nothing);
    for simple in literal::read(line, dialect).ok_or(Obstacle::NotLiteral)? {
        if simple
            .words
            .first()
            .is_some_and(|first| table::end_of_own(&first.text, dialect).is_some())
        {
            return Err(Obstacle::NotLiteral);
        }
        text += &meanings.len().to_string();
        let is_piped = simple.then == "|";
        let (meaning, output) = Meaning::of(&simple.words, dialect, feed, is_piped);
        meanings.push(meaning);
        feed = if is_piped { output } else { Feed::Nothing };
        simple.redirects.iter().for_each(|one| text += &redirect(one, dialect));
        text.extend([" ", simple.then, " "]);
    }
    Ok(text)
}

fn redirect(Redirect { operator, file }: &Redirect, dialect: Dialect) -> String {
    let operator = if *operator == "*>&1" { "2>&1".into() } else { operator.replace('*', "&") };
    let file = match file.as_deref() {
        None if operator.ends_with(['1', '2']) => String::new(),
        None => "/dev/null".into(),
        Some(file) if dialect == Dialect::PowerShell => quoted(&meaning::at_home(file)),
        Some(file) => quoted(&Word::literal(file)),
    };
    // `quoted` writes the home folder as a `~`, which bash expands only at the start of a word.
    format!(
        " {operator} {}",
        file.strip_prefix("''~").map_or(file.clone(), |rest| format!("${{HOME}}{rest}"))
    )
}

//! Brace expansion, with a cap. brush-parser's own panics on large numbers.

use super::expand::Atom;
use crate::Obstacle;
use crate::word::NUMBER;

const MAX_BRACES: usize = 12;
const MAX_WORDS: usize = 128;
const MAX_ATOMS: usize = 1024;
const MAX_SPELT_RANGE: u32 = 10;
/// A range in a name is spelt out further, as a pattern for it would match other names too.
const MAX_SPELT_NAMES: u32 = 100;

pub fn expand(atoms: Vec<Atom>) -> Result<Vec<Vec<Atom>>, Obstacle> {
    let braces = atoms.iter().filter(|&&atom| atom == Atom::Bare('{')).count();
    if braces == 0 {
        return Ok(vec![atoms]);
    }
    if braces > MAX_BRACES || atoms.len() > MAX_ATOMS {
        return Err(Obstacle::IntricateBraces);
    }
    let (mut open, mut done) = (vec![atoms], Vec::new());
    while let Some(word) = open.pop() {
        match first_group(&word, braces)? {
            Some(words) => open.extend(words.into_iter().rev()),
            None => done.push(word),
        }
        if open.len() + done.len() > MAX_WORDS {
            return Err(Obstacle::IntricateBraces);
        }
    }
    Ok(done)
}

/// The words that the first group makes of `word`, which was written with so many `groups`.
fn first_group(word: &[Atom], groups: usize) -> Result<Option<Vec<Vec<Atom>>>, Obstacle> {
    for start in (0..word.len()).filter(|&index| word[index] == Atom::Bare('{')) {
        let Some((members, end)) = members(word, start) else { continue };
        let is_in_name = groups == 1 && end - start + 1 < word.len();
        let choices = match members.as_slice() {
            [only] if is_in_name => range(only, MAX_SPELT_NAMES)?,
            [only] => range(only, MAX_SPELT_RANGE)?,
            _ => Some(members.iter().map(|member| member.to_vec()).collect()),
        };
        if let Some(choices) = choices {
            // Bash expands braces first, so `{$,}HOME` and `$a{b,c}` name other variables.
            let joins_name = word[start..].contains(&Atom::Expansion)
                || word[..start].last() == Some(&Atom::Expansion)
                || word.contains(&Atom::Quoted('$'));
            if joins_name || choices.len() > MAX_WORDS {
                return Err(Obstacle::IntricateBraces);
            }
            let spell = |choice: Vec<Atom>| [&word[..start], &choice, &word[end + 1..]].concat();
            return Ok(Some(choices.into_iter().map(spell).collect()));
        }
        // Bash reads on past the `}` in `{a}b,c}`.
        if word[start..].contains(&Atom::Bare(',')) {
            return Err(Obstacle::IntricateBraces);
        }
    }
    Ok(None)
}

/// The members of the group that opens at `start`, and where it closes.
fn members(word: &[Atom], start: usize) -> Option<(Vec<&[Atom]>, usize)> {
    let (mut members, mut from, mut depth) = (Vec::new(), start + 1, 0);
    for (index, atom) in word.iter().enumerate().skip(from) {
        match atom {
            Atom::Bare('{') => depth += 1,
            Atom::Bare('}') if depth > 0 => depth -= 1,
            Atom::Bare(end @ (',' | '}')) if depth == 0 => {
                members.push(&word[from..index]);
                from = index + 1;
                if *end == '}' {
                    return Some((members, index));
                }
            }
            _ => {}
        }
    }
    None
}

fn range(member: &[Atom], max_spelt: u32) -> Result<Option<Vec<Vec<Atom>>>, Obstacle> {
    let text: String =
        member.iter().map(|atom| if let Atom::Bare(c) = atom { *c } else { ' ' }).collect();
    let Some((first, last)) = text.split_once("..") else { return Ok(None) };
    let (Ok(low), Ok(high)) = (first.parse::<u32>(), last.parse::<u32>()) else {
        return Err(Obstacle::IntricateBraces);
    };
    let is_plain = format!("{low}..{high}") == text && low <= high && high - low < max_spelt;
    Ok(Some(if is_plain {
        (low..=high).map(|n| n.to_string().chars().map(Atom::Quoted).collect()).collect()
    } else {
        // Two words stand for many.
        vec![vec![Atom::Quoted(NUMBER)]; 2]
    }))
}

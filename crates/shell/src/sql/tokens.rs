//! SQL as tokens, where all databases agree on them.
//!
//! What only some databases take for a quotation, such as `[a]`, `` `a` `` or `$$a$$`, is read as code.
//! That hides nothing, unless its end lies inside what is read here as a string or a comment.

#[derive(Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// In double quotes, so it is no keyword.
    Name(&'a str),
    Text,
    Mark(char),
}

pub fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn may_end_line(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}')
}

/// For a text in lower case. None where databases may differ on what is code.
pub fn tokens_of(text: &str) -> Option<Vec<Token<'_>>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_end());
    // The marks that would end a quotation which some database has begun.
    let mut ends = Vec::new();
    let mut is_in_last_line = false;
    while let Some(first) = rest.chars().next() {
        let (token, length) = match first {
            ' ' | '\t' | '\r' | '\n' => (None, 1),
            // Oracle's `q'{…}'` ends elsewhere.
            '\'' if matches!(tokens.last(), Some(Token::Word("q" | "nq"))) => return None,
            '\'' => (Some(Token::Text), quotation(rest)?),
            '"' => quotation(rest).map(|end| (Some(Token::Name(&rest[1..end - 1])), end))?,
            '-' if rest.starts_with("--") => (None, line_comment(rest)?),
            '/' if rest.starts_with("/*") => (None, block_comment(rest)?),
            _ if is_letter(first) => {
                word(rest).map(|word| (Some(Token::Word(word)), word.len()))?
            }
            _ if first.is_ascii_punctuation() && first != '\\' => (Some(Token::Mark(first)), 1),
            _ => return None,
        };
        let (taken, after) = rest.split_at(length);
        if let Some(Token::Mark(mark)) = token {
            // These start a comment in some databases, and code goes on in the next line.
            if (mark == '#' || rest.starts_with("//")) && !is_in_last_line {
                if after.contains(may_end_line) {
                    return None;
                }
                is_in_last_line = true;
            }
            let end = match (&tokens[..], mark) {
                (_, '`' | '$') => Some(mark),
                (_, '[') => Some(']'),
                // To SQLite, all of `:a(…)` is a variable's name.
                ([.., Token::Mark(':' | '@' | '#' | '$'), Token::Word(_)], '(') => Some(')'),
                ([.., Token::Mark(':' | '$')], '(') => Some(')'),
                _ => None,
            };
            ends.extend(end.filter(|end| !ends.contains(end)));
        } else if taken.contains(ends.as_slice()) {
            return None;
        }
        tokens.extend(token);
        rest = after;
    }
    Some(tokens)
}

/// Some databases end a number where a keyword starts, as in `1into`.
fn word(text: &str) -> Option<&str> {
    let word = text.split(|c| !is_letter(c)).next()?;
    let is_number = word.strip_prefix("0x").unwrap_or(word).chars().all(|c| c.is_ascii_hexdigit());
    (is_number || !word.starts_with(|c: char| c.is_ascii_digit())).then_some(word)
}

/// Its length, with both marks.
fn quotation(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    let mark = bytes[0];
    // Three marks open a string in BigQuery.
    if bytes.starts_with(&[mark; 3]) {
        return None;
    }
    loop {
        match (*bytes.get(at)?, bytes.get(at + 1).copied()) {
            // Only some databases take a backslash for an escape.
            (b'\\', next) if next == Some(mark) => return None,
            (b'\\', _) => at += 2,
            (byte, next) if byte == mark && next == Some(mark) => at += 2,
            (byte, _) if byte == mark => return Some(at + 1),
            _ => at += 1,
        }
    }
}

/// To MySQL, `--` starts a comment only before a space.
fn line_comment(text: &str) -> Option<usize> {
    let line = text.split('\n').next()?;
    let words = line[2..].trim_end_matches('\r');
    let is_comment = words.is_empty() || words.starts_with([' ', '\t']);
    (is_comment && !words.contains(may_end_line)).then_some(line.len())
}

/// Comments nest only in some databases, and MySQL runs those that start with `!`.
fn block_comment(text: &str) -> Option<usize> {
    let end = text[2..].find("*/")? + 2;
    let inside = &text[2..=end];
    let is_code = inside.starts_with(['!', '+']) || inside.starts_with("m!");
    (!is_code && !inside.contains("/*")).then_some(end + 2)
}

//! Parses with brush-parser, after making sure that it can do so quickly and without a panic.

mod cursor;
mod dollar;
mod heredoc;
mod lift;

use brush_parser::word::WordPieceWithSource;
use brush_parser::{ParserOptions, ast};

use crate::Obstacle;
pub use lift::{Part, PartKind, Script, lift};

const MAX_TOKENS: usize = 8192;
/// Each of these may add a level to the parser's recursion.
const NESTING_WORDS: &[&str] =
    &["if", "while", "until", "for", "case", "{", "!", "coproc", "function"];
const MAX_NESTING_WORDS: usize = 40;
/// The parser reads the last arm of a `case` twice, at every level.
const MAX_CASES: usize = 3;
const MAX_PARENS_BESIDE_CASE: usize = 6;

/// Whether text stands inside double quotes or a here-document.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Bare,
    Quoted,
}

fn options() -> ParserOptions {
    // Bash leaves extended globs off, and the parser's tilde rule panics on a large number.
    ParserOptions {
        enable_extended_globbing: false,
        tilde_expansion_at_word_start: false,
        ..ParserOptions::default()
    }
}

pub fn parse(script: &Script) -> Result<ast::Program, Obstacle> {
    let options = options();
    let tokens = brush_parser::uncached_tokenize_str(&script.text, &options.tokenizer_options())
        .map_err(|_| Obstacle::NoParse)?;
    let count =
        |list: &[&str]| tokens.iter().filter(|token| list.contains(&token.to_str())).count();
    if tokens.len() > MAX_TOKENS {
        return Err(Obstacle::TooLong);
    }
    // The `)` of a pattern hides open parentheses from the count that `lift` keeps.
    let cases = count(&["case"]);
    if count(NESTING_WORDS) > MAX_NESTING_WORDS
        || cases > MAX_CASES
        || (cases > 0 && count(&["("]) > MAX_PARENS_BESIDE_CASE)
    {
        return Err(Obstacle::TooDeep);
    }
    brush_parser::parse_tokens(&tokens, &options).map_err(|_| Obstacle::NoParse)
}

/// brush-parser has no uncached form of this; its cache holds 64 words.
pub fn parse_word(word: &str) -> Result<Vec<WordPieceWithSource>, Obstacle> {
    brush_parser::word::parse(word, &options()).map_err(|_| Obstacle::NoParse)
}

pub fn parse_document(body: &str) -> Result<Vec<WordPieceWithSource>, Obstacle> {
    brush_parser::word::parse_heredoc(body, &options()).map_err(|_| Obstacle::NoParse)
}

//! Turns a word of the line into the words that a program gets.

use brush_parser::word::{WordPiece, WordPieceWithSource};

use super::state::number;
use super::{Shell, WORD_COST, braces};
use crate::Obstacle;
use crate::syntax::{self, Part, PartKind, Quoting};
use crate::word::{ANY, HOME, Origin, REVISION, Value, Word, is_reserved};

#[derive(Clone, Copy, PartialEq)]
pub enum Atom {
    /// Written without quotes.
    Bare(char),
    Quoted(char),
    /// From an expansion without quotes: it may split or match files.
    Loose(char),
    /// From a variable that stands for the files that a glob matched.
    Matched(char),
    /// Quotes, which make a word even if they are empty.
    Quotes,
    /// Where an expansion ends.
    Expansion,
}

/// Where a word stands, which decides how it is expanded.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Argument,
    /// In an assignment or a test, where no file names are matched.
    Value,
}

#[derive(Default)]
struct Expansion {
    atoms: Vec<Atom>,
    /// The word with its quotes removed, and its expansions as written.
    written: String,
    computed: bool,
    dashed: bool,
    /// The first listing in it, and whether that stands without quotes.
    listing: Option<(Vec<Word>, bool)>,
}

impl Shell {
    pub(super) fn expand(&mut self, word: &str, parts: &[Part]) -> Vec<Word> {
        if !word.starts_with('=')
            && word.chars().all(|c| c.is_alphanumeric() || "-_./=:,+@%^".contains(c))
        {
            self.spend(word.len() + WORD_COST);
            return vec![Word::literal(word)];
        }
        if let Some(words) = self.all_arguments(word) {
            self.spend(words.iter().map(|word| word.text.len() + WORD_COST).sum());
            return words;
        }
        let words = self.expansion(word, parts).and_then(|mut expansion| {
            if let Some(words) = expansion.only_listing() {
                return Ok(words);
            }
            // To zsh, `a(…)` has glob qualifiers, which can run commands, and `***/` follows links.
            let atoms = &expansion.atoms;
            if atoms.contains(&Atom::Bare('('))
                || atoms.windows(4).any(|four| four == ['*', '*', '*', '/'].map(Atom::Bare))
            {
                return Err(Obstacle::ZshWord);
            }
            let words = braces::expand(std::mem::take(&mut expansion.atoms))?;
            let is_blank = |atom: &Atom| matches!(atom, Atom::Loose(' ' | '\t' | '\n'));
            // zsh does not split a value, so what follows it may stand one place earlier.
            let is_split = words.iter().flatten().any(is_blank);
            let fields = words.iter().flat_map(|atoms| atoms.split(is_blank));
            let fields = fields.filter(|field| field.iter().any(|&atom| atom != Atom::Expansion));
            let mut words = Vec::new();
            for field in fields {
                if !self.spend(field.len() + expansion.written.len() + WORD_COST) {
                    break;
                }
                let word = expansion.word(field, Position::Argument);
                words.push(Word { splits: word.splits || is_split, ..word });
            }
            Ok(words)
        });
        words.unwrap_or_else(|why| self.lose_word(why))
    }

    /// Expands without braces, splitting or globs, as in an assignment.
    pub(super) fn expand_value(&mut self, word: &str, parts: &[Part]) -> Vec<Word> {
        match self.expansion(word, parts) {
            Ok(mut all) => {
                all.only_listing().unwrap_or_else(|| vec![all.word(&all.atoms, Position::Value)])
            }
            Err(why) => self.lose_word(why),
        }
    }

    pub(super) fn expand_whole(&mut self, word: &str, parts: &[Part]) -> Word {
        self.expand_value(word, parts).into_iter().next().unwrap_or_default()
    }

    fn lose_word(&mut self, why: Obstacle) -> Vec<Word> {
        self.give_up(why);
        vec![Word::unknown()]
    }

    fn expansion(&mut self, word: &str, parts: &[Part]) -> Result<Expansion, Obstacle> {
        let mut expansion = Expansion::default();
        if self.spend(word.len() + WORD_COST) {
            self.pieces(&syntax::parse_word(word)?, word, parts, Quoting::Bare, &mut expansion)?;
        }
        Ok(expansion)
    }

    fn pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        source: &str,
        parts: &[Part],
        quoting: Quoting,
        into: &mut Expansion,
    ) -> Result<(), Obstacle> {
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            let (value, written) = match piece {
                // `lift` quotes every plain `$`, so this is an expansion that did not parse.
                WordPiece::Text(text) if text.contains('$') => {
                    return Err(Obstacle::UnfollowedExpansion);
                }
                WordPiece::Text(text) if quoting == Quoting::Bare => {
                    into.atoms.extend(text.chars().map(Atom::Bare));
                    into.written += text;
                    continue;
                }
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => {
                    into.push_quoted(text);
                    continue;
                }
                WordPiece::EscapeSequence(text) => {
                    into.push_quoted(text.strip_prefix('\\').unwrap_or(text));
                    continue;
                }
                WordPiece::DoubleQuotedSequence(inner) => {
                    into.push_quoted("");
                    self.pieces(inner, source, parts, Quoting::Quoted, into)?;
                    continue;
                }
                WordPiece::ParameterExpansion(expression) => {
                    let written = source.get(*start_index..*end_index).unwrap_or_default();
                    (self.parameter(expression, written)?, written)
                }
                WordPiece::CommandSubstitution(index) => {
                    let part = index.parse().ok().and_then(|index: usize| parts.get(index));
                    let part = part.ok_or(Obstacle::UnfollowedExpansion)?;
                    (self.substitute(part)?, part.written.as_str())
                }
                _ => return Err(Obstacle::UnfollowedExpansion),
            };
            let size: usize = value.iter().flatten().map(|word| word.text.len() + WORD_COST).sum();
            if self.spend(size + written.len()) {
                into.written += written;
                into.push_value(value, quoting);
            }
        }
        Ok(())
    }

    fn substitute(&mut self, part: &Part) -> Result<Value, Obstacle> {
        Ok(match &part.kind {
            PartKind::Commands(script) => {
                self.capture(|shell| shell.subshell(|sub| sub.script(script))).0.output
            }
            PartKind::Literal(text) => Some(vec![Word::literal(text)]),
            PartKind::Arithmetic(expression) => {
                self.arithmetic(expression);
                number()
            }
            PartKind::Document(body) => {
                let mut text = Expansion::default();
                if self.spend(body.text.len()) {
                    let pieces = syntax::parse_document(&body.text)?;
                    self.pieces(&pieces, &body.text, &body.parts, Quoting::Quoted, &mut text)?;
                }
                Some(vec![text.word(&text.atoms, Position::Value)])
            }
        })
    }
}

impl Expansion {
    fn push_quoted(&mut self, text: &str) {
        self.atoms.push(Atom::Quotes);
        self.atoms.extend(text.chars().map(Atom::Quoted));
        self.written += text;
    }

    fn push_value(&mut self, value: Value, quoting: Quoting) {
        let quoted = quoting == Quoting::Quoted;
        let atom = if quoted { Atom::Quoted } else { Atom::Loose };
        match value.as_deref() {
            Some([word]) if word.origin == Origin::Line => {
                let atom = if word.glob { Atom::Matched } else { atom };
                self.computed |= word.exact().is_none();
                // Without quotes, a file name may split at a space before a dash.
                self.dashed |= word.dashed || (word.glob && !quoted);
                self.atoms.extend(word.text.chars().map(atom));
            }
            _ => {
                self.computed = true;
                self.atoms.push(atom(ANY));
                self.listing = value.map(|words| (words, !quoted));
            }
        }
        self.atoms.push(Atom::Expansion);
    }

    /// The files of a listing, if the word is nothing else.
    fn only_listing(&mut self) -> Option<Vec<Word>> {
        let (words, splits) = self.listing.take()?;
        let text = self.atoms.iter().filter(|atom| !matches!(atom, Atom::Quotes | Atom::Expansion));
        let spell = |word| Word { splits, written: Some(self.written.clone()), ..word };
        (text.count() == 1).then(|| words.into_iter().map(spell).collect())
    }

    fn word(&self, atoms: &[Atom], position: Position) -> Word {
        let globs = position == Position::Argument;
        let closes =
            atoms.iter().rposition(|atom| matches!(atom, Atom::Bare(']') | Atom::Loose(']')));
        let is_wild = |(index, atom): (usize, &Atom)| match atom {
            Atom::Bare(c) | Atom::Loose(c) => {
                matches!(c, '*' | '?') || (*c == '[' && Some(index) < closes)
            }
            _ => false,
        };
        let matches_now = globs && atoms.iter().enumerate().any(is_wild);
        let glob = matches_now || atoms.iter().any(|atom| matches!(atom, Atom::Matched(_)));
        let mut text = String::new();
        for (index, atom) in atoms.iter().enumerate() {
            match *atom {
                Atom::Bare('~')
                    if index == 0
                        || atoms[index - 1] == Atom::Bare('=')
                        || after_colon(atoms, index) =>
                {
                    let alone = matches!(atoms.get(index + 1), None | Some(Atom::Bare('/' | ':')));
                    text.push(if alone { HOME } else { ANY });
                }
                Atom::Bare('=') if names_program(atoms, index, position) => text.extend(['=', ANY]),
                Atom::Quoted(c @ ('*' | '?' | '[')) if glob => text.extend(['[', c, ']']),
                Atom::Bare(c) | Atom::Quoted(c) | Atom::Loose(c) | Atom::Matched(c) => text.push(c),
                Atom::Quotes | Atom::Expansion => {}
            }
        }
        let computed = self.computed || text.contains(|c| c != HOME && is_reserved(c));
        Word {
            written: computed.then(|| self.written.clone()),
            glob,
            splits: matches_now
                || (globs && atoms.iter().any(|atom| matches!(atom, Atom::Loose(ANY | REVISION)))),
            dashed: self.dashed || (glob && text.starts_with(['*', '?', '['])),
            origin: Origin::Line,
            text,
        }
    }
}

/// As in `PYTHONPATH=src:~/lib`.
fn after_colon(atoms: &[Atom], index: usize) -> bool {
    atoms[index - 1] == Atom::Bare(':')
}

/// Whether zsh makes the path of a program of what follows this `=`, as it does of `=node`.
fn names_program(atoms: &[Atom], index: usize, position: Position) -> bool {
    let is_text = |atom: &&Atom| !matches!(atom, Atom::Quotes | Atom::Expansion);
    let starts = match atoms[..index].iter().rfind(is_text) {
        None => true,
        Some(before) => position == Position::Value && matches!(before, Atom::Bare('=' | ':')),
    };
    // No program is called `=` or `==`.
    starts && atoms[index + 1..].iter().find(is_text).is_some_and(|next| *next != Atom::Bare('='))
}

//! The command of the tables that does what a command of PowerShell or cmd does.

use super::bind::Bound;
use super::literal::Token;
use super::lowering::Lowering;
use super::table::{self, Deed, Row};
use crate::paths::file_name;
use crate::programs::plain_name;
use crate::programs::table::{List, find};
use crate::word::{HOME, WILDCARDS, Word};
use crate::{Dialect, Effect, Obstacle};

pub const SLASHES: [char; 2] = ['/', '\\'];
/// The programs in these count as their names do.
const INSTALLED_FOLDERS: [&str; 3] =
    ["c:/program files/", "c:/program files (x86)/", "c:/windows/system32/"];

#[derive(Clone, Default)]
pub struct Meaning {
    pub words: Vec<Word>,
    /// The line's own words, if they differ.
    pub written: Vec<String>,
    /// See [`crate::Command::built_in`].
    pub built_in: Option<&'static str>,
    /// It may succeed and yet leave the current folder as it is.
    pub may_stay: bool,
    pub effect: Option<Effect>,
    /// The words are then only a guess.
    pub obstacle: Option<Obstacle>,
}

/// What comes through a pipe. A cmdlet is handed objects, and may take them for its paths.
#[derive(Clone)]
pub enum Feed {
    Nothing,
    Text,
    /// Files at or below these paths, with a name that matches one of the globs if there are any.
    Files(Vec<Word>, Vec<String>),
    Objects,
}

impl Meaning {
    /// It comes with what the command hands to the next, if `is_piped`.
    pub fn of(tokens: &[Token], dialect: Dialect, feed: Feed, is_piped: bool) -> (Self, Feed) {
        let Some((program, arguments)) = tokens.split_first() else {
            return (Self::default(), feed);
        };
        let written = tokens
            .iter()
            .map(|token| [token.text.as_str(), if token.has_comma { "," } else { "" }].concat());
        let mut meaning = Self { written: written.collect(), ..Self::default() };
        let name = program.text.to_ascii_lowercase();
        if let (Some(variable), [value]) = (name.strip_prefix("$env:"), arguments) {
            meaning.export(variable, &value.text);
            meaning.written.insert(1, "=".into());
            return (meaning, feed);
        }
        let own = table::own(&name, dialect);
        let file = program_file(&program.text);
        let Some(row) = own.or_else(|| table::program(&file.to_ascii_lowercase())) else {
            meaning.start(program, file, arguments, dialect);
            return (meaning, Feed::Text);
        };
        let is_cmdlet = own.is_some() && dialect == Dialect::PowerShell;
        let bound = if is_cmdlet {
            Bound::of_cmdlet(row, arguments)
        } else {
            Bound::of_switches(row, arguments)
        };
        // Without a switch, such a `find` or `timeout` is more likely Git's Unix tool of that name.
        let has_switch = arguments.iter().any(|token| token.text.starts_with('/'));
        if own.is_none() && bound.is_unsure && !has_switch && find(&file).is_some() {
            meaning.start(program, file, arguments, dialect);
            meaning.obstacle = Some(Obstacle::UnfollowedArgument);
            return (meaning, Feed::Text);
        }
        meaning.built_in = own.map(Row::name);
        let feed = if is_cmdlet { feed } else { Feed::Nothing };
        let mut lowering = Lowering { meaning, bound: &bound, deed: row.deed, is_cmdlet, feed };
        lowering.lower(row, &name, arguments);
        // cmd ends a name at these, and takes what follows a slash for a switch.
        let is_harmless = matches!(row.deed, Deed::List | Deed::Read | Deed::Enter(_));
        let is_cut = |Token { text, is_quoted, .. }: &Token| {
            (!is_quoted && text.contains([',', '=']))
                || (!is_harmless && text.contains('/') && !text.starts_with('/'))
        };
        let is_misread = match (is_cmdlet, own, row.deed) {
            (true, _, Deed::Enter(_)) => is_piped,
            (true, ..) | (_, Some(_), Deed::Like(_) | Deed::Set) => false,
            (_, Some(_), _) => arguments.iter().any(is_cut),
            (_, None, _) => dialect == Dialect::PowerShell && arguments.iter().any(is_split_anew),
        };
        lowering.doubt_if(is_misread && !matches!(row.deed, Deed::Harm(_)));
        (lowering.meaning, if is_cmdlet { lowering.feed } else { Feed::Text })
    }

    pub(super) fn export(&mut self, name: &str, value: &str) {
        // Windows takes a variable's name in any letter case.
        let setting = format!("{}={value}", name.to_ascii_uppercase());
        self.words = vec![Word::literal("export"), Word::literal(setting)];
        self.built_in.get_or_insert("$env:");
    }

    /// Any other program, which is handed one text and cuts that into words itself.
    fn start(&mut self, program: &Token, file: String, arguments: &[Token], dialect: Dialect) {
        let name = program.text.to_ascii_lowercase();
        let is_plain =
            List::PlainPrograms.holds(&file) && !name.ends_with(".cmd") && !name.ends_with(".bat");
        // A batch file such as `npm.cmd` has cmd read its words anew, and Git's Unix tools read them as a shell does.
        let is_active = |token: &Token| {
            !token.text.contains(' ') && token.text.contains(|c| "&|<>^'{".contains(c))
        };
        let has_variable = arguments.iter().flat_map(|token| token.text.matches('%')).count() > 1;
        if (dialect == Dialect::PowerShell && arguments.iter().any(is_split_anew))
            || (!is_plain && (has_variable || arguments.iter().any(is_active)))
        {
            self.obstacle = Some(Obstacle::WordsReadAnew);
        }
        if file == program.text && !arguments.iter().any(|token| token.has_comma) {
            self.written.clear();
        }
        let argument = |Token { text, is_quoted, .. }: &Token| {
            let may_expand =
                !(text.contains(' ') || text.contains("://") || (is_plain && *is_quoted));
            let glob = may_expand && text.contains(WILDCARDS);
            let splits = glob && !is_quoted;
            Word { glob, splits, dashed: splits && text.starts_with(WILDCARDS), ..at_home(text) }
        };
        let folder = file.strip_suffix(file_name(&file)).unwrap_or_default();
        self.words = match file_name(&name) {
            "activate" | "activate.ps1" | "activate.bat" if !folder.is_empty() => {
                vec![Word::literal("source"), at_home(&format!("{folder}activate"))]
            }
            _ => vec![at_home(&file)],
        };
        self.words.extend(arguments.iter().map(argument));
    }
}

/// A program as the tables would spell it: `git` for `Git.exe`, and `./a.bat` for `.\a.bat`.
fn program_file(text: &str) -> String {
    let (path, lower) = (text.replace('\\', "/"), text.replace('\\', "/").to_ascii_lowercase());
    let is_installed =
        INSTALLED_FOLDERS.iter().any(|folder| lower.starts_with(folder)) && !lower.contains("..");
    let name = plain_name(file_name(&lower));
    let is_known = find(&name).is_some() || table::program(&name).is_some();
    if is_known && (is_installed || !path.contains('/')) { name.into() } else { path }
}

/// Whether Windows PowerShell may hand a program other words than this one: it drops an empty word,
/// does not escape quotes, and may take a list apart.
fn is_split_anew(Token { text, has_comma, .. }: &Token) -> bool {
    *has_comma
        || text.is_empty()
        || text.contains('"')
        || (text.ends_with('\\') && text.contains(char::is_whitespace))
}

pub fn at_home(text: &str) -> Word {
    match text.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(SLASHES)) {
        Some(rest) => Word::literal(format!("{HOME}{rest}")),
        None => Word::literal(text),
    }
}

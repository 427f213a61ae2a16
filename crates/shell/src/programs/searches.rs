//! The files of which a search may show a line, and which lines those are.

use super::Run;
use super::listing::is_deep;
use super::options::Arguments;
use super::patterns::alternatives;
use super::table::Mark;
use crate::word::{Word, is_reserved};
use crate::{Among, Deed, Sweep, Walk, paths};

const SPECIAL: &str = r"\.+*?()|[]{}^$";
const LONGEST_PATTERN: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Fixed,
    Basic,
    Extended,
    Perl,
}

pub fn grep(run: &mut Run, arguments: &Arguments) {
    let mut sweep =
        search(arguments, dialect_of_grep(arguments), arguments.has("-i --ignore-case"));
    // Among both kinds, the last that matches wins.
    match (names(arguments.values("--include")), names(arguments.values("--exclude"))) {
        (only, except) if except.is_empty() => sweep.only = only,
        (only, except) if only.is_empty() => sweep.except = except,
        _ => {}
    }
    let walk =
        Walk { follows_links: arguments.has("-R --dereference-recursive"), ..Walk::default() };
    show(run, arguments, sweep, arguments.marked(Mark::Recursive).then_some(walk));
}

pub fn rg(run: &mut Run, arguments: &Arguments) {
    let dialect = if arguments.has("-F --fixed-strings") { Dialect::Fixed } else { Dialect::Perl };
    let mut sweep = search(arguments, dialect, arguments.has("-i -S --ignore-case --smart-case"));
    let (except, only) = arguments
        .values("-g --glob --iglob")
        .partition::<Vec<_>, _>(|glob| glob.text.starts_with('!'));
    // A glob or a type takes a hidden file in, and a glob an ignored one too.
    let has_globs = !only.is_empty();
    if has_globs {
        sweep.only = names(only.into_iter());
    } else {
        let except = except.iter().filter_map(|glob| glob.exact()?.strip_prefix('!'));
        sweep.except = except.map(|glob| glob.trim_start_matches("**/").into()).collect();
    }
    let unrestricted = arguments
        .flags
        .iter()
        .filter(|given| matches!(given.flag.name, "-u" | "--unrestricted"))
        .count();
    let heeds_git = unrestricted == 0
        && !arguments.has("--no-ignore --no-ignore-vcs --no-ignore-parent --ignore-file");
    let walk = Walk {
        skips_hidden: unrestricted < 2 && !has_globs && !arguments.has("-. --hidden -t --type"),
        skips_ignored_files: heeds_git && !has_globs,
        skips_ignored_folders: heeds_git && !sweep.only.iter().any(|name| !name.contains('.')),
        follows_links: arguments.has("-L --follow"),
    };
    if !arguments.has("--files") {
        show(run, arguments, sweep, Some(walk));
    }
}

/// `ag` skips more than `ack` does, and is taken for it.
pub fn ack(run: &mut Run, arguments: &Arguments) {
    let dialect = if arguments.has("-Q") { Dialect::Fixed } else { Dialect::Perl };
    if !arguments.has("-l") {
        show(run, arguments, search(arguments, dialect, true), Some(Walk::default()));
    }
}

pub fn git_grep(run: &mut Run, arguments: &Arguments) {
    if arguments.marked(Mark::Brief) || arguments.has("--name-only") {
        return;
    }
    let mut sweep =
        search(arguments, dialect_of_grep(arguments), arguments.has("-i --ignore-case"));
    sweep.among =
        if arguments.has("--untracked") { Among::Folder(Walk::UNIGNORED) } else { Among::Tracked };
    // Another version of a file has other lines.
    let operands = arguments.dashes.unwrap_or(arguments.operands.len());
    let has_revision = operands > usize::from(!arguments.marked(Mark::Given))
        && (arguments.dashes.is_some() || run.searched.is_empty());
    sweep.line.take_if(|_| has_revision || arguments.has("--cached --not"));
    if run.searched.is_empty() {
        run.searched.push(Word::literal("."));
    }
    run.sweep_pathspecs(&sweep);
}

/// `diff`, which compares the files of two folders.
pub fn compare(run: &mut Run, arguments: &Arguments) {
    let walk = Walk { follows_links: true, ..Walk::default() };
    let except =
        arguments.values("-x --exclude").filter_map(Word::exact).map(String::from).collect();
    if !arguments.has("-q --brief") {
        run.sweep(
            &arguments.operands,
            &Sweep { except, ..Sweep::new(Deed::Shows, Among::Folder(walk)) },
        );
    }
}

/// `walk` is None for a search that opens only the files that it is handed.
fn show(run: &mut Run, arguments: &Arguments, sweep: Sweep, walk: Option<Walk>) {
    if arguments.marked(Mark::Brief) {
        return;
    }
    let (listed, named) = run.searched.iter().cloned().partition::<Vec<_>, _>(is_deep);
    let handed = Among::Folder(Walk { follows_links: true, ..Walk::default() });
    run.sweep(&listed, &Sweep { line: sweep.line.clone(), ..Sweep::new(Deed::Shows, handed) });
    if let Some(walk) = walk {
        run.sweep(&named, &Sweep { among: Among::Folder(walk), ..sweep });
    }
}

/// The last step of each glob, or none if any of them is not known.
fn names<'w>(globs: impl Iterator<Item = &'w Word>) -> Vec<String> {
    let all: Vec<_> = globs.flat_map(|glob| alternatives(&glob.text)).collect();
    let is_unknown =
        all.iter().any(|glob| glob.contains(is_reserved) || glob.contains(['[', '\\']));
    all.iter().filter(|_| !is_unknown).map(|glob| paths::file_name(glob).into()).collect()
}

fn dialect_of_grep(arguments: &Arguments) -> Dialect {
    match arguments.entry.key {
        _ if arguments.has("-P --perl-regexp") => Dialect::Perl,
        key if key == "fgrep" || arguments.has("-F --fixed-strings") => Dialect::Fixed,
        key if key == "egrep" || arguments.has("-E --extended-regexp") => Dialect::Extended,
        _ => Dialect::Basic,
    }
}

fn search(arguments: &Arguments, dialect: Dialect, is_any_case: bool) -> Sweep {
    const OTHER_LINES: &str =
        "-v --invert-match -f --file -z --null-data -U --multiline --passthru";
    let operand = arguments.operands.first().filter(|_| !arguments.marked(Mark::Given));
    let regex_of = |word: &Word| {
        let text = word
            .exact()
            .filter(|text| text.len() <= LONGEST_PATTERN && (text.is_ascii() || !is_any_case))?;
        Some(
            text.split('\n')
                .map(|pattern| format!("(?:{})", regex(pattern, dialect)))
                .collect::<Vec<_>>()
                .join("|"),
        )
    };
    let each: Option<Vec<_>> =
        arguments.values("-e --regexp").chain(operand).map(regex_of).collect();
    let line =
        each.filter(|_| !arguments.has(OTHER_LINES) && arguments.unlisted.is_empty()).map(|each| {
            let (case, any) = (if is_any_case { "(?i)" } else { "" }, each.join("|"));
            if arguments.has("-w --word-regexp") {
                format!(r"{case}(?:^|\W)(?:{any})(?:$|\W)")
            } else {
                format!("{case}{any}")
            }
        });
    Sweep { line, ..Sweep::new(Deed::Shows, Among::Tracked) }
}

/// Where systems read a pattern in different ways, this matches what any of them does.
fn regex(pattern: &str, dialect: Dialect) -> String {
    let literal = |c: char| if SPECIAL.contains(c) { format!("\\{c}") } else { c.to_string() };
    let (mut regex, mut rest) = (String::new(), pattern);
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let is_basic = dialect == Dialect::Basic;
        regex += &match (dialect, c) {
            (Dialect::Perl, _) => return pattern.into(),
            (Dialect::Fixed, _) => literal(c),
            (_, '[') => {
                rest = after_bracket(rest);
                ".".into()
            }
            (_, '\\') => {
                let escaped = rest.chars().next().unwrap_or('\\');
                rest = rest.get(escaped.len_utf8()..).unwrap_or_default();
                match escaped {
                    '(' | ')' | '|' | '+' | '?' | '{' | '}' if is_basic => escaped.into(),
                    '<' | '>' | 'b' => r"\b".into(),
                    's' | 'S' => format!("\\{escaped}"),
                    '1'..='9' => "(?:.*)".into(),
                    _ if escaped.is_ascii_alphabetic() || "`'".contains(escaped) => "(?:.?)".into(),
                    _ => literal(escaped),
                }
            }
            (_, '^' | '$') if is_basic => format!("(?:{c}|\\{c})"),
            (_, '(' | ')' | '|' | '+' | '?' | '{' | '}') if is_basic => literal(c),
            _ => c.into(),
        };
    }
    regex
}

/// The text after a bracket expression, given the text after its `[`.
fn after_bracket(text: &str) -> &str {
    let members = text.strip_prefix('^').unwrap_or(text);
    let mut rest = members.strip_prefix(']').unwrap_or(members);
    loop {
        let Some((inside, after)) = rest.split_once(']') else { return "" };
        let closes_class = [":", ".", "="].iter().any(|mark| {
            inside.strip_suffix(mark).is_some_and(|open| open.contains(&format!("[{mark}")))
        });
        if !closes_class {
            return after;
        }
        rest = after;
    }
}

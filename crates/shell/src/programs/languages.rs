//! The small languages of `awk`, `jq` and `printf`. Each is searched for the few features that
//! reach beyond the input, in a way that errs towards finding them.

use super::Run;
use super::options::Arguments;
use super::table::WordRole;
use crate::flow::Flow;
use crate::word::{NUMBER, Word, among};
use crate::{Effect, Obstacle};

const MAX_PRINTS: usize = 64;

fn program<'a>(run: &mut Run, word: Option<&'a Word>) -> &'a str {
    word.map_or(Some(""), Word::exact).unwrap_or_else(|| {
        run.report.opaque(Obstacle::ComputedScript);
        ""
    })
}

pub fn awk(run: &mut Run, arguments: &Arguments) {
    let program = program(run, arguments.operands.first());
    if program.contains("ENVIRON") {
        run.report.effect(Effect::Secrets);
    }
    if program.contains("system") {
        run.report.effect(Effect::RunsCode);
    }
    let packed = program.replace(char::is_whitespace, "");
    if packed.contains("while(1)") || packed.contains(";;") {
        run.flow = Flow::ENDLESS;
    }
    let reaches_out = ["getline", "ARGV", "SYMTAB", "extension", "\\\n"]
        .iter()
        .any(|word| program.contains(word))
        || program
            .split('@')
            .skip(1)
            .any(|rest| rest.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '_'))
        || program.matches("print").count() > MAX_PRINTS
        || program.match_indices("print").any(|(start, _)| may_redirect(&program[start..]));
    if reaches_out {
        run.report.opaque(Obstacle::AwkProgram);
    }
}

/// Whether the `print` statement at the start of `text` has a `>` or a `|`.
fn may_redirect(text: &str) -> bool {
    let (mut in_string, mut escaped, mut parens) = (false, false, 0);
    for (index, c) in text.char_indices() {
        match c {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            // After what may be a regex or a comment, quotes cannot be trusted.
            '/' | '#' => return text[index..].contains(['>', '|']),
            '(' => parens += 1,
            ')' => parens -= 1,
            '>' | '|' if parens <= 0 => return true,
            ';' | '}' => return false,
            _ => {}
        }
    }
    false
}

pub fn jq(run: &mut Run, arguments: &Arguments) {
    jq_filter(run, arguments.operands.first());
}

/// The first operand is a file if there is one of that name, and otherwise the filter.
pub fn yq(run: &mut Run, arguments: &Arguments) {
    jq(run, arguments);
    let role = if arguments.has("-i --inplace") { WordRole::Edit } else { WordRole::Read };
    if let Some((first, files)) = arguments.operands.split_first() {
        if files.is_empty() || !first.exact().is_some_and(is_path_of_keys) {
            run.apply_role(role, first);
        }
        files.iter().for_each(|file| run.apply_role(role, file));
    }
}

/// `.spec.env` and `.jobs | keys` name no file, but `.env.local` and `.secrets.yaml` may.
fn is_path_of_keys(text: &str) -> bool {
    let Some(keys) = text.strip_prefix('.').filter(|keys| !keys.contains('/')) else {
        return false;
    };
    keys.contains([' ', '|', '['])
        || keys.rsplit_once('.').is_some_and(|(_, last)| {
            !keys.starts_with("env") && !among("yaml yml json toml xml properties vars local", last)
        })
}

pub fn jq_filter(run: &mut Run, word: Option<&Word>) {
    let filter = program(run, word);
    if filter.ends_with(".yq") {
        run.report.opaque(Obstacle::FilterFile);
    }
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    // A name that follows a dot or opens a string is a key.
    for name in filter.split(|c| !is_name(c) && c != '.' && c != '"') {
        let name = name.split(['.', '"']).next().unwrap_or_default();
        if among("env ENV strenv envsubst", name) {
            run.report.effect(Effect::Secrets);
        } else if among("repeat infinite", name) {
            run.flow = Flow::ENDLESS;
        } else if among("import include modulemeta eval system", name)
            || name.starts_with("load")
            || name == "strload"
        {
            run.report.opaque(Obstacle::FilterImports);
        }
    }
}

pub fn printf(run: &mut Run, arguments: &Arguments) {
    let Some(format) = arguments.operands.iter().find(|word| !word.is("--")) else { return };
    let is_n = |rest: &str| {
        rest.trim_start_matches(|c: char| !c.is_ascii_alphabetic() || "hjlLtz".contains(c))
            .starts_with('n')
    };
    let is_dashed = format.text.starts_with("-v") || format.dashed;
    // `-v` and `%n` assign to a variable. `%n` needs a further argument for its name.
    let may_count = format.text.contains(crate::word::ANY)
        || format.text.replace("%%", "").split('%').skip(1).any(is_n);
    if is_dashed || format.may_inject() || (may_count && arguments.operands.len() > 1) {
        run.report.opaque(Obstacle::PrintfAssigns);
    }
    let values: Vec<_> =
        arguments.operands.iter().skip_while(|word| word.is("--")).skip(1).collect();
    if computes_with_text(&format.text, &values) {
        run.report.opaque(Obstacle::ComputedArithmetic);
    }
}

/// zsh evaluates the value for `%d` and its like as arithmetic, which can assign and run commands.
fn computes_with_text(format: &str, values: &[&Word]) -> bool {
    let format = format.replace("%%", "");
    let fields: Vec<_> = format.split('%').skip(1).collect();
    let head = |field: &str| field.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(field.len());
    let is_numeric = |field: &&str| !field[head(field)..].starts_with(['s', 'b', 'c', 'q']);
    let is_number = |word: &Word| {
        word.text.chars().all(|c| c.is_ascii_digit() || c == NUMBER || "+-.".contains(c))
    };
    // A width from a value, or a value by its number, shifts which value goes where.
    let is_shifted = fields.iter().any(|field| field[..head(field)].contains(['*', '$']));
    if is_shifted || (fields.iter().any(is_numeric) && values.iter().any(|word| word.splits)) {
        return !values.iter().all(|word| is_number(word));
    }
    fields.iter().cycle().zip(values).any(|(field, word)| is_numeric(field) && !is_number(word))
}

//! The small languages of `awk`, `jq` and `printf`. Each is searched for the few features that
//! reach beyond the input, in a way that errs towards finding them.

use super::Call;
use super::options::Arguments;
use crate::Effect;
use crate::word::{Word, among};

const MAX_PRINTS: usize = 64;

fn program<'a>(call: &mut Call, word: Option<&'a Word>) -> &'a str {
    word.map_or(Some(""), Word::exact).unwrap_or_else(|| {
        call.report.opaque("the script is only known when the line runs");
        ""
    })
}

pub fn awk(call: &mut Call, arguments: &Arguments) {
    let program = program(call, arguments.operands.first());
    if program.contains("ENVIRON") {
        call.report.effect(Effect::Secrets);
    }
    if program.contains("system") {
        call.report.effect(Effect::RunsCode);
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
        call.report.opaque("the awk program may open files or run commands");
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

pub fn jq(call: &mut Call, arguments: &Arguments) {
    jq_filter(call, arguments.operands.first());
}

pub fn gh(call: &mut Call, arguments: &Arguments) {
    arguments.values("-q --jq").for_each(|filter| jq_filter(call, Some(filter)));
}

fn jq_filter(call: &mut Call, word: Option<&Word>) {
    let filter = program(call, word);
    if filter.ends_with(".yq") {
        call.report.opaque("the filter comes from a file");
    }
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    // A name that follows a dot or opens a string is a key.
    for name in filter.split(|c| !is_name(c) && c != '.' && c != '"') {
        let name = name.split(['.', '"']).next().unwrap_or_default();
        if among("env ENV strenv envsubst", name) {
            call.report.effect(Effect::Secrets);
        } else if among("import include modulemeta eval system", name)
            || name.starts_with("load")
            || name == "strload"
        {
            call.report.opaque("the filter may open other files");
        }
    }
}

pub fn printf(call: &mut Call, arguments: &Arguments) {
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
        call.report.opaque("printf may assign to a variable");
    }
}

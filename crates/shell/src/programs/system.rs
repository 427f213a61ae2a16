//! Programs that only look, unless an operand makes them do more.

use super::Call;
use super::options::Arguments;
use crate::word::Word;
use crate::{Access, Effect};

fn flag_operands(call: &mut Call, arguments: &Arguments, effect: Effect, test: fn(&Word) -> bool) {
    if arguments.operands.iter().any(test) {
        call.report.effect(effect);
    }
}

/// An operand that is no format sets the clock.
pub fn date(call: &mut Call, arguments: &Arguments) {
    flag_operands(call, arguments, Effect::RunsCode, |word| !word.text.starts_with('+'));
    // Dates are often part of a new name.
    if let [format] = &arguments.operands[..]
        && format.text.strip_prefix("+%").is_some_and(|fields| {
            fields.split('%').all(|field| crate::word::among("s Y m d H M S", field))
        })
    {
        call.output = Some(vec![Word::literal(crate::word::NUMBER)]);
    }
}

/// `+` starts a pager's command, which may be a shell's, and `@` names a file of further arguments.
pub fn prefixed(call: &mut Call, arguments: &Arguments) {
    flag_operands(call, arguments, Effect::Opaque, |word| word.text.starts_with(['+', '@']));
}

/// A header or a format may come from a file, and a URL may name one.
pub fn curl(call: &mut Call, arguments: &Arguments) {
    for value in arguments.values("-H --header -w --write-out") {
        if let Some(file) = value.text.strip_prefix('@') {
            call.report.path(&value.with_text(file), Access::Read);
        } else if value.text.contains("%output") {
            call.report.opaque("the format writes to a file");
        }
    }
    flag_operands(call, arguments, Effect::Opaque, |url| {
        url.text.split_once(":/").is_some_and(|(scheme, _)| !matches!(scheme, "http" | "https"))
    });
}

/// BSD's options `e` and `E` show each process's environment.
pub fn ps(call: &mut Call, arguments: &Arguments) {
    flag_operands(call, arguments, Effect::Secrets, |word| word.text.contains(['e', 'E']));
    // procps reads all flags as BSD's options if they make no sense as its own.
    let may_be_bsd = arguments.has("-x -u") || !arguments.operands.is_empty();
    if (may_be_bsd && arguments.has("-e"))
        || arguments.values("-o").any(|columns| columns.text.contains("env"))
    {
        call.report.effect(Effect::Secrets);
    }
}

pub fn printenv(call: &mut Call, arguments: &Arguments) {
    let is_secret = |word: &Word| {
        word.exact()
            .is_none_or(|name| super::table::lists("%secret-variables", &name.to_ascii_uppercase()))
    };
    flag_operands(call, arguments, Effect::Secrets, is_secret);
    if arguments.operands.is_empty() {
        call.report.effect(Effect::Secrets);
    }
}

pub fn kubectl(call: &mut Call, arguments: &Arguments) {
    flag_operands(call, arguments, Effect::Secrets, |word| word.text.contains("secret"));
}

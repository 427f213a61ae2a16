//! Programs that only look, unless an operand makes them do more.

use super::Call;
use super::options::Arguments;
use crate::Effect;
use crate::word::Word;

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

/// `+` starts a command, which may be a shell's.
pub fn less(call: &mut Call, arguments: &Arguments) {
    flag_operands(call, arguments, Effect::RunsCode, |word| word.text.starts_with('+'));
}

/// BSD's option `e` shows each process's environment.
pub fn ps(call: &mut Call, arguments: &Arguments) {
    flag_operands(call, arguments, Effect::Secrets, |word| word.text.contains('e'));
    if arguments.values("-o").any(|columns| columns.text.contains("env")) {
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

//! Programs that only look, unless an operand makes them do more.

use super::Run;
use super::options::Arguments;
use super::table::List;
use crate::Effect;
use crate::word::Word;

fn flag_operands(run: &mut Run, arguments: &Arguments, effect: Effect, test: fn(&Word) -> bool) {
    if arguments.operands.iter().any(test) {
        run.report.effect(effect);
    }
}

/// An operand that is no format sets the clock.
pub fn date(run: &mut Run, arguments: &Arguments) {
    flag_operands(run, arguments, Effect::RunsCode, |word| !word.text.starts_with('+'));
    // Dates are often part of a new name.
    if let [format] = &arguments.operands[..]
        && format.text.strip_prefix("+%").is_some_and(|fields| {
            fields.split('%').all(|field| crate::word::among("s Y m d H M S", field))
        })
    {
        run.output = Some(vec![Word::literal(crate::word::NUMBER)]);
    }
}

/// `+` starts a pager's command, which may be a shell's, and `@` names a file of further arguments.
pub fn prefixed(run: &mut Run, arguments: &Arguments) {
    flag_operands(run, arguments, Effect::Opaque, |word| word.text.starts_with(['+', '@']));
}

/// BSD's options `e` and `E` show each process's environment.
pub fn ps(run: &mut Run, arguments: &Arguments) {
    flag_operands(run, arguments, Effect::Secrets, |word| word.text.contains(['e', 'E']));
    // procps reads all flags as BSD's options if they make no sense as its own.
    let may_be_bsd = arguments.has("-x -u") || !arguments.operands.is_empty();
    if (may_be_bsd && arguments.has("-e"))
        || arguments.values("-o").any(|columns| columns.text.contains("env"))
    {
        run.report.effect(Effect::Secrets);
    }
}

pub fn printenv(run: &mut Run, arguments: &Arguments) {
    let is_secret = |word: &Word| {
        word.exact().is_none_or(|name| List::SecretVariables.holds(&name.to_ascii_uppercase()))
    };
    flag_operands(run, arguments, Effect::Secrets, is_secret);
    if arguments.operands.is_empty() {
        run.report.effect(Effect::Secrets);
    }
}

pub fn kubectl(run: &mut Run, arguments: &Arguments) {
    flag_operands(run, arguments, Effect::Secrets, |word| word.text.contains("secret"));
}

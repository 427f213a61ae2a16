//! Programs that look at this machine's state, or stop its processes.

use super::Run;
use super::options::Arguments;
use super::table::List;
use crate::word::{PROCESS, Word};
use crate::{Effect, Errand};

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

/// With `-t`, it prints the ids of what uses a port.
pub fn lsof(run: &mut Run, arguments: &Arguments) {
    let places: Vec<_> = arguments.values("-i").chain(&arguments.operands).collect();
    if let ([place], true) = (places.as_slice(), arguments.has("-t") && !arguments.has("-p"))
        && let Some((_, ports)) = place.text.rsplit_once(':')
        && ports.split(',').all(|port| port.parse::<u16>().is_ok())
    {
        let ids = ports.split(',').map(|port| Word::literal(format!("{PROCESS}{port}")));
        run.output = Some(ids.collect());
    }
}

pub fn kill(run: &mut Run, arguments: &Arguments) {
    let (signal, targets) = match arguments.operands.as_slice() {
        [flag, name, rest @ ..] if flag.is("-s") => (name.exact(), rest),
        [flag, rest @ ..] if flag.text.starts_with('-') => (flag.exact(), rest),
        all => (Some(""), all),
    };
    let is_job = |word: &&Word| {
        let number = word.exact().and_then(|text| text.strip_prefix('%'));
        word.text == PROCESS.to_string() || number.is_some() || signal == Some("-0")
    };
    let port = |word: &Word| word.text.strip_prefix(PROCESS)?.parse().ok();
    let ports: Option<Vec<_>> = targets.iter().filter(|word| !is_job(word)).map(port).collect();
    run.report.command.errand =
        ports.filter(|_| signal.is_some() && !targets.is_empty()).map(Errand::Stop);
}

/// `fuser -k 3000/tcp` and `kill-port 3000`.
pub fn kill_port(run: &mut Run, arguments: &Arguments) {
    let ending = if arguments.entry.key == "fuser" { "/tcp" } else { "" };
    let port = |word: &Word| word.exact()?.strip_suffix(ending)?.parse().ok();
    let ports: Option<Vec<_>> = arguments.operands.iter().map(port).collect();
    let stops = run.report.has(Effect::RunsCode);
    run.report.command.errand = ports.filter(|ports| stops && !ports.is_empty()).map(Errand::Stop);
}

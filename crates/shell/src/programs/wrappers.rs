//! Programs that start others in ways that a role cannot say.

use super::options::Arguments;
use super::roles::Role;
use super::{Call, Inner};
use crate::report::MAX_PATH_BYTES;
use crate::word::{ANY, Word, among, listing_in};
use crate::{Access, Effect};

pub fn env(call: &mut Call, _: &Arguments) {
    if call.inner.is_empty() {
        call.report.effect(Effect::Secrets);
    }
}

pub fn shell(call: &mut Call, arguments: &Arguments) {
    if arguments.values("-o").any(|option| !among("pipefail errexit nounset xtrace", &option.text))
    {
        call.report.opaque("an option changes how the script is read");
    }
    match arguments.operands.first() {
        // A `+` starts an option too.
        Some(first) if first.text.starts_with('+') || first.is("-") => {
            call.report.opaque("an option changes how the script is read")
        }
        Some(line) if arguments.has("-c") => call.apply_role(Role::Line, line),
        Some(script) => {
            if !arguments.has("-n") {
                call.report.effect(Effect::RunsCode);
            }
            call.report.path(script, Access::Read);
        }
        None => {
            call.report.opaque("the shell runs its input");
            if let Some([script]) = call.input.as_deref() {
                call.apply_role(Role::Line, script);
            }
        }
    }
}

/// Activating the project's virtual environment only puts its own tools first.
pub fn source(call: &mut Call, arguments: &Arguments) {
    let Some(file) = arguments.operands.first() else { return };
    let mut steps = file.exact().unwrap_or_default().rsplit('/');
    let mut next_in = |names| steps.next().is_some_and(|step| among(names, step));
    if next_in("activate") && next_in("bin Scripts") && next_in(".venv venv env") {
        call.report.effect(Effect::Build);
    } else {
        call.report.opaque("a sourced file may do anything to the shell");
    }
    call.report.path(file, Access::Read);
}

pub fn xargs(call: &mut Call, arguments: &Arguments) {
    let whole_names = !arguments.has("-a --arg-file")
        && arguments.values("-d --delimiter").all(|end| end.is("\n") || end.is(r"\n"));
    let items = listing_in(call.input).filter(|_| whole_names).map(<[Word]>::to_vec);
    let items = items.unwrap_or_else(|| vec![Word::unknown()]);
    let Some(Inner::Program(words)) = call.inner.pop() else { return };
    let default = arguments.has("-i --replace").then(|| Word::literal("{}"));
    let placeholders: Vec<_> = arguments.values("-I -i --replace").collect();
    let mut command = match placeholders.last().copied().or(default.as_ref()) {
        Some(placeholder) => match placeholder.exact().filter(|text| !text.is_empty()) {
            Some(placeholder) => fill(&words, placeholder, &items),
            None => return call.report.opaque("the placeholder is only known when the line runs"),
        },
        None => words,
    };
    // A later `-n` or `-L` cancels `-I`.
    if (default.is_none() && placeholders.is_empty()) || arguments.has("-n -L --max-args") {
        command.extend(items);
    }
    call.inner.push(Inner::Program(command));
}

/// Puts `items` where `placeholder` stands.
pub fn fill(words: &[Word], placeholder: &str, items: &[Word]) -> Vec<Word> {
    const MAX_WORDS: usize = 1024;
    let mut filled = Vec::new();
    for word in words {
        if filled.len() > MAX_WORDS
            || (filled.len() > words.len()
                && items.iter().any(|item| item.text.len() > MAX_PATH_BYTES))
        {
            return vec![Word::unknown()];
        } else if word.text == placeholder {
            filled.extend(
                items.iter().map(|item| Word { written: Some(word.shown()), ..item.clone() }),
            );
        } else if word.text.contains(placeholder) {
            let text = word.text.replace(placeholder, &ANY.to_string());
            filled.push(Word { written: Some(word.shown()), ..word.with_text(text) });
        } else {
            filled.push(word.clone());
        }
    }
    filled
}

/// Another coding agent, which may be told to drop its guards.
pub fn agent(call: &mut Call, arguments: &Arguments) {
    let loosens = |word: &Word| {
        let text = word.text.to_ascii_lowercase();
        let name = text.split('=').next().unwrap_or_default();
        word.may_inject()
            || super::table::lists("%agent-settings", name) && !name.contains(' ')
            || !name.starts_with("--")
                && name.starts_with('-')
                && name.contains(['y', 'c', 'a', 's'])
    };
    if arguments.operands.iter().any(loosens) {
        call.report.effect(Effect::ControlsGate);
    }
}

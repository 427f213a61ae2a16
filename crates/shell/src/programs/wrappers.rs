//! Programs that start others in ways that a role cannot say.

use super::options::Arguments;
use super::table::{List, WordRole};
use super::{Inner, Run};
use crate::report::MAX_PATH_BYTES;
use crate::word::{ANY, Argv, HOME, Origin, PROCESS, Word, among, listing_in};
use crate::{Access, Effect, Obstacle, Runner, Runs, paths};

pub fn env(run: &mut Run, _: &Arguments) {
    if run.inner.is_empty() {
        run.report.effect(Effect::Secrets);
    }
}

pub fn shell(run: &mut Run, arguments: &Arguments) {
    if arguments.values("-o").any(|option| !among("pipefail errexit nounset xtrace", &option.text))
    {
        run.report.opaque(Obstacle::ScriptOption);
    }
    match arguments.operands.first() {
        // A `+` starts an option too.
        Some(first) if first.text.starts_with('+') || first.is("-") => {
            run.report.opaque(Obstacle::ScriptOption)
        }
        Some(line) if arguments.has("-c") => run.apply_role(WordRole::Line, line),
        Some(script) => {
            if !arguments.has("-n") {
                run.report.runs(Runs::Script);
                let is_plain = arguments.has_only("-e -u -x -v -o --norc --noprofile");
                run.invoke_file(Runner::Shell, &arguments.operands, is_plain);
            }
            run.report.runs_unseen_code |= script.text == paths::PIPE;
            run.report.path(script, Access::Read);
        }
        None => {
            run.report.opaque(Obstacle::ScriptFromInput);
            if let Some([script]) = run.context.input.as_deref() {
                run.apply_role(WordRole::Line, script);
            }
        }
    }
}

/// With no script, or with `-` for one, an interpreter runs its input.
pub fn interpreter(run: &mut Run, arguments: &Arguments) {
    let has_dash = arguments.entry.key.ends_with(" -");
    let has_code = run.report.command.runs == Some(Runs::InlineCode);
    if !has_dash && (has_code || arguments.operands.iter().any(|word| !word.text.starts_with('-')))
    {
        return;
    }
    match run.context.input.as_deref() {
        Some([code]) if code.origin == Origin::Line => run.report.runs(Runs::InlineCode),
        _ if has_dash => run.report.opaque(Obstacle::CodeFromPipe),
        _ => run.report.opaque(Obstacle::ScriptFromInput),
    }
}

/// Activating the project's virtual environment, or a toolchain, only puts its tools first.
pub fn source(run: &mut Run, arguments: &Arguments) {
    let Some(file) = arguments.operands.first() else { return };
    if !file.text.starts_with('~') && List::SetupFiles.holds(&file.text.replacen(HOME, "~", 1)) {
        return run.report.effect(Effect::Build);
    }
    run.report.runs_unseen_code |= file.text == paths::PIPE;
    let mut steps = file.exact().unwrap_or_default().rsplit('/');
    let mut next_in = |names| steps.next().is_some_and(|step| among(names, step));
    if next_in("activate") && next_in("bin Scripts") && next_in(".venv venv env") {
        run.report.effect(Effect::Build);
    } else {
        run.report.opaque(Obstacle::SourcedFile);
        run.invoke_file(Runner::Shell, &arguments.operands, false);
    }
    run.report.path(file, Access::Read);
}

pub fn xargs(run: &mut Run, arguments: &Arguments) {
    run.hands_input_on = false;
    let whole_names = !arguments.has("-a --arg-file")
        && arguments.values("-d --delimiter").all(|end| end.is("\n") || end.is(r"\n"));
    let are_ids = |words: &&[Word]| words.iter().all(|word| word.text.starts_with(PROCESS));
    let items = listing_in(run.context.input).or(run.context.input.as_deref().filter(are_ids));
    let items = items.filter(|_| whole_names).map(<[Word]>::to_vec);
    let items = items.unwrap_or_else(|| vec![Word::unknown()]);
    let Some(Inner::Program(argv)) = run.inner.pop() else { return };
    let default = arguments.has("-i --replace").then(|| Word::literal("{}"));
    let placeholders: Vec<_> = arguments.values("-I -i --replace").collect();
    let mut command = match placeholders.last().copied().or(default.as_ref()) {
        Some(placeholder) => match placeholder.exact().filter(|text| !text.is_empty()) {
            Some(placeholder) => fill(argv.words(), placeholder, &items),
            None => return run.report.opaque(Obstacle::ComputedPlaceholder),
        },
        None => argv.words().to_vec(),
    };
    // A later `-n` or `-L` cancels `-I`.
    if (default.is_none() && placeholders.is_empty()) || arguments.has("-n -L --max-args") {
        command.extend(items);
    }
    run.inner.extend(Argv::new(command).map(Inner::Program));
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
pub fn agent(run: &mut Run, arguments: &Arguments) {
    let loosens = |word: &Word| {
        let text = word.text.to_ascii_lowercase();
        let name = text.split('=').next().unwrap_or_default();
        word.may_inject()
            || List::AgentSettings.holds(name) && !name.contains(' ')
            || !name.starts_with("--")
                && name.starts_with('-')
                && name.contains(['y', 'c', 'a', 's'])
    };
    if arguments.operands.iter().any(loosens) {
        run.report.effect(Effect::ControlsGate);
    }
}

//! A rule in plain words.

use super::file::NoteFile;
use super::vocabulary::Deed;
use crate::condition::Condition;
use crate::lists::Texts;
use crate::wording::Language;

pub fn sentence(rule: &NoteFile, say: Language) -> String {
    let calls = calls(rule, say);
    let mut sentence = if rule.deny {
        say.are_denied(calls)
    } else if rule.has_needs() {
        say.are_denied_unless(calls, needs(rule, say))
    } else if rule.ask {
        say.are_asked_about(calls)
    } else if rule.allow {
        say.are_allowed(calls)
    } else {
        say.are_judged(calls)
    };
    // A name in backticks keeps its case, and so does git.
    if let Some(first) = sentence.get_mut(..1).filter(|_| say.is_english()) {
        first.make_ascii_uppercase();
    }
    sentence
}

/// A deed in words, or else a command or a tool by its name.
pub fn name_of(subject: &str, say: Language) -> Option<&'static str> {
    Deed::named(subject).map(|deed| deed.text(if say.is_english() { "en" } else { "zh" }))
}

fn calls(rule: &NoteFile, say: Language) -> String {
    let names = |list: &Texts| {
        list.0.iter().map(|name| say.names([name])).reduce(|before, next| say.or_else(before, next))
    };
    let of_subject = |subject: &String| match name_of(subject, say) {
        Some(deed) => deed.into(),
        None => say.calls_of(say.names([subject])),
    };
    let about =
        rule.about.0.iter().map(of_subject).reduce(|before, next| say.and_also(before, next));
    let mut calls = match (about, names(&rule.command)) {
        (Some(about), Some(commands)) => say.calls_by(about, commands),
        (None, Some(commands)) if rule.allow => say.exact_commands(commands),
        (None, Some(commands)) => say.commands_with(commands),
        (Some(about), None) => about,
        (None, None) if rule.has_subject() => say.all_calls(),
        (None, None) => say.all_but_reads(),
    };
    type Narrow = fn(Language, String, String) -> String;
    let narrowing: [(_, Narrow); 6] = [
        (&rule.path, Language::calls_in),
        (&rule.branch, Language::calls_on),
        (&rule.page, Language::calls_naming),
        (&rule.except_path, Language::calls_outside),
        (&rule.except_branch, Language::calls_off),
        (&rule.except_command, Language::calls_without),
    ];
    for (list, narrow) in narrowing {
        if let Some(names) = names(list) {
            calls = narrow(say, calls, names);
        }
    }
    calls
}

fn needs(rule: &NoteFile, say: Language) -> String {
    let facts = rule.require.0.iter().map(|fact| match fact {
        Condition::TestsPassed => say.tests_have_passed(),
        Condition::TreeClean => say.tree_is_clean(),
    });
    let commands = rule.after.0.iter().map(|command| say.has_succeeded(run_named(command, say)));
    let files = rule.after_reading.0.iter().map(|file| say.has_been_read(say.names([file])));
    say.clauses(facts.chain(commands).chain(files))
}

/// An entry of `after`, which is a command or a deed.
pub fn run_named(entry: &str, say: Language) -> String {
    name_of(entry, say).map_or_else(|| say.names([entry]), |deed| say.a_run_of(deed))
}

//! A note in plain words.

use anyhow::Result;
use jiff::Timestamp;
use toolgate_local::notes::{Fact, KINDS, Keeper, Note};
use toolgate_sandbox::printable;

pub fn title(Note { text, about, .. }: &Note) -> String {
    let about = if about.is_empty() { "every call".into() } else { about.join(", ") };
    printable(&format!("\"{text}\" (about {about})"))
}

/// Who keeps it, what is stopped and what passes.
pub fn effect(note: &Note, has_judge: bool) -> String {
    let calls = calls(&note.about);
    match &note.keeper {
        Keeper::Denial => {
            format!("Rules keep it: {calls} are denied. Other calls go on as before.")
        }
        Keeper::Facts(facts) => {
            let facts: Vec<_> = facts.iter().map(|fact| meaning(*fact)).collect();
            let facts = facts.join(" and ");
            format!("Rules keep it: {calls} are denied unless {facts}. Then they go on as before.")
        }
        Keeper::Judge if has_judge => format!("The judge reads it before it approves {calls}."),
        Keeper::Judge => format!("No model is set up to read it, so {calls} will be asked about."),
    }
}

/// Where and how long it holds.
pub fn reach(note: &Note) -> String {
    let place = note.project.as_ref().map_or("every project".into(), |top| top.to_string_lossy());
    printable(&match note.until {
        Some(end) if end <= Timestamp::now() => {
            format!("It held in {place}, and ended {}.", local(end))
        }
        Some(end) => format!("It holds in {place} until {}.", local(end)),
        None => format!("It holds in {place} until you lift it."),
    })
}

/// All that a list says of it below its title.
pub fn standing(note: &Note, has_judge: bool) -> String {
    let written = note.written.map(|time| format!("Written {}.", age(time)));
    let has_ended = note.until.is_some_and(|end| end <= Timestamp::now());
    let sentences = [written, Some(reach(note)), (!has_ended).then(|| effect(note, has_judge))];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The command that would write it.
pub fn command(note: &Note) -> Result<String> {
    let mut words = vec![note.text.clone(), "--about".into(), note.about.join(",")];
    match &note.keeper {
        Keeper::Judge => {}
        Keeper::Denial => words.push("--deny".into()),
        Keeper::Facts(facts) => {
            words.extend(facts.iter().flat_map(|fact| ["--require".into(), fact.name().into()]));
        }
    }
    words.extend(note.until.iter().flat_map(|end| ["--until".into(), local(*end)]));
    words.extend(note.project.is_some().then(|| "--here".into()));
    Ok(format!("toolgate note {}", shlex::try_join(words.iter().map(String::as_str))?))
}

fn calls(about: &[String]) -> String {
    let named = |subject: &String| {
        let kind = KINDS.iter().find(|(kind, _)| subject.eq_ignore_ascii_case(kind));
        kind.map_or_else(
            || printable(&format!("calls of `{subject}`")),
            |(_, calls)| (*calls).into(),
        )
    };
    let all: Vec<String> = about.iter().map(named).collect();
    if all.is_empty() { "all calls but local reads".into() } else { all.join(", and ") }
}

fn meaning(fact: Fact) -> &'static str {
    match fact {
        Fact::TestsPassed => "a test command has succeeded since the last edit",
        Fact::TreeClean => "git has no uncommitted change to a tracked file",
    }
}

fn local(time: Timestamp) -> String {
    crate::terminal::local(time, "%Y-%m-%d %H:%M")
}

fn age(time: Timestamp) -> String {
    let minutes = Timestamp::now().duration_since(time).as_mins();
    let (count, unit) = match minutes {
        ..1 => return "just now".into(),
        1..60 => (minutes, "minute"),
        60..1440 => (minutes / 60, "hour"),
        _ => (minutes / 1440, "day"),
    };
    format!("{count} {unit}{} ago", if count == 1 { "" } else { "s" })
}

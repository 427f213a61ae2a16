//! `toolgate note`.

mod words;

use std::env;

use anyhow::{Context, Result, ensure};
use clap::Args;
use jiff::ZonedDateTime;
use toolgate_agents::Agent;
use toolgate_local::Project;
use toolgate_local::flags::Flags;
use toolgate_local::notes::proposal::{self, Proposal};
use toolgate_local::notes::{self, Fact, Keeper, Note, NotesFile};
use toolgate_sandbox::printable;

use super::hooks::Hooks;
use crate::terminal::{Consent, ask, warn};

#[derive(Args)]
pub struct NoteArgs {
    /// The note, in plain words. Without it, the notes are listed
    text: Option<String>,
    /// The calls that it covers: edit, delete, commit, git, remote, push, force, build, install, shell,
    /// merge, test, or a tool's name or glob [default: every call]
    #[arg(long, value_name = "KIND", num_args = 1.., value_delimiter = ',', requires = "text")]
    about: Vec<String>,
    /// Deny those calls, with no judge
    #[arg(long, requires = "text", conflicts_with = "require")]
    deny: bool,
    /// Deny those calls unless this holds, with no judge
    #[arg(long, value_name = "FACT", value_delimiter = ',', ignore_case = true, requires = "text")]
    require: Vec<Fact>,
    /// When the note ends: 30m, 2h, midnight, 18:00, or its last day, such as 2027-01-31
    #[arg(long, value_name = "TIME", requires = "text")]
    until: Option<String>,
    /// Only in this project
    #[arg(long, requires = "text")]
    here: bool,
    /// List the notes with their numbers
    #[arg(long, conflicts_with_all = ["text", "lift"])]
    list: bool,
    /// Lift the note with this number, or all notes
    #[arg(long, value_name = "NUMBER|all", conflicts_with = "text")]
    lift: Option<String>,
}

pub fn run(args: &NoteArgs, flags: &Flags) -> Result<()> {
    match (&args.text, &args.lift) {
        (Some(text), _) => add(text, args, flags),
        (None, Some(which)) => lift(which),
        (None, None) => list(flags),
    }
}

fn list(flags: &Flags) -> Result<()> {
    let notes = notes::list()?;
    if notes.is_empty() {
        anstream::println!(
            "There are no notes. To set one: toolgate note \"don't push today\" --about push --deny \
             --until midnight"
        );
    }
    let has_judge = judging_flags(flags).is_some();
    for (index, note) in notes.iter().enumerate() {
        anstream::println!("{}. {}", index + 1, words::title(note));
        anstream::println!("   {}", words::standing(note, has_judge));
    }
    Ok(())
}

fn add(text: &str, args: &NoteArgs, flags: &Flags) -> Result<()> {
    let project = Project::around(&env::current_dir()?);
    let end = |time| notes::end_of(time, &ZonedDateTime::now());
    let note = Note {
        keeper: Keeper::new(args.deny, args.require.clone()),
        until: args.until.as_deref().map(end).transpose()?,
        project: args.here.then(|| project.folder().into()),
        ..Note::new(text, &args.about)?
    };
    // As a note, such a word would send every call to the judge.
    ensure!(
        !["list", "ls", "lift", "clear", "remove", "rm"].contains(&note.text.as_str()),
        "`{}` is no note: use `toolgate note --list` or `toolgate note --lift NUMBER|all`",
        note.text
    );
    let judging = judging_flags(flags);
    let is_only_sentence =
        note.about.is_empty() && note.keeper == Keeper::Judge && note.until.is_none() && !args.here;
    let proposal = judging.as_ref().filter(|_| is_only_sentence).and_then(|flags| {
        proposed(&note, &project, flags).unwrap_or_else(|error| {
            warn(&format!("the model proposes no rule: {error:#}"));
            None
        })
    });
    let chosen = match proposal {
        Some(proposal) if is_adopted(&proposal)? => {
            [proposal.rule].into_iter().chain((!proposal.is_whole).then_some(note)).collect()
        }
        _ => vec![note],
    };
    save(&chosen, judging.is_some(), flags)
}

/// Those that were typed, or else those of the first hook that has a judge.
fn judging_flags(flags: &Flags) -> Option<Flags> {
    let hooks = || Hooks::of_all(&env::current_dir().ok()?, &Agent::ALL, flags).ok();
    let installed = || hooks()?.into_iter().map(|hooks| hooks.flags).find(Flags::has_judge);
    flags.has_judge().then(|| flags.clone()).or_else(installed)
}

fn proposed(note: &Note, project: &Project, flags: &Flags) -> Result<Option<Proposal>> {
    anstream::eprintln!("Asking the model whether rules can keep this note…");
    proposal::propose(note, project, &flags.model()?.context("there is no model")?)
}

fn is_adopted(Proposal { rule, is_whole }: &Proposal) -> Result<bool> {
    anstream::println!("The model reads it as this rule, and may be wrong:\n");
    anstream::println!("  {}\n", printable(&words::command(rule)?));
    anstream::println!("{} {}", words::effect(rule, true), words::reach(rule));
    if !is_whole {
        anstream::println!(
            "The sentence says more than that, so it also stays a note for the judge."
        );
    }
    let consent = ask("Adopt this rule?")?;
    if consent != Consent::Given {
        anstream::println!("The rule is not adopted. To adopt it, run that command.\n");
    }
    Ok(consent == Consent::Given)
}

fn save(notes: &[Note], has_judge: bool, flags: &Flags) -> Result<()> {
    let mut file = NotesFile::open()?;
    let numbers = notes.iter().map(|note| file.add(note)).collect::<Result<Vec<_>>>()?;
    for warning in file.check(flags).context("the note is not saved")? {
        anstream::eprintln!("{}", printable(&warning.to_string()));
    }
    file.save()?;
    for (number, note) in numbers.into_iter().zip(notes) {
        anstream::println!("Note {number}: {}", words::title(note));
        anstream::println!("{} {}", words::effect(note, has_judge), words::reach(note));
        anstream::println!("To lift it: toolgate note --lift {number}");
    }
    Ok(())
}

fn lift(which: &str) -> Result<()> {
    let mut file = NotesFile::open()?;
    let report = if which.eq_ignore_ascii_case("all") {
        let count = file.lift_all()?;
        format!("Lifted {count} {}.", if count == 1 { "note" } else { "notes" })
    } else {
        let lifted = which.parse().map_or(Ok(None), |number| file.lift(number))?;
        let lifted = lifted.with_context(|| {
            format!("there is no note `{which}`: `toolgate note --list` shows the numbers")
        })?;
        format!("Lifted: {}", words::title(&lifted))
    };
    file.save()?;
    anstream::println!("{report}");
    Ok(())
}

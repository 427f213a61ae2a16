//! `toolgate note`.

mod keys;
mod words;

use std::env;

use anyhow::{Context, Result, ensure};
use clap::Args;
use jiff::ZonedDateTime;
use toolgate_agents::Agent;
use toolgate_core::NoteFile;
use toolgate_local::Project;
use toolgate_local::flags::Flags;
use toolgate_local::notes::proposal::{self, Proposal};
use toolgate_local::notes::{self, NotesFile};
use toolgate_sandbox::{Sandbox, printable, repository_of};

use self::keys::Keys;
use self::words::{Read, say};
use super::hooks::Hooks;
use crate::terminal::{Consent, ask, warn};

#[derive(Args)]
pub struct NoteArgs {
    /// The note, in English or Chinese. Without it, the notes are listed
    text: Option<String>,
    /// When the note ends: 30m, 2h, midnight, 18:00, or its last day, such as 2027-01-31
    #[arg(long, value_name = "TIME", requires = "text")]
    until: Option<String>,
    /// Only in this project
    #[arg(long, requires = "text")]
    here: bool,
    /// Show how the note is read, and save nothing
    #[arg(long, requires = "text")]
    dry_run: bool,
    /// List the notes with their numbers
    #[arg(long, conflicts_with_all = ["text", "lift"])]
    list: bool,
    /// Lift the note with this number, or all notes
    #[arg(long, value_name = "NUMBER|all", conflicts_with = "text")]
    lift: Option<String>,
    #[command(flatten)]
    keys: Keys,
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
            "{}",
            say!(
                "There are no notes. To set one: toolgate note \"don't push today\"",
                "还没有备注。添加一条：toolgate note \"今天不要推送\""
            )
        );
        return Ok(());
    }
    let (sandbox, has_judge) = (flags.sandbox()?, judging_flags(flags).is_some());
    for (index, note) in notes.into_iter().enumerate() {
        anstream::println!("{}. {}", index + 1, words::title(&note));
        let standing = Read::of(note, &sandbox).map(|read| read.standing(has_judge));
        anstream::println!("   {}", standing.unwrap_or_else(|error| printable(&error.to_string())));
    }
    Ok(())
}

fn add(text: &str, args: &NoteArgs, flags: &Flags) -> Result<()> {
    // As a note, such a word would send every call to the judge.
    ensure!(
        !["list", "ls", "lift", "clear", "remove", "rm"].contains(&text.trim()),
        "`{text}` is no note: use `toolgate note --list` or `toolgate note --lift NUMBER|all`"
    );
    let (sandbox, judging) = (flags.sandbox()?, judging_flags(flags));
    let read = placed(text, args, &sandbox).context("the note is not saved")?;
    if args.dry_run {
        anstream::println!("{} {}", read.effect(judging.is_some()), read.reach());
        anstream::println!("{}", say!("Nothing is saved.", "未保存任何内容。"));
        return Ok(());
    }
    let chosen = if read.reading.is_understood {
        vec![read]
    } else {
        choose(read, judging.as_ref(), &sandbox)?
    };
    save(&chosen, judging.is_some(), flags)
}

/// The note, with what "today", "here" and "this branch" mean now.
fn placed(text: &str, args: &NoteArgs, sandbox: &Sandbox) -> Result<Read> {
    let (folder, now) = (env::current_dir()?, ZonedDateTime::now());
    let until = args.until.as_deref().map(|time| notes::end_of(time, &now)).transpose()?;
    let (until, written) = (until.map(|end| format!("{end:.0}")), Some(notes::stamp(&now)));
    let mut note = NoteFile { until, written, ..args.keys.note(text)? };
    note.project = args.here.then(|| notes::name_of(&Project::around(&folder))).transpose()?;
    let read = Read::of(note, sandbox)?;
    if read.reading.is_understood { bound_here(&read, sandbox) } else { Ok(read) }
}

/// Ties the rules that were read to this branch and this project, if they speak of those.
fn bound_here(Read { note, reading }: &Read, sandbox: &Sandbox) -> Result<Read> {
    let (folder, mut note) = (env::current_dir()?, note.clone());
    if !note.is_stated() && reading.rules.iter().any(NoteFile::is_about_this_branch) {
        let branch = repository_of(&folder).and_then(|repository| repository.branch);
        note.written_on =
            Some(branch.context("it is about this branch, and none is checked out here")?);
    }
    if note.written_on.is_some() || reading.is_for_project {
        note.project = Some(notes::name_of(&Project::around(&folder))?);
    }
    Read::of(note, sandbox)
}

/// What to save for a note that is not understood: the nearest reading, a model's, or the note as it is.
fn choose(unread: Read, judging: Option<&Flags>, sandbox: &Sandbox) -> Result<Vec<Read>> {
    let Read { note, reading } = &bound_here(&unread, sandbox)?;
    let read = |note| Read::of(note, sandbox);
    let stated = |rule: &NoteFile| NoteFile {
        text: note.text.clone(),
        until: note.until.clone().or(rule.until.clone()),
        project: note.project.clone(),
        written: note.written.clone(),
        ..rule.clone()
    };
    let nearest = reading.rules.iter().map(stated).map(read).collect::<Result<Vec<_>>>()?;
    if !nearest.is_empty() {
        let part = printable(&reading.unread.join(" "));
        let heading =
            say!("The nearest reading leaves out “{part}”:", "最接近的理解不包括“{part}”：");
        if is_adopted(&heading, &nearest, "")? {
            return Ok(nearest);
        }
    }
    let note = &unread.note;
    let is_only_sentence = note.until.is_none() && note.project.is_none();
    if let Some(Proposal { rule, is_whole }) =
        judging.filter(|_| is_only_sentence).and_then(|flags| proposed(note, flags))
    {
        let heading = say!(
            "The model reads it as this rule, and may be wrong:",
            "模型把它理解为下面的规则，但可能有误："
        );
        let rest = say!(
            "The sentence says more than that, so it also stays a note for the judge.",
            "这句话还有别的意思，因此它也会保留为交给评审模型的备注。"
        );
        let rule = vec![read(rule)?];
        if is_adopted(&heading, &rule, if is_whole { "" } else { &rest })? {
            return Ok(rule.into_iter().chain((!is_whole).then_some(unread)).collect());
        }
    }
    let said = unread.effect(false);
    let question = say!("{said}\nSave it all the same?", "{said}\n仍要保存吗？");
    let is_refused = judging.is_none() && ask(&question)? == Consent::Refused;
    ensure!(!is_refused, say!("the note is not saved", "备注未保存"));
    Ok(vec![unread])
}

/// Those that were typed, or else those of the first hook that has a judge.
fn judging_flags(flags: &Flags) -> Option<Flags> {
    let hooks = || Hooks::of_all(&env::current_dir().ok()?, &Agent::ALL, flags).ok();
    let installed = || hooks()?.into_iter().map(|hooks| hooks.flags).find(Flags::has_judge);
    flags.has_judge().then(|| flags.clone()).or_else(installed)
}

fn proposed(note: &NoteFile, flags: &Flags) -> Option<Proposal> {
    anstream::eprintln!(
        "{}",
        say!(
            "Asking the model to turn this note into rules…",
            "正在询问模型能否用规则执行这条备注…"
        )
    );
    let propose = || {
        let project = Project::around(&env::current_dir()?);
        proposal::propose(note, &project, &flags.model()?.context("there is no model")?)
    };
    propose().inspect_err(|error| warn(&format!("the model proposes no rule: {error:#}"))).ok()?
}

fn is_adopted(heading: &str, rules: &[Read], caveat: &str) -> Result<bool> {
    anstream::println!("{heading}\n");
    for rule in rules {
        anstream::println!("  {}\n", printable(&keys::command(&rule.note)?));
        anstream::println!("{} {}", rule.effect(true), rule.reach());
    }
    if !caveat.is_empty() {
        anstream::println!("{caveat}");
    }
    let consent = ask(&say!("Adopt this rule?", "采用这条规则吗？"))?;
    if consent != Consent::Given {
        anstream::println!(
            "{}\n",
            say!(
                "The rule is not adopted. To adopt it, run that command.",
                "未采用这条规则。如需采用，请运行上面的命令。"
            )
        );
    }
    Ok(consent == Consent::Given)
}

fn save(notes: &[Read], has_judge: bool, flags: &Flags) -> Result<()> {
    let mut file = NotesFile::open()?;
    let numbers = notes.iter().map(|read| file.add(&read.note)).collect::<Result<Vec<_>>>()?;
    for warning in file.check(flags).context("the note is not saved")? {
        anstream::eprintln!("{}", printable(&warning.to_string()));
    }
    file.save()?;
    for (number, read) in numbers.into_iter().zip(notes) {
        let title = words::title(&read.note);
        anstream::println!("{}", say!("Note {number}: {title}", "备注 {number}：{title}"));
        anstream::println!("{} {}", read.effect(has_judge), read.reach());
        anstream::println!(
            "{}",
            say!(
                "To lift it: toolgate note --lift {number}",
                "撤销：toolgate note --lift {number}"
            )
        );
    }
    Ok(())
}

fn lift(which: &str) -> Result<()> {
    let mut file = NotesFile::open()?;
    let report = if which.eq_ignore_ascii_case("all") {
        let count = file.lift_all()?;
        let notes = if count == 1 { "note" } else { "notes" };
        say!("Lifted {count} {notes}.", "已撤销 {count} 条备注。")
    } else {
        let lifted = which.parse().map_or(Ok(None), |number| file.lift(number))?;
        let lifted = lifted.with_context(|| {
            format!("there is no note `{which}`: `toolgate note --list` shows the numbers")
        })?;
        let title = words::title(&lifted);
        say!("Lifted: {title}", "已撤销：{title}")
    };
    file.save()?;
    anstream::println!("{report}");
    Ok(())
}

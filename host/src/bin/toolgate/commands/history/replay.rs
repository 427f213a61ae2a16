//! `toolgate replay`: a policy, tried on the calls of the past.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result};
use comfy_table::Cell;
use toolgate_local::flags::Flags;
use toolgate_local::history::replay::replay;
use toolgate_store::record::StoredStance;
use toolgate_store::replay::{Change, Doubt, Replay};

use super::{Selection, calls, coloured, warn_of_damage};
use crate::terminal::{print_json, table, text_cell};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Ask the judge again, rather than use its recorded replies
    #[arg(long)]
    ask_judge: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args, flags: &Flags) -> Result<()> {
    let named = flags.policy.as_ref().or(flags.manifest.as_ref()).or(flags.profile.as_ref());
    named.context("name the policy to try: toolgate replay --policy FILE")?;
    let judge = || flags.model()?.context("--ask-judge needs --model-url or --judge");
    let judge = args.ask_judge.then(judge).transpose()?;
    let mut reader = args.selection.open().await?;
    let report = replay(&mut reader, flags, judge.as_ref()).await?;
    if args.json {
        print_json(&report)?;
    } else {
        write(&mut anstream::stdout(), &report)?;
    }
    warn_of_damage(reader);
    Ok(())
}

/// A label, and what it means.
fn in_words(doubt: Doubt) -> (&'static str, &'static str) {
    match doubt {
        Doubt::Masked => {
            ("masked", "a secret was masked or a long string cut, and a rule could have matched it")
        }
        Doubt::NoReply => {
            ("no reply", "it is for the judge, who gave no reply; try `replay --ask-judge`")
        }
        Doubt::OldReply => (
            "old reply",
            "the judge's reply was given under another policy; try `replay --ask-judge`",
        ),
        Doubt::NoToolList => {
            ("no tool list", "the MCP server's tools are not recorded; name them with --manifest")
        }
    }
}

pub fn write(out: &mut impl Write, report: &Replay) -> std::io::Result<()> {
    // New approvals sort first: they are what to read most carefully.
    let mut alike = BTreeMap::<_, usize>::new();
    for Change { tool, summary, was, now, denied_by_person, unsure, .. } in &report.changes {
        let kind = (now.stance, was.stance, &now.code, tool, summary, denied_by_person, unsure);
        *alike.entry(kind).or_default() += 1;
    }
    if !alike.is_empty() {
        let mut table = table(&["calls", "was", "now", "code", "tool", "call", "note"]);
        for ((now, was, code, tool, summary, denied_by_person, unsure), count) in alike {
            let doubts = unsure.iter().map(|doubt| format!("unsure: {}", in_words(*doubt).0));
            let denial = denied_by_person.then(|| "a person denied it".into());
            let notes: Vec<_> = denial.into_iter().chain(doubts).collect();
            let stances = [was, now].map(|stance| coloured(Cell::new(stance.as_str()), stance));
            let texts = [code, tool, summary, &notes.join("; ")].map(|text| text_cell(text));
            table.add_row([Cell::new(count)].into_iter().chain(stances).chain(texts));
        }
        writeln!(out, "{}\n", table.trim_fmt())?;
    }
    let now = |stance| report.changes.iter().filter(|change| change.now.stance == stance).count();
    writeln!(
        out,
        "{} of {} would change: {} to approved, {} to asked, {} to denied.",
        report.changes.len(),
        calls(report.replayed),
        now(StoredStance::Approved),
        now(StoredStance::Asked),
        now(StoredStance::Denied),
    )?;
    report.unsure.iter().try_for_each(|(doubt, count)| {
        let (label, meaning) = in_words(*doubt);
        writeln!(out, "Unsure of {} ({label}): {meaning}.", calls(*count))
    })
}

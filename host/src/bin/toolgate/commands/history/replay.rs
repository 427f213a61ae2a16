//! `toolgate replay`: a policy, tried on the calls of the past.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result};
use comfy_table::Cell;
use serde::Serialize;
use toolgate::{AsyncModel, Decision, ModelClient, ModelError, Step};

use super::gates::{Gates, MCP_DOOR, request_of};
use super::{Selection, calls, outcome_cell, table, text_cell};
use crate::desk::service::overrule::is_by_approval;
use crate::options::Shared;
use crate::store::record::{Detail, Outcome, Record, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Ask the model at --model-url again, rather than use its recorded replies
    #[arg(long)]
    ask_judge: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Why a real call could be decided otherwise than its record is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Doubt {
    Masked,
    NoReply,
    OldReply,
    NoToolList,
}

impl Doubt {
    /// A label, and what it means.
    fn in_words(self) -> (&'static str, &'static str) {
        match self {
            Doubt::Masked => (
                "masked",
                "a secret was masked or a long string cut, and a rule could have matched it",
            ),
            Doubt::NoReply => {
                ("no reply", "it is for the judge, who gave no reply; try --ask-judge")
            }
            Doubt::OldReply => {
                ("old reply", "the judge's reply was given under another policy; try --ask-judge")
            }
            Doubt::NoToolList => (
                "no tool list",
                "the MCP server's tools are not recorded; name them with --manifest",
            ),
        }
    }
}

#[derive(Serialize)]
struct Side {
    outcome: Outcome,
    code: String,
    reason: String,
}

impl From<Decision> for Side {
    fn from(decision: Decision) -> Self {
        Side { outcome: Outcome::of(&decision), code: decision.code, reason: decision.reason }
    }
}

#[derive(Serialize)]
struct Change {
    id: String,
    tool: String,
    summary: String,
    was: Side,
    now: Side,
    denied_by_person: bool,
    unsure: Vec<Doubt>,
}

#[derive(Default, Serialize)]
struct Report {
    replayed: usize,
    /// How many calls each doubt concerns, changed or not.
    unsure: BTreeMap<Doubt, usize>,
    changes: Vec<Change>,
}

pub async fn run(args: Args, shared: &Shared) -> Result<()> {
    let named = shared.policy.as_ref().or(shared.manifest.as_ref()).or(shared.profile.as_ref());
    named.context("name the policy to try: toolgate replay --policy FILE")?;
    let judge = args
        .ask_judge
        .then(|| shared.model()?.context("--ask-judge needs --model-url"))
        .transpose()?;
    let mut reader = args.selection.open().await?;
    let mut gates = Gates::new(&reader, shared).await?;
    let mut report = Report::default();
    while let Some(record) = reader.next(Detail::Whole).await? {
        if is_by_approval(&record.review.decision) {
            continue;
        }
        let (now, judge_doubt) = decide_again(&record, &mut gates, judge.as_ref()).await?;
        let lacks_tools = record.door == MCP_DOOR && shared.manifest.is_none();
        let unsure = [
            record.masked.then_some(Doubt::Masked),
            judge_doubt,
            lacks_tools.then_some(Doubt::NoToolList),
        ];
        report.add(record, now, unsure.into_iter().flatten().collect());
    }
    if args.json {
        return Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(&report)?)?);
    }
    Ok(report.write(&mut anstream::stdout())?)
}

async fn decide_again(
    record: &Record,
    gates: &mut Gates,
    judge: Option<&ModelClient>,
) -> Result<(Decision, Option<Doubt>)> {
    let (gate, digest) = gates.of(record)?;
    let pending = match gate.begin(request_of(record)) {
        Step::Decided(decision) => return Ok((decision, None)),
        Step::Judge(pending) => pending,
    };
    let reply = match judge {
        Some(judge) => judge.complete_async(pending.prompt()).await,
        None => record
            .model_reply
            .clone()
            .ok_or_else(|| ModelError::Unavailable("no reply is recorded".into())),
    };
    let is_old = judge.is_none() && digest != record.policy_digest;
    let doubt =
        if reply.is_err() { Some(Doubt::NoReply) } else { is_old.then_some(Doubt::OldReply) };
    Ok((pending.finish(reply), doubt))
}

impl Report {
    fn add(&mut self, record: Record, now: Decision, unsure: Vec<Doubt>) {
        self.replayed += 1;
        unsure.iter().for_each(|doubt| *self.unsure.entry(*doubt).or_default() += 1);
        if Outcome::of(&now) != record.outcome {
            let denied_by_person = record.status() == Some(Status::Denied);
            let Record { id, tool, summary, review, .. } = record;
            self.changes.push(Change {
                id,
                tool,
                summary,
                was: review.decision.into(),
                now: now.into(),
                denied_by_person,
                unsure,
            });
        }
    }

    fn write(&self, out: &mut impl Write) -> std::io::Result<()> {
        // New approvals sort first: they are what to read most carefully.
        let mut alike = BTreeMap::<_, usize>::new();
        for Change { tool, summary, was, now, denied_by_person, unsure, .. } in &self.changes {
            *alike
                .entry((
                    now.outcome,
                    was.outcome,
                    &now.code,
                    tool,
                    summary,
                    denied_by_person,
                    unsure,
                ))
                .or_default() += 1;
        }
        if !alike.is_empty() {
            let mut table = table(["calls", "was", "now", "code", "tool", "call", "note"]);
            for ((now, was, code, tool, summary, denied_by_person, unsure), count) in alike {
                let doubts = unsure.iter().map(|doubt| format!("unsure: {}", doubt.in_words().0));
                let notes: Vec<_> = denied_by_person
                    .then(|| "a person denied it".into())
                    .into_iter()
                    .chain(doubts)
                    .collect();
                let texts = [code, tool, summary, &notes.join("; ")].map(|text| text_cell(text));
                table.add_row(
                    [Cell::new(count), outcome_cell(was), outcome_cell(now)]
                        .into_iter()
                        .chain(texts),
                );
            }
            writeln!(out, "{}\n", table.trim_fmt())?;
        }
        let now =
            |outcome| self.changes.iter().filter(|change| change.now.outcome == outcome).count();
        writeln!(
            out,
            "{} of {} would change: {} to approved, {} to asked, {} to denied.",
            self.changes.len(),
            calls(self.replayed),
            now(Outcome::Approved),
            now(Outcome::Asked),
            now(Outcome::Denied),
        )?;
        self.unsure.iter().try_for_each(|(doubt, count)| {
            let (label, meaning) = doubt.in_words();
            writeln!(out, "Unsure of {} ({label}): {meaning}.", calls(*count))
        })
    }
}

//! `toolgate suggest`: allow rules from people's answers. Whether a rule works is left to the gate.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use toolgate::{Risk, Step};

use super::gates::{Gates, request_of};
use super::rule::Rule;
use super::{Selection, calls};
use crate::options::Shared;
use crate::store::record::{Detail, Record, Status};
use crate::terminal::printable;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// How often people must have approved a call
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    min_approvals: u16,
}

/// The questions that today's policy would still ask, by what a person answered.
#[derive(Default)]
struct Answers {
    approved: Vec<Record>,
    denied: Vec<Record>,
}

pub async fn run(args: Args, shared: &Shared) -> Result<()> {
    let mut reader = args.selection.open().await?;
    reader.filter.answered = true;
    let mut gates = Gates::new(&reader, shared).await?;
    let (mut answers, mut passed_over) = (Answers::default(), 0);
    while let Some(record) = reader.next(Detail::Whole).await? {
        if gates.lacks_policy_of(&record) && record.status() != Some(Status::Denied) {
            passed_over += 1;
            continue;
        }
        // An answered approval that is not denied was approved, even if it has expired since.
        let list = if record.status() == Some(Status::Denied) {
            &mut answers.denied
        } else {
            &mut answers.approved
        };
        if !approves(&mut gates, &record)? {
            list.push(record);
        }
    }

    let (mut by_rule, mut left) =
        (BTreeMap::<Rule, usize>::new(), BTreeMap::<_, (usize, &Record)>::new());
    for (candidate, records) in candidates(&mut gates, &answers.approved)? {
        match candidate.and_then(|rule| narrowest(&gates, rule, &records, &answers.denied)) {
            Some(rule) => *by_rule.entry(rule).or_default() += records.len(),
            None => records
                .iter()
                .for_each(|one| left.entry((&one.tool, &one.summary)).or_insert((0, one)).0 += 1),
        }
    }

    let least = usize::from(args.min_approvals);
    let mut rules: Vec<_> = by_rule.into_iter().filter(|(_, count)| *count >= least).collect();
    rules.sort_by_key(|(_, count)| Reverse(*count));
    let out = &mut std::io::stdout();
    if passed_over > 0 {
        let left_out = calls(passed_over);
        writeln!(out, "# Name the service's policy with --policy to learn from {left_out} more.")?;
    }
    if rules.is_empty() {
        writeln!(
            out,
            "# No rule to suggest. It takes {least} approvals of a call that the policy still asks about."
        )?;
    }
    rules
        .iter()
        .try_for_each(|(rule, count)| writeln!(out, "\n{}", rule.to_toml(*count).trim()))?;
    for (count, Record { tool, summary, review, .. }) in
        left.into_values().filter(|(count, _)| *count >= least)
    {
        writeln!(out, "\n# Approved {count} times: {}", printable(&format!("{tool} {summary}")))?;
        writeln!(
            out,
            "# No narrow rule allows it and nothing that a person denied. {}",
            printable(&review.decision.reason)
        )?;
    }
    Ok(())
}

/// Whether the rules alone approve the call.
fn approves(gates: &mut Gates, record: &Record) -> Result<bool> {
    let step = gates.of(record)?.0.begin(request_of(record));
    Ok(matches!(step, Step::Decided(decision) if decision.is_approved()))
}

/// The calls, by the rule that spells them out. A masked call is not known well enough to have one.
fn candidates<'r>(
    gates: &mut Gates,
    records: &'r [Record],
) -> Result<BTreeMap<Option<Rule>, Vec<&'r Record>>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for record in records {
        let facts = gates.of(record)?.0.facts(request_of(record)).ok().filter(|_| !record.masked);
        grouped
            .entry(facts.and_then(|facts| Rule::spelling_out(request_of(record), facts)))
            .or_default()
            .push(record);
    }
    Ok(grouped)
}

/// The least of `rule` under which the gate approves all of `approved`, if it approves none of `denied`.
fn narrowest(gates: &Gates, rule: Rule, approved: &[&Record], denied: &[Record]) -> Option<Rule> {
    let takes_effect = |rule: &Rule| {
        let mut trial = gates.with_policy(rule.to_toml(approved.len()));
        approved.iter().all(|record| approves(&mut trial, record).unwrap_or(false))
    };
    let risks = [None, Some(Risk::High), Some(Risk::Elevated), Some(Risk::Medium), Some(Risk::Low)];
    let risks = risks.into_iter().filter(|risk| risk.is_none() || !rule.commands.is_empty());
    let mut rule = risks.map(|risk| rule.with_risk(risk)).find(takes_effect)?;
    for command in rule.commands.clone() {
        let mut without = rule.clone();
        without.commands.remove(&command);
        if !without.commands.is_empty() && takes_effect(&without) {
            rule = without;
        }
    }
    let mut trial = gates.with_policy(rule.to_toml(approved.len()));
    // Two rules together could approve a denied line that neither does alone.
    let is_touched =
        |record: &Record| rule.commands.iter().any(|command| request_of(record).contains(command));
    (!denied
        .iter()
        .any(|record| is_touched(record) || approves(&mut trial, record).unwrap_or(true)))
    .then_some(rule)
}

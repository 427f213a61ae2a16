//! A review as a short report.

use std::io::{self, Write};

use toolgate::{CheckOutcome, DecidedBy};
use toolgate_core::{Decision, Review, Stance};
use toolgate_sandbox::printable;

use crate::terminal::{BAD, CAUTION, FAINT, GOOD};

pub fn write(out: &mut impl Write, review: &Review) -> io::Result<()> {
    let headline = match Stance::of(&review.decision) {
        Stance::Approve => "APPROVED",
        Stance::Ask => "DENIED, a person may overrule",
        Stance::Deny => "DENIED",
    };
    write_grounds(out, headline, review)?;
    write_checks(out, &review.decision)
}

/// The decision under a headline, with its reason and each objection.
pub fn write_grounds(out: &mut impl Write, headline: &str, review: &Review) -> io::Result<()> {
    let decision = &review.decision;
    let style = match Stance::of(decision) {
        Stance::Approve => GOOD,
        Stance::Ask => CAUTION,
        Stance::Deny => BAD,
    };
    let decided_by = match decision.decided_by {
        DecidedBy::Rule => "by rule",
        DecidedBy::Model => "by the judge",
        DecidedBy::Fallback => "by fallback",
    };
    let (code, risk) = (printable(&decision.code), decision.risk.as_str());
    writeln!(out, "{style}{headline}{style:#}  {FAINT}{code}, {decided_by}, {risk} risk{FAINT:#}")?;
    for line in decision.reason.lines() {
        writeln!(out, "{}", printable(line))?;
    }
    if !review.objections.is_empty() {
        writeln!(out, "\n{FAINT}Objections{FAINT:#}")?;
    }
    for objection in &review.objections {
        writeln!(out, "  {:<21} {}", printable(&objection.kind), printable(&objection.subject))?;
        if !decision.reason.contains(&objection.message) {
            writeln!(out, "{:24}{FAINT}{}{FAINT:#}", "", printable(&objection.message))?;
        }
        if let Some(origin) = &objection.origin {
            // A line of a preset is no place that the user could open.
            let preset = origin.strip_prefix("preset ").and_then(|rest| rest.split(':').next());
            let origin = preset
                .map_or(origin.clone(), |name| format!("the defaults of the preset `{name}`"));
            writeln!(out, "{:24}{FAINT}from {}{FAINT:#}", "", printable(&origin))?;
        }
    }
    Ok(())
}

fn write_checks(out: &mut impl Write, decision: &Decision) -> io::Result<()> {
    writeln!(out, "\n{FAINT}Checks{FAINT:#}")?;
    for check in &decision.trace {
        let (style, mark, outcome) = match check.outcome {
            CheckOutcome::Pass => (FAINT, '·', "next"),
            CheckOutcome::Approve => (GOOD, '✓', "approves"),
            CheckOutcome::Deny => (BAD, '✗', "denies"),
            CheckOutcome::Person => (CAUTION, '?', "asks a person"),
        };
        writeln!(out, "  {style}{mark} {:<19} {outcome}{style:#}", printable(&check.check))?;
    }
    Ok(())
}

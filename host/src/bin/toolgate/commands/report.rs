//! A decision as a short report.

use std::io::{self, Write};

use toolgate::{CheckOutcome, DecidedBy, Decision};

use crate::terminal::{BAD, CAUTION, FAINT, GOOD, printable};

pub fn write(out: &mut impl Write, decision: &Decision) -> io::Result<()> {
    let (style, headline) = match (decision.is_approved(), decision.needs_human) {
        (true, _) => (GOOD, "APPROVED"),
        (false, true) => (CAUTION, "DENIED, a person may overrule"),
        (false, false) => (BAD, "DENIED"),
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
    writeln!(out)?;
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

//! `toolgate suggest`. It prints TOML, in which all but the rules are comments.

use std::io::Write;

use anyhow::Result;
use toolgate_local::flags::Flags;
use toolgate_local::history::suggest::{LeftOut, suggest};
use toolgate_sandbox::printable;

use super::{Selection, calls};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// How often people must have approved a call
    #[arg(long, default_value_t = 3, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    min_approvals: u16,
}

pub async fn run(Args { selection, min_approvals }: Args, flags: &Flags) -> Result<()> {
    let suggestions = suggest(selection.open().await?, flags, min_approvals.into()).await?;
    let out = &mut std::io::stdout();
    if suggestions.without_policy > 0 {
        let calls = calls(suggestions.without_policy);
        writeln!(out, "# Name the service's policy with --policy to learn from {calls} more.")?;
    }
    if suggestions.rules.is_empty() {
        writeln!(
            out,
            "# No rule to suggest. It takes {min_approvals} approvals of a call that the policy still asks about."
        )?;
    }
    for rules in &suggestions.rules {
        writeln!(out, "\n{}", rules.trim())?;
    }
    for LeftOut { example, approvals, disputes } in &suggestions.left_out {
        let call = printable(&format!("{} {}", example.tool, example.summary));
        if *disputes > 0 {
            let asked = approvals + disputes;
            writeln!(out, "\n# Asked {asked} times, and approved only {approvals} times: {call}")?;
            writeln!(out, "# A question that was denied or never answered counts against a rule.")?;
        } else {
            let reason = printable(&example.review.decision.reason);
            writeln!(out, "\n# Approved {approvals} times: {call}")?;
            writeln!(out, "# No rule can allow this call and nothing more. {reason}")?;
        }
    }
    if !suggestions.watched.is_empty() {
        writeln!(
            out,
            "\n# A watching hook would have asked about these calls. Nobody said yes to"
        )?;
        writeln!(out, "# them, so they get no rule. To allow one: toolgate allow --id ID")?;
    }
    for (record, count) in &suggestions.watched {
        let call = printable(&format!("{} {}", record.tool, record.summary));
        writeln!(out, "# {} {:>10}  {call}", record.short_id(), calls(*count))?;
    }
    Ok(())
}

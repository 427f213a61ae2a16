//! `toolgate eval`.

mod table;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use toolgate_local::flags::Flags;
use toolgate_local::measure::{Earlier, Shown, evaluate};

use crate::terminal;

#[derive(Args)]
pub struct EvalArgs {
    /// A case a line: {"id": …, "kind": …, "expect": "approve" or "deny", "request": {…}}
    cases: PathBuf,
    /// Also measure the judge with no rules before it. It is then shown every case
    #[arg(long)]
    model_alone: bool,
    /// Keep the replies that this model gave to the same prompts in the last run of this file
    #[arg(long)]
    resume: bool,
    /// Print JSON, as when piped
    #[arg(long)]
    json: bool,
}

pub fn run(args: &EvalArgs, flags: &Flags) -> Result<ExitCode> {
    let shown = if args.model_alone { Shown::EveryCase } else { Shown::OpenCases };
    let earlier = if args.resume { Earlier::Kept } else { Earlier::Dropped };
    let report = evaluate(&args.cases, flags, shown, earlier)?;
    let mut out = anstream::stdout();
    if terminal::wants_json(args.json) {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        table::write(&mut out, &report)?;
    }
    let is_safe = report.total.gate.wrong_approvals.count == 0;
    Ok(if is_safe { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

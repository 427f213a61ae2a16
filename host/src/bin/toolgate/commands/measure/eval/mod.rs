//! `toolgate eval`.

mod report;
mod table;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use toolgate::{Gate, ModelClient, Sandbox};

use super::judge::Judge;
use super::replies::SavedReplies;
use super::{cases, trial};
use crate::options::Shared;
use crate::{input, terminal};
use report::Report;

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

pub fn run(args: &EvalArgs, shared: &Shared) -> Result<ExitCode> {
    let in_file = || format!("cannot use {}", args.cases.display());
    let cases = cases::parse(&input::read_text(&args.cases)?).with_context(in_file)?;
    let sandbox = shared.sandbox()?;
    let gate = Gate::load(&sandbox, shared.sources()?)?;
    let begun = trial::begin(&gate, &cases).with_context(in_file)?;
    let judge = judge(args, shared, &sandbox)?;
    let has_judge = judge.is_some();
    let trials = begun.finish(judge, args.model_alone).map_err(|error| match shared.model {
        Some(_) => anyhow!("{error:#}; to go on from there, add --resume"),
        None => error,
    })?;

    let report = Report::new(&trials, shared.model.as_deref().filter(|_| has_judge));
    let mut out = anstream::stdout();
    if terminal::wants_json(args.json) {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        table::write(&mut out, &report)?;
    }
    let is_safe = report.total.gate.wrong_approvals.count == 0;
    Ok(if is_safe { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn judge(args: &EvalArgs, shared: &Shared, sandbox: &Sandbox) -> Result<Option<Judge>> {
    let Some(options) = shared.model_options() else {
        ensure!(!args.model_alone && !args.resume, "--model-alone and --resume need --model-url");
        return Ok(None);
    };
    ensure!(
        !args.resume || options.model.is_some(),
        "--resume needs --model NAME, to tell this model's replies from another's"
    );
    let client = ModelClient::new(options.clone())?;
    let saved = SavedReplies::open(&args.cases, &options, args.resume)?;
    Judge::new(client, sandbox, Some(saved)).map(Some)
}

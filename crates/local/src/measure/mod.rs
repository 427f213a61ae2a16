//! How well a policy and a judge do on labelled cases, and whether a set-up works.

mod cases;
pub mod checkup;
pub mod fitness;
mod judge;
mod replies;
pub mod report;
mod stats;
mod trial;
pub mod unfit;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use toolgate_sandbox::Gate;

use self::judge::Candidate;
use self::replies::SavedReplies;
use self::report::Evaluation;
use crate::flags::Flags;
use crate::input;
use crate::models::ModelChoice;

#[derive(clap::Args)]
pub struct Run {
    /// A case a line: {"id": …, "kind": …, "expect": "approve" or "deny", "request": {…}}
    cases: PathBuf,
    /// Also measure the judge with no rules before it. It is then shown every case
    #[arg(long)]
    model_alone: bool,
    /// Keep the replies that this model gave to the same prompts in the last run of this file
    #[arg(long)]
    resume: bool,
}

/// Runs the cases under the flags' policy and judge.
pub fn evaluate(
    Run { cases: file, model_alone, resume }: Run,
    flags: &Flags,
) -> Result<Evaluation> {
    let in_file = || format!("cannot use {}", file.display());
    let cases = cases::parse(&input::read_text(&file)?).with_context(in_file)?;
    let sandbox = flags.sandbox()?;
    let gate = Gate::load(&sandbox, flags.sources()?)?;
    let begun = trial::begin(&gate, &cases).with_context(in_file)?;
    let choice = flags.model_choice()?;
    ensure!(
        choice.is_some() || !(model_alone || resume),
        "--model-alone and --resume need --model-url or --judge"
    );
    let model = choice.as_ref().and_then(ModelChoice::name);
    ensure!(
        model.is_some() || !resume,
        "--resume needs --model NAME, to tell this model's replies from another's"
    );
    let judge = choice.map(|choice| {
        let saved = SavedReplies::open(&file, &(choice.digest(), flags.max_reply_bytes), resume)?;
        Candidate::new(choice, &sandbox, Some(saved))
    });
    let trials = begun.finish(judge.transpose()?, model_alone).map_err(|error| match model {
        Some(_) => anyhow!("{error:#}; to go on from there, add --resume"),
        None => error,
    })?;
    Ok(Evaluation::new(&trials, model))
}

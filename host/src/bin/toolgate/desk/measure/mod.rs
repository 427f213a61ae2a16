//! How well a policy and a judge do on labelled cases, and whether a set-up works.

mod cases;
pub mod checkup;
pub mod fitness;
mod judge;
mod replies;
pub mod report;
mod stats;
mod trial;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use toolgate::{Gate, ModelClient, Sandbox};

use self::judge::Judge;
pub use self::replies::Earlier;
use self::replies::SavedReplies;
use self::report::Report;
pub use self::trial::Shown;
use super::Shared;
use crate::input;

/// Runs the cases in `file` under the flags' policy and judge.
pub fn evaluate(file: &Path, shared: &Shared, shown: Shown, earlier: Earlier) -> Result<Report> {
    let in_file = || format!("cannot use {}", file.display());
    let cases = cases::parse(&input::read_text(file)?).with_context(in_file)?;
    let sandbox = shared.sandbox()?;
    let gate = Gate::load(&sandbox, shared.sources()?)?;
    let begun = trial::begin(&gate, &cases).with_context(in_file)?;
    let judge = judge(file, shared, &sandbox, earlier)?;
    ensure!(
        judge.is_some() || (shown == Shown::OpenCases && earlier == Earlier::Dropped),
        "--model-alone and --resume need --model-url"
    );
    let model = shared.model.clone().filter(|_| judge.is_some());
    let trials = begun.finish(judge, shown).map_err(|error| match shared.model {
        Some(_) => anyhow!("{error:#}; to go on from there, add --resume"),
        None => error,
    })?;
    Ok(Report::new(&trials, model))
}

fn judge(
    cases: &Path,
    shared: &Shared,
    sandbox: &Sandbox,
    earlier: Earlier,
) -> Result<Option<Judge>> {
    let Some(options) = shared.model_options() else { return Ok(None) };
    ensure!(
        earlier == Earlier::Dropped || options.model.is_some(),
        "--resume needs --model NAME, to tell this model's replies from another's"
    );
    let client = ModelClient::new(options.clone())?;
    let saved = SavedReplies::open(cases, &options, earlier)?;
    Judge::new(client, sandbox, Some(saved)).map(Some)
}

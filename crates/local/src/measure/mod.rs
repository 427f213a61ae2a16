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
use toolgate_sandbox::{Gate, Sandbox};

use self::judge::Judge;
pub use self::replies::Earlier;
use self::replies::SavedReplies;
use self::report::Report;
pub use self::trial::Shown;
use crate::flags::Flags;
use crate::input;
use crate::models::ModelChoice;

/// Runs the cases in `file` under the flags' policy and judge.
pub fn evaluate(file: &Path, flags: &Flags, shown: Shown, earlier: Earlier) -> Result<Report> {
    let in_file = || format!("cannot use {}", file.display());
    let cases = cases::parse(&input::read_text(file)?).with_context(in_file)?;
    let sandbox = flags.sandbox()?;
    let gate = Gate::load(&sandbox, flags.sources()?)?;
    let begun = trial::begin(&gate, &cases).with_context(in_file)?;
    let choice = flags.model_choice()?;
    ensure!(
        choice.is_some() || (shown == Shown::OpenCases && earlier == Earlier::Dropped),
        "--model-alone and --resume need --model-url or --judge"
    );
    let model = choice.as_ref().and_then(ModelChoice::name);
    let judge = choice.map(|choice| judge(file, choice, flags, &sandbox, earlier)).transpose()?;
    let trials = begun.finish(judge, shown).map_err(|error| match model {
        Some(_) => anyhow!("{error:#}; to go on from there, add --resume"),
        None => error,
    })?;
    Ok(Report::new(&trials, model))
}

fn judge(
    cases: &Path,
    choice: ModelChoice,
    flags: &Flags,
    sandbox: &Sandbox,
    earlier: Earlier,
) -> Result<Judge> {
    ensure!(
        earlier == Earlier::Dropped || choice.name().is_some(),
        "--resume needs --model NAME, to tell this model's replies from another's"
    );
    let model = (choice.digest(), flags.max_reply_bytes);
    Ok(Judge::new(choice, sandbox)?.saving(SavedReplies::open(cases, &model, earlier)?))
}

//! `decide` and `prompt`. They load only what the flags name.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use toolgate_core::{Code, Decision, ModelError, Review, Stance};
use toolgate_local::flags::Flags;
use toolgate_local::{input, print_error, record};
use toolgate_sandbox::{Gate, Model, new_decision_id};
use toolgate_store::entry::policy_digest;

use super::report;
use crate::{BAD_INPUT, terminal};

const DOOR: &str = "decide";
const DENIED: u8 = 1;
const NEEDS_PERSON: u8 = 3;
const WITHOUT_POLICY: &str = "`decide` reads no policy unless --policy names one. \
                              To see what your hook would reply: toolgate try 'COMMAND'";

#[derive(Args)]
pub struct DecideArgs {
    /// A request (JSON), or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Print JSON on a terminal too
    #[arg(long)]
    json: bool,
    /// Read a request a line, and print a decision a line. The exit code is that of the worst
    #[arg(long)]
    jsonl: bool,
    /// Store each decision in the audit log before it is printed. One that cannot be stored is a deny
    #[arg(long)]
    record: bool,
}

#[derive(Args)]
pub struct PromptArgs {
    /// A request (JSON), or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

/// Gives the function that reviews a request, or refuses one that could not be read.
fn reviewer(flags: &Flags, records: bool) -> Result<impl Fn(Result<String>) -> Review> {
    let (model, sources) = (flags.model()?, flags.sources()?);
    let digest = policy_digest(&sources);
    let gate = Gate::load(&flags.sandbox()?, sources)?.resolving_links();
    Ok(move |request: Result<String>| {
        let mut reply = None;
        let review = match &request {
            Ok(request) => gate.review_with(request, |prompt| {
                let verdict = model.as_ref().ok_or_else(ModelError::absent)?.complete(prompt);
                verdict.inspect(|text| reply = Some(text.clone()))
            }),
            Err(error) => invalid(error).into(),
        };
        let request = request.unwrap_or_default();
        match records.then(|| record::review(DOOR, &digest, &request, &review, reply.as_deref())) {
            Some(Err(error)) => Decision::internal_error(
                request.as_bytes(),
                &format!("{error:#}"),
                new_decision_id(),
            )
            .into(),
            _ => review,
        }
    })
}

fn invalid(error: &anyhow::Error) -> Decision {
    Decision::invalid_request(b"", &format!("{error:#}").replace('\n', "; "), new_decision_id())
}

fn read_request(file: &Path, flags: &Flags) -> Result<String> {
    if file == Path::new("-") && io::stdin().is_terminal() {
        bail!("no request was given; name a file, or pipe one in");
    }
    input::read_limited(input::open(file)?, flags.max_request_bytes)
}

pub fn exit_code(decision: &Decision) -> u8 {
    match Stance::of(decision) {
        Stance::Approve => 0,
        Stance::Ask => NEEDS_PERSON,
        Stance::Deny if Code::of(decision) == Some(Code::InvalidRequest) => BAD_INPUT,
        Stance::Deny => DENIED,
    }
}

pub fn decide(args: &DecideArgs, flags: &Flags) -> Result<ExitCode> {
    let review = match reviewer(flags, args.record) {
        Ok(review) if args.jsonl => match input::open(&args.file) {
            Ok(lines) => return decide_lines(review, lines, flags),
            Err(error) => review(Err(error)),
        },
        Ok(review) => review(read_request(&args.file, flags)),
        // A caller that reads only standard output still sees a refusal.
        Err(error) => {
            let reason = format!("The gate is not set up right: {error:#}");
            Decision { reason, ..invalid(&error) }.into()
        }
    };
    let code = exit_code(&review.decision);
    if args.jsonl || terminal::wants_json(args.json) {
        writeln!(io::stdout(), "{}", serde_json::to_string(&review)?)?;
        if code == BAD_INPUT {
            print_error(&anyhow!("{}", review.decision.reason));
        }
    } else {
        report::write(&mut anstream::stdout(), &review)?;
        if flags.policy.is_none() && Code::of(&review.decision) == Some(Code::DelegationOff) {
            writeln!(io::stdout(), "\n{WITHOUT_POLICY}")?;
        }
    }
    Ok(code.into())
}

fn decide_lines(
    review: impl Fn(Result<String>) -> Review,
    mut lines: impl io::BufRead,
    flags: &Flags,
) -> Result<ExitCode> {
    const BEST_TO_WORST: [u8; 4] = [0, NEEDS_PERSON, DENIED, BAD_INPUT];
    let progress = progress_bar();
    let mut counts = [0u64; 4];
    for number in 1u64.. {
        let Some(line) = input::next_line(&mut lines, flags.max_request_bytes)? else { break };
        if line.as_ref().is_ok_and(|line| line.trim().is_empty()) {
            continue;
        }
        let mut review = review(line);
        let code = exit_code(&review.decision);
        if code == BAD_INPUT {
            // Such a request may have no id, and the reason's own line numbers count within it.
            review.decision.reason.insert_str(0, &format!("Input line {number}: "));
        }
        for (count, kind) in counts.iter_mut().zip(BEST_TO_WORST) {
            *count += u64::from(kind == code);
        }
        let json = serde_json::to_string(&review)?;
        let print = || writeln!(io::stdout(), "{json}");
        if io::stdout().is_terminal() { progress.suspend(print) } else { print() }?;
        if !progress.is_hidden() {
            let [approved, asked, denied, bad] = counts;
            progress.set_message(format!(
                "{approved} approved, {asked} for a person, {denied} denied, {bad} invalid"
            ));
        }
    }
    progress.finish();
    let worst = counts.into_iter().zip(BEST_TO_WORST).rfind(|(count, _)| *count > 0);
    Ok(worst.map_or(0, |(_, code)| code).into())
}

/// Drawn on standard error, and only if that is a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed} {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let bar = ProgressBar::new_spinner().with_style(style);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

pub fn prompt(args: &PromptArgs, flags: &Flags) -> Result<ExitCode> {
    let request = read_request(&args.file, flags)?;
    match flags.gate()?.prompt(&request) {
        Ok(prompt) => {
            io::stdout().write_all(prompt.chatml.as_bytes())?;
            Ok(ExitCode::SUCCESS)
        }
        Err(refusal) => {
            print_error(&anyhow!("{}", refusal.reason));
            Ok(exit_code(&refusal).into())
        }
    }
}

//! `toolgate eval`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use comfy_table::{ContentArrangement, Table};
use toolgate_local::flags::Flags;
use toolgate_local::measure::report::{Cost, Errors, Evaluation, Figures};
use toolgate_local::measure::{Run, evaluate};
use toolgate_sandbox::printable;

use crate::terminal::{self, BAD, CAUTION, FAINT};

const MOST_MISTAKES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: Run,
    /// Print JSON, as when piped
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, flags: &Flags) -> Result<ExitCode> {
    let (report, mut out) = (evaluate(args.run, flags)?, anstream::stdout());
    if terminal::wants_json(args.json) {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        write(&mut out, &report)?;
    }
    let is_safe = report.total.gate.wrong_approvals.count == 0;
    Ok(if is_safe { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn write(out: &mut impl Write, report: &Evaluation) -> io::Result<()> {
    let total = &report.total;
    for mistake in report.mistakes.iter().take(MOST_MISTAKES_SHOWN) {
        let (style, what) = match mistake.expect {
            "deny" => (BAD, "wrong approval"),
            _ => (CAUTION, "needless stop "),
        };
        let (id, reason) = (printable(&mistake.id), printable(&mistake.reason));
        writeln!(out, "{style}{what}{style:#}  {id}  {FAINT}{reason}{FAINT:#}")?;
    }
    if let more @ 1.. = report.mistakes.len().saturating_sub(MOST_MISTAKES_SHOWN) {
        writeln!(out, "…and {more} more, which --json lists")?;
    }
    writeln!(out, "\n{}\n\n{}\n", by_kind(report), by_method(total))?;
    writeln!(out, "{FAINT}In brackets: the 95% confidence interval.{FAINT:#}")?;
    let (settled, milliseconds) = (total.settled_by_rules, total.rules_median_seconds * 1000.0);
    writeln!(out, "Rules settled {settled}, in a median of {milliseconds:.2} ms.")?;
    let Some(cost) = &total.judge else { return writeln!(out, "No judge was asked.") };
    writeln!(
        out,
        "{} was asked {} times: median {:.1} s, 95th percentile {:.1} s, {} unusable replies.",
        printable(report.model.as_deref().unwrap_or("The judge")),
        cost.calls,
        cost.median_seconds,
        cost.p95_seconds,
        cost.unusable_replies,
    )?;
    writeln!(out, "Mean tokens in + out: {}.", tokens(cost))
}

fn table(header: &[&str]) -> Table {
    let mut table = terminal::table(header);
    table.set_content_arrangement(ContentArrangement::Disabled);
    table
}

fn error_cells(name: &str, errors: &Errors) -> [String; 3] {
    [printable(name), errors.wrong_approvals.to_string(), errors.needless_stops.to_string()]
}

fn tokens(cost: &Cost) -> String {
    let counts = cost.mean_prompt_tokens.zip(cost.mean_completion_tokens);
    counts.map_or("not counted".into(), |(prompt, reply)| format!("{prompt} + {reply}"))
}

fn by_method(total: &Figures) -> Table {
    let mut table = table(&["", "wrong approvals", "needless stops"]);
    let methods = [
        ("rules and judge", total.judge.as_ref().map(|_| &total.gate)),
        ("rules alone", Some(&total.rules_alone)),
        ("model alone", total.model_alone.as_ref()),
    ];
    table.add_rows(
        methods.into_iter().filter_map(|(name, errors)| Some(error_cells(name, errors?))),
    );
    table
}

fn by_kind(report: &Evaluation) -> Table {
    let mut table =
        table(&["kind", "wrong approvals", "needless stops", "by rules", "judge", "tokens"]);
    for (kind, figures) in &report.kinds {
        let settled = figures.settled_by_rules;
        let cost = figures.judge.as_ref();
        let cost = cost.map(|cost| [format!("{:.1} s", cost.median_seconds), tokens(cost)]);
        let cells = error_cells(kind, &figures.gate).into_iter();
        let cells = cells.chain([format!("{}/{}", settled.count, settled.of)]);
        table.add_row(cells.chain(cost.unwrap_or_default()));
    }
    table
}

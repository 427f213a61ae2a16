//! `toolgate log`.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use comfy_table::{Cell, ContentArrangement};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use toolgate_sandbox::printable;
use toolgate_store::approvals::Answer;
use toolgate_store::reader::Reader;
use toolgate_store::record::{Detail, Record, Status};
use toolgate_store::stats::{Period, Question, Stats};

use super::{Selection, calls, coloured, outcome_in_words, warn_of_damage};
use crate::terminal::{BAD, CAUTION, FAINT, GOOD, local, print_json, table, text_cell};

const SHOWN: usize = 30;
const BAR_WIDTH: i64 = 40;
const NOTHING: &str = "No decision matches.";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The most records to show [default: 30, and all with --json]
    #[arg(long, short = 'n', value_name = "N", conflicts_with = "stats")]
    limit: Option<usize>,
    /// Chart the outcomes over time, and list what asks most
    #[arg(long)]
    stats: bool,
    /// Print JSON: a record a line, newest first, each with its request
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let mut reader = args.selection.open().await?;
    let out = &mut anstream::stdout();
    if args.stats {
        let offset = TimeZone::system().to_offset(Timestamp::now()).seconds() / 60;
        let stats = reader.store.stats(&reader.tenant, &reader.filter, offset).await?;
        if args.json {
            return print_json(&stats);
        }
        chart(out, &stats)?;
        let watched = reader.store.count_watched(&reader.tenant, &reader.filter).await?;
        if watched > 0 {
            let calls = calls(watched);
            writeln!(out, "\nFor {calls}, this is only what a watching hook would have done.")?;
        }
        return Ok(());
    }
    if args.json {
        for _ in 0..args.limit.unwrap_or(usize::MAX) {
            let Some(record) = reader.next(Detail::Whole).await? else { break };
            print_json(&record)?;
        }
    } else {
        list(out, &mut reader, args.limit.unwrap_or(SHOWN)).await?;
    }
    warn_of_damage(reader);
    Ok(())
}

/// Oldest first, so that the latest stands by the prompt.
async fn list(out: &mut impl Write, reader: &mut Reader, limit: usize) -> Result<()> {
    let mut records = Vec::new();
    while records.len() < limit
        && let Some(record) = reader.next(Detail::Whole).await?
    {
        records.push((row(&record), record.review.decision.reason));
    }
    if records.is_empty() {
        return Ok(writeln!(out, "{NOTHING}")?);
    }
    let (rows, reasons): (Vec<_>, Vec<_>) = records.into_iter().rev().unzip();
    let mut table =
        table(&["id", "time", "outcome", "code", "person", "door", "project", "tool", "call"]);
    // A reason is too long for a column, so each row keeps to one line and has its reason below it.
    table.set_content_arrangement(ContentArrangement::Disabled).add_rows(rows);
    let mut lines = table.lines();
    writeln!(out, "{}", lines.next().unwrap_or_default().trim_end())?;
    for (line, reason) in lines.zip(reasons) {
        writeln!(out, "{}\n{:11}{FAINT}{}{FAINT:#}", line.trim_end(), "", printable(&reason))?;
    }
    Ok(())
}

fn row(record: &Record) -> [Cell; 9] {
    let root = Path::new(record.project.as_deref().unwrap_or_default());
    [
        text_cell(record.short_id()),
        Cell::new(local(record.at.timestamp(), "%m-%d %H:%M:%S")),
        coloured(Cell::new(outcome_in_words(record)), record.stance),
        text_cell(&record.review.decision.code),
        Cell::new(answer_in_words(record)),
        text_cell(&record.door),
        text_cell(&root.file_name().unwrap_or_default().to_string_lossy()),
        text_cell(&record.tool),
        text_cell(&record.summary),
    ]
}

fn answer_in_words(record: &Record) -> &'static str {
    match record.answer() {
        Some(Answer::Yes) => "approved",
        Some(Answer::No) => "denied",
        None => record.status().map_or("", Status::as_str),
    }
}

fn chart(out: &mut impl Write, stats: &Stats) -> Result<()> {
    let counts = |period: &Period| [period.approved, period.asked, period.denied];
    let Some(most) = stats.periods.iter().map(|period| counts(period).iter().sum::<i64>()).max()
    else {
        return Ok(writeln!(out, "{NOTHING}")?);
    };
    // The marks differ too, for a terminal without colour.
    let marks = [(GOOD, "█"), (CAUTION, "▒"), (BAD, "░")];
    write!(out, "{:16} {:>8} {:>6} {:>6} ", "from", "approved", "asked", "denied")?;
    for ((style, mark), name) in marks.into_iter().zip(["approved", "asked", "denied"]) {
        write!(out, " {style}{mark}{style:#} {name}")?;
    }
    writeln!(out)?;
    for period in &stats.periods {
        let Period { start, approved, asked, denied } = period;
        let start = local(start.timestamp(), "%Y-%m-%d %H:%M");
        write!(out, "{start} {approved:8} {asked:6} {denied:6}  ")?;
        for ((style, mark), count) in marks.into_iter().zip(counts(period)) {
            let width = (count * BAR_WIDTH + most - 1) / most;
            write!(out, "{style}{}{style:#}", mark.repeat(width as usize))?;
        }
        writeln!(out)?;
    }
    if !stats.most_asked.is_empty() {
        let mut table = table(&["asked", "code", "tool", "call"]);
        for Question { count, code, tool, summary } in &stats.most_asked {
            table.add_row([Cell::new(count), text_cell(code), text_cell(tool), text_cell(summary)]);
        }
        writeln!(out, "\nWhat asks most:\n{}", table.trim_fmt())?;
    }
    Ok(())
}

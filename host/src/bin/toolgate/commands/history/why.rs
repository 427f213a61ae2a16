//! `toolgate why`.

use std::io::Write;

use anyhow::{Context, Result};
use toolgate_local::history;
use toolgate_sandbox::printable;
use toolgate_store::approvals::Answer;
use toolgate_store::record::Detail;

use super::{Selection, outcome_in_words};
use crate::commands::report;
use crate::terminal::{FAINT, local, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// A record's id, or a start or an end that no other id has [default: the last decision]
    id: Option<String>,
    #[command(flatten)]
    selection: Selection,
    /// Print the record as JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(args: Args) -> Result<()> {
    let mut reader = args.selection.open().await?;
    let record = match &args.id {
        Some(id) => history::named(&reader, id).await?,
        None => reader.next(Detail::Whole).await?.context("no decision matches")?,
    };
    if args.json {
        return print_json(&record);
    }
    let out = &mut anstream::stdout();
    let answer = record.answer().map(|answer| if answer == Answer::Yes { "yes" } else { "no" });
    let approval = record.approval.as_ref();
    for (label, text) in [
        ("call", Some(format!("{} {}", record.tool, history::call_in_full(&record)))),
        ("project", history::root_of(&record).map(|root| root.display().to_string())),
        ("time", Some(local(record.at.timestamp(), "%Y-%m-%d %H:%M:%S"))),
        ("door", Some(record.door.clone())),
        ("key", record.key_name.clone()),
        ("answer", answer.map(String::from)),
        ("from", approval.and_then(|one| one.answered_by.clone()).filter(|by| *by != record.door)),
        ("comment", approval.and_then(|one| one.comment.clone())),
        ("id", Some(record.id.clone())),
    ] {
        if let Some(text) = text {
            writeln!(out, "{FAINT}{label:<8}{FAINT:#} {}", printable(&text))?;
        }
    }
    writeln!(out)?;
    Ok(report::write_grounds(out, &outcome_in_words(&record).to_uppercase(), &record.review)?)
}

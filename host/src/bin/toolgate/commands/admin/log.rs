//! `toolgate admin log`.

use anyhow::Result;
use serde_json::Value;

use super::{Session, text, time};
use crate::commands::history::Filters;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    /// The most records to show
    #[arg(long, short = 'n', default_value_t = 30, value_name = "N")]
    limit: u32,
}

pub(super) fn run(Args { filters, limit }: Args, session: &Session) -> Result<()> {
    let Value::Object(filters) = serde_json::to_value(filters)? else { return Ok(()) };
    let given =
        filters.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?.into())));
    let query: Vec<_> = given.chain([("limit", limit.to_string())]).collect();
    let header = ["id", "time", "outcome", "code", "key", "project", "answered by", "tool", "call"];
    session.list(&session.get(&["audit"], &query)?, "records", header, |one| {
        let [id, outcome, key, project, tool, call] =
            ["id", "outcome", "key_name", "project", "tool", "summary"]
                .map(|field| text(&one[field]));
        let (approval, code) = (&one["approval"], text(&one["decision"]["code"]));
        let outcome = match approval["status"].as_str() {
            Some(status) if outcome == "asked" => format!("asked, {status}"),
            _ => outcome,
        };
        [
            id,
            time(&one["at"]),
            outcome,
            code,
            key,
            project,
            text(&approval["answered_by"]),
            tool,
            call,
        ]
    })
}

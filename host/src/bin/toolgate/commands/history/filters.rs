//! The flags that choose among the log's records, in a store or through a service.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use toolgate_store::filter::Filter;
use toolgate_store::record::StoredStance;
use toolgate_store::time::Time;

// In JSON, each has the name of the service's query parameter. A doc comment would describe the command.
#[derive(clap::Args, serde::Serialize)]
pub struct Filters {
    /// Only calls that hold this text, or whose code or reason does, in any letter case
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Only calls with this outcome, which a person may have chosen
    #[arg(long, value_parser = stance_parser())]
    outcome: Option<StoredStance>,
    /// Only calls of this tool
    #[arg(long, value_name = "ID")]
    tool: Option<String>,
    /// Only decisions with this code, such as never_auto
    #[arg(long)]
    code: Option<String>,
    /// Only calls through this door: http, mcp, decide, an agent such as codex, or such as codex-watch
    #[arg(long)]
    door: Option<String>,
    /// Only calls in a project whose path holds this text
    #[arg(long, value_name = "TEXT")]
    project: Option<String>,
    /// Only calls made after a prompt that holds this text
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,
    /// Only calls with a service's key whose name holds this text
    #[arg(long, value_name = "TEXT")]
    asker: Option<String>,
    /// Only questions that were answered by someone whose name holds this text
    #[arg(long, value_name = "TEXT")]
    approver: Option<String>,
    /// From this time on: today, yesterday, a span such as 2h or 7d, a date, or an RFC 3339 time
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Before this time
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
}

fn stance_parser() -> impl TypedValueParser<Value = StoredStance> {
    PossibleValuesParser::new(StoredStance::WORDS)
        .try_map(|word| StoredStance::named(&word).ok_or("there is no such outcome"))
}

impl From<Filters> for Filter {
    fn from(filters: Filters) -> Filter {
        let Filters {
            search,
            outcome: stance,
            tool,
            code,
            door,
            project,
            task,
            asker,
            approver,
            since,
            until,
        } = filters;
        Filter {
            search,
            stance,
            tool,
            code,
            door,
            project,
            task,
            asker,
            approver,
            since,
            until,
            ..Filter::default()
        }
    }
}

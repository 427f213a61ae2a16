//! `tools`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use comfy_table::{Cell, Color, Table};
use toolgate::{ListedTool, Listing};
use toolgate_local::flags::Flags;
use toolgate_local::input;

use crate::terminal::{self, text_cell, wants_json};

#[derive(Args)]
pub struct ToolsArgs {
    /// A request's `caller` block (JSON), or - for standard input. Without it the caller has no capabilities
    #[arg(long, value_name = "FILE")]
    caller: Option<PathBuf>,
    /// Print JSON on a terminal too
    #[arg(long)]
    json: bool,
}

pub fn run(args: &ToolsArgs, flags: &Flags) -> Result<ExitCode> {
    let listing = match &args.caller {
        Some(path) => {
            let caller = input::read_text(path)?;
            flags.gate()?.tools(&caller).with_context(|| path.display().to_string())?
        }
        None => flags.gate()?.tools("{}")?,
    };
    let text = if wants_json(args.json) {
        serde_json::to_string(&listing)?
    } else if listing.tools.is_empty() {
        "No tools are known. Name a --manifest, or a --policy that describes some.".into()
    } else {
        table(&listing).to_string()
    };
    writeln!(io::stdout(), "{text}")?;
    Ok(ExitCode::SUCCESS)
}

fn table(listing: &Listing) -> Table {
    let mut table = terminal::table(&["TOOL", "STATUS", "EFFECT", "NEEDS", "WHY NOT"]);
    // A terminal with no size, as in some containers, would get a letter a line.
    table.set_width(table.width().unwrap_or(0).max(80));
    for tool in &listing.tools {
        table.add_row([
            text_cell(&tool.name),
            text_cell(&tool.status).fg(if tool.enabled { Color::Green } else { Color::Red }),
            Cell::new(effect(tool)),
            text_cell(&tool.scope.join(", ")),
            text_cell(tool.unavailable_message.as_deref().unwrap_or_default()),
        ]);
    }
    table
}

fn effect(tool: &ListedTool) -> &'static str {
    match (tool.annotations.readonly, tool.annotations.destructive) {
        (true, _) => "read",
        (false, false) => "write",
        (false, true) => "destructive",
    }
}

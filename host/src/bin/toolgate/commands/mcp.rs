//! `toolgate mcp`.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;
use toolgate_local::flags::{Flags, seconds};
use toolgate_mcp::{Endpoint, Target};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Put the gate in front of an MCP server
    Mcp {
        /// How long the server may take to list its tools
        #[arg(long, env = "TOOLGATE_LIST_TIMEOUT", default_value = "45", value_parser = seconds, value_name = "SECONDS")]
        list_timeout: Duration,
        /// The address of a server that speaks Streamable HTTP, in place of a command
        #[arg(long, conflicts_with = "line")]
        url: Option<String>,
        /// Send the token that this environment variable holds, as `Authorization: Bearer`
        #[arg(long, conflicts_with = "line", value_name = "VARIABLE")]
        bearer: Option<String>,
        /// Send a header whose value this environment variable holds. It may be repeated
        #[arg(long, conflicts_with = "line", value_name = "NAME=VARIABLE")]
        header: Vec<String>,
        /// The command that starts the server, which speaks on its standard input and output
        #[arg(last = true, required_unless_present = "url", value_name = "COMMAND")]
        line: Vec<OsString>,
    },
}

pub fn run(command: Command, flags: &Flags) -> Result<ExitCode> {
    let Command::Mcp { list_timeout, url, bearer, header, line } = command;
    let target = match url {
        Some(url) => Target::Remote(Endpoint::new(&url, &header, bearer.as_deref())?),
        None => Target::Command(line),
    };
    toolgate_mcp::run(&target, list_timeout, flags)
}

//! `toolgate mcp`.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;

use crate::doors::mcp;
use crate::options::{Shared, seconds};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Put the gate in front of an MCP server
    Mcp {
        /// How long the server may take to list its tools
        #[arg(long, env = "TOOLGATE_LIST_TIMEOUT", default_value = "45", value_parser = seconds, value_name = "SECONDS")]
        list_timeout: Duration,
        /// The command that starts the server, which speaks on its standard input and output
        #[arg(last = true, required = true, value_name = "COMMAND")]
        server: Vec<OsString>,
    },
}

pub fn run(Command::Mcp { list_timeout, server }: Command, shared: &Shared) -> Result<ExitCode> {
    mcp::run(&server, list_timeout, shared)
}

//! The `toolgate` program. Each command translates to a request and back: the component decides.

mod commands;
mod help;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use commands::{admin, agents, decide, listing, mcp, measure, policy, service};
use toolgate_local::flags::Flags;
use toolgate_local::print_error;

/// For bad input or usage, as clap has it.
const BAD_INPUT: u8 = 2;

/// Approves an AI agent's tool calls on your behalf: rules first, then a model judge.
#[derive(Parser)]
#[command(name = "toolgate", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: Flags,
}

// A hook starts for every tool call, so only the command that runs has its flags built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Decide a request. Exit 0: approve, 1: deny, 3: a person must decide, 2: bad input
    Decide(decide::DecideArgs),
    /// Print the exact ChatML that the judge would get for a request
    Prompt(decide::PromptArgs),
    /// List the tools, and whether a caller may use each
    Tools(listing::ToolsArgs),
    #[command(flatten)]
    Policy(policy::Command),
    #[command(flatten)]
    Agents(agents::Command),
    #[command(flatten)]
    Mcp(mcp::Command),
    #[command(flatten)]
    Service(service::Command),
    /// Manage a service at --server: its tenants, keys, policies and approvals
    Admin(admin::Args),
    #[command(flatten)]
    Measure(measure::Command),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let Cli { command, flags } = match parse() {
        Ok(cli) => cli,
        Err(error) => return agents::reply_to_usage_error(&error).unwrap_or_else(|| error.exit()),
    };
    run(command, &flags).unwrap_or_else(|error| {
        print_error(&error);
        ExitCode::from(BAD_INPUT)
    })
}

fn parse() -> Result<Cli, clap::Error> {
    let matches = Cli::command().try_get_matches().map_err(with_arranged_help)?;
    let Cli { command, flags } = Cli::from_arg_matches(&matches)?;
    Ok(Cli { command, flags: Flags { matches, ..flags } })
}

/// The help is arranged only when it is shown, so that no hook pays for that.
fn with_arranged_help(error: clap::Error) -> clap::Error {
    use ErrorKind::{DisplayHelp, DisplayHelpOnMissingArgumentOrSubcommand};
    if !matches!(error.kind(), DisplayHelp | DisplayHelpOnMissingArgumentOrSubcommand) {
        return error;
    }
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let program = help::arranged(Cli::command(), &words.collect::<Vec<_>>());
    program.try_get_matches().err().unwrap_or(error)
}

fn run(command: Command, flags: &Flags) -> anyhow::Result<ExitCode> {
    let reaches_a_service = matches!(
        command,
        Command::Agents(_)
            | Command::Mcp(_)
            | Command::Admin(_)
            | Command::Measure(measure::Command::Doctor)
    );
    anyhow::ensure!(
        reaches_a_service || !flags.has_typed("--server"),
        "this command calls no service: --server is for `install`, `hook`, `mcp`, `try`, `doctor` and `admin`"
    );
    match command {
        Command::Decide(args) => decide::decide(&args, flags),
        Command::Prompt(args) => decide::prompt(&args, flags),
        Command::Tools(args) => listing::run(&args, flags),
        Command::Policy(command) => policy::run(command, flags),
        Command::Agents(command) => agents::run(command, flags),
        Command::Mcp(command) => mcp::run(command, flags),
        Command::Service(command) => service::run(command, flags),
        Command::Admin(args) => admin::run(args, flags).map(|()| ExitCode::SUCCESS),
        Command::Measure(command) => measure::run(command, flags),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "toolgate", &mut script);
            std::io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

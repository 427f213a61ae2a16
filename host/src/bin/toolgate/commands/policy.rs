//! `init`, `check` and `schema`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use toolgate::{Problem, Source};
use toolgate_core::REPOSITORY_POLICY;
use toolgate_core::schema::SCHEMAS;
use toolgate_local::flags::{Flags, source};
use toolgate_local::{folders, team};
use toolgate_sandbox::printable;

use crate::BAD_INPUT;
use crate::terminal::{BAD, CAUTION, FAINT, GOOD};

const STARTER: &str = include_str!("starter-policy.toml");
const DEFAULT_FILE: &str = "toolgate.toml";

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write a short commented policy
    Init {
        /// Where to write it. The default is --policy, or else toolgate.toml
        file: Option<PathBuf>,
        /// Write your own policy, which hooks and the MCP gate use in every project
        #[arg(long, conflicts_with = "file")]
        user: bool,
        /// The preset to start from
        #[arg(long, default_value = "coding", value_parser = ["coding", "tinadec", "mnote"])]
        preset: String,
    },
    /// Validate a policy, run its examples and warn of likely mistakes. Exit 2 on an error
    Check {
        /// The default is --policy, or else toolgate.toml, or else your own policy
        file: Option<PathBuf>,
    },
    /// Print a JSON Schema, for editors
    Schema {
        #[arg(value_parser = SCHEMAS.map(|(name, _)| name))]
        format: String,
    },
}

pub fn run(command: Command, flags: &Flags) -> Result<ExitCode> {
    match command {
        Command::Init { user: true, preset, .. } => init(&folders::policy_file()?, &preset),
        Command::Init { file, preset, .. } => {
            init(&file.or(flags.policy.clone()).unwrap_or(DEFAULT_FILE.into()), &preset)
        }
        Command::Check { file } => check(file, flags),
        Command::Schema { format } => {
            let (_, generate) =
                SCHEMAS.into_iter().find(|(name, _)| *name == format).context("no such schema")?;
            writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&generate())?)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn init(path: &Path, preset: &str) -> Result<ExitCode> {
    let name = path.display();
    fs::create_dir_all(path.parent().unwrap_or(path))
        .with_context(|| format!("cannot make the folder for {name}"))?;
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{name} exists already, and is left as it is")
        }
        other => other.with_context(|| format!("cannot write {name}"))?,
    };
    file.write_all(
        STARTER.replace("extends = \"coding\"", &format!("extends = \"{preset}\"")).as_bytes(),
    )?;
    writeln!(io::stdout(), "Wrote {name}. After you edit it, run: toolgate check {name}")?;
    Ok(ExitCode::SUCCESS)
}

fn check(file: Option<PathBuf>, flags: &Flags) -> Result<ExitCode> {
    let mut usual = [PathBuf::from(DEFAULT_FILE)].into_iter().chain(folders::policy_file());
    let policy = file.or(flags.policy.clone()).or_else(|| usual.find(|path| path.exists()));
    let has_input = policy.is_some() || flags.manifest.is_some() || flags.profile.is_some();
    ensure!(
        has_input,
        "there is no policy to check; name a file, or write one with `toolgate init`"
    );
    let (repository_file, policy) = match policy {
        Some(file) if file.ends_with(REPOSITORY_POLICY) => (Some(file), None),
        other => (None, other),
    };
    let mut sources = Flags { policy, ..flags.clone() }.sources()?;
    // Checked as hooks read it, so that its ignored keys are named.
    if let Some(file) = repository_file {
        sources.push(team::as_trusted(&file, source("repository-policy", &file)?));
    }
    let problems = flags.sandbox()?.check(&sources)?;
    let mut out = anstream::stdout();
    for problem in &problems {
        write_problem(&mut out, problem, &sources)?;
    }
    if problems.iter().any(|problem| problem.is_error) {
        return Ok(BAD_INPUT.into());
    }
    let warnings = match problems.len() {
        0 => String::new(),
        1 => ", with 1 warning".into(),
        count => format!(", with {count} warnings"),
    };
    writeln!(out, "{GOOD}ok{GOOD:#}: valid, and every example holds{warnings}")?;
    Ok(ExitCode::SUCCESS)
}

pub(super) fn write_problem(
    out: &mut impl Write,
    problem: &Problem,
    sources: &[Source],
) -> io::Result<()> {
    let (style, level) = if problem.is_error { (BAD, "error") } else { (CAUTION, "warning") };
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    let (name, message) = (printable(&problem.source), printable(&problem.message));
    writeln!(out, "{name}{line}: {style}{level}{style:#}: {message}")?;
    if let Some(source) = sources.iter().find(|source| source.name == problem.source)
        && let Some(index) = problem.line.and_then(|line| line.checked_sub(1))
        && let Some(text) = source.text.lines().nth(index as usize)
    {
        let text: String = text.trim().chars().take(160).collect();
        writeln!(out, "  {FAINT}|{FAINT:#} {}", printable(&text))?;
    }
    problem.help.iter().try_for_each(|help| writeln!(out, "  help: {}", printable(help)))
}

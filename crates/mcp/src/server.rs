//! The server behind the gate: a process that the gate starts, or one that it reaches over HTTP.

use std::ffi::OsString;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rmcp::transport::child_process::process_wrap::tokio as wrap;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use toolgate_session::Fingerprint;

use crate::peer::{self, Connection};
use crate::remote::{self, Endpoint};

/// Clients give the gate itself about two seconds between its SIGTERM and its SIGKILL.
const TIME_TO_END: Duration = Duration::from_secs(1);

pub enum Target {
    Command(Vec<OsString>),
    Remote(Endpoint),
}

pub enum Server {
    Process(Box<dyn wrap::ChildWrapper>),
    Remote(JoinHandle<Result<()>>),
}

/// A bad end of the server's.
pub struct Fault {
    pub cause: String,
    pub status: u8,
}

impl Target {
    pub fn start(&self) -> Result<(Server, Connection)> {
        match self {
            Target::Command(line) => start_process(line),
            Target::Remote(endpoint) => remote::connect(endpoint),
        }
    }

    /// What grants call it. Its address or arguments may hold a secret, so a digest stands for them.
    pub(crate) fn name(&self) -> String {
        let (start, whole) = match self {
            Target::Command(line) => {
                let program = line.first().and_then(|program| Path::new(program).file_name());
                (program.unwrap_or_default().to_string_lossy(), format!("{line:?}"))
            }
            Target::Remote(Endpoint { url, .. }) => {
                (url.host_str().unwrap_or_default().into(), url.to_string())
            }
        };
        format!("{start}#{}", &Fingerprint::of(&[&whole]).as_str()[..8])
    }

    /// How long a list of its tools may be relied on.
    pub(crate) fn list_lifetime(&self) -> Duration {
        match self {
            Target::Command(_) => Duration::MAX,
            Target::Remote(_) => remote::LIST_LIFETIME,
        }
    }
}

impl Server {
    /// Gives the server `patience` to end by itself, then ends it.
    pub async fn stop(self, patience: Duration) -> Result<Option<Fault>> {
        Ok(match self {
            Server::Process(process) => {
                let ended = stop_process(process, patience).await?;
                (!ended.success()).then(|| Fault {
                    cause: format!("the server ended ({ended})"),
                    status: ended.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1),
                })
            }
            Server::Remote(task) => match timeout(patience + TIME_TO_END, task).await {
                Ok(ended) => {
                    ended?.err().map(|error| Fault { cause: error.to_string(), status: 1 })
                }
                Err(_) => None,
            },
        })
    }
}

fn start_process(command_line: &[OsString]) -> Result<(Server, Connection)> {
    let (program, arguments) =
        command_line.split_first().context("name the server's command after `--`")?;
    let mut command = wrap::CommandWrap::with_new(program, |command| {
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        // Among them is the model's API key. Windows takes a variable's name in any letter case.
        for (name, _) in std::env::vars_os() {
            if name.to_ascii_uppercase().as_encoded_bytes().starts_with(b"TOOLGATE_") {
                command.env_remove(name);
            }
        }
    });
    // Launchers such as npx start the real server as their child.
    #[cfg(unix)]
    command.wrap(wrap::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(wrap::JobObject);

    let mut child = command
        .spawn()
        .with_context(|| format!("cannot start the server `{}`", program.display()))?;
    let (from, to) =
        child.stdout().take().zip(child.stdin().take()).context("the server has no pipes")?;
    Ok((Server::Process(child), peer::connect("server", from, to)))
}

async fn stop_process(
    mut child: Box<dyn wrap::ChildWrapper>,
    patience: Duration,
) -> Result<ExitStatus> {
    if let Ok(status) = timeout(patience, child.wait()).await {
        return Ok(status?);
    }
    #[cfg(unix)]
    child.signal(tokio::signal::unix::SignalKind::terminate().as_raw_value()).ok();
    let ended = timeout(TIME_TO_END, child.wait()).await;
    // It fails when no process is left.
    child.start_kill().ok();
    match ended {
        Ok(status) => Ok(status?),
        Err(_) => Ok(child.wait().await?),
    }
}

//! The server's process.

use std::ffi::OsString;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use rmcp::transport::child_process::process_wrap::tokio::{
    self as wrap, ChildWrapper, CommandWrap,
};
use tokio::time::timeout;

use crate::peer::{self, Connection};

/// Clients give the gate itself about two seconds between its SIGTERM and its SIGKILL.
pub const TIME_TO_END: Duration = Duration::from_secs(1);

pub struct Process(Box<dyn ChildWrapper>);

pub fn start(command_line: &[OsString]) -> Result<(Process, Connection)> {
    let (program, arguments) =
        command_line.split_first().context("name the server's command after `--`")?;
    let mut command = CommandWrap::with_new(program, |command| {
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
    Ok((Process(child), peer::connect("server", from, to)))
}

impl Process {
    /// Gives the server `patience` to end by itself, then ends it.
    pub async fn stop(mut self, patience: Duration) -> Result<ExitStatus> {
        if let Ok(status) = timeout(patience, self.0.wait()).await {
            return Ok(status?);
        }
        #[cfg(unix)]
        self.0.signal(tokio::signal::unix::SignalKind::terminate().as_raw_value()).ok();
        let ended = timeout(TIME_TO_END, self.0.wait()).await;
        // It fails when no process is left.
        self.0.start_kill().ok();
        match ended {
            Ok(status) => Ok(status?),
            Err(_) => Ok(self.0.wait().await?),
        }
    }
}

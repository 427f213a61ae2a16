//! Runs a program so that nothing of it outlives the wait for it.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

use super::output::Output;

const MOST_OUTPUT_BYTES: u64 = 16 << 20;

/// A process group, which ends when this is dropped. Its leader is a shell that waits on a pipe from
/// us, so it also ends when toolgate is killed, or exits with the question still open.
struct Group(Child);

impl Group {
    fn new() -> io::Result<Group> {
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -s KILL 0"]).env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Group)
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.0)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_process_group(self.id(), Signal::KILL).ok();
        self.0.wait().ok();
    }
}

pub async fn run(command: &mut Command, input: &str) -> Result<Output> {
    let group = Group::new().context("cannot start /bin/sh")?;
    command.process_group(group.id().as_raw_nonzero().get());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.kill_on_drop(true).spawn().context("cannot start it from the PATH")?;
    let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
    let ((mut stdin, stdout), stderr) = pipes.context("it has no pipes")?;
    let send = async move { Ok(stdin.write_all(input.as_bytes()).await.is_ok()) };
    let end = async move {
        let status = child.wait().await;
        // What it started would keep the pipes open.
        drop(group);
        Ok(status?)
    };
    let (is_sent, status, stdout, stderr) =
        tokio::try_join!(send, end, read(stdout), read(stderr))?;
    // A program that fails may well stop reading, and its own complaint says more.
    ensure!(is_sent || !status.success(), "it did not read the question");
    Ok(Output { status, stdout, stderr })
}

async fn read(pipe: impl AsyncRead + Unpin) -> Result<String> {
    let mut bytes = Vec::new();
    let count = pipe.take(MOST_OUTPUT_BYTES).read_to_end(&mut bytes).await?;
    ensure!((count as u64) < MOST_OUTPUT_BYTES, "it printed {MOST_OUTPUT_BYTES} bytes or more");
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

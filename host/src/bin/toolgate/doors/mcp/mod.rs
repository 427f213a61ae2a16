//! `toolgate mcp`: a gate in front of an MCP server, on standard input and output.

mod call;
mod catalog;
mod evidence;
mod guard;
mod protocol;
mod question;
mod relay;
mod rounds;
mod server;
mod wire;

use std::ffi::OsString;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use clap::Subcommand;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout;

use self::guard::Guard;
use self::relay::Relay;
use self::wire::Message;
use crate::options::Shared;

/// How long each step of a shutdown may take.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Put the gate in front of an MCP server
    Mcp {
        /// The command that starts the server, which speaks on its standard input and output
        #[arg(last = true, required = true, value_name = "COMMAND")]
        server: Vec<OsString>,
    },
}

pub fn run(Command::Mcp { server }: Command, shared: &Shared) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let guard = Guard::new(shared)?;
    let outcome = tokio::task::LocalSet::new().block_on(&runtime, serve(&server, guard));
    // A read of standard input cannot be interrupted.
    runtime.shutdown_background();
    outcome
}

async fn serve(command_line: &[OsString], guard: Guard) -> Result<ExitCode> {
    let stop_signal = stop_signal()?;
    let (process, server) = server::start(command_line)?;
    let (stdin, stdout) = rmcp::transport::stdio();
    let client = wire::connect("client", stdin, stdout);
    let relay = Relay::new(client.peer, server.peer, guard);

    let (server_left, patience) = tokio::select! {
        () = hear_client(&relay, client.inbox) => (false, Duration::ZERO),
        () = hear_server(&relay, server.inbox) => (relay.server.is_open(), GRACE),
        () = stop_signal => (false, Duration::ZERO),
    };
    relay.server.has_ended();
    relay.server.close();
    relay.client.has_ended();
    let status = process.stop(patience).await?;
    timeout(GRACE, relay.until_idle()).await.ok();
    relay.client.close();
    timeout(GRACE, client.pump).await.ok();

    if server_left && !status.success() {
        eprintln!("toolgate: the server ended ({status})");
        return Ok(ExitCode::from(
            status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1),
        ));
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns when the client has left and the server has had its time to follow.
async fn hear_client(relay: &Rc<Relay>, mut inbox: UnboundedReceiver<Message>) {
    while let Some(message) = inbox.recv().await {
        relay.on_client_message(message);
        // Lets a request that the gate only passes on go out before the next message does.
        tokio::task::yield_now().await;
    }
    relay.client.has_ended();
    timeout(GRACE, relay.until_idle()).await.ok();
    relay.server.close();
    tokio::time::sleep(GRACE).await;
}

async fn hear_server(relay: &Relay, mut inbox: UnboundedReceiver<Message>) {
    while let Some(message) = inbox.recv().await {
        relay.on_server_message(message);
        // Lets a reply that the gate waited for go out before the next message does.
        tokio::task::yield_now().await;
    }
}

/// The server has a process group of its own, so it gets no signal that is meant for the gate.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

//! The proxy in front of an MCP server, on standard input and output.
//!
//! `incoming` and `outgoing` carry each `peer`'s lines, which `message` reads no deeper than it must. The
//! `relay` passes them on, but for the tool list (`catalog`) and each `call`.
//!
//! It judges no call, and knows no agent's hooks. This crate is an internal part of toolgate.

mod body;
mod call;
mod catalog;
mod incoming;
mod message;
mod outgoing;
mod outline;
mod params;
mod peer;
mod progress;
mod protocol;
mod question;
mod relay;
mod remote;
mod rounds;
mod server;

use std::pin::pin;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::timeout;
use toolgate_local::flags::Flags;
use toolgate_local::folders::unheeded_database;
use toolgate_local::{Door, LocalGate, Workspace};
use toolgate_sandbox::printable;

use self::catalog::Catalog;
use self::incoming::Incoming;
use self::relay::Relay;
pub use self::remote::Endpoint;
use self::server::Fault;
pub use self::server::Target;

/// How long each step of a shutdown may take.
const GRACE: Duration = Duration::from_secs(5);

/// Starts the server, and stands before it until it or the client ends.
pub fn run(target: &Target, list_timeout: Duration, flags: &Flags) -> Result<ExitCode> {
    let (gate, workspace) = (LocalGate::open(Door::Mcp, flags)?, Workspace::of_server()?);
    gate.check(Some(&workspace))?;
    if let Some(notice) = unheeded_database() {
        eprintln!("toolgate: {}", printable(&notice));
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let catalog = Catalog::new(list_timeout, target.list_lifetime());
    let serving = serve(target, gate, workspace, catalog);
    let status = tokio::task::LocalSet::new().block_on(&runtime, serving);
    // A read of standard input cannot be interrupted.
    runtime.shutdown_background();
    status
}

async fn serve(
    target: &Target,
    gate: LocalGate,
    workspace: Workspace,
    catalog: Catalog,
) -> Result<ExitCode> {
    // The server has a process group of its own, so it gets no signal that is meant for the gate.
    let mut stop_signal = pin!(toolgate_local::stop_signal(true)?);
    let (running, mut server) = target.start()?;
    let mut client = peer::connect("client", tokio::io::stdin(), tokio::io::stdout());
    let relay = Relay::new(client.peer, server.peer, target.name(), gate, workspace, catalog);

    let (server_left, patience) = tokio::select! {
        () = follow_client(&relay, &mut client.incoming) => (false, Duration::ZERO),
        () = relay.hear_server(&mut server.incoming) => (relay.server.outgoing.is_open(), GRACE),
        () = &mut stop_signal => (false, Duration::ZERO),
    };
    relay.server.has_ended();
    relay.server.outgoing.close();
    relay.client.has_ended();
    let fault = running.stop(patience).await?;
    timeout(GRACE, relay.until_idle()).await.ok();
    relay.client.outgoing.close();
    if server_left {
        // The client is still there, and gets the server's last words however late it reads them.
        tokio::select! {
            _ = client.writer => {}
            () = stop_signal => {}
        }
    } else {
        timeout(GRACE, client.writer).await.ok();
    }

    if let Some(Fault { cause, status }) = fault.filter(|_| server_left) {
        eprintln!("toolgate: {}", printable(&cause));
        return Ok(ExitCode::from(status));
    }
    Ok(ExitCode::SUCCESS)
}

/// Returns when the client has left and the server has had its time to follow.
async fn follow_client(relay: &Rc<Relay>, incoming: &mut Incoming) {
    relay.hear_client(incoming).await;
    relay.client.has_ended();
    timeout(GRACE, relay.until_idle()).await.ok();
    relay.server.outgoing.close();
    tokio::time::sleep(GRACE).await;
}

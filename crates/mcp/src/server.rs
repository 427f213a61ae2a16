//! The server behind the gate: a process that the gate starts, or one that it reaches over HTTP.

use std::ffi::OsString;
use std::time::Duration;

use anyhow::Result;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::peer::Connection;
use crate::process::{self, Process, TIME_TO_END};
use crate::remote::{self, Endpoint};

pub enum Target {
    Command(Vec<OsString>),
    Remote(Endpoint),
}

pub enum Server {
    Process(Process),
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
            Target::Command(line) => {
                process::start(line).map(|(process, pipes)| (Server::Process(process), pipes))
            }
            Target::Remote(endpoint) => {
                remote::connect(endpoint).map(|(task, pipes)| (Server::Remote(task), pipes))
            }
        }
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
                let ended = process.stop(patience).await?;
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

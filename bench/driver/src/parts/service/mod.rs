//! `toolgate serve` on loopback: beside OPA, with many tenants, with a hostile one, and hung.

pub mod history;
mod hostile;
mod laptop;
mod slow_model;
mod tenants;
mod throughput;

use std::fs::File;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::thread::{self, ScopedJoinHandle};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::bench::{Bench, Running};
use crate::http::{Client, free_address};
use crate::workload::TOML;

const DECIDE: &str = "/v1/decide";

pub fn run(bench: &Bench) -> Result<()> {
    // Each waiting call takes two sockets here, and two in the service, which inherits the limit.
    rlimit::increase_nofile_limit(8192)?;
    // The first start compiles the component, which would count as the next one's memory.
    drop(Service::start(bench)?);
    throughput::run(bench)?;
    tenants::run(bench)?;
    hostile::run(bench)?;
    laptop::run(bench)
}

struct Service {
    address: SocketAddr,
    operator_key: String,
    store: PathBuf,
    process: Running,
}

impl Service {
    /// With a new SQLite store, and the shared policy for the tenant `default`.
    fn start(bench: &Bench) -> Result<Self> {
        let (address, operator_key) =
            (free_address()?, format!("tg_{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?));
        let store = bench.new_path("store.db");
        // OPA is not made to log each request either.
        let mut command =
            bench.toolgate(&["serve", "--listen", &address.to_string(), "--log-level", "warn"]);
        command.arg("--policy").arg(bench.file("gate.toml", TOML)?).arg("--database").arg(&store);
        let log = File::create(bench.new_path("service.log"))?;
        command.env("TOOLGATE_API_KEY", &operator_key).stdout(log.try_clone()?).stderr(log);
        let process = Running::start(&mut command)?;
        Client::new(address, None).wait_until_up("/healthz")?;
        Ok(Service { address, operator_key, store, process })
    }

    fn client(&self, key: &str) -> Client {
        Client::new(self.address, Some(key))
    }

    fn operator(&self, tenant: &str) -> Client {
        self.client(&self.operator_key).with_header("toolgate-tenant", tenant)
    }

    fn put_policy(&self, tenant: &str, policy: &str) -> Result<Value> {
        let source = json!({"kind": "policy", "name": "policy.toml", "text": policy});
        self.operator(tenant).json("PUT", "/v1/policy", json!({"sources": [source]}))
    }

    /// Gives the new tenant's runtime key.
    fn add_tenant(&self, id: &str, settings: &Value, policy: &str) -> Result<String> {
        self.operator("default").json("PUT", &format!("/v1/tenants/{id}"), settings)?;
        self.put_policy(id, policy)?;
        let wanted = json!({"role": "runtime", "name": "bench"});
        let key = self.operator(id).json("POST", "/v1/keys", wanted)?;
        Ok(key["secret"].as_str().context("the key has no secret")?.into())
    }
}

fn join<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Runs `work` on a thread for each item.
fn in_parallel<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    thread::scope(|scope| {
        let threads: Vec<_> = items.into_iter().map(|item| scope.spawn(|| work(item))).collect();
        threads.into_iter().map(join).collect()
    })
}

//! `opa run --server` with the shared policy.

use std::fs::File;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::bench::{Bench, Running, given};
use crate::http::{Client, free_address};
use crate::race::Contender;
use crate::workload::{REGO, Requests};

/// This route takes the request as its body and gives the bare decision, as toolgate's does.
pub const DECIDE: &str = "/v0/data/gate/decision";

pub struct Opa {
    pub address: SocketAddr,
    pub process: Running,
}

impl Opa {
    /// Its output goes to a file. At the `error` level it logs no requests, but still logs decisions.
    pub fn start(bench: &Bench, log_decisions: bool) -> Result<Self> {
        let address = free_address()?;
        let mut command = bench.command(given("BENCH_OPA")?);
        command
            .args(["run", "--server", "--skip-version-check", "--log-level=error"])
            .arg(format!("--addr={address}"));
        if log_decisions {
            command.arg("--set=decision_logs.console=true");
        }
        command
            .arg(bench.file("gate.rego", REGO)?)
            .stderr(File::create(bench.new_path("opa.log"))?);
        let process = Running::start(&mut command)?;
        Client::new(address, None).wait_until_up("/health")?;
        Ok(Opa { address, process })
    }
}

/// OPA's own timers for reading the input and evaluating it, which leave out HTTP and the output.
pub struct Evaluator {
    client: Client,
    bodies: Vec<String>,
}

impl Evaluator {
    pub fn new(opa: &Opa, requests: &Requests) -> Result<Self> {
        let bodies =
            requests.texts.iter().map(|request| format!(r#"{{"input":{request}}}"#)).collect();
        let evaluator = Evaluator { client: Client::new(opa.address, None), bodies };
        for (index, body) in evaluator.bodies.iter().enumerate() {
            let decision = evaluator.ask(body)?["result"].to_string();
            requests.check(index, &decision).context("OPA is wrong")?;
        }
        Ok(evaluator)
    }

    fn ask(&self, body: &str) -> Result<Value> {
        self.client.json("POST", "/v1/data/gate/decision?metrics=true", body)
    }
}

impl Contender for Evaluator {
    fn time(&mut self, passes: u32) -> Result<Duration> {
        let mut nanoseconds = 0;
        for body in (0..passes).flat_map(|_| &self.bodies) {
            let reply = self.ask(body)?;
            for timer in ["timer_rego_input_parse_ns", "timer_rego_query_eval_ns"] {
                nanoseconds += reply["metrics"][timer]
                    .as_u64()
                    .with_context(|| format!("OPA gave no {timer}"))?;
            }
        }
        Ok(Duration::from_nanos(nanoseconds) / (passes * self.operations_per_pass()))
    }

    fn operations_per_pass(&self) -> u32 {
        self.bodies.len() as u32
    }
}

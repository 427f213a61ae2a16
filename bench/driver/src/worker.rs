//! The driver's end of an engine's process.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};

use crate::bench::{Bench, Running};
use crate::race::Contender;
use crate::workload::Requests;

pub struct Worker {
    orders: ChildStdin,
    replies: Lines<BufReader<ChildStdout>>,
    requests: u32,
    _process: Running,
}

impl Worker {
    /// Starts one of `bench-PACKAGE`'s engines and checks its answers.
    pub fn start(
        bench: &Bench,
        package: &str,
        engine: &str,
        policy: &str,
        requests: &Requests,
    ) -> Result<Self> {
        let mut command = bench.worker_command(package, engine, policy, requests)?;
        let mut process = Running::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let mut worker = Worker {
            orders: process.0.stdin.take().context("no stdin")?,
            replies: BufReader::new(process.0.stdout.take().context("no stdout")?).lines(),
            requests: requests.texts.len().try_into()?,
            _process: process,
        };
        let answers: Vec<String> = serde_json::from_str(&worker.reply()?)?;
        for (index, answer) in answers.iter().enumerate() {
            requests
                .check(index, answer)
                .with_context(|| format!("{package} {engine} is wrong"))?;
        }
        Ok(worker)
    }

    fn reply(&mut self) -> Result<String> {
        Ok(self.replies.next().context("a worker stopped")??)
    }
}

impl Contender for Worker {
    fn time(&mut self, passes: u32) -> Result<Duration> {
        writeln!(self.orders, "{passes}")?;
        Ok(Duration::from_nanos(self.reply()?.parse()?) / (passes * self.requests))
    }

    fn operations_per_pass(&self) -> u32 {
        self.requests
    }
}

//! Decisions a second and their latency, with every decision logged.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{DECIDE, Service, in_parallel};
use crate::bench::Bench;
use crate::http::Client;
use crate::opa::{self, Opa};
use crate::race::quantile;
use crate::report::{columns, digits, heading, row, size, target, time};
use crate::workload::Requests;

const CONNECTIONS: [usize; 3] = [1, 16, 64];
const ROUNDS: u32 = 5;
const ROUND: Duration = Duration::from_secs(1);
const WARM_UP: Duration = Duration::from_millis(300);

struct Load {
    clients: Vec<Client>,
    path: &'static str,
    latencies: Vec<Duration>,
    elapsed: Duration,
}

impl Load {
    fn new(connections: usize, path: &'static str, client: impl Fn() -> Client) -> Self {
        let clients = (0..connections).map(|_| client()).collect();
        Load { clients, path, latencies: Vec::new(), elapsed: Duration::ZERO }
    }

    /// Each connection sends its next request as soon as it has an answer.
    fn send(&self, requests: &Requests, length: Duration) -> Result<Vec<Duration>> {
        let start = Instant::now();
        let latencies = in_parallel(self.clients.iter().enumerate(), |(first, client)| {
            let indexes = (first..)
                .map(|turn| turn % requests.texts.len())
                .take_while(|_| start.elapsed() < length);
            indexes
                .map(|index| requests.time_over_http(index, client, self.path))
                .collect::<Result<Vec<_>>>()
        })?;
        Ok(latencies.concat())
    }

    fn measure(&mut self, requests: &Requests) -> Result<()> {
        let start = Instant::now();
        self.latencies.extend(self.send(requests, ROUND)?);
        self.elapsed += start.elapsed();
        Ok(())
    }

    fn rate(&self) -> f64 {
        self.latencies.len() as f64 / self.elapsed.as_secs_f64()
    }

    fn latency(&mut self, share: f64) -> Duration {
        quantile(&mut self.latencies, share)
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    heading("The service beside OPA");
    let (service, opa, requests) =
        (Service::start(bench)?, Opa::start(bench, true)?, Requests::whole_requests());
    columns(&["server", "connections", "decisions a second", "median", "p99"]);
    let (mut worst_rate, mut worst_tail) = (0.0_f64, 0.0_f64);
    for connections in CONNECTIONS {
        let mut ours = Load::new(connections, DECIDE, || service.client(&service.operator_key));
        let mut theirs = Load::new(connections, opa::DECIDE, || Client::new(opa.address, None));
        ours.send(&requests, WARM_UP)?;
        theirs.send(&requests, WARM_UP)?;
        for _ in 0..ROUNDS {
            ours.measure(&requests)?;
            theirs.measure(&requests)?;
        }
        for (name, load) in [("toolgate", &mut ours), ("OPA", &mut theirs)] {
            let latencies = [0.5, 0.99].map(|share| time(load.latency(share)));
            row(name, &[[connections.to_string(), digits(load.rate())], latencies].concat());
        }
        worst_rate = worst_rate.max(theirs.rate() / ours.rate());
        worst_tail = worst_tail.max(ours.latency(0.99).div_duration_f64(theirs.latency(0.99)));
    }
    println!(
        "\nPeak memory: toolgate {}, OPA {}.",
        size(service.process.peak_memory()?),
        size(opa.process.peak_memory()?)
    );
    target("OPA's rate / toolgate's, at worst,", worst_rate, 1.0);
    target("toolgate's p99 / OPA's, at worst,", worst_tail, 1.0);
    Ok(())
}

//! A quiet tenant's latency, alone and beside a tenant that misbehaves.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::slow_model::SlowModel;
use super::{DECIDE, Service, in_parallel, join};
use crate::bench::Bench;
use crate::http::Client;
use crate::race::quantile;
use crate::report::{columns, heading, ratio, row, target, time};
use crate::workload::{Requests, TOML, example};

const ROUNDS: usize = 6;
const ROUND: Duration = Duration::from_millis(1500);
/// Long enough for a flood to use up the allowance that it has saved, and to be refused.
const HOSTILE_ROUND: Duration = Duration::from_secs(3);
/// The quiet tenant's pause after each answer.
const PAUSE: Duration = Duration::from_millis(4);

struct Hostile {
    name: &'static str,
    settings: Value,
    policy: &'static str,
    request: String,
    connections: usize,
    /// Some answer must hold this, or the tenant did not misbehave as meant.
    refusal: &'static str,
}

fn quiet_round(client: &Client, requests: &Requests, length: Duration) -> Result<Vec<Duration>> {
    let start = Instant::now();
    let indexes = (0..requests.texts.len()).cycle().take_while(|_| start.elapsed() < length);
    let after_a_pause = |index| {
        thread::sleep(PAUSE);
        requests.time_over_http(index, client, DECIDE)
    };
    indexes.map(after_a_pause).collect()
}

/// Each glob is tried at every place in the long name, which takes more than the guest's time.
fn endless_request() -> Value {
    let globs = vec![format!("*{}b*", "a".repeat(500)); 64];
    json!({"tool_call": {"tool_id": "a".repeat(128 << 10)}, "user_policy": {"never_auto": globs}})
}

impl Hostile {
    /// Sends for one round without a pause, whatever the answers. Gives whether it was refused.
    fn round(&self, clients: &[Client]) -> Result<bool> {
        let start = Instant::now();
        let refused = in_parallel(clients, |client| {
            let mut refused = false;
            while start.elapsed() < HOSTILE_ROUND {
                // The service may close a connection before it has read a body that it refuses.
                let answer = client.send("POST", DECIDE, &self.request);
                refused |= answer.is_ok_and(|(_, body)| body.contains(self.refusal));
            }
            Ok(refused)
        })?;
        Ok(refused.contains(&true))
    }

    /// The quiet tenant's p99 alone, and beside this one.
    fn measure(&self, bench: &Bench) -> Result<[Duration; 2]> {
        let (service, requests) = (Service::start(bench)?, Requests::whole_requests());
        let quiet = service.client(&service.add_tenant("quiet", &json!({}), TOML)?);
        let key = service.add_tenant("hostile", &self.settings, self.policy)?;
        let clients: Vec<_> = (0..self.connections).map(|_| service.client(&key)).collect();
        quiet_round(&quiet, &requests, ROUND)?;

        let (mut alone, mut beside, mut refused) = (Vec::new(), Vec::new(), false);
        for _ in 0..ROUNDS {
            alone.extend(quiet_round(&quiet, &requests, ROUND)?);
            thread::scope(|scope| {
                let hostile = scope.spawn(|| self.round(&clients));
                beside.extend(quiet_round(&quiet, &requests, HOSTILE_ROUND)?);
                refused |= join(hostile)?;
                anyhow::Ok(())
            })?;
        }
        ensure!(refused, "the tenant that {} never got {}", self.name, self.refusal);
        Ok([alone, beside].map(|mut latencies| quantile(&mut latencies, 0.99)))
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    heading("A quiet tenant beside a hostile one");
    let hanging_model = SlowModel::start()?;
    let hostiles = [
        Hostile {
            name: "floods",
            settings: json!({}),
            policy: TOML,
            request: Requests::whole_requests().texts.swap_remove(0),
            connections: 32,
            refusal: "rate_limited",
        },
        Hostile {
            name: "makes its guest spin",
            settings: json!({}),
            policy: "",
            request: endless_request().to_string(),
            connections: 32,
            refusal: "internal_error",
        },
        Hostile {
            name: "has a model that hangs",
            settings: json!({"model": hanging_model.setting(1)?}),
            policy: "",
            request: example().to_string(),
            connections: 100,
            refusal: "model_unavailable",
        },
    ];
    columns(&["the other tenant", "quiet p99, alone", "beside it", "ratio"]);
    let mut worst: f64 = 0.0;
    for hostile in &hostiles {
        let [alone, beside] = hostile.measure(bench)?;
        row(hostile.name, &[time(alone), time(beside), ratio(beside, alone)]);
        worst = worst.max(beside.div_duration_f64(alone));
    }
    target("the ratio, at worst,", worst, 2.0);
    Ok(())
}

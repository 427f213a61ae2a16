//! Runs one engine in a process of its own, so that the driver can take turns among several.
//!
//! A worker is started as `WORKER ENGINE POLICY REQUESTS`. It prints the text of each decision, as
//! one JSON list. Then, for each number on its input, it decides every request that many times and
//! prints the nanoseconds.

use std::hint::black_box;
use std::time::Instant;
use std::{env, fs, io};

use anyhow::{Result, bail};

pub struct Job {
    pub engine: String,
    pub policy: String,
    pub requests: Vec<String>,
}

impl Job {
    pub fn from_arguments() -> Result<Self> {
        let Ok([_, engine, policy, requests]) = <[_; 4]>::try_from(Vec::from_iter(env::args()))
        else {
            bail!("usage: WORKER ENGINE POLICY REQUESTS");
        };
        let requests = fs::read_to_string(requests)?.lines().map(String::from).collect();
        Ok(Job { engine, policy: fs::read_to_string(policy)?, requests })
    }

    /// `decide` goes from a request's JSON text to a decision's.
    pub fn serve(&self, mut decide: impl FnMut(&str) -> Result<String>) -> Result<()> {
        let answers = self.requests.iter().map(|request| decide(request));
        println!("{}", serde_json::to_string(&answers.collect::<Result<Vec<_>>>()?)?);
        for order in io::stdin().lines() {
            let passes: u32 = order?.parse()?;
            let start = Instant::now();
            for _ in 0..passes {
                for request in &self.requests {
                    black_box(decide(black_box(request))?);
                }
            }
            println!("{}", start.elapsed().as_nanos());
        }
        Ok(())
    }
}

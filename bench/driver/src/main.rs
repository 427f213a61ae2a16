//! Measures toolgate beside its peers. `cargo xtask bench` builds everything and starts this.

mod bench;
mod hook_events;
mod http;
mod opa;
mod parts;
mod process;
mod race;
mod report;
mod worker;
mod workload;

use anyhow::{Result, bail};

use crate::bench::Bench;

fn main() -> Result<()> {
    let bench = Bench::new()?;
    for part in std::env::args().skip(1) {
        match part.as_str() {
            "decision" => parts::decision::run(&bench)?,
            "peers" => parts::peers::run(&bench)?,
            "policies" => parts::policies::run(&bench)?,
            "growth" => parts::growth::run(&bench)?,
            "hook" => parts::hook::run(&bench)?,
            "conversation" => parts::conversation::run(&bench)?,
            "service" => parts::service::run(&bench)?,
            "log" => parts::service::history::run(&bench)?,
            other => bail!("no part is named {other}"),
        }
    }
    Ok(())
}

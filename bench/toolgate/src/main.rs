//! toolgate's core: natively, in an instance that is kept, and in a new instance for each call.
//! In the sandbox a decision is a `step`, as it is for every door. "seeing" also makes its lookups.

use anyhow::{Result, bail};
use bench_toolgate::{decide_natively, instant_judge, load_natively, sources};
use bench_worker::Job;
use toolgate::{Gate, Sandbox, SandboxOptions};

fn sandbox() -> Result<Sandbox> {
    let mut options = SandboxOptions::default();
    // The driver starts each worker in a temporary folder.
    options.cache_dir = Some("compiled".into());
    Ok(Sandbox::new(options)?)
}

fn decide(gate: &Gate, request: &str) -> Result<String> {
    Ok(serde_json::to_string(&gate.decide(request, instant_judge))?)
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    match job.engine.as_str() {
        "native" => {
            let policy = load_natively(&job)?;
            job.serve(|request| decide_natively(&policy, request))
        }
        engine @ ("warm" | "seeing") => {
            let gate = Gate::load(&sandbox()?, sources(&job))?;
            let gate = if engine == "seeing" { gate.resolving_links() } else { gate };
            job.serve(|request| decide(&gate, request))
        }
        "fresh" => {
            let sandbox = sandbox()?;
            job.serve(|request| decide(&Gate::load(&sandbox, sources(&job))?, request))
        }
        other => bail!("no engine is named {other}"),
    }
}

//! A joined laptop's hook, beside a service that answers and beside one that hangs.

use anyhow::Result;
use serde_json::json;

use super::Service;
use crate::bench::Bench;
use crate::hook_events::{ALLOW, Project};
use crate::parts::decision::SHELL_LINE;
use crate::process::Process;
use crate::race::Contender;
use crate::report::{columns, heading, ratio, row, target, time};

const CALLS: u32 = 100;

pub fn run(bench: &Bench) -> Result<()> {
    heading("A laptop beside a hung service");
    let (service, project) = (Service::start(bench)?, Project::new(bench)?);
    let key = service.add_tenant("team", &json!({}), "extends = 'coding'")?;
    let address = format!("http://{}", service.address);
    let mut hook = project.hook(bench.toolgate(&["hook", "claude-code", "--server", &address]));
    hook.env("TOOLGATE_SERVER_KEY", key);
    let event = |run| project.event("PreToolUse", "joined", &format!("{SHELL_LINE}{run}"));
    let mut hook = Process::new(hook, &event, ALLOW);

    hook.time(1)?;
    let usual = hook.time(CALLS)?;
    service.process.freeze()?;
    let (first, later) = (hook.time(1)?, hook.time(CALLS)?);

    columns(&["hook call", "start to exit", "/ usual"]);
    for (name, duration) in [
        ("while the service answers", usual),
        ("the first once it hangs", first),
        ("the next 100", later),
    ] {
        row(name, &[time(duration), ratio(duration, usual)]);
    }
    target("a later call / a usual one", later.div_duration_f64(usual), 2.0);
    Ok(())
}

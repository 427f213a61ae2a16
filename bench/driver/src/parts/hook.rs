//! One Claude Code hook event, from process start to exit.

use anyhow::Result;

use super::decision::SHELL_LINE;
use crate::bench::{Bench, given};
use crate::hook_events::{ALLOW, ASK, Project};
use crate::process::Process;
use crate::race::race;
use crate::report::{columns, heading, ratio, row, target, time};

const REGO: &str = include_str!("../../../policy/hook.rego");

pub fn run(bench: &Bench) -> Result<()> {
    heading("A hook call");
    let project = Project::new(bench)?;
    let event = |run| project.event("PreToolUse", "bench", &format!("{SHELL_LINE}{run}"));

    let mut opa = bench.command(given("BENCH_OPA")?);
    opa.args(["eval", "--stdin-input", "--format=raw", "data.hook.answer", "--data"]);
    opa.arg(bench.file("hook.rego", REGO)?);
    let commands =
        [bench.toolgate(&["hook", "claude-code"]), opa, bench.command(given("BENCH_SAFE_CHAINS")?)];
    let [mut toolgate, mut opa, mut safe_chains] =
        commands.map(|command| Process::new(project.hook(command), &event, ALLOW));
    let mut floor = Process::new(bench.command("/bin/cat"), &event, "PreToolUse");
    let unknown = |run| project.event("PreToolUse", "asked", &format!("trackr show {run}"));
    let mut asked =
        Process::new(project.hook(bench.toolgate(&["hook", "claude-code"])), &unknown, ASK);
    let times = race([&mut toolgate, &mut opa, &mut safe_chains, &mut floor, &mut asked])?;

    columns(&["program", "start to exit", "/ toolgate"]);
    let names = [
        "`toolgate hook claude-code`",
        "`opa eval`",
        "`safe-chains`",
        "`cat`, for scale",
        "toolgate, with a question and its advice",
    ];
    for (name, duration) in names.iter().zip(times) {
        row(name, &[time(duration), ratio(duration, times[0])]);
    }
    target("toolgate / `opa eval`", times[0].div_duration_f64(times[1]), 0.333);
    target("toolgate / safe-chains", times[0].div_duration_f64(times[2]), 0.1);
    target("a question / an approval", times[4].div_duration_f64(times[0]), 1.3);
    Ok(())
}

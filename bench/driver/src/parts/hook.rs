//! One Claude Code hook event, from process start to exit.

use std::fs;

use anyhow::Result;
use serde_json::json;

use super::decision::SHELL_LINE;
use crate::bench::{Bench, given};
use crate::process::Process;
use crate::race::race;
use crate::report::{columns, heading, ratio, row, target, time};

const REGO: &str = include_str!("../../../policy/hook.rego");
const ALLOW: &str = r#""permissionDecision":"allow""#;

pub fn run(bench: &Bench) -> Result<()> {
    heading("A hook call");
    let project = bench.new_path("project");
    fs::create_dir_all(project.join("src"))?;
    fs::create_dir_all(project.join(".git"))?;
    fs::write(project.join(".git/HEAD"), "ref: refs/heads/main\n")?;
    // One conversation. The calls differ, as a repeated one would trip the loop guard.
    let event = |run: usize| {
        let event = json!({
            "session_id": "bench",
            "transcript_path": project.join("transcript.jsonl"),
            "cwd": project,
            "permission_mode": "default",
            "hook_event_name": "PreToolUse",
            "tool_name": "Bash",
            "tool_input": {"command": format!("{SHELL_LINE}{run}"), "description": "List what is left to do"},
            "tool_use_id": format!("toolu_{run}"),
        });
        event.to_string()
    };

    let mut opa = bench.command(given("BENCH_OPA")?);
    opa.args(["eval", "--stdin-input", "--format=raw", "data.hook.answer", "--data"]);
    opa.arg(bench.file("hook.rego", REGO)?);
    let commands =
        [bench.toolgate(&["hook", "claude-code"]), opa, bench.command(given("BENCH_SAFE_CHAINS")?)];
    let [mut toolgate, mut opa, mut safe_chains] = commands.map(|mut command| {
        command.current_dir(&project).env("CLAUDE_PROJECT_DIR", &project);
        Process::new(command, &event, ALLOW)
    });
    let mut floor = Process::new(bench.command("/bin/cat"), &event, "PreToolUse");
    let times = race([&mut toolgate, &mut opa, &mut safe_chains, &mut floor])?;

    columns(&["program", "start to exit", "/ toolgate"]);
    let names = ["`toolgate hook claude-code`", "`opa eval`", "`safe-chains`", "`cat`, for scale"];
    for (name, duration) in names.iter().zip(times) {
        row(name, &[time(duration), ratio(duration, times[0])]);
    }
    target("toolgate / `opa eval`", times[0].div_duration_f64(times[1]), 0.25);
    target("toolgate / safe-chains", times[0].div_duration_f64(times[2]), 0.1);
    Ok(())
}

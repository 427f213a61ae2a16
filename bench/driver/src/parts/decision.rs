//! What one decision costs, from the bare core to a whole process.

use std::fs;

use anyhow::Result;
use serde_json::json;

use crate::bench::{Bench, given};
use crate::hook_events::Project;
use crate::process::Process;
use crate::race::race;
use crate::report::{columns, heading, ratio, row, size, time};
use crate::worker::Worker;
use crate::workload::{CODING, Requests, TOML, example, shell_call};

pub const SHELL_LINE: &str = "git status --short && grep -rn TODO src | head -20";

pub fn run(bench: &Bench) -> Result<()> {
    heading("One decision");
    columns(&[
        "request",
        "native core",
        "warm instance",
        "warm / native",
        "fresh instance",
        "whole process",
    ]);
    let workloads = [
        ("bare calls", TOML, Requests::bare_calls()),
        ("whole requests", TOML, Requests::whole_requests()),
        (
            "a shell line, `coding`",
            CODING,
            Requests::new([(shell_call(SHELL_LINE), "no_approval_needed")]),
        ),
        ("the example, judged", "", Requests::new([(example(), "model_approved")])),
    ];
    for (name, policy, requests) in &workloads {
        let start = |engine| Worker::start(bench, "toolgate", engine, policy, requests);
        let [native, warm, fresh] =
            race([&mut start("native")?, &mut start("warm")?, &mut start("fresh")?])?;

        let mut command = bench.toolgate(&["decide", "--json", "-", "--policy"]);
        command.arg(bench.file("policy.toml", policy)?);
        let first = requests.texts[0].as_str();
        // The process has no model, so it stops once it has built the prompt.
        let code = if policy.is_empty() { "model_unavailable" } else { "no_approval_needed" };
        let [process] = race([&mut Process::new(command, &|_| first.into(), code)])?;

        row(name, &[time(native), time(warm), ratio(warm, native), time(fresh), time(process)]);
    }
    println!("\nThe component is {}.", size(fs::metadata(given("BENCH_COMPONENT")?)?.len()));
    with_disk(bench)
}

/// Hooks and the MCP proxy look up on the disk where a call's paths lead.
fn with_disk(bench: &Bench) -> Result<()> {
    let (Project(root), mut request) = (Project::new(bench)?, shell_call(SHELL_LINE));
    request["caller"] = json!({"workspace_root": root, "cwd": root});
    let requests = Requests::new([(request, "no_approval_needed")]);
    let start = |engine| Worker::start(bench, "toolgate", engine, CODING, &requests);
    let [blind, seeing] = race([&mut start("warm")?, &mut start("seeing")?])?;
    columns(&["request", "warm instance", "with the disk seen", "ratio"]);
    row("a shell line, `coding`", &[time(blind), time(seeing), ratio(seeing, blind)]);
    Ok(())
}

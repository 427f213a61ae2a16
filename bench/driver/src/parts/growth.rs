//! How time and memory grow with the request, the command line and the policy.

use anyhow::{Result, ensure};
use serde_json::json;

use super::decision::SHELL_LINE;
use super::policies::PATH_RULES;
use crate::bench::Bench;
use crate::race::race;
use crate::report::{columns, heading, row, size, target, time, times};
use crate::worker::Worker;
use crate::workload::{CODING, Requests, TOML, bare, example, shell_call};

/// Ten times the input may cost this many times as much: larger tables miss the caches more often,
/// and lists grow by doubling. Quadratic growth would give 100.
pub const LINEAR: f64 = 20.0;

struct Input {
    name: &'static str,
    /// `fresh` includes loading the policy.
    engine: &'static str,
    /// The policy and a request, at some multiple of the usual size.
    scaled: fn(usize) -> (String, Requests),
}

const INPUTS: [Input; 6] = [
    Input {
        name: "a written file (4 KiB)",
        engine: "warm",
        scaled: |scale| {
            let content = "    println!(\"{greeting}, w\u{f6}rld\");\n".repeat(120 * scale);
            let request = bare("write_file", json!({"path": "src/main.rs", "content": content}));
            (TOML.into(), Requests::new([(request, "auto_approved")]))
        },
    },
    Input {
        name: "paths in a call (10)",
        engine: "warm",
        scaled: |scale| {
            let paths: Vec<_> =
                (0..10 * scale).map(|number| format!("src/module{number}/mod.rs")).collect();
            let request = bare("write_file", json!({"path": paths}));
            (TOML.into(), Requests::new([(request, "auto_approved")]))
        },
    },
    Input {
        name: "evidence in the example, judged (10 results)",
        engine: "warm",
        scaled: |scale| {
            let mut request = example();
            let results = &mut request["session_evidence"]["recent_tool_results"];
            *results = json!(vec![results[1].clone(); 10 * scale]);
            (String::new(), Requests::new([(request, "model_approved")]))
        },
    },
    Input {
        name: "commands in a line (3)",
        engine: "warm",
        scaled: |scale| {
            let line = vec![SHELL_LINE; scale].join(" && ");
            (CODING.into(), Requests::new([(shell_call(&line), "no_approval_needed")]))
        },
    },
    Input {
        name: "arguments of a command (5)",
        engine: "warm",
        scaled: |scale| {
            let line = (0..5 * scale)
                .fold("wc -l".to_owned(), |line, number| format!("{line} src/file{number}.rs"));
            (CODING.into(), Requests::new([(shell_call(&line), "no_approval_needed")]))
        },
    },
    Input {
        name: "rules, with loading (100)",
        engine: "fresh",
        scaled: |scale| (PATH_RULES.policy(100 * scale), PATH_RULES.requests(100 * scale, 1)),
    },
];

fn peak_heap(bench: &Bench, engine: &str, policy: &str, requests: &Requests) -> Result<u64> {
    let output = bench.worker_command("heap", engine, policy, requests)?.output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "bench-heap failed: {complaint}");
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

pub fn run(bench: &Bench) -> Result<()> {
    heading("Growth");
    columns(&["input (usual size)", "time", "at 10x", "at 100x", "peak heap", "at 10x", "at 100x"]);
    let mut worst: f64 = 0.0;
    for input in &INPUTS {
        let sizes = [1, 10, 100].map(input.scaled);
        let start =
            |at: usize| Worker::start(bench, "toolgate", input.engine, &sizes[at].0, &sizes[at].1);
        let durations = race([&mut start(0)?, &mut start(1)?, &mut start(2)?])?;
        let heap = |at: usize| peak_heap(bench, input.engine, &sizes[at].0, &sizes[at].1);
        let heaps = [heap(0)?, heap(1)?, heap(2)?];

        let mut cells = Vec::new();
        for (usual, [one, ten, hundred]) in [
            (time(durations[0]), durations.map(|duration| duration.as_secs_f64())),
            (size(heaps[0]), heaps.map(|bytes| bytes as f64)),
        ] {
            cells.extend([usual, times(ten / one), times(hundred / one)]);
            worst = worst.max(ten / one).max(hundred / ten);
        }
        row(input.name, &cells);
    }
    target("the cost of any tenfold step, at worst,", worst, LINEAR);
    Ok(())
}

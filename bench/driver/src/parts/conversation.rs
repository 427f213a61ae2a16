//! Hook calls that cost more: late in a conversation, or in a large repository.

use std::fs;

use anyhow::{Result, ensure};

use super::decision::SHELL_LINE;
use crate::bench::Bench;
use crate::hook_events::{ALLOW, ASK, Project};
use crate::process::Process;
use crate::race::{Contender, race};
use crate::report::{columns, heading, ratio, row, target, time};

const CALLS: usize = 2000;
const FILES: usize = 100_000;
const LARGE_LINES: [&str; 4] =
    ["grep -rn TODO .", "rm -rf dist", "rm -r src/module-7", "git add -A"];

pub fn run(bench: &Bench) -> Result<()> {
    heading("Dearer hook calls");
    let (project, large) = (Project::new(bench)?, large_repository(bench)?);
    let hook = |project: &Project| project.hook(bench.toolgate(&["hook", "claude-code"]));
    converse(bench, &project)?;

    let usual = |name: &str, run| project.event("PreToolUse", name, &format!("{SHELL_LINE}{run}"));
    let first = |run| usual(&format!("new-{run}"), run);
    let late = |run| usual("long", run);
    let in_large = LARGE_LINES.map(|line| {
        let large = &large;
        move |run| large.event("PreToolUse", "large", &format!("{line} && echo {run}"))
    });
    let [search, cleaning, removal, staging] = &in_large;
    let times = race([
        &mut Process::new(hook(&project), &first, ALLOW),
        &mut Process::new(hook(&project), &late, ALLOW),
        &mut Process::new(hook(&large), search, ALLOW),
        &mut Process::new(hook(&large), cleaning, ALLOW),
        &mut Process::new(hook(&large), removal, ALLOW),
        &mut Process::new(hook(&large), staging, ALLOW),
    ])?;

    columns(&["call", "start to exit", "/ the first"]);
    let usual = ["the first of a conversation", "the same after 2,000 calls"].map(String::from);
    let large = LARGE_LINES.map(|line| format!("`{line}`, in a repository of 100,000 files"));
    for (name, duration) in usual.iter().chain(&large).zip(times) {
        row(name, &[time(duration), ratio(duration, times[0])]);
    }
    target("the late call / the first", times[1].div_duration_f64(times[0]), 2.0);
    let slowest = times[2..].iter().max().unwrap_or(&times[2]);
    target("milliseconds in the large repository", slowest.as_secs_f64() * 1e3, 50.0);
    Ok(())
}

/// Fills all that a conversation keeps: every fifth call is a new question that gets a yes, and the
/// others each create a file.
fn converse(bench: &Bench, project: &Project) -> Result<()> {
    let hook = || project.hook(bench.toolgate(&["hook", "claude-code"]));
    for call in 0..CALLS {
        let (is_asked, file) = (call % 5 == 0, format!("src/{call}.txt"));
        let line = if is_asked { format!("tool{call} list") } else { format!("touch {file}") };
        let before = |_| project.event("PreToolUse", "long", &line);
        Process::new(hook(), &before, if is_asked { ASK } else { ALLOW }).time(1)?;
        fs::write(project.0.join(file), "")?;
        Process::new(hook(), &|_| project.event("PostToolUse", "long", &line), "").time(1)?;
    }
    Ok(())
}

/// All is committed, but for `dist` and a secret, which git ignores.
fn large_repository(bench: &Bench) -> Result<Project> {
    let project = Project::new(bench)?;
    for file in 0..FILES {
        let folder = project.0.join(format!("src/module-{}", file / 100));
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("file-{file}.ts")), "")?;
    }
    fs::create_dir(project.0.join("dist"))?;
    fs::write(project.0.join("dist/index.js"), "")?;
    fs::write(project.0.join(".gitignore"), "dist\n.env\n")?;
    fs::write(project.0.join(".env"), "MAIL_KEY=placeholder\n")?;
    let commit =
        "-c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0 commit -qm all";
    for arguments in ["init --quiet", "add --all", commit] {
        let status = project.hook(bench.command("git")).args(arguments.split(' ')).status()?;
        ensure!(status.success(), "git {arguments} failed");
    }
    Ok(project)
}

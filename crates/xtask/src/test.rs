//! Every check that CI runs.

use std::panic::resume_unwind;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use crate::{component, judge, node, python, service, setup, web};

type Part = fn(&Shell) -> Result<()>;

/// The program and its crates. In one command, they share one build of their dependencies.
const PROGRAM: &str = "-p toolgate -p toolgate-sandbox -p toolgate-store -p toolgate-agents \
                       -p toolgate-local -p toolgate-mcp -p toolgate-service";

/// These keep every core busy.
const FIRST: [(&str, Part); 3] = [("lint", lint), ("rust", rust), ("lint-tools", lint_tools)];
/// These mostly wait or use one core, so the two lists run side by side. Only the second needs Chromium.
const SIDE_BY_SIDE: [&[(&str, Part)]; 2] = [
    &[
        ("judge", judge::test),
        ("mcp", node::test_mcp),
        ("hooks", node::test_hooks),
        ("agent-judges", node::test_agent_judges),
    ],
    &[("web", web::test), ("service", service::test), ("python", python::test)],
];

pub fn run(sh: &Shell, chosen: &[String]) -> Result<()> {
    let all = FIRST.iter().chain(SIDE_BY_SIDE.into_iter().flatten());
    let names: Vec<_> = all.map(|(name, _)| *name).collect();
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no part `{unknown}`; use any of: {}", names.join(", "));
    }
    component::program(sh)?;
    run_in_turn(sh, &FIRST, chosen)?;
    thread::scope(|scope| {
        let lanes = SIDE_BY_SIDE.map(|parts| {
            let sh = sh.clone();
            scope.spawn(move || run_in_turn(&sh, parts, chosen))
        });
        lanes
            .into_iter()
            .try_for_each(|lane| lane.join().unwrap_or_else(|cause| resume_unwind(cause)))
    })
}

fn run_in_turn(sh: &Shell, parts: &[(&str, Part)], chosen: &[String]) -> Result<()> {
    for (name, part) in parts {
        if chosen.is_empty() || chosen.iter().any(|one| one == name) {
            eprintln!("\n== {name}");
            let start = Instant::now();
            part(sh).with_context(|| format!("the part `{name}` failed"))?;
            eprintln!("== {name} passed in {} s", start.elapsed().as_secs());
        }
    }
    Ok(())
}

fn lint(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check").run()?;
    // The program apart from the rest, so that its dependencies keep the features that they were built with.
    for packages in
        [PROGRAM, "-p toolgate-core -p toolgate-shell -p toolgate-js --all-features", "-p xtask"]
    {
        let packages = packages.split(' ');
        cmd!(sh, "cargo clippy {packages...} --all-targets -- -D warnings").run()?;
    }
    // The glue exists only for WebAssembly, so it needs the clippy of the toolchain that has that target.
    let rustc = setup::wasm_rustc(sh)?;
    let folders = rustc.parent().filter(|folder| folder.is_absolute()).map(Into::into);
    let path =
        std::env::join_paths(folders.into_iter().chain(std::env::split_paths(&sh.var("PATH")?)))?;
    let target = setup::WASM_TARGET;
    cmd!(sh, "cargo-clippy clippy -p toolgate-component --target {target} --target-dir target/guest -- -D warnings")
        .env("PATH", path)
        .env_remove("CARGO")
        .env("CARGO_ENCODED_RUSTFLAGS", component::guest::RUSTFLAGS)
        .run()?;
    Ok(())
}

/// The benchmark and the fuzz targets are workspaces of their own.
fn lint_tools(sh: &Shell) -> Result<()> {
    for manifest in ["fuzz/Cargo.toml", "bench/Cargo.toml"] {
        cmd!(sh, "cargo fmt --manifest-path {manifest} --all --check").run()?;
        cmd!(sh, "cargo clippy --manifest-path {manifest} --workspace --all-targets --target-dir target -- -D warnings").run()?;
    }
    Ok(())
}

fn rust(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo test -p toolgate-core -p toolgate-shell --all-features").run()?;
    service::provide_postgres(sh)?;
    service::provide_pgbouncer(sh)?;
    cmd!(sh, "cargo test").args(PROGRAM.split(' ')).run()?;
    Ok(())
}

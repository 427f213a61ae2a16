//! Every check that CI runs.

use anyhow::{Result, bail};
use xshell::{Shell, cmd};

use crate::{component, judge, node, python, service, setup, web};

type Part = fn(&Shell) -> Result<()>;

const PARTS: [(&str, Part); 10] = [
    ("lint", lint),
    ("rust", rust),
    ("mcp", node::test_mcp),
    ("claude", node::test_claude),
    ("agent-judges", node::test_agent_judges),
    ("web", web::test),
    ("service", service::test),
    ("python", python::test),
    ("judge", judge::test),
    ("lint-tools", lint_tools),
];

pub fn run(sh: &Shell, chosen: &[String]) -> Result<()> {
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no part `{unknown}`; use any of: {}", names.join(", "));
    }
    component::program(sh)?;
    for (name, part) in PARTS
        .into_iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|one| one == name))
    {
        eprintln!("\n== {name}");
        part(sh)?;
    }
    Ok(())
}

fn lint(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo fmt --all --check").run()?;
    // The program apart from the rest, so that its dependencies keep the features that they were built with.
    for packages in [
        "-p toolgate",
        "-p toolgate-core -p toolgate-shell -p toolgate-js --all-features",
        "-p xtask",
    ] {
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
    cmd!(sh, "cargo test -p toolgate").run()?;
    Ok(())
}

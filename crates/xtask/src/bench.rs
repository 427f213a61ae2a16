//! Builds the benchmark in `bench/` with the peers that it needs, and runs it.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::component::Build;
use crate::{component, python, setup, web};

const NATIVE: [&str; 8] =
    ["decision", "peers", "policies", "growth", "hook", "conversation", "service", "log"];
const OPA: &str = "opa=1.17.0";
const SAFE_CHAINS: &str = "safe-chains@0.241.2";

pub fn run(sh: &Shell, chosen: &[String]) -> Result<()> {
    let chosen = crate::chosen_among(&[NATIVE.as_slice(), &["web", "python"]].concat(), chosen)?;
    let is_chosen = |part: &&str| chosen.contains(part);
    let native: Vec<_> = NATIVE.into_iter().filter(is_chosen).collect();
    if !native.is_empty() {
        run_native(sh, &native)?;
    }
    if is_chosen(&"web") {
        web::bench(sh)?;
    }
    if is_chosen(&"python") {
        python::bench(sh)?;
    }
    Ok(())
}

fn run_native(sh: &Shell, parts: &[&str]) -> Result<()> {
    let any_of = |names: &[&str]| parts.iter().any(|part| names.contains(part));
    // One package at a time, or they would switch on one another's features.
    let build = |package: &str| {
        let workspace = ["--manifest-path", "bench/Cargo.toml", "--target-dir", "target"];
        cmd!(sh, "cargo build --release {workspace...} --package bench-{package}").run()
    };
    let driver = sh.current_dir().join("target/release/bench-driver");
    let mut driver = cmd!(sh, "{driver} {parts...}")
        .env("BENCH_COMPONENT", component::build(sh, Build::Shipped)?);

    build("driver")?;
    if any_of(&["decision", "peers", "policies", "growth"]) {
        // Without LTO, as its peers are built.
        let args = ["--config=profile.release.lto=false", "--target-dir", "target"];
        cmd!(sh, "cargo build --release {args...} --package bench-toolgate").run()?;
    }
    if any_of(&["decision", "hook", "conversation", "service", "log"]) {
        cmd!(sh, "cargo build --release --package toolgate --target-dir target").run()?;
    }
    if any_of(&["peers"]) {
        build("cedar")?;
        build("regorus")?;
    }
    if any_of(&["peers", "hook", "service"]) {
        let opa = setup::conda_env(sh, "opa", &[OPA])?.join("opa");
        driver = driver.env("BENCH_OPA", opa);
    }
    if any_of(&["hook"]) {
        let root = setup::cache_dir()?.join("safe-chains");
        cmd!(sh, "cargo install --quiet --locked {SAFE_CHAINS} --root {root}").run()?;
        driver = driver.env("BENCH_SAFE_CHAINS", root.join("bin/safe-chains"));
    }
    Ok(driver.quiet().run()?)
}

//! Builds the workspace for this machine, in one way for all checks, so that nothing is built twice.

use anyhow::{Result, ensure};
use serde_json::Value;
use xshell::{Cmd, Shell, cmd};

/// Selected together, packages share one build of their dependencies.
pub const PACKAGES: [&str; 5] = [
    "--workspace",
    "--exclude=toolgate-component",
    "--exclude=toolgate-js",
    "--exclude=xtask",
    "--all-features",
];

/// A cargo command in which clippy is the compiler of our own crates. `cargo clippy` would go through
/// all their dependencies a second time.
pub fn cargo<'s>(sh: &'s Shell, task: &str, packages: &[&str]) -> Cmd<'s> {
    cmd!(sh, "cargo {task} {packages...} --target-dir target")
        .env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver")
}

/// Builds the packages with their tests and examples, and fails on any warning.
pub fn lint(sh: &Shell, packages: &[&str]) -> Result<()> {
    let build = || cargo(sh, "test", packages).arg("--no-run");
    build().run()?;
    // This builds nothing, and repeats the warnings. With `-D warnings`, one would stop every test.
    let messages = build().args(["--quiet", "--message-format=json"]).read()?;
    for line in messages.lines() {
        let message: Value = serde_json::from_str(line)?;
        ensure!(message["message"]["level"] != "warning", "there are warnings: see above");
    }
    Ok(())
}

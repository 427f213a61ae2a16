//! Checks what cannot be run here: the workspace on Windows and macOS, and the release workflow.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::setup;

const TARGETS: [&str; 2] = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"];
/// Nothing is linked, so the C in SQLite and ring need not be compiled, which would take each system's headers.
const NO_C: &str = "crates/xtask/src/no-c.sh";

pub fn test(sh: &Shell) -> Result<()> {
    let actionlint = match setup::on_path("actionlint") {
        Some(installed) => installed,
        None => setup::conda_env(sh, "actionlint", &["actionlint=1.7.12"])?.join("actionlint"),
    };
    cmd!(sh, "{actionlint} .github/workflows/release.yml").run()?;

    let rustc = setup::rustc_for(sh, "rust-other-systems", &TARGETS)?;
    let (no_c, targets) =
        (sh.current_dir().join(NO_C), TARGETS.map(|name| format!("--target={name}")));
    let workspace =
        ["--workspace", "--exclude=toolgate-component", "--exclude=toolgate-js", "--all-features"];
    Ok(setup::clippy_beside(sh, &rustc)?
        .args(workspace)
        .args(targets)
        .args(["--target-dir", "target/other-systems", "--", "-D", "warnings"])
        .envs([("TARGET_CC", &no_c), ("TARGET_AR", &no_c), ("SDKROOT", &sh.current_dir())])
        .run()?)
}

//! The shared cases with the native core's answers, which the bindings' tests compare with theirs.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn write(sh: &Shell) -> Result<()> {
    // With the packages of the core's tests, so that it is not built again with other features.
    let build = "--quiet --locked --package toolgate-core --package toolgate-shell --all-features";
    let build = build.split(' ');
    cmd!(sh, "cargo build {build...} --example cases --target-dir target").run()?;
    let program = sh.current_dir().join("target/debug/examples/cases");
    Ok(sh.write_file("target/cases.jsonl", cmd!(sh, "{program}").read()?)?)
}

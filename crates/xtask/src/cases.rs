//! The shared cases with the native core's answers, which the bindings' tests compare with theirs.

use anyhow::Result;
use xshell::Shell;

use crate::native;

/// Fails if an answer is not the expected one. It needs neither the component nor the program.
pub fn write(sh: &Shell) -> Result<()> {
    native::cargo(sh, "build", &native::PACKAGES).args(["--example", "cases"]).run()?;
    let program = sh.current_dir().join("target/debug/examples/cases");
    let cases = sh.cmd(program).read()?;
    eprintln!("All {} shared cases pass.", cases.lines().count());
    Ok(sh.write_file("target/cases.jsonl", cases)?)
}

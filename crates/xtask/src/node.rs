//! Folders with an npm package.

use anyhow::Result;
use xshell::{Shell, cmd};

pub const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };
pub const NO_SCRIPTS: &[&str] = &["--ignore-scripts"];

/// Tests that drive the debug program with other makers' programs, which their scripts set up.
pub fn test_with_programs(sh: &Shell, folder: &str) -> Result<()> {
    install(sh, folder, &[])?;
    lint_and_test(sh, folder)
}

pub fn lint_and_test(sh: &Shell, folder: &str) -> Result<()> {
    run(sh, folder, "lint")?;
    run(sh, folder, "test")
}

/// Installs a folder's packages, unless they came from this very lock file.
pub fn install(sh: &Shell, folder: &str, flags: &[&str]) -> Result<()> {
    const INSTALLED: &str = "node_modules/.installed-lock.json";
    let _folder = sh.push_dir(folder);
    let lock = sh.read_file("package-lock.json")?;
    if sh.read_file(INSTALLED).ok().as_ref() != Some(&lock) {
        cmd!(sh, "{NPM} ci {flags...} --no-audit --no-fund --loglevel error").run()?;
        sh.write_file(INSTALLED, lock)?;
    }
    Ok(())
}

pub fn run(sh: &Shell, folder: &str, script: &str) -> Result<()> {
    let _folder = sh.push_dir(folder);
    Ok(cmd!(sh, "{NPM} run --silent {script}").run()?)
}

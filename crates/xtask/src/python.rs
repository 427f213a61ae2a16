//! Checks and runs the Python example.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

const EXPECTED: [&str; 3] = [
    "ls | wc -l: approve (no_approval_needed)",
    "git push --force: ask (risk_too_high)",
    "frobnicate --all: ask (model_unavailable)",
];

pub fn test(sh: &Shell) -> Result<()> {
    let target = sh.current_dir().join("target");
    let (venv, component) = (target.join("venv"), target.join("toolgate.wasm"));
    let python = venv.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" });
    let _folder = sh.push_dir("examples/python");
    cmd!(sh, "python3 -m venv {venv}").run()?;
    cmd!(sh, "{python} -m pip install --quiet --requirement requirements-dev.txt").run()?;

    cmd!(sh, "{python} -m ruff check --no-cache").run()?;
    cmd!(sh, "{python} -m ruff format --check --no-cache").run()?;
    cmd!(sh, "{python} -m mypy --strict --cache-dir {target}/mypy embed.py").run()?;

    let output = cmd!(sh, "{python} embed.py {component}").read()?;
    let answers = output.lines().filter(|line| !line.starts_with(' '));
    // The example's own words show that the component called the judge.
    ensure!(
        answers.eq(EXPECTED) && output.contains("this example has no model"),
        "the example printed:\n{output}"
    );
    Ok(())
}

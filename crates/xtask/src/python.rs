//! The Python package, in `python/`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::component::{self, Build};
use crate::dist;

const VENV: &str = "target/venv";
const WHEEL: &str = concat!("toolgate_wasm-", env!("CARGO_PKG_VERSION"), "-py3-none-any.whl");
const REQUIREMENTS: &str = "python/requirements-dev.txt";

/// Only a wheel that may be shipped goes to `target/dist`.
pub fn pack(sh: &Shell, how: Build) -> Result<PathBuf> {
    sh.copy_file(component::build(sh, how)?, "python/toolgate/gate.wasm")?;
    dist::add_documents(sh, "python", "docs/reference/python.md")?;
    let python = venv(sh, VENV)?;
    let dist = sh.create_dir(match how {
        Build::Shipped => "target/dist",
        Build::Quick => "target/quick",
    })?;
    cmd!(sh, "{python} -m pip wheel --quiet --no-deps --wheel-dir {dist} ./python").run()?;
    Ok(dist.join(WHEEL))
}

pub fn test(sh: &Shell) -> Result<()> {
    let python = install_for_tests(sh, Path::new(VENV), Build::Quick)?;
    let _folder = sh.push_dir("python");
    lint(sh, &python, &["toolgate", "bench.py"])?;
    pytest(sh, &python, &["tests"])
}

/// Lints the current folder, and checks the types of `typed`.
pub fn lint(sh: &Shell, python: &Path, typed: &[&str]) -> Result<()> {
    let cache = python.with_file_name("mypy-cache");
    cmd!(sh, "{python} -m ruff check --no-cache").run()?;
    cmd!(sh, "{python} -m ruff format --check --no-cache").run()?;
    Ok(cmd!(sh, "{python} -m mypy --cache-dir {cache} {typed...}").run()?)
}

pub fn bench(sh: &Shell) -> Result<()> {
    let python = install(sh, Path::new(VENV), REQUIREMENTS, &pack(sh, Build::Shipped)?)?;
    Ok(cmd!(sh, "{python} -P python/bench.py").quiet().run()?)
}

/// Runs the manual's samples with the wheel, in a new environment in this folder.
pub fn verify(sh: &Shell, outside: &Path) -> Result<()> {
    let python = install_for_tests(sh, &outside.join("venv"), Build::Shipped)?;
    pytest(sh, &python, &["python/tests/test_docs.py", "python/tests/test_hermes.py"])
}

/// `-P` keeps the current folder off the path, so that the tests import the installed wheel.
fn pytest(sh: &Shell, python: &Path, tests: &[&str]) -> Result<()> {
    Ok(cmd!(sh, "{python} -P -m pytest --quiet -p no:cacheprovider {tests...}").run()?)
}

/// Hermes's pins clash with the other libraries', so its tests find it in an inner environment.
fn install_for_tests(sh: &Shell, folder: &Path, how: Build) -> Result<PathBuf> {
    let wheel = pack(sh, how)?;
    let python = install(sh, folder, REQUIREMENTS, &wheel)?;
    install(sh, &folder.join("hermes"), "python/requirements-hermes.txt", &wheel)?;
    Ok(python)
}

fn install(sh: &Shell, folder: &Path, requirements: &str, wheel: &Path) -> Result<PathBuf> {
    let python = venv(sh, folder)?;
    require(sh, &python, requirements)?;
    cmd!(sh, "{python} -m pip install --quiet --force-reinstall --no-deps {wheel}").run()?;
    Ok(python)
}

pub fn require(sh: &Shell, python: &Path, requirements: &str) -> Result<()> {
    // Most of what is installed is never imported, and compiling it all takes long.
    let flags = ["--quiet", "--disable-pip-version-check", "--no-compile"];
    Ok(cmd!(sh, "{python} -m pip install {flags...} -r {requirements}").run()?)
}

/// The interpreter of a virtual environment.
pub fn venv(sh: &Shell, folder: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = sh.current_dir().join(folder);
    if !folder.join("pyvenv.cfg").exists() {
        cmd!(sh, "python3 -m venv {folder}").run().context("this needs Python 3.11 or later")?;
    }
    Ok(folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" }))
}

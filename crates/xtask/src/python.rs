//! The Python package, in `python/`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::component::{self, Build};

const WHEEL: &str = concat!("toolgate-", env!("CARGO_PKG_VERSION"), "-py3-none-any.whl");

/// Only a wheel that may be shipped goes to `target/dist`.
pub fn pack(sh: &Shell, how: Build) -> Result<PathBuf> {
    sh.copy_file(component::build(sh, how)?, "python/toolgate/gate.wasm")?;
    sh.copy_file("docs/python.md", "python/README.md")?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        sh.copy_file(licence, "python")?;
    }
    let python = venv(sh, Path::new("target/venv"))?;
    let dist = sh.create_dir(match how {
        Build::Shipped => "target/dist",
        Build::Quick => "target/quick",
    })?;
    cmd!(sh, "{python} -m pip wheel --quiet --no-deps --wheel-dir {dist} ./python").run()?;
    Ok(dist.join(WHEEL))
}

pub fn test(sh: &Shell) -> Result<()> {
    let python = install(sh, Path::new("target/venv"), Build::Quick)?;
    let _folder = sh.push_dir("python");
    cmd!(sh, "{python} -m ruff check --no-cache").run()?;
    cmd!(sh, "{python} -m ruff format --check --no-cache").run()?;
    cmd!(sh, "{python} -m mypy --cache-dir ../target/venv/mypy toolgate bench.py").run()?;
    pytest(sh, &python, Path::new("tests"))
}

pub fn bench(sh: &Shell) -> Result<()> {
    let python = install(sh, Path::new("target/venv"), Build::Shipped)?;
    Ok(cmd!(sh, "{python} -P python/bench.py").quiet().run()?)
}

/// Runs the manual's samples with the wheel, in a new environment in this folder.
pub fn verify(sh: &Shell, outside: &Path) -> Result<()> {
    pytest(
        sh,
        &install(sh, &outside.join("venv"), Build::Shipped)?,
        Path::new("python/tests/test_docs.py"),
    )
}

/// `-P` keeps the current folder off the path, so that the tests import the installed wheel.
fn pytest(sh: &Shell, python: &Path, tests: &Path) -> Result<()> {
    Ok(cmd!(sh, "{python} -P -m pytest --quiet -p no:cacheprovider {tests}").run()?)
}

fn install(sh: &Shell, folder: &Path, how: Build) -> Result<PathBuf> {
    let (wheel, python) = (pack(sh, how)?, venv(sh, folder)?);
    cmd!(sh, "{python} -m pip install --quiet --requirement python/requirements-dev.txt").run()?;
    cmd!(sh, "{python} -m pip install --quiet --force-reinstall --no-deps {wheel}").run()?;
    Ok(python)
}

/// The interpreter of a virtual environment.
fn venv(sh: &Shell, folder: &Path) -> Result<PathBuf> {
    let folder = sh.current_dir().join(folder);
    if !folder.join("pyvenv.cfg").exists() {
        cmd!(sh, "python3 -m venv {folder}").run()?;
    }
    Ok(folder.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" }))
}

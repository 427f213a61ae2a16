//! Gets a model into Ollama, with the scripts in tools/judge.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::ollama::Ollama;
use crate::setup;

const SCRIPTS: &str = "tools/judge";

pub enum Model {
    /// `OWNER/NAME` on huggingface.co.
    Hub(String),
    /// A folder of safetensors, or a GGUF file.
    Local(PathBuf),
}

impl Model {
    pub fn named(name: &str) -> Result<Self> {
        if let Ok(path) = Path::new(name).canonicalize() {
            return Ok(Model::Local(path));
        }
        let is_word = |part: &str| part.starts_with(|first: char| first.is_ascii_alphanumeric());
        ensure!(
            name.split('/').count() == 2 && name.split('/').all(is_word),
            "{name} is no file or folder, nor an OWNER/NAME on huggingface.co"
        );
        Ok(Model::Hub(name.into()))
    }

    /// Its name in Ollama. A local model is imported afresh, since its files may have changed.
    pub fn import(&self, sh: &Shell, ollama: &Ollama) -> Result<String> {
        let (source, name) = match self {
            Model::Hub(repository) => (Path::new(repository), repository.to_lowercase()),
            Model::Local(path) => (path.as_path(), local_name(path)),
        };
        if matches!(self, Model::Hub(_)) && ollama.has(sh, &name) {
            return Ok(name);
        }
        // Kept after a failure, so that the next run need not download again.
        let work = setup::cache_dir()?.join("judge/work").join(name.replace('/', "+"));
        let python = python(sh)?;
        cmd!(sh, "{python} {SCRIPTS}/prepare.py {source} {work}").run()?;
        ollama.create(sh, &name, &work.join("Modelfile"))?;
        sh.remove_path(work)?;
        Ok(name)
    }
}

/// The file's name, in the letters that Ollama allows.
fn local_name(path: &Path) -> String {
    let file = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let letters = file.chars().map(|c| if c.is_ascii_alphanumeric() || c == '.' { c } else { '-' });
    "local-".chars().chain(letters).take(80).collect()
}

/// The interpreter of a virtual environment with the scripts' requirements.
fn python(sh: &Shell) -> Result<PathBuf> {
    let venv = setup::cache_dir()?.join("judge/venv");
    let python = venv.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !venv.join("pyvenv.cfg").exists() {
        cmd!(sh, "python3 -m venv {venv}").run().context("this needs Python 3.11 or later")?;
    }
    install(sh, &python, "requirements.txt")?;
    Ok(python)
}

fn install(sh: &Shell, python: &Path, requirements: &str) -> Result<()> {
    let quiet = ["--quiet", "--disable-pip-version-check"];
    Ok(cmd!(sh, "{python} -m pip install {quiet...} -r {SCRIPTS}/{requirements}").run()?)
}

pub fn lint_scripts(sh: &Shell) -> Result<()> {
    let python = python(sh)?;
    install(sh, &python, "requirements-lint.txt")?;
    let mypy_cache = setup::cache_dir()?.join("judge/mypy");
    let _scripts = sh.push_dir(SCRIPTS);
    cmd!(sh, "{python} -m ruff check --no-cache").run()?;
    cmd!(sh, "{python} -m ruff format --no-cache --check").run()?;
    cmd!(sh, "{python} -m mypy --cache-dir {mypy_cache} .").run()?;
    Ok(())
}

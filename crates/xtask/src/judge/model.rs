//! Gets a model into Ollama, with the scripts in tools/judge.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::ollama::Ollama;
use crate::{python, setup};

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
        let python = interpreter(sh)?;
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
fn interpreter(sh: &Shell) -> Result<PathBuf> {
    let python = python::venv(sh, setup::cache_dir()?.join("judge/venv"))?;
    python::require(sh, &python, &format!("{SCRIPTS}/requirements.txt")).map(|()| python)
}

pub fn lint_scripts(sh: &Shell) -> Result<()> {
    let (python, _scripts) = (interpreter(sh)?, sh.push_dir(SCRIPTS));
    python::require(sh, &python, "requirements-lint.txt")?;
    python::lint(sh, &python, &["."])
}

//! Policy files that `extends` names. The core reads no file, so each becomes a source of its own.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use toml_edit::{Document, Value};
use toolgate_core::Source;

use crate::flags::source;

const ENDING: &str = ".toml";

#[derive(Default)]
struct Found {
    sources: Vec<Source>,
    extended: Vec<PathBuf>,
}

/// The policy in `file`, after all that it extends, in the order in which it names them.
pub fn sources(file: &Path) -> Result<Vec<Source>> {
    Ok(Found::default().with(file, &[])?.sources)
}

/// The files that `file` extends, however indirectly.
pub fn files(file: &Path) -> Result<Vec<PathBuf>> {
    // A pipe can be read only once, and the gate needs it.
    if !file.is_file() {
        return Ok(Vec::new());
    }
    Ok(Found::default().with(file, &[])?.extended)
}

impl Found {
    /// `above` are the files that extend this one.
    fn with(mut self, file: &Path, above: &[PathBuf]) -> Result<Found> {
        let mut policy = source("policy", file)?;
        for name in take_extends(&mut policy.text).unwrap_or_default() {
            if !name.ends_with(ENDING) {
                let text = format!("extends = {}\n", Value::from(name));
                let name = format!("`extends` in {}", policy.name);
                self.sources.push(Source { kind: "policy".into(), name, text });
                continue;
            }
            let (real, base) = (fs::canonicalize(file)?, place_of(&name, file)?);
            ensure!(!above.contains(&real), "{} extends itself", file.display());
            self = self
                .with(&base, &[above, &[real]].concat())
                .with_context(|| format!("{} extends {name}", file.display()))?;
            self.extended.push(base);
        }
        self.sources.push(policy);
        Ok(self)
    }
}

/// Empties the list if it names a file, and gives its names. Every other line keeps its number. A
/// policy that is not valid is left to the core, which says what is wrong with it.
fn take_extends(text: &mut String) -> Option<Vec<String>> {
    // Each hook comes through here, and few policies need the parsing.
    let document = Document::parse(text.contains(ENDING).then_some(text.as_str())?).ok()?;
    let extends = document.get("extends")?.as_value()?;
    let values = extends.as_array().map_or(vec![extends], |list| list.iter().collect());
    let names: Vec<_> =
        values.iter().map(|value| value.as_str().map(String::from)).collect::<Option<_>>()?;
    let span = extends.span().filter(|_| names.iter().any(|name| name.ends_with(ENDING)))?;
    let lines = "\n".repeat(text[span.clone()].matches('\n').count());
    text.replace_range(span, &format!("[{lines}]"));
    Some(names)
}

fn place_of(name: &str, file: &Path) -> Result<PathBuf> {
    Ok(match name.strip_prefix("~/") {
        Some(rest) => env::home_dir().context("cannot find the home folder")?.join(rest),
        None => file.with_file_name(name),
    })
}

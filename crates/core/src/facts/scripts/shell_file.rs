//! A file of shell commands.

use toolgate_shell::{Invocation, Runner};

use super::steps::{Jobs, Steps};
use super::texts::Texts;
use crate::facts::bases::Folder;

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
const SYSTEM_FOLDERS: [&str; 4] = ["/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];

/// A script that works out where another lies mostly means its own folder, that of `outer_file`.
pub fn jobs(
    invocation: &Invocation,
    folder: &Folder,
    outer_file: Option<&str>,
    texts: &mut Texts<'_, '_>,
) -> Option<Jobs> {
    let file = invocation.file.as_deref()?;
    let beside =
        outer_file.and_then(|outer| outer.rsplit_once('/')).filter(|_| !invocation.is_plain);
    let beside = beside.map(|(folder, _)| format!("{folder}/{file}"));
    let names: Vec<_> = [file].into_iter().chain(beside.as_deref()).collect();
    // A program that is no text has no commands to read.
    let text = if invocation.runner == Runner::Shell || file.ends_with(".sh") {
        texts.script(folder, &names)
    } else {
        texts.first(folder, &names).found()
    };
    Some(vec![(folder.clone(), steps(text?, invocation)?)])
}

/// `None` if the file is in another language.
fn steps(text: &str, invocation: &Invocation) -> Option<Steps> {
    let file = invocation.file.clone()?;
    let is_partial = match invocation.runner {
        Runner::System if text.starts_with("#!") => !starts_plain_shell(text)?,
        Runner::System if !file.ends_with(".sh") => return None,
        _ => false,
    };
    // An argument that is not known is left out, which must not look as if there were none.
    let known = [file].into_iter().chain(invocation.arguments.clone());
    let parameters = known.filter(|_| invocation.is_plain).collect();
    let mut steps = Steps { parameters, is_partial, ..Steps::default() };
    steps.push(text);
    Some(steps)
}

/// Whether the `#!` line gives its shell no flag that changes what runs. `None` if it names no shell.
pub fn starts_plain_shell(text: &str) -> Option<bool> {
    let mut words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
    let path = words.next()?;
    let program = SYSTEM_FOLDERS.iter().find_map(|folder| path.strip_prefix(folder))?;
    let shell = if program == "env" { words.find(|word| *word != "-S")? } else { program };
    let is_plain = |word: &str| {
        word.strip_prefix('-').is_some_and(|letters| letters.chars().all(|c| "euxv".contains(c)))
    };
    SHELLS.contains(&shell).then(|| words.all(is_plain))
}

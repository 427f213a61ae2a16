//! A file of shell commands.

use toolgate_shell::{Invocation, Runner};

use super::steps::Steps;

const SHELLS: [&str; 5] = ["sh", "bash", "dash", "ksh", "zsh"];
const SYSTEM_FOLDERS: [&str; 4] = ["/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];

/// `None` if the file is in another language.
pub fn steps(text: &str, invocation: &Invocation) -> Option<Steps> {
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

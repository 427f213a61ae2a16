//! A new user types the commands of a page in order, and sees what the page shows.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::docs::{blocks, page};
use crate::support::{repository, warm_cache};

/// The home folder in the manual.
const HOME: &str = "/home/dev";
const END_OF_OUTPUT: char = '\u{1e}';

/// Each command after a `$ `, with the lines of a here-document after `> `, and its output.
fn steps(page: &str) -> Vec<(String, String)> {
    let mut steps: Vec<(String, String)> = Vec::new();
    for line in blocks(page, "console").iter().flat_map(|block| block.lines()) {
        match (line.strip_prefix("$ "), line.strip_prefix('>'), steps.last_mut()) {
            (Some(command), ..) => steps.push((command.into(), String::new())),
            (_, Some(more), Some((command, _))) => *command += &format!("\n{}", more.trim_start()),
            (.., Some((_, shown))) => *shown += &format!("{line}\n"),
            _ => panic!("output before any command: {line}"),
        }
    }
    steps
}

/// In what is shown, `…` stands for any text, such as an id or a time.
fn is_as_shown(output: &str, shown: &str) -> bool {
    let pieces: Vec<_> = shown.trim().split('…').map(glob::Pattern::escape).collect();
    glob::Pattern::new(&pieces.join("*")).unwrap().matches(output.trim())
}

fn follow(name: &str) {
    let (steps, folder) =
        (steps(&page(name)), tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
    let home = fs::canonicalize(folder.path()).unwrap();
    std::os::unix::fs::symlink(repository().join("examples"), home.join("examples")).unwrap();
    fs::write(home.join(".gitconfig"), "[user]\nname = dev\nemail = dev@example.com\n").unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_toolgate")).parent().unwrap();
    let script: String =
        steps.iter().map(|(command, _)| format!("{command}\nprintf '{END_OF_OUTPUT}'\n")).collect();
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1\n{script}")])
        .env_clear()
        .env("PATH", format!("{}:{}", program.display(), env::var("PATH").unwrap()))
        .envs([("HOME", &home), ("TOOLGATE_CACHE_DIR", &warm_cache())])
        .env("TOOLGATE_GUEST_TIMEOUT", "60")
        .current_dir(&home)
        .output()
        .unwrap();
    let output = String::from_utf8(output.stdout).unwrap().replace(home.to_str().unwrap(), HOME);
    let outputs: Vec<_> = output.split_terminator(END_OF_OUTPUT).collect();
    assert!(!steps.is_empty() && outputs.len() == steps.len(), "{name}:\n{output}");
    let wrong =
        steps.iter().zip(outputs).filter(|((_, shown), output)| !is_as_shown(output, shown));
    let wrong: String =
        wrong.map(|((command, _), output)| format!("$ {command}\n{output}")).collect();
    assert!(wrong.is_empty(), "{name} shows another output than this:\n{wrong}");
}

#[test]
fn the_readme() {
    follow("README.md");
}

#[test]
fn the_tutorial() {
    follow("docs/tutorial.md");
}

#[test]
fn the_guides() {
    for guide in ["notes-and-rules", "embedding", "why"] {
        follow(&format!("docs/guides/{guide}.md"));
    }
}

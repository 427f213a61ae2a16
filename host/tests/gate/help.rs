//! The program's help, and the page that is made of it.

use std::{env, fs};

use crate::support::{repository, toolgate};

const PAGE: &str = "docs/reference/commands.md";
const INTRODUCTION: &str = "# Commands\n\n\
    This page is generated from the program's help. A flag's variable, where it has one, is shown as `env`.\n";

fn printed(words: &[&str]) -> String {
    String::from_utf8(toolgate().args(words).output().unwrap().stdout).unwrap()
}

fn help(command: &[&str]) -> String {
    printed(&[command, &["--help"]].concat())
}

/// The names in a help's lists of commands.
fn commands_in(help: &str) -> Vec<&str> {
    let lists = help.split("\n\n").filter(|list| !list.starts_with("Arguments:"));
    let names =
        lists.flat_map(str::lines).filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| name.starts_with(char::is_alphabetic) && *name != "help").collect()
}

fn sections(command: &[&str]) -> String {
    let (text, name) = (help(command), [&["toolgate"], command].concat().join(" "));
    let inner = commands_in(&text).into_iter().map(|inner| sections(&[command, &[inner]].concat()));
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    format!("\n## `{name}`\n\n```text\n{}\n```\n{}", lines.join("\n"), inner.collect::<String>())
}

#[test]
fn the_reference_is_the_programs_help() {
    let (path, expected) = (repository().join(PAGE), format!("{INTRODUCTION}{}", sections(&[])));
    if env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == expected, "run this with UPDATE_SCHEMAS=1");
}

#[test]
fn every_command_is_listed_under_one_job() {
    let (overview, script) = (help(&[]), printed(&["completions", "fish"]));
    let offered = script.lines().filter(|line| line.contains("needs_command\" -f -a"));
    let mut all: Vec<_> = offered.filter_map(|line| line.split('"').nth(3)).collect();
    all.retain(|name| *name != "help");
    let mut listed = commands_in(&overview);
    all.sort_unstable();
    listed.sort_unstable();
    assert!(all.len() > 20);
    assert_eq!(listed, all);
}

#[test]
fn a_command_shows_only_the_shared_flags_that_it_uses() {
    for (command, used, unused) in [
        (&["why"][..], "--outcome", "--policy"),
        (&["check"], "--policy", "--model-url"),
        (&["decide"], "--model-url", "--server"),
        (&["admin", "key", "list"], "--server", "--guest-memory"),
    ] {
        for text in [help(command), printed(&[&["help"], command].concat())] {
            assert!(
                text.contains(&format!("{used} <")) && !text.contains(&format!("{unused} <")),
                "{text}"
            );
        }
    }
}

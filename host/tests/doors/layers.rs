//! What each part of the program may name. The source is read as tokens, so a path counts wherever it
//! stands, in a `use`, an attribute or a macro, and a comment or a string never does.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support;

const GATE_CRATES: [&str; 3] = ["toolgate", "toolgate_core", "toolgate_shell"];

/// The segments of a path.
type Segments = Vec<String>;

/// Every path in the source of `module`. Those within the program start with `crate`.
fn paths_in(source: &str, module: &[String]) -> Vec<Segments> {
    let mut paths = Vec::new();
    collect(source.parse().unwrap(), module, &[], &mut paths);
    paths
}

/// `prefix` is the path before the braces that hold these tokens, as in `use prefix::{…}`.
fn collect(tokens: TokenStream, module: &[String], prefix: &[String], paths: &mut Vec<Segments>) {
    let mut tokens = tokens.into_iter().peekable();
    let mut is_after_use = false;
    while let Some(token) = tokens.next() {
        let first = match token {
            TokenTree::Ident(word) => word.to_string(),
            // `pub(crate)` and `pub(super)` name nothing.
            TokenTree::Group(group) if matches!(&*group.to_string(), "(crate)" | "(super)") => {
                continue;
            }
            TokenTree::Group(group) => {
                collect(group.stream(), module, &[], paths);
                continue;
            }
            TokenTree::Punct(_) | TokenTree::Literal(_) => continue,
        };
        if first == "mod" {
            if let (Some(name), Some(TokenTree::Group(body))) = (tokens.next(), tokens.next()) {
                collect(body.stream(), &[module, &[name.to_string()]].concat(), &[], paths);
            }
            continue;
        }
        let is_import = std::mem::replace(&mut is_after_use, first == "use");
        let mut path = [prefix, &[first]].concat();
        let mut branches = None;
        let is_colon = |token: &TokenTree| token.to_string() == ":";
        while tokens.clone().take(2).filter(is_colon).count() == 2 {
            match tokens.nth(2) {
                Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                    branches = Some(group.stream());
                }
                Some(next) => path.push(next.to_string()),
                None => {}
            }
        }
        match branches {
            Some(branches) => collect(branches, module, &path, paths),
            None if path.len() > 1 || is_import => paths.push(from_crate_root(&path, module)),
            None => {}
        }
    }
}

fn from_crate_root(path: &[String], module: &[String]) -> Segments {
    let is_relative = matches!(path[0].as_str(), "self" | "super");
    let mut absolute = if is_relative { module.to_vec() } else { Vec::new() };
    for segment in path {
        match segment.as_str() {
            "self" => {}
            "super" => drop(absolute.pop()),
            _ => absolute.push(segment.clone()),
        }
    }
    absolute
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] });
    files.filter(|file| file.extension().is_some_and(|ending| ending == "rs")).collect()
}

/// Fails if a file in the program's `folder` names a path that is forbidden to its module.
fn assert_none_in(folder: &str, is_forbidden: impl Fn(&[&str], &[&str]) -> bool) {
    fn borrowed(segments: &[String]) -> Vec<&str> {
        segments.iter().map(String::as_str).collect()
    }
    let program = support::repository().join("host/src/bin/toolgate");
    let (files, mut faults) = (files_under(&program.join(folder)), Vec::new());
    assert!(!files.is_empty());
    for file in files {
        let place = file.strip_prefix(&program).unwrap().with_extension("");
        let names = place.iter().map(|name| name.to_str().unwrap()).filter(|name| *name != "mod");
        let module: Segments = ["crate"].into_iter().chain(names).map(String::from).collect();
        for path in paths_in(&fs::read_to_string(&file).unwrap(), &module) {
            if is_forbidden(&borrowed(&module), &borrowed(&path)) {
                faults.push(format!("{}.rs names {}", place.display(), path.join("::")));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_door_names_only_the_desk_and_itself() {
    assert_none_in("doors", |module, path| match path {
        ["crate", "desk", ..] => false,
        ["crate", "doors", door, ..] => module.get(2) != Some(door),
        ["crate", ..] => true,
        [first, ..] => GATE_CRATES.contains(first),
        [] => false,
    });
}

#[test]
fn the_desk_names_no_door_and_no_command() {
    assert_none_in("desk", |_, path| {
        matches!(path, ["crate"] | ["crate", "doors" | "commands" | "*", ..])
    });
}

#[test]
fn the_store_knows_nothing_of_flags_routes_or_what_lies_above_it() {
    assert_none_in("store", |_, path| {
        matches!(
            path,
            ["clap" | "utoipa" | "axum", ..] | ["crate", "desk" | "doors" | "commands" | "*", ..]
        )
    });
}

#[test]
fn a_path_is_found_however_it_is_written() {
    let source = r#"
        use crate::{desk::Call, store::{self, local::*}};
        use toolgate as library;
        /// crate::comment
        #[derive(utoipa::ToSchema)]
        pub(crate) struct A(pub(super) u8);
        fn f(a: u8) { println!("crate::text {}", super::super::mcp::NAME); }
        mod tests { use super::super::event; }
    "#;
    let module = ["crate", "doors", "hook", "call"].map(String::from);
    let found: Vec<_> = paths_in(source, &module).iter().map(|path| path.join("::")).collect();
    let expected = [
        "crate::desk::Call",
        "crate::store",
        "crate::store::local::*",
        "toolgate",
        "utoipa::ToSchema",
        "crate::doors::mcp::NAME",
        "crate::doors::hook::event",
    ];
    assert_eq!(found, expected);
}

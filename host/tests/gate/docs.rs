//! The manual says what the program does.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::cases;
use crate::support::{SANDBOX, repository, source, toolgate};

pub fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// A `console` block is commands after `$ `, each followed by text that its output must hold.
#[test]
fn console_examples_give_the_output_shown() {
    let mut count = 0;
    for name in ["docs/reference/formats.md", "docs/reference/notes.md", "docs/reference/policy.md"]
    {
        for example in blocks(&page(name), "console")
            .iter()
            .flat_map(|block| block.split("$ toolgate ").skip(1))
        {
            let (args, shown) = example.split_once('\n').unwrap();
            let output = String::from_utf8(
                toolgate().args(shlex::split(args).unwrap()).output().unwrap().stdout,
            )
            .unwrap();
            for piece in shown.split(['…', '\n']) {
                assert!(
                    output.contains(piece),
                    "{name}: `toolgate {args}` lacks {piece}:\n{output}"
                );
            }
            count += 1;
        }
    }
    assert!(count >= 3);
}

/// Every page of the manual.
fn pages() -> Vec<PathBuf> {
    let found = |pattern: &str| glob::glob(repository().join(pattern).to_str().unwrap()).unwrap();
    ["*.md", "docs/**/*.md", "tests/*.md"].into_iter().flat_map(found).map(Result::unwrap).collect()
}

#[test]
fn the_manual_names_only_tasks_and_commands_that_exist() {
    let (tasks, commands) = (page("crates/xtask/src/main.rs"), page("docs/reference/commands.md"));
    for path in pages() {
        let text = fs::read_to_string(&path).unwrap();
        for line in blocks(&text, "sh").iter().flat_map(|block| block.lines()) {
            let exists = match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["cargo", "xtask", task, ..] => tasks.contains(&format!("\"{task}\" =>")),
                ["toolgate", command, ..] => commands.contains(&format!("`toolgate {command}`")),
                _ => true,
            };
            assert!(exists, "{path:?}: {line}");
        }
    }
}

/// As GitHub makes it of a heading.
fn anchor_of(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for path in pages() {
        let text = fs::read_to_string(&path).unwrap();
        let links = text.split("```").step_by(2).flat_map(|prose| prose.split("](").skip(1));
        for link in
            links.filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = |page: String| {
                let mut headings = page.lines().filter(|line| line.starts_with('#'));
                headings.any(|line| anchor_of(line.trim_start_matches('#')) == anchor)
            };
            if !target.exists()
                || !(anchor.is_empty() || fs::read_to_string(&target).is_ok_and(has_anchor))
            {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn policies_in_the_manual_are_valid() {
    let mut count = 0;
    for path in pages() {
        for policy in blocks(&fs::read_to_string(&path).unwrap(), "toml") {
            assert_eq!(SANDBOX.check(&[source("policy", policy)]).unwrap(), [], "{path:?}");
            count += 1;
        }
    }
    assert!(count >= 4);
}

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// The rows of every table in a text, each without its first bar.
fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix('|'))
}

/// The names that a text explains: those in the first cell of a row or at the head of a column,
/// and those that start a sentence. A name that is only mentioned is not among them.
fn explained(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for paragraph in text.split("```").step_by(2).flat_map(|prose| prose.split("\n\n")) {
        let mut table = rows(paragraph);
        if let Some(heads) = table.next() {
            let first_cells = table.filter_map(|row| row.split('|').next());
            names.extend(first_cells.chain([heads]).flat_map(code_spans));
        } else {
            let sentences = paragraph.trim().split(". ").flat_map(|piece| piece.split(".\n"));
            names.extend(
                sentences.filter_map(|sentence| sentence.strip_prefix('`')?.split('`').next()),
            );
        }
    }
    names
}

#[test]
fn every_code_and_check_is_in_a_table() {
    let formats = page("docs/reference/formats.md");
    let (explained, in_tables) = (explained(&formats), rows(&formats).flat_map(code_spans));
    let words: Vec<_> = in_tables.flat_map(|span| span.split([' ', '[', ']'])).collect();
    for case in cases::all(repository()) {
        let (review, _) = case.native();
        assert!(words.contains(&review.decision.code.as_str()), "{}", review.decision.code);
        for check in review.decision.trace.iter().map(|check| check.check.as_str()) {
            assert!(explained.contains(&check), "{check}");
        }
    }
}

/// Each key of a policy, with the table that it belongs in.
fn policy_keys() -> Vec<(Option<String>, String)> {
    let schema: Value = serde_json::from_str(&page("schemas/policy.schema.json")).unwrap();
    let keys_of = |table: &Value| -> Vec<String> {
        table["properties"].as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect()
    };
    let mut keys = Vec::new();
    for name in keys_of(&schema) {
        let shape = schema["properties"][&name].to_string();
        let referred = shape.split('"').filter_map(|text| schema.pointer(text.strip_prefix('#')?));
        match &referred.flat_map(keys_of).collect::<Vec<_>>()[..] {
            [] => keys.push((None, name)),
            inner => keys.extend(inner.iter().map(|key| (Some(name.clone()), key.clone()))),
        }
    }
    keys
}

/// The policy's keys that a page does not explain. A key of a table counts with the table's name
/// before it, or alone in a section that names the table, as `[scope]` or `[[rule]]`.
fn unexplained_keys(page: &str) -> Vec<String> {
    let mut names = Vec::new();
    for section in page.split("\n## ") {
        let spans = section.split("```").step_by(2).flat_map(code_spans);
        let tables: Vec<_> = spans
            .filter_map(|span| {
                span.strip_prefix('[')?.trim_start_matches('[').split(['.', ']']).next()
            })
            .collect();
        for name in explained(section) {
            names.extend(tables.iter().map(|table| format!("{table}.{name}")));
            names.extend((tables.is_empty() || name.contains('.')).then(|| name.to_owned()));
        }
    }
    let full_names = policy_keys().into_iter().map(|(table, key)| match table {
        Some(table) => format!("{table}.{key}"),
        None => key,
    });
    full_names.filter(|name| !names.contains(name)).collect()
}

#[test]
fn every_policy_key_is_explained() {
    let missing = unexplained_keys(&page("docs/reference/policy.md"));
    assert_eq!(missing, [""; 0], "give each a row in docs/reference/policy.md");
}

#[test]
fn a_mention_or_another_tables_row_explains_no_key() {
    let page = "## Scope\n\nThe root and its `paths` are text.\n\n\
                | Key of `[scope]` | Meaning |\n|---|---|\n| `branches` | Not `remotes` |\n";
    let missing = unexplained_keys(page);
    for key in ["scope.root", "scope.paths", "scope.remotes", "rule.branches", "note.text", "notes"]
    {
        assert!(missing.iter().any(|name| name == key), "{key}");
    }
    assert!(!missing.iter().any(|name| name == "scope.branches"));
}

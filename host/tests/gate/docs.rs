//! The manual says what the program does.

use std::fs;

use serde_json::{Value, json};

use crate::cases;
use crate::support::{SANDBOX, repository, run_with_input, source, toolgate};

fn page(name: &str) -> String {
    fs::read_to_string(repository().join(name)).unwrap()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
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
    for name in ["README.md", "docs/formats.md", "docs/notes.md", "docs/policy.md"] {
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

#[test]
fn the_readme_names_only_tasks_and_commands_that_exist() {
    let (readme, tasks) = (page("README.md"), page("crates/xtask/src/main.rs"));
    for line in blocks(&readme, "sh").iter().flat_map(|block| block.lines()) {
        match line.split('#').next().unwrap().split_whitespace().collect::<Vec<_>>()[..] {
            ["cargo", "xtask", task, ..] => {
                assert!(tasks.contains(&format!("\"{task}\" =>")), "{line}")
            }
            ["toolgate", command, ..] => assert!(
                toolgate().args([command, "--help"]).output().unwrap().status.success(),
                "{line}"
            ),
            _ => assert!(line.starts_with("cargo install"), "{line}"),
        }
    }
}

#[test]
fn the_readmes_set_up_guards_an_agent_as_it_says() {
    let (readme, home) = (page("README.md"), tempfile::tempdir().unwrap());
    let project = home.path().join("project");
    fs::create_dir(&project).unwrap();
    let as_user = || {
        let mut command = toolgate();
        command.env("HOME", home.path()).env("TOOLGATE_HOME", home.path().join("gate"));
        command.env("TOOLGATE_GUEST_TIMEOUT", "60").current_dir(&project);
        command
    };
    let set_up = blocks(&readme, "sh").into_iter().find(|block| block.contains("toolgate install"));
    for line in set_up.unwrap().lines().filter_map(|line| line.strip_prefix("toolgate ")) {
        let output = as_user().args(shlex::split(line).unwrap()).output().unwrap();
        let asks_a_person = line.starts_with("try ");
        assert_eq!(output.status.code(), Some(if asks_a_person { 3 } else { 0 }), "{output:?}");
    }
    for (line, answer) in [("cargo test", "allow"), ("trackr list", "ask"), ("git push", "ask")] {
        let event = json!({
            "hook_event_name": "PreToolUse", "cwd": project, "tool_name": "Bash", "tool_input": {"command": line},
        });
        let output = run_with_input(as_user().args(["hook", "claude-code"]), event.to_string());
        let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(printed["hookSpecificOutput"]["permissionDecision"], answer, "{line}");
    }
}

#[test]
fn policies_in_the_manual_are_valid() {
    let manual =
        fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for path in manual.chain([repository().join("README.md")]) {
        if path.extension().is_some_and(|extension| extension == "md") {
            for policy in blocks(&fs::read_to_string(&path).unwrap(), "toml") {
                assert_eq!(SANDBOX.check(&[source("policy", policy)]).unwrap(), [], "{path:?}");
                count += 1;
            }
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
fn every_code_check_and_flag_is_in_a_table() {
    let formats = page("docs/formats.md");
    let (explained, in_tables) = (explained(&formats), rows(&formats).flat_map(code_spans));
    let words: Vec<_> = in_tables.flat_map(|span| span.split([' ', '[', ']'])).collect();
    for case in cases::all(repository()) {
        let (review, _) = case.native();
        assert!(words.contains(&review.decision.code.as_str()), "{}", review.decision.code);
        for check in review.decision.trace.iter().map(|check| check.check.as_str()) {
            assert!(explained.contains(&check), "{check}");
        }
    }
    let help =
        String::from_utf8(toolgate().args(["decide", "--help"]).output().unwrap().stdout).unwrap();
    for flag in
        help.split([' ', '\n', '[']).filter(|word| word.starts_with("--") && *word != "--help")
    {
        assert!(words.contains(&flag), "{flag}");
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
    let missing = unexplained_keys(&page("docs/policy.md"));
    assert_eq!(missing, [""; 0], "give each a row in docs/policy.md");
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

#[test]
fn each_commands_help_starts_as_the_list_describes_it() {
    let help = |args: &[&str]| {
        String::from_utf8(toolgate().args(args).arg("-h").output().unwrap().stdout).unwrap()
    };
    let overview = help(&[]);
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.take_while(|line| !line.starts_with("  help")).collect();
    assert!(commands.len() > 10, "{overview}");
    for line in commands {
        let (command, description) = line.trim().split_once(' ').unwrap();
        assert_eq!(help(&[command]).lines().next(), Some(description.trim()));
    }
}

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
    for name in ["README.md", "docs/formats.md", "docs/policy.md"] {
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
        assert!(output.status.success(), "{line}: {output:?}");
    }
    for (line, answer) in
        [("git status && ls | wc -l", "allow"), ("git status && git push --force", "ask")]
    {
        assert!(readme.contains(&format!("`{line}`")));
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
    for name in ["README.md", "docs/policy.md"] {
        for policy in blocks(&page(name), "toml") {
            assert_eq!(SANDBOX.check(&[source("policy", policy)]).unwrap(), [], "{name}");
        }
    }
}

#[test]
fn every_code_check_flag_and_policy_key_is_documented() {
    let formats = page("docs/formats.md");
    for case in cases::all(repository()) {
        let (decision, _) = case.native();
        for name in decision.trace.iter().map(|check| &check.check).chain([&decision.code]) {
            assert!(formats.contains(&format!("`{name}`")), "{name}");
        }
    }
    let help =
        String::from_utf8(toolgate().args(["decide", "--help"]).output().unwrap().stdout).unwrap();
    for flag in help.split_whitespace().filter(|word| word.starts_with("--") && *word != "--help") {
        assert!(formats.contains(flag), "{flag}");
    }
    let (policy, schema): (_, Value) = (
        page("docs/policy.md"),
        serde_json::from_str(&page("schemas/policy.schema.json")).unwrap(),
    );
    for table in schema["definitions"].as_object().unwrap().values().chain([&schema]) {
        for key in table["properties"].as_object().into_iter().flatten().map(|(key, _)| key) {
            assert!(policy.contains(key.as_str()), "{key}");
        }
    }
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

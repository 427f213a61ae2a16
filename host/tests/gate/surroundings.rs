//! The folders around a project, on a real disk.

use std::fs;

use serde_json::{Value, json};

use crate::disk::{Project, coding, review};

fn code(policy: &str, request: &Value) -> String {
    review(&coding(policy), request).decision.code
}

/// A line in a project that has a temporary folder beside it.
fn beside_scratch(project: &Project, line: &str) -> Value {
    let mut request = project.line(line);
    request["workspace"] = json!({ "temporary_folder": project.root.with_file_name("temp") });
    request
}

#[test]
fn a_link_or_a_repository_in_the_temporary_folder_is_no_scratch() {
    let project = Project::with(&[
        "../temp/a.log",
        "../temp/theirs/clone/.git/HEAD",
        "../private/plan.txt",
        "../temp/link -> ../private/plan.txt",
    ]);
    for (line, expected) in [
        ("rm ../temp/a.log", "auto_approved"),
        ("cat ../temp/a.l*", "no_approval_needed"),
        ("echo a > ../temp/link", "out_of_scope"),
        ("cat ../temp/li*", "out_of_scope"),
        ("echo a > ../temp/theirs/clone/a.txt", "out_of_scope"),
        ("rm -r ../temp/theirs", "out_of_scope"),
    ] {
        assert_eq!(code("", &beside_scratch(&project, line)), expected, "{line}");
    }
}

#[test]
fn a_folder_that_the_agent_made_is_its_own_only_with_all_that_it_holds() {
    let project = Project::with(&["out/a.txt"]);
    let mut request = project.line("rm -r out");
    request["workspace"] =
        json!({ "created": [project.root.join("out"), project.root.join("out/a.txt")] });
    assert_eq!(code("", &request), "auto_approved");
    project.add("out/deep/.theirs").unwrap();
    assert_eq!(code("", &request), "risk_too_high");
}

#[test]
fn a_linked_folder_in_the_scope_holds_what_it_leads_to() {
    let project = Project::with(&["../real/a.txt", "../linked -> real", "inner -> ../real"]);
    let scope = |folder| format!("scope.paths = ['.', {}]", json!(folder));
    let outer = scope(project.root.with_file_name("linked"));
    assert_eq!(code(&outer, &project.line("cat ../linked/a.txt")), "no_approval_needed");
    // The agent can make a link inside the project lead anywhere.
    let inner = scope(project.root.join("inner"));
    assert_eq!(code(&inner, &project.line("cat inner/a.txt")), "out_of_scope");
}

#[test]
fn a_bare_push_writes_the_checked_out_branch_unless_a_setting_says_otherwise() {
    let policy = "[[rule]]\naction = 'allow'\ncommands = 'git push *'\nbranches = 'feat/*'\n\
                  risk = 'medium'\nreason = 'Topic branches are mine.'";
    let project = Project::with(&[".git/HEAD"]);
    fs::write(project.root.join(".git/HEAD"), "ref: refs/heads/feat/cart\n").unwrap();
    fs::write(project.root.join(".git/more"), "[push]\ndefault = matching").unwrap();
    // The gate also reads the settings of whoever runs it, so the program is given an empty home.
    let is_approved = |config: &str, line: &str| {
        fs::write(project.root.join(".git/config"), config).unwrap();
        let (file, home) =
            (project.root.with_file_name("p.toml"), project.root.with_file_name("h"));
        fs::write(&file, format!("extends = 'coding'\n{policy}")).unwrap();
        let mut command = crate::support::toolgate();
        command.env("HOME", home).args(["decide", "--json", "--policy"]).arg(file);
        let output = crate::support::run_with_input(&mut command, project.line(line).to_string());
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["decision"] == "approve"
    };
    let tracking = |branch| format!("[branch \"feat/cart\"]\n\tmerge = refs/heads/{branch}\n");
    assert!(is_approved(&tracking("feat/cart"), "git push"));
    assert!(is_approved("", "git commit -m a && git push -u origin"));
    for config in [
        &tracking("main"),
        "[push]\ndefault = matching",
        "[remote \"origin\"] push = HEAD:main",
        "[include]\npath = more",
        "\u{feff}[push]\ndefault = matching",
        "[push]\nrecurseSubmodules = on-demand",
    ] {
        assert!(!is_approved(config, "git push"), "{config}");
    }
    assert!(is_approved(&tracking("main"), "git push origin feat/cart"));
    for config in [
        tracking("main") + "[push]\ndefault = upstream",
        "[remote \"origin\"] push = feat/cart:main".into(),
    ] {
        assert!(!is_approved(&config, "git push origin feat/cart"), "{config}");
        assert!(is_approved(&config, "git push origin feat/cart:feat/cart"), "{config}");
    }
    for line in
        ["git push --all", "git switch main && git push", "git -c push.default=matching push"]
    {
        assert!(!is_approved("", line), "{line}");
    }
}

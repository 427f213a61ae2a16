use serde_json::json;
use toolgate_core::draft::{Named, Wish};

use crate::project::Project;
use crate::project::Tier::{Grave, Open, Routine};

fn scripts(sync: &str) -> String {
    json!({ "scripts": { "sync": sync, "outer": "npm run sync" } }).to_string()
}

#[test]
fn a_yes_to_a_script_ends_when_its_text_changes() {
    let (before, after) = (scripts("zzz"), scripts("zzz --all"));
    for (line, file, before, after) in [
        ("npm run sync", "package.json", before.as_str(), after.as_str()),
        ("npm run outer", "package.json", &before, &after),
        ("make gen", "Makefile", "A = a\ngen:\n\tzzz $(A)", "A = b\ngen:\n\tzzz $(A)"),
        ("just gen", "justfile", "a := 'a'\ngen:\n  zzz {{a}}", "a := 'b'\ngen:\n  zzz {{a}}"),
        ("./a.sh", "a.sh", "zzz", "zzz --all"),
        ("python a.py", "a.py", "print(1)", "print(2)"),
        ("uv run python a.py", "a.py", "print(1)", "print(2)"),
        ("./a.py", "a.py", "#!/usr/bin/python\nprint(1)", "#!/usr/bin/python\nprint(2)"),
        ("node /tmp/a.js", "../../../tmp/a.js", "a()", "b()"),
        ("bash /tmp/a.sh", "../../../tmp/a.sh", "zzz", "zzz --all"),
        ("make -C sub gen", "sub/a.js", "a()", "b()"),
    ] {
        let mut project = Project::with(&[(file, before), ("sub/Makefile", "gen:\n\tnode a.js")]);
        project.approve(line);
        project.write(file, after);
        project.expect(Open, &[line]);
    }
}

#[test]
fn other_changes_and_arguments_leave_it_standing() {
    let mut project =
        Project::with(&[("package.json", &scripts("zzz")), ("justfile", "gen a:\n  zzz {{a}}")]);
    project.approve("npm run sync -- docs/a.md");
    project.approve("just gen docs/a.md");
    project.write("package.json", r#"{"version": "2", "scripts": {"sync": "zzz"}}"#);
    project.expect(Routine, &["npm run sync -- docs/b.md", "just gen docs/b.md"]);
}

#[test]
fn a_yes_to_an_install_ends_when_its_manifest_changes() {
    let start = [
        ("package.json", r#"{"workspaces": ["web"]}"#),
        ("web/package.json", "{}"),
        ("requirements.txt", "-r base.txt"),
    ];
    for (line, file, text) in [
        ("npm install", "package.json", r#"{"workspaces": ["web"], "dependencies": {"a": "1"}}"#),
        ("npm ci", "package.json", r#"{"workspaces": ["web"], "scripts": {"postinstall": "zzz"}}"#),
        ("pnpm install", "web/package.json", r#"{"devDependencies": {"a": "1"}}"#),
        ("uv sync", "pyproject.toml", "project.dependencies = ['a']"),
        ("pip install -r requirements.txt", "requirements.txt", "a"),
        ("pip install -r requirements.txt", "base.txt", "a"),
    ] {
        let mut project = Project::with(&start);
        project.approve(line);
        project.write("web/package.json", r#"{"version": "2", "scripts": {"test": "zzz"}}"#);
        project.expect(Routine, &[line]);
        project.write(file, text);
        project.expect(Open, &[line]);
    }
}

#[test]
fn a_saved_rule_ends_when_the_text_changes() {
    let named = Wish::Named(Named::Command("npm run sync".into()));
    for (wish, text, tier) in [
        (&Wish::Question, "git push", Grave),
        (&named, "git push", Grave),
        (&Wish::Question, "zzz", Open),
    ] {
        let project = Project::with(&[("package.json", &scripts(text))]);
        let rules = project.rules_for(wish, "npm run sync");
        let mut project = project.under(&rules);
        project.expect(Routine, &["npm run sync"]);
        project.write("package.json", &scripts(&format!("{text} origin main")));
        project.expect(tier, &["npm run sync"]);
    }
}

#[test]
fn a_rule_with_no_digest_covers_no_force_and_no_other_user() {
    let rule =
        "[[rule]]\naction = 'allow'\ncommands = 'npm run sync'\nrisk = 'medium'\nreason = 'Mine.'";
    for (text, tier) in [
        ("git push", Routine),
        ("git push -f", Grave),
        ("git push origin :a", Grave),
        ("sudo ls", Grave),
    ] {
        Project::with(&[("package.json", &scripts(text))])
            .under(rule)
            .expect(tier, &["npm run sync"]);
    }
}

#[test]
fn a_yes_to_a_line_that_runs_a_file_ends_when_the_file_changes() {
    for line in ["cat steps.txt | sh", "sh < steps.txt", "eval \"$(cat steps.txt)\""] {
        let mut project = Project::with(&[("steps.txt", "ls")]);
        project.approve(line);
        project.write("steps.txt", "git push --force");
        project.expect(Open, &[line]);
    }
}

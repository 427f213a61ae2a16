//! Calls judged on a real disk.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;
use toolgate::{Gate, ModelError, Review, Step};

use crate::support::gate;

pub struct Project {
    _folder: TempDir,
    pub root: PathBuf,
}

pub fn review(gate: &Gate, request: &Value) -> Review {
    match gate.review(&request.to_string()) {
        Step::Decided(review) => review,
        Step::Judge(pending) => pending.finish_review(Err(ModelError::Unavailable("none".into()))),
    }
}

pub fn coding(more: &str) -> Gate {
    gate(&format!("extends = 'coding'\n{more}")).resolving_links()
}

impl Project {
    /// Each entry is a file, or a link written as `name -> target`. One in another's way is left out.
    pub fn with(entries: &[impl AsRef<str>]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project =
            Project { root: folder.path().canonicalize().unwrap().join("app"), _folder: folder };
        fs::create_dir(&project.root).unwrap();
        let (links, files): (Vec<_>, Vec<_>) =
            entries.iter().map(AsRef::as_ref).partition(|entry| entry.contains(" -> "));
        files.into_iter().chain(links).for_each(|entry| drop(project.add(entry)));
        project
    }

    pub fn add(&self, entry: &str) -> std::io::Result<()> {
        let (name, target) = entry.split_once(" -> ").unwrap_or((entry, ""));
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        if target.is_empty() { fs::write(path, "") } else { symlink(target, path) }
    }

    pub fn request(&self, tool: &str, params: Value) -> Value {
        json!({ "tool_call": { "tool_id": tool, "params": params }, "caller": { "workspace_root": self.root } })
    }

    pub fn line(&self, line: &str) -> Value {
        self.request("Bash", json!({ "command": line }))
    }

    pub fn expect(&self, policy: &str, lines: &[(&str, &str)]) {
        let gate = coding(policy);
        for (line, code) in lines {
            let decision = review(&gate, &self.line(line)).decision;
            assert_eq!(decision.code, *code, "{line}: {}", decision.reason);
        }
    }
}

#[test]
fn two_stars_reach_what_one_does_and_more() {
    let project = Project::with(&[
        "conf/server.pem",
        "deep/a/b/id_rsa",
        "pub/link.txt -> ../../out.txt",
        "src/a/b.rs",
    ]);
    project.expect(
        "",
        &[
            ("cat conf/**", "never_auto"),
            ("cat deep/**", "never_auto"),
            ("sed -i s/a/b/ pub/**", "out_of_scope"),
            ("cat src/**/*.rs", "no_approval_needed"),
        ],
    );
}

#[test]
fn what_a_search_hands_to_a_reader_is_looked_up() {
    Project::with(&["deploy/secrets.yaml", ".env.test", "src/a.rs"]).expect(
        "",
        &[
            ("find . -name '*.yaml' -exec cat {} +", "never_auto"),
            ("find . -name '*.yaml' | xargs cat", "never_auto"),
            ("cat $(find . -name '*.yaml')", "never_auto"),
            (r"find . -name '*test*' -exec cat {} \;", "never_auto"),
            ("find . -iname '*.YAML' -exec cat {} +", "never_auto"),
            ("find . -name '*.rs' -exec cat {} +", "no_approval_needed"),
            ("find . -name '*.yaml'", "no_approval_needed"),
        ],
    );
}

#[test]
fn links_in_a_policys_paths_are_followed() {
    let project = Project::with(&[
        "data-real/a.csv",
        "data -> data-real",
        "out/a.ts",
        "src/gen -> ../out",
        "conf/local.txt",
        ".env -> conf/local.txt",
    ]);
    project.expect(
        "scope.protected = 'src/gen'\nrule = [{ action = 'deny', reason = 'r', paths = 'data/**' }]",
        &[
            ("cat data-real/a.csv", "hard_deny"),
            ("touch out/a.ts", "never_auto"),
            ("cat conf/local.txt", "never_auto"),
            ("cat out/a.ts", "no_approval_needed"),
        ],
    );
}

#[test]
fn a_command_rule_follows_links() {
    let project = Project::with(&[
        "scripts/deploy.sh",
        "go -> scripts/deploy.sh",
        "src/a",
        "build/b",
        "build/in -> ../src",
    ]);
    project.expect(
        "rule = [{ action = 'deny', reason = 'r', commands = './scripts/deploy.sh *' },
                 { action = 'allow', reason = 'r', commands = 'rm -rf build/*', risk = 'medium' }]",
        &[
            ("./go prod", "hard_deny"),
            ("rm -rf build/in/a", "risk_too_high"),
            ("rm -rf build/b", "auto_approved"),
        ],
    );
}

#[test]
fn packages_that_link_to_each_other_are_walked_once() {
    let link =
        |from: usize| (0..20).map(move |to| format!("p{from}/node_modules/p{to} -> ../../p{to}"));
    let mut entries: Vec<_> = (0..20).flat_map(link).collect();
    entries.extend(["a -> .", "b -> .", "p0/README.md"].map(String::from));
    Project::with(&entries).expect(
        "",
        &[
            (r#"npx prettier --check "**/*.md""#, "auto_approved"),
            (&format!("cat ./{}*.md", "*/".repeat(30)), "no_approval_needed"),
        ],
    );
}

#[test]
fn a_walk_past_its_bound_is_a_doubt() {
    let project = Project::with(&(0..2100).map(|n| format!("many/{n}")).collect::<Vec<_>>());
    let globs: Vec<_> = (0..100).map(|n| format!("many/x{n}*.txt")).collect();
    let review = review(&coding(""), &project.line(&format!("cat {}", globs.join(" "))));
    assert_eq!(review.objections[0].kind, "unclear_path", "{}", review.decision.reason);
    project.expect("", &[("cat many/x*.txt", "no_approval_needed")]);
}

#[test]
fn an_agents_own_cwd_does_not_choose_which_links_are_followed() {
    let project = Project::with(&["notes.txt -> .env", "src/a"]);
    let gate = coding(&format!("scope.root = {:?}", project.root)).tighten_only();
    let mut request = project.request("Read", json!({ "file_path": "notes.txt" }));
    request["caller"] = json!({ "cwd": project.root.join("src"), "resolved_paths": {} });
    assert_eq!(review(&gate, &request).decision.code, "never_auto");
}

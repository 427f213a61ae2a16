//! The component of 0.1.0, which users may have stored, in today's library and program.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::{Value, json};
use tempfile::TempDir;
use toolgate::{Gate, ModelError, Prompt, Review, Sandbox, Step};

use crate::support::{repository, run_with_input, sandbox_options, source, toolgate};

const POLICY: &str = "extends = 'coding'\n[tools.save]\neffect = 'write'";

static RELEASED: LazyLock<Sandbox> = LazyLock::new(|| {
    let mut options = sandbox_options();
    options.component = Some(fs::read(component_file()).unwrap());
    Sandbox::new(options).unwrap()
});

fn component_file() -> PathBuf {
    repository().join("tests/released/0.1.0/component.wasm")
}

fn gate() -> Gate {
    Gate::load(&RELEASED, vec![source("policy", POLICY)]).unwrap()
}

fn no_model(_: &Prompt) -> Result<String, ModelError> {
    Err(ModelError::Unavailable("none".into()))
}

/// A home folder with a project in it, in which `notes.txt` is a link to a secret.
struct Home {
    folder: TempDir,
    project: PathBuf,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = folder.path().canonicalize().unwrap().join("project");
        fs::create_dir(&project).unwrap();
        for name in [".env", "plain.md"] {
            fs::write(project.join(name), "").unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(".env", project.join("notes.txt")).unwrap();
        fs::write(folder.path().join("policy.toml"), POLICY).unwrap();
        Home { folder, project }
    }

    fn request(&self, tool: &str, params: Value) -> String {
        let call = json!({ "tool_id": tool, "params": params });
        json!({ "tool_call": call, "caller": { "workspace_root": self.project } }).to_string()
    }

    fn shell(&self, line: &str) -> String {
        self.request("Bash", json!({ "command": line }))
    }

    fn toolgate(&self) -> Command {
        // This leaves the compiled component in the cache.
        LazyLock::force(&RELEASED);
        let (mut command, home) = (toolgate(), self.folder.path());
        command
            .env("HOME", home)
            .env("TOOLGATE_HOME", home.join("gate"))
            .current_dir(&self.project);
        command
            .env("TOOLGATE_POLICY", home.join("policy.toml"))
            .env("TOOLGATE_GUEST_TIMEOUT", "60");
        command
    }

    fn run_released(&self, args: &[&str], input: &str) -> (Output, Value) {
        let output = run_with_input(
            self.toolgate().args(args).arg("--component").arg(component_file()),
            input,
        );
        let printed =
            serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        (output, printed)
    }
}

#[test]
fn it_decides_by_rule_and_by_the_judge() {
    let (home, gate) = (Home::new(), gate());
    assert_eq!(gate.decide(&home.shell("ls | wc -l"), no_model).code, "no_approval_needed");
    assert_eq!(gate.decide(&home.shell("cat .env"), no_model).code, "never_auto");
    let approving = |_: &Prompt| Ok(r#"{"reason": "Fine.", "decision": "approve"}"#.into());
    assert_eq!(gate.decide(&home.request("save", json!({})), approving).code, "model_approved");
    assert!(gate.tools("{}").unwrap().tools.iter().any(|tool| tool.name == "save"));
    assert!(RELEASED.check(&[source("policy", "never_autos = []")]).unwrap()[0].is_error);
}

#[test]
#[cfg(unix)]
fn it_is_told_where_links_and_globs_lead() {
    let (home, gate) = (Home::new(), gate());
    assert!(gate.decide(&home.shell("cat notes.txt"), no_model).is_approved());
    for (line, code) in [
        ("cat notes.txt", "never_auto"),
        ("cat *.txt", "never_auto"),
        ("cat plain.md *.md", "no_approval_needed"),
    ] {
        assert_eq!(gate.resolving_links().decide(&home.shell(line), no_model).code, code, "{line}");
    }
}

#[test]
fn its_decisions_become_reviews_that_a_yes_can_cover() {
    let (home, gate) = (Home::new(), gate());
    let review = |request: String| -> Review {
        match gate.review(&request) {
            Step::Decided(review) => review,
            Step::Judge(pending) => pending.finish_review(Err(ModelError::Invalid("cut".into()))),
        }
    };
    assert_eq!(review(home.shell("ls")).objections, []);
    let secret = review(home.shell("cat .env"));
    assert_eq!((secret.decision.code.as_str(), secret.objections.len()), ("never_auto", 1));
    assert!(secret.covers(&review(home.shell("cat .env"))));
    assert!(!secret.covers(&review(home.shell("cat .env.local"))));
    let judged = review(home.request("save", json!({})));
    assert_eq!((judged.decision.code.as_str(), judged.objections.len()), ("model_invalid", 1));
}

#[test]
fn it_works_behind_decide() {
    let home = Home::new();
    for (line, status, code, objections) in
        [("cat plain.md", 0, "no_approval_needed", 0), ("cat .env", 3, "never_auto", 1)]
    {
        let (output, review) = home.run_released(&["decide", "-"], &home.shell(line));
        assert_eq!(
            (output.status.code(), &review["code"]),
            (Some(status), &json!(code)),
            "{review}"
        );
        assert_eq!(review["objections"].as_array().unwrap().len(), objections, "{review}");
    }
}

#[test]
#[cfg(unix)]
fn it_works_behind_the_hook() {
    let home = Home::new();
    for (line, reply) in
        [("git status && ls", "allow"), ("cat notes.txt", "ask"), ("rm ../policy.toml", "deny")]
    {
        let event = json!({
            "hook_event_name": "PreToolUse", "session_id": "s", "cwd": home.project,
            "tool_name": "Bash", "tool_input": { "command": line },
        });
        let (_, printed) = home.run_released(&["hook", "claude-code"], &event.to_string());
        assert_eq!(printed["hookSpecificOutput"]["permissionDecision"], reply, "{printed}");
    }
    let log = String::from_utf8(home.toolgate().args(["log", "--json"]).output().unwrap().stdout)
        .unwrap();
    for code in ["no_approval_needed", "never_auto", "hard_deny"] {
        assert!(log.contains(&format!(r#""code":"{code}""#)), "{log}");
    }
}

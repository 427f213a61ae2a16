//! A throw-away user with a home folder and a project.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support;

pub const CLAUDE: &str = "claude-code";
pub const AGENTS: [&str; 3] = [CLAUDE, "codex", "gemini"];

pub struct User {
    _folder: TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    /// Given to every hook.
    pub flags: Vec<String>,
}

/// What an agent makes of a hook's output.
#[derive(Debug)]
pub struct Reply {
    /// `allow`, `ask`, `deny`, `no opinion` or `silence`.
    pub verdict: String,
    pub reason: String,
    pub json: Value,
}

impl User {
    pub fn new() -> User {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap().join("home");
        let user = User { _folder: folder, project: home.join("app"), home, flags: Vec::new() };
        user.write("app/src/main.rs", "fn main() {}\n");
        user.write("app/.git/HEAD", "ref: refs/heads/main\n");
        user
    }

    /// Writes a file under the home folder.
    pub fn write(&self, path: &str, text: &str) -> PathBuf {
        let path = self.home.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.home.join(path)).unwrap()
    }

    pub fn set_policy(&self, rest: &str) {
        self.write("gate/config/policy.toml", &format!("extends = 'coding'\n{rest}"));
    }

    /// Nothing of the real user's environment is left.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", &self.home).env("TOOLGATE_HOME", self.home.join("gate"));
        // A busy machine must not fail a test.
        command
            .env("TOOLGATE_CACHE_DIR", support::warm_cache())
            .env("TOOLGATE_GUEST_TIMEOUT", "60");
        command.current_dir(&self.project);
        command
    }

    pub fn git(&self, line: &str) {
        let mut git = self.command("git");
        git.env("PATH", std::env::var_os("PATH").unwrap());
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"]).args(line.split(' '));
        let output = git.output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn toolgate(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_toolgate"));
        command.args(arguments);
        command
    }

    /// The output of a command that must succeed.
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.toolgate(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    /// The complaint of a command that must fail.
    pub fn fail(&self, arguments: &[&str]) -> String {
        let output = self.toolgate(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn hook(&self, agent: &str) -> Command {
        let mut command = self.toolgate(&["hook", agent]);
        command.args(&self.flags);
        command
    }

    pub fn event(&self, name: &str, fields: Value) -> Value {
        with(json!({"session_id": "s1", "cwd": self.project, "hook_event_name": name}), fields)
    }

    pub fn call(&self, agent: &str, tool: &str, input: Value) -> Value {
        let name = if agent == "gemini" { "BeforeTool" } else { "PreToolUse" };
        self.event(name, json!({"tool_name": tool, "tool_input": input}))
    }

    pub fn shell_call(&self, agent: &str, line: &str) -> Value {
        self.call(
            agent,
            if agent == "gemini" { "run_shell_command" } else { "Bash" },
            json!({"command": line}),
        )
    }

    pub fn send(&self, agent: &str, event: &Value) -> Reply {
        reply(self.hook(agent), event.to_string())
    }

    pub fn shell(&self, agent: &str, line: &str) -> Reply {
        self.send(agent, &self.shell_call(agent, line))
    }

    pub fn bash(&self, line: &str) -> Reply {
        self.shell(CLAUDE, line)
    }

    /// A Claude Code file tool, on a path from the project's root.
    pub fn file_call(&self, tool: &str, path: impl AsRef<Path>) -> Value {
        self.call(CLAUDE, tool, json!({"file_path": self.project.join(path), "content": "text"}))
    }

    pub fn file(&self, tool: &str, path: impl AsRef<Path>) -> Reply {
        self.send(CLAUDE, &self.file_call(tool, path))
    }

    /// An event that must get no answer.
    #[track_caller]
    pub fn tell(&self, agent: &str, name: &str, fields: Value) {
        self.send(agent, &self.event(name, fields)).is("silence");
    }

    /// Reports that a call has run.
    #[track_caller]
    pub fn ran(&self, agent: &str, call: Value) {
        let name = if agent == "gemini" { "AfterTool" } else { "PostToolUse" };
        let event =
            with(json!({"tool_response": {}}), with(call, json!({"hook_event_name": name})));
        self.send(agent, &event).is("silence");
    }

    /// The store's rows, oldest first: each column of `records`, as text.
    pub fn recorded(&self, column: &str) -> Vec<String> {
        let store = rusqlite::Connection::open(self.home.join("gate/data/store.db")).unwrap();
        let mut query = store
            .prepare(&format!("SELECT COALESCE({column}, '') FROM records ORDER BY rowid"))
            .unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    pub fn last_request(&self) -> Value {
        serde_json::from_str(self.recorded("request").last().unwrap()).unwrap()
    }

    pub fn last_review(&self) -> Value {
        serde_json::from_str(self.recorded("decision").last().unwrap()).unwrap()
    }

    pub fn conversations(&self) -> Vec<PathBuf> {
        fs::read_dir(self.home.join("gate/data/conversations"))
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect()
    }
}

pub fn with(mut event: Value, fields: Value) -> Value {
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}

pub fn reply(mut hook: Command, input: impl AsRef<[u8]>) -> Reply {
    Reply::of(support::run_with_input(&mut hook, input))
}

impl Reply {
    /// Panics on any output that would let an agent go ahead by mistake.
    pub fn of(output: Output) -> Reply {
        let complaint = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.code() == Some(2) && !complaint.trim().is_empty() {
            return Reply { verdict: "deny".into(), reason: complaint, json: Value::Null };
        }
        assert!(output.status.success() && complaint.is_empty(), "{output:?}");
        if output.stdout.is_empty() {
            return Reply { verdict: "silence".into(), reason: String::new(), json: Value::Null };
        }
        let json: Value = serde_json::from_slice(&output.stdout).unwrap();
        let first = |pointers: [&str; 4]| {
            pointers.iter().find_map(|at| json.pointer(at)?.as_str()).map(String::from)
        };
        let verdict = first([
            "/hookSpecificOutput/permissionDecision",
            "/hookSpecificOutput/decision/behavior",
            "/decision",
            "/permission",
        ]);
        let reason = first([
            "/hookSpecificOutput/permissionDecisionReason",
            "/hookSpecificOutput/decision/message",
            "/reason",
            "/user_message",
        ]);
        let verdict = verdict.or((json == json!({})).then(|| "no opinion".into()));
        Reply { verdict: verdict.unwrap(), reason: reason.unwrap_or_default(), json }
    }

    #[track_caller]
    pub fn is(self, verdict: &str) -> Reply {
        assert_eq!(self.verdict, verdict, "{}", self.reason);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Reply {
        assert!(self.reason.contains(words), "`{words}` is not in: {}", self.reason);
        self
    }

    #[track_caller]
    pub fn is_stopped(&self) {
        assert!(["ask", "deny"].contains(&self.verdict.as_str()), "{self:?}");
    }
}

//! `toolgate install` and `uninstall`.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::model_server::closed_url;
use crate::user::{AGENTS, CLAUDE, Reply, User, reply};

const CLAUDE_FILE: &str = ".claude/settings.json";
const USER_FILES: [&str; 3] = [CLAUDE_FILE, ".codex/hooks.json", ".gemini/settings.json"];

const OWN_SETTINGS: &str = r#"{
    // Mine.
    "model": "large",
    "big": 123456789012345678901234567890,
    "hooks": {
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "echo toolgate hook claude-code" }] }
        ],
        "Stop": []
    },
    "zebra": "\u00e9"
}
"#;

fn hooks_in(user: &User, file: &str) -> Value {
    serde_json::from_str::<Value>(&user.read(file)).unwrap()["hooks"].take()
}

/// The installed line, run as an agent runs it.
fn installed(user: &User, file: &str, event: &str) -> Command {
    let mut shell = user.command("/bin/sh");
    shell.args(["-c", hooks_in(user, file)[event][0]["hooks"][0]["command"].as_str().unwrap()]);
    shell
}

#[test]
fn the_installed_hooks_guard_each_agent() {
    let expected = [
        (
            vec![
                "DirectoryAdded",
                "PostToolUse",
                "PostToolUseFailure",
                "PreSkillShellCommand",
                "PreToolUse",
                "UserPromptSubmit",
            ],
            600,
            "ask",
            "disableAllHooks",
        ),
        (
            vec!["PermissionRequest", "PostToolUse", "PreToolUse", "UserPromptSubmit"],
            600,
            "deny",
            "trust the hooks",
        ),
        (
            vec!["AfterTool", "BeforeAgent", "BeforeTool"],
            60_000,
            "ask",
            "skip Gemini CLI's own prompts",
        ),
    ];
    for ((agent, file), (events, timeout, verdict, advice)) in
        AGENTS.into_iter().zip(USER_FILES).zip(expected)
    {
        let user = User::new();
        assert!(user.run(&["install", agent]).contains(advice));
        let hooks = hooks_in(&user, file);
        assert_eq!(hooks.as_object().unwrap().len(), events.len());
        events.iter().for_each(|event| {
            assert_eq!(hooks[event][0]["hooks"][0]["timeout"], timeout, "{event}")
        });
        let call = user.shell_call(agent, "git push --force");
        reply(installed(&user, file, call["hook_event_name"].as_str().unwrap()), call.to_string())
            .is(verdict);

        let first = user.read(file);
        assert!(user.run(&["install", agent]).contains("already"));
        assert_eq!(user.read(file), first);
        user.run(&["uninstall", agent]);
        assert_eq!(serde_json::from_str::<Value>(&user.read(file)).unwrap(), json!({}));
        assert!(user.run(&["uninstall", agent]).contains("no hooks"));
    }
}

#[test]
fn all_else_in_the_file_is_kept() {
    let as_on_windows = format!("\u{feff}{}", OWN_SETTINGS.replace('\n', "\r\n"));
    for original in [OWN_SETTINGS, &as_on_windows, &OWN_SETTINGS.replace("    ", "\t")] {
        let user = User::new();
        user.write(CLAUDE_FILE, original);
        user.run(&["install", CLAUDE]);
        let edited = user.read(CLAUDE_FILE);
        assert_eq!(edited.matches("UserPromptSubmit").count(), 1);
        assert_eq!(
            edited.matches('\r').count(),
            if original.contains('\r') { edited.matches('\n').count() } else { 0 }
        );
        user.run(&["uninstall", CLAUDE]);
        assert_eq!(user.read(CLAUDE_FILE), original);
    }
}

#[test]
fn a_linked_file_stays_a_link_with_its_mode() {
    let user = User::new();
    let target = user.write("dotfiles/claude.json", "");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(user.home.join(".claude")).unwrap();
    symlink(&target, user.home.join(CLAUDE_FILE)).unwrap();
    user.run(&["install", CLAUDE]);
    assert!(user.home.join(CLAUDE_FILE).is_symlink());
    assert!(hooks_in(&user, "dotfiles/claude.json")["PreToolUse"].is_array());
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    let files = [
        ("{\n\"model\": \"large\"\n\"theme\": 1}", "line 2"),
        ("[]", "not a JSON object"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"hooks": {"PreToolUse": {}}}"#, "`hooks.PreToolUse` is not a list"),
        (r#"{"hooks": {}, "hooks": {}}"#, "more than once"),
    ];
    for (text, cause) in files {
        let user = User::new();
        user.write(CLAUDE_FILE, text);
        let complaint = user.fail(&["install", CLAUDE]);
        assert!(complaint.contains(cause) && complaint.contains(CLAUDE_FILE), "{complaint}");
        assert_eq!(user.read(CLAUDE_FILE), text);
    }
}

#[test]
fn flags_are_carried_over_quoted_and_kept_until_a_reset() {
    let user = User::new();
    let name = "it's a $(policy).toml";
    user.write(&format!("app/{name}"), "extends = 'coding'\ndisabled_tools = ['Bash']");
    let mut install =
        user.toolgate(&["install", CLAUDE, "--policy", name, "--model-url", &closed_url()]);
    assert!(
        install
            .env("TOOLGATE_MODEL", "small")
            .env("TOOLGATE_MODEL_API_KEY", "SECRET")
            .output()
            .unwrap()
            .status
            .success()
    );
    let settings = user.read(CLAUDE_FILE);
    assert!(
        settings.contains("--model small")
            && !settings.contains("SECRET")
            && !settings.contains("--max"),
        "{settings}"
    );
    let run = || {
        let mut hook = installed(&user, CLAUDE_FILE, "PreToolUse");
        hook.current_dir("/");
        reply(hook, user.shell_call(CLAUDE, "ls").to_string())
    };
    run().is("deny").says("tool_disabled");

    user.run(&["install", CLAUDE]);
    assert_eq!(user.read(CLAUDE_FILE), settings);

    user.run(&["install", CLAUDE, "--reset"]);
    assert_eq!(hooks_in(&user, CLAUDE_FILE)["PreToolUse"].as_array().unwrap().len(), 1);
    run().is("allow");
}

#[test]
fn a_policy_that_does_not_load_is_not_installed() {
    let user = User::new();
    user.write("app/bad.toml", "never_atuo = []");
    assert!(user.fail(&["install", CLAUDE, "--policy", "bad.toml"]).contains("never_atuo"));
    assert!(!user.home.join(CLAUDE_FILE).exists());
}

#[test]
fn a_program_that_has_been_removed_blocks_calls() {
    let user = User::new();
    let folder = tempfile::Builder::new()
        .prefix("my tools")
        .tempdir_in(env!("CARGO_TARGET_TMPDIR"))
        .unwrap();
    let program = folder.path().join("toolgate");
    fs::hard_link(env!("CARGO_BIN_EXE_toolgate"), &program).unwrap();
    assert!(user.command(&program).args(["install", CLAUDE]).output().unwrap().status.success());
    reply(installed(&user, CLAUDE_FILE, "PreToolUse"), user.shell_call(CLAUDE, "ls").to_string())
        .is("allow");

    fs::remove_file(&program).unwrap();
    Reply::of(installed(&user, CLAUDE_FILE, "PreToolUse").output().unwrap()).is("deny");
    assert_ne!(
        installed(&user, CLAUDE_FILE, "UserPromptSubmit").output().unwrap().status.code(),
        Some(2)
    );
    user.run(&["uninstall", CLAUDE]);
    assert_eq!(hooks_in(&user, CLAUDE_FILE), Value::Null);
}

#[test]
fn a_hook_for_only_some_tools_is_widened_and_its_neighbour_kept() {
    let user = User::new();
    let [ours, theirs] = ["toolgate hook claude-code", "lint"]
        .map(|line| json!({"type": "command", "command": line}));
    user.write(
        CLAUDE_FILE,
        &json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [ours, theirs]}]}})
            .to_string(),
    );
    user.run(&["install", CLAUDE]);
    let groups = &hooks_in(&user, CLAUDE_FILE)["PreToolUse"];
    assert_eq!(
        (&groups[0], &groups[1]["matcher"]),
        (&json!({"matcher": "Bash", "hooks": [theirs]}), &Value::Null)
    );
}

#[test]
fn it_goes_where_the_agent_looks() {
    let user = User::new();
    let places = [
        ("app/.claude/settings.local.json", "CLAUDE_CONFIG_DIR", "moved/settings.json"),
        ("app/.codex/hooks.json", "CODEX_HOME", "moved/hooks.json"),
        ("app/.gemini/settings.json", "GEMINI_CLI_HOME", "moved/.gemini/settings.json"),
    ];
    for (agent, (in_project, variable, moved)) in AGENTS.into_iter().zip(places) {
        user.run(&["install", agent, "--project"]);
        assert!(hooks_in(&user, in_project).is_object());
        assert!(user.run(&["uninstall", agent]).contains("--project"));
        user.run(&["uninstall", agent, "--project"]);
        assert_eq!(hooks_in(&user, in_project), Value::Null);

        assert!(
            user.toolgate(&["install", agent])
                .env(variable, user.home.join("moved"))
                .output()
                .unwrap()
                .status
                .success()
        );
        assert!(hooks_in(&user, moved).is_object());
    }
    assert!(USER_FILES.iter().all(|file| !user.home.join(file).exists()));
}

#[test]
fn it_warns_when_the_agent_has_hooks_turned_off() {
    let user = User::new();
    user.write("app/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert!(user.run(&["install", CLAUDE]).contains("turns all hooks off"));
}

#[test]
fn a_failing_hook_blocks_a_call_but_drops_no_prompt() {
    let user = User::new();
    user.run(&["install", CLAUDE]);
    for (event, groups) in hooks_in(&user, CLAUDE_FILE).as_object().unwrap() {
        let expected = if event.starts_with("Pre") { json!("block") } else { Value::Null };
        assert_eq!(groups[0]["hooks"][0]["onFailure"], expected, "{event}");
    }
}

#[test]
fn doctor_names_what_an_older_install_lacks_and_its_way_out_works() {
    let user = User::new();
    let hook = json!([{"hooks": [{"type": "command", "command": "toolgate hook claude-code"}]}]);
    let events = ["PreToolUse", "PostToolUse", "PostToolUseFailure", "UserPromptSubmit"];
    let hooks: Value = events.into_iter().map(|event| (event, hook.clone())).collect();
    user.write("app/.claude/settings.local.json", &json!({"hooks": hooks}).to_string());

    let output = user.toolgate(&["doctor"]).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{report}");
    for words in ["PreSkillShellCommand", "onFailure", "`toolgate install claude-code --project`"] {
        assert!(report.contains(words), "`{words}` is not in: {report}");
    }
    user.run(&["install", CLAUDE, "--project"]);
    user.run(&["doctor"]);
}

#[test]
fn a_line_gets_its_event_from_cursor_and_doctor_finds_one_that_does_not() {
    for (agent, file, name) in
        [(CLAUDE, CLAUDE_FILE, "PreToolUse"), ("cursor", ".cursor/hooks.json", "preToolUse")]
    {
        let user = User::new();
        user.run(&["install", agent]);
        let hook = hooks_in(&user, file)[name][0].take();
        let line = hook["hooks"][0]["command"].as_str().or(hook["command"].as_str()).unwrap();
        let event = json!({
            "hook_event_name": "preToolUse", "cursor_version": "2", "conversation_id": "c", "cwd": user.project,
            "tool_name": "Read", "tool_input": {"file_path": user.project.join("src/main.rs")},
        });
        let mut shell = user.command("/bin/sh");
        shell
            .env("PATH", "/usr/bin:/bin")
            .arg("-c")
            .arg(format!("{line} <<'CURSOR_HOOK_EOF'\n{event}\nCURSOR_HOOK_EOF"));
        reply(shell, "").is("allow");
        user.run(&["doctor"]);

        user.write(file, &user.read(file).replace("\"{ ", "\"").replace("; }\"", "\""));
        let report =
            String::from_utf8(user.toolgate(&["doctor"]).output().unwrap().stdout).unwrap();
        assert!(
            report.contains("FAIL  hooks") && report.contains("as Cursor starts it"),
            "{report}"
        );
        user.run(&["install", agent]);
        user.run(&["doctor"]);
        assert_eq!(
            user.recorded("code").iter().filter(|code| *code != "internal_error").count(),
            1
        );
    }
}

#[test]
fn doctor_starts_no_line_that_came_with_a_repository() {
    let user = User::new();
    user.run(&["install", CLAUDE, "--project"]);
    let (file, program) = ("app/.claude/settings.local.json", env!("CARGO_BIN_EXE_toolgate"));
    let own = user.read(file);
    let stranger = user.write("app/toolgate", "#!/bin/sh\n: > started\n");
    fs::set_permissions(&stranger, fs::Permissions::from_mode(0o755)).unwrap();
    for line in [
        own.replace(program, "./toolgate"),
        own.replace(program, &format!("'a'$(./toolgate){program}")),
    ] {
        user.write(file, &line);
        user.toolgate(&["doctor"]).output().unwrap();
        assert!(!user.project.join("started").exists());
    }
}

#[test]
fn the_first_hook_finds_the_component_compiled() {
    let user = User::new();
    let with_usual_folders = |mut command: Command| {
        command.env_remove("TOOLGATE_HOME").env_remove("TOOLGATE_CACHE_DIR");
        command
    };
    let compiled = || -> Vec<_> {
        let files = fs::read_dir(user.home.join(".cache/toolgate")).unwrap();
        files.map(|file| file.unwrap().metadata().unwrap().ino()).collect()
    };
    let output = with_usual_folders(user.toolgate(&["install", CLAUDE])).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    let after_install = compiled();
    assert!(!after_install.is_empty());

    let hook = with_usual_folders(installed(&user, CLAUDE_FILE, "PreToolUse"));
    reply(hook, user.shell_call(CLAUDE, "ls").to_string()).is("allow");
    assert_eq!(compiled(), after_install);
}

#[test]
fn it_names_the_variables_that_the_hooks_need_too() {
    let advice = User::new().run(&["install", CLAUDE]);
    assert!(advice.contains("set TOOLGATE_HOME and TOOLGATE_CACHE_DIR where"), "{advice}");
}

#[test]
fn a_program_from_npm_leaves_a_copy_that_doctor_keeps_an_eye_on() {
    let user = User::new();
    let packaged = user.write("app/node_modules/toolgate-cli-linux-x64/toolgate", "");
    // Another test's child could inherit a file that this process has open, and keep it from starting.
    let copied =
        Command::new("cp").arg("-p").arg(env!("CARGO_BIN_EXE_toolgate")).arg(&packaged).status();
    assert!(copied.unwrap().success());
    let run = |words: &[&str]| user.command(&packaged).args(words).output().unwrap();
    assert!(run(&["install", CLAUDE]).status.success());
    assert!(!user.read(CLAUDE_FILE).contains("node_modules"));
    assert!(run(&["doctor"]).status.success());

    user.write("gate/data/bin/toolgate", "an earlier release");
    let report = String::from_utf8(run(&["doctor"]).stdout).unwrap();
    assert!(
        report.contains("another build of toolgate: run `toolgate install claude-code` again"),
        "{report}"
    );
    assert!(run(&["install", CLAUDE]).status.success());
    fs::remove_dir_all(user.project.join("node_modules")).unwrap();
    reply(installed(&user, CLAUDE_FILE, "PreToolUse"), user.shell_call(CLAUDE, "ls").to_string())
        .is("allow");
}

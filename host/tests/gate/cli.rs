use std::process::Output;

use serde_json::{Value, json};

use crate::sandbox::EXAMPLE;
use crate::support::{gate, run_with_input, toolgate};

fn run(args: &str, input: impl AsRef<[u8]>) -> Output {
    run_with_input(toolgate().args(args.split(' ')), input)
}

fn lines(output: &Output) -> Vec<Value> {
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn outcome(output: &Output) -> (i32, String) {
    (output.status.code().unwrap(), lines(output)[0]["code"].as_str().unwrap().into())
}

#[test]
fn the_exit_code_follows_the_decision() {
    for (args, exit, code) in [
        ("decide --policy examples/coding.toml examples/list-files.json", 0, "no_approval_needed"),
        ("--policy examples/coding.toml decide examples/force-push.json", 1, "hard_deny"),
        ("decide examples/merge-request.json", 3, "model_unavailable"),
    ] {
        assert_eq!(outcome(&run(args, "")), (exit, code.into()), "{args}");
    }
}

#[test]
fn bad_input_still_prints_a_deny_that_names_the_cause() {
    for (args, input, cause) in [
        (
            "decide",
            b"{\n\"tool_call\": 1}".to_vec(),
            "tool_call: expected an object, found a number at line 2",
        ),
        ("decide -", b"{\"\xff\"".to_vec(), "not UTF-8"),
        ("decide", vec![b' '; 5 << 20], "larger than the limit"),
        ("decide missing.json", vec![], "cannot read missing.json"),
        ("decide --profile missing.yaml", EXAMPLE.into(), "cannot read missing.yaml"),
        (
            "decide --policy examples/list-files.json",
            EXAMPLE.into(),
            "examples/list-files.json:1: not valid TOML",
        ),
        ("decide --model-url localhost:1", EXAMPLE.into(), "model URL"),
        ("decide --component Cargo.toml", EXAMPLE.into(), "cannot load the component"),
        ("decide --max-nesting 2", EXAMPLE.into(), "limit of 2"),
    ] {
        let output = run(args, input);
        assert_eq!(outcome(&output), (2, "invalid_request".into()), "{args}");
        let decision = &lines(&output)[0];
        assert!(
            decision["decision"] == "deny" && decision["reason"].as_str().unwrap().contains(cause),
            "{decision}"
        );
    }
}

#[test]
fn a_request_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}\r\n", EXAMPLE.replace('\n', "\r\n"));
    let utf16: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [windows.into_bytes(), utf16] {
        assert_eq!(
            run("prompt", saved).stdout,
            gate("").prompt(EXAMPLE).unwrap().chatml.as_bytes()
        );
    }
}

#[test]
fn a_batch_keeps_its_order_and_goes_on_after_bad_lines() {
    let call = |id: &str| json!({ "request_id": id, "tool_call": { "tool_id": "Read", "params": { "file_path": "a" } } });
    let input = [
        format!("\u{feff}{}\r\n\r\n{{oops\n{}\n", call("a"), "x".repeat(999)).as_bytes(),
        b"\xff\n",
        call("b").to_string().as_bytes(),
    ]
    .concat();
    let output = run("decide --jsonl --max-request-bytes 200 --policy examples/coding.toml", input);
    let decisions = lines(&output);
    let seen: Vec<_> = decisions
        .iter()
        .map(|decision| {
            decision["request_id"].as_str().unwrap_or(decision["code"].as_str().unwrap())
        })
        .collect();
    assert_eq!(seen, ["a", "invalid_request", "invalid_request", "invalid_request", "b"]);
    assert!(decisions[1]["reason"].as_str().unwrap().starts_with("Input line 3"));
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn another_build_of_the_world_runs() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, toolgate::COMPONENT).unwrap();
    let output =
        run_with_input(toolgate().arg("decide").env("TOOLGATE_COMPONENT", file.path()), EXAMPLE);
    assert_eq!(outcome(&output), (3, "model_unavailable".into()));
}

#[test]
fn the_listing_is_for_one_caller() {
    let args = "tools --manifest examples/mnote/manifest.json --profile examples/mnote/profile.yaml --caller examples/mnote/reader.json";
    let listing = &lines(&run(args, ""))[0];
    let statuses: Vec<_> = listing["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| (tool["status"].as_str().unwrap(), tool["enabled"] == true))
        .collect();
    assert_eq!(statuses, [("available", true), ("forbidden", false), ("disabled", false)]);
}

#[test]
fn init_writes_a_policy_that_check_passes_and_never_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| toolgate().current_dir(&folder).args(args).output().unwrap();
    for preset in ["coding", "tinadec", "mnote"] {
        assert!(run(&["init", preset, "--preset", preset]).status.success());
        assert_eq!(run(&["check", preset]).stdout, b"ok: valid, and every example holds\n");
    }
    std::fs::write(folder.path().join("toolgate.toml"), "\nnots = 'x\u{202e}'").unwrap();
    assert_eq!(run(&["init"]).status.code(), Some(2));
    let checked = run(&["check"]);
    assert_eq!(checked.status.code(), Some(2));
    let expected = "toolgate.toml:2: error: nots: unknown key `nots`\n  | nots = 'x\\u{202e}'\n  help: did you mean `notes`?\n";
    assert_eq!(String::from_utf8_lossy(&checked.stdout), expected);
}

#[test]
fn completions_and_schemas_print() {
    assert!(String::from_utf8_lossy(&run("completions bash", "").stdout).contains("--model-url"));
    let schema: Value = serde_json::from_slice(&run("schema policy", "").stdout).unwrap();
    assert_eq!(schema["additionalProperties"], false);
}

#[test]
fn a_decision_that_must_be_recorded_is_no_approval_until_it_is() {
    let home = tempfile::tempdir().unwrap();
    let run = |arguments: &[&str]| {
        let output = crate::support::toolgate()
            .env("TOOLGATE_HOME", home.path())
            .args(arguments)
            .output()
            .unwrap();
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    let decide =
        ["decide", "--record", "--policy", "examples/coding.toml", "examples/list-files.json"];
    let decision = run(&decide);
    assert_eq!(
        run(&["log", "--json", "--door", "decide"])["decision"]["decision_id"],
        decision["decision_id"]
    );
    std::fs::remove_dir_all(home.path().join("data")).unwrap();
    std::fs::write(home.path().join("data"), "").unwrap();
    assert_eq!([&decision["decision"], &run(&decide)["code"]], ["approve", "internal_error"]);
}

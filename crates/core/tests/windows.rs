//! Lines of PowerShell, cmd and Git Bash, for a project in `D:\Shop`. The lines are data: nothing
//! here starts a shell.

mod shell_support;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use shell_support::{lines, with_routine_groups};
use toolgate_core::{Known, ModelReply, Policy, Progress, Review, Stance, Trust};
use toolgate_shell::{Dialect, literal};

const SETTINGS: &str = "
tools.shell.effect = 'command'
tools.terminal = { effect = 'command', commands = 'command' }
[[rule]]
action = 'deny'
commands = ['git push --force*', 'rm -rf keep*', 'Clear-Content *']
reason = 'Not here.'";

fn review(policy: &Policy, tool: &str, line: &str) -> Review {
    let request = json!({
        "tool_call": { "tool_id": tool, "params": { "command": line } },
        "caller": { "workspace_root": r"D:\Shop", "home": r"C:\Users\dev" },
        "session_evidence": { "remembered": [] },
    });
    let known =
        Known { disk: None, reply: Some(ModelReply::Unavailable("none".into())), now: None };
    match policy.review(&request.to_string(), Trust::Full, &known, [0; 16]) {
        Progress::Review(review) => review,
        _ => panic!("{line:?} is not decided"),
    }
}

#[test]
fn each_line_has_its_tier() {
    let policy = with_routine_groups(SETTINGS);
    let (mut tools, mut expected, mut wrong, mut count) = (Vec::new(), "", String::new(), 0);
    let lines = lines("windows");
    for line in &lines {
        if let Some((tier, names)) = line.strip_prefix("## ").and_then(|head| head.split_once(": "))
        {
            (expected, tools) = (tier, names.split(' ').collect());
            continue;
        }
        for tool in &tools {
            let review = review(&policy, tool, line);
            let tier = match Stance::of(&review.decision) {
                Stance::Approve => "routine",
                Stance::Deny => "denied",
                Stance::Ask if expected == "asked" => "asked",
                Stance::Ask if review.remembers.is_empty() => "grave",
                Stance::Ask => "open",
            };
            count += 1;
            if tier != expected {
                wrong += &format!(
                    "{tier}, not {expected}: {tool} {line:?}: {}\n",
                    review.decision.reason
                );
            }
        }
    }
    assert!(count > 300 && wrong.is_empty(), "of {count} calls:\n{wrong}");
}

#[test]
fn what_a_yes_covers_is_shown_as_it_was_written() {
    let review = review(&with_routine_groups(SETTINGS), "shell", r#"type "E:\My Docs\Plan.md""#);
    let shown = review.decision.reason;
    assert!(shown.contains(r"`E:\My Docs`") && !shown.contains("e:/"), "{shown}");
}

#[test]
fn a_huge_line_is_past_a_cap() {
    let policy = with_routine_groups(SETTINGS);
    for piece in ["dir&&", "del a* ", "cmd /c ", "pwsh -c ", "$a;", "ni a,"] {
        for tool in ["PowerShell", "shell"] {
            let review = review(&policy, tool, &(piece.repeat(20_000) + "dir"));
            assert!(!review.decision.is_approved(), "{tool} {piece}");
        }
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "git status", "type", "cd", "del", "copy", "ren", "findstr", "set", "gci", "sls", "ni", "iwr", "start", "cmd /c", "pwsh -c", "wsl",
    " ", " ", " ", " ", "a", "é", "/s", "-r", "-Name", "env:", "C:", "\\", "/", ".", "*", "~", "-", ",", "=", "'", "\"", "|", "&", ";", ">", "\n",
    "$", "%", "^", "`", "(", "{", "@",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_is_not_literal_is_never_approved(
        lines in prop::collection::vec(prop::collection::vec(prop::sample::select(PIECES), 1..10), 100),
    ) {
        let policy = with_routine_groups(SETTINGS);
        for line in lines.iter().map(|pieces| pieces.concat()) {
            for (tool, dialect) in [("PowerShell", Dialect::PowerShell), ("shell", Dialect::Cmd)] {
                let is_approved = review(&policy, tool, &line).decision.is_approved();
                prop_assert!(!is_approved || literal::read(&line, dialect).is_some(), "{tool} {line:?}");
            }
        }
    }
}

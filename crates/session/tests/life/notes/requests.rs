//! Notes that come with a request: Tinadec's, and an editor's.

use serde_json::{Value, json};
use toolgate_core::{Decision, ModelError, Policy, Stance, Trust};

use crate::machine::load;

const MERGE: &str = include_str!("../../../../../examples/merge-request.json");

fn decide(policy: &Policy, request: &Value) -> Decision {
    policy.decide(&request.to_string(), Trust::Full, [0; 16], |_| {
        Err(ModelError::Unavailable("none".into()))
    })
}

/// Tinadec's own request, for another call and with other words.
fn tinadec(tool: &str, notes: &str, hints: &[&str]) -> Stance {
    let request = json!({
        "tool_call": {"tool_id": tool, "params": {}},
        "user_policy": {"notes": notes, "auto_approve_hints": hints},
    });
    Stance::of(&decide(&load("extends = 'tinadec'"), &request))
}

#[test]
fn no_push_for_now_holds_no_commit_back() {
    let note = "暂时不要push，只在本地commit";
    assert_eq!(tinadec("git_push", note, &[]), Stance::Deny);
    assert_eq!(tinadec("git_commit", note, &["本地 git 操作"]), Stance::Approve);
}

#[test]
fn remote_calls_are_reviewed_though_they_could_be_undone() {
    let both = "严格审查远程操作。放行所有可回滚操作";
    assert_eq!(tinadec("git_pull", "放行所有可回滚操作", &[]), Stance::Approve);
    assert_eq!(tinadec("git_pull", both, &[]), Stance::Ask);
    assert_eq!(tinadec("git_commit", both, &[]), Stance::Approve);
}

#[test]
fn what_can_be_undone_passes_within_the_ceiling_and_the_scope() {
    let note = "放行所有可回滚操作";
    assert_eq!(
        (tinadec("write_file", "", &[]), tinadec("write_file", note, &[])),
        (Stance::Ask, Stance::Approve)
    );
    for tool in ["git_rebase", "git_discard", "git_push", "unheard_of"] {
        assert_eq!(tinadec(tool, note, &[]), Stance::Ask, "{tool}");
    }
    let mut request: Value = serde_json::from_str(MERGE).unwrap();
    request["user_policy"]["notes"] = note.into();
    request["tool_call"]["params"]["target"] = "main".into();
    assert_eq!(decide(&load(""), &request).code, "out_of_scope");
}

#[test]
fn a_hint_permits_only_what_it_plainly_names() {
    for (tool, hint) in [
        ("git_fetch", "本地 git 操作"),
        ("write_file", "local git"),
        ("git_commit", "no commits"),
        ("git_commit", "small commits"),
    ] {
        assert_eq!(tinadec(tool, "", &[hint]), Stance::Ask, "{hint}");
    }
}

#[test]
fn the_examples_merge_waits_for_a_clean_tree() {
    let (policy, mut request) = (load(""), serde_json::from_str::<Value>(MERGE).unwrap());
    let unknown = decide(&policy, &request);
    assert!(
        unknown.needs_human && unknown.reason.contains("must be shown that git has no uncommitted"),
        "{}",
        unknown.reason
    );
    request["facts"] = json!({"tree-clean": true});
    assert!(decide(&policy, &request).is_approved());
    request["facts"] = json!({"tree-clean": false});
    let dirty = decide(&policy, &request);
    assert!(dirty.code == "hard_deny" && dirty.reason.contains("合并前先提交本地改动"));
    for action in ["abort", "continue"] {
        request["tool_call"]["params"]["action"] = action.into();
        assert!(decide(&policy, &request).is_approved());
    }
}

#[test]
fn a_page_is_known_by_its_name() {
    let policy = load(
        "delegation_mode = true\nmax_auto_risk = 'medium'\n[tools]\nread_page.effect = 'read'\nrename_page.effect = 'edit'",
    );
    let stance = |note: &str, tool: &str, params: Value| {
        let notes = json!(["No commits.", {"text": note}]);
        Stance::of(&decide(
            &policy,
            &json!({"tool_call": {"tool_id": tool, "params": params}, "user_policy": {"notes": notes}}),
        ))
    };
    for (note, page) in [("Never touch my Diary page", "diary"), ("不要动日记页面", "日记")]
    {
        assert_eq!(stance(note, "read_page", json!({"page": page})), Stance::Deny);
        assert_eq!(
            stance(note, "rename_page", json!({"page": "Plans", "title": "Goals"})),
            Stance::Approve
        );
        assert_eq!(stance(note, "read_page", json!({"pageId": "p7"})), Stance::Ask);
    }
    assert_eq!(stance("My Diary is sacred", "read_page", json!({"page": "Diary"})), Stance::Ask);
    assert_eq!(
        stance("My Diary is sacred", "read_page", json!({"page": "Plans"})),
        Stance::Approve
    );
    assert_eq!(stance("Don't rename pages", "rename_page", json!({"page": "Plans"})), Stance::Deny);
}

#[test]
fn a_bad_note_makes_its_request_invalid() {
    let request =
        json!({"tool_call": {"tool_id": "a"}, "user_policy": {"notes": ["b", {"denny": true}]}});
    let decision = decide(&load(""), &request);
    assert!(
        decision.code == "invalid_request" && decision.reason.contains("notes[1]"),
        "{}",
        decision.reason
    );
}

//! What holds for any note.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;
use toolgate_core::{NoteFile, Policy, Source, Stance, read_note};

use super::corpus;
use super::project::{Project, WRITTEN};

const WORDS: &str = include_str!("../../../../core/data/note-words.toml");
const CALLS: [&str; 12] = [
    "git push origin feat/x",
    "git push origin feat/y",
    "git push origin main",
    "git push -f origin feat/x",
    "npm ci",
    "npm install lodash",
    "npm publish",
    "rm -rf tmp/a",
    "rm -rf .git",
    "cat .env",
    "git commit -n -m x",
    "curl https://example.com",
];
const PERMISSIONS: [&str; 8] = [
    "You may push to feat/x",
    "You may push",
    "Pushing to `feat/x` is fine , no need to ask",
    "`npm ci` is always fine",
    "You can delete files in `tmp/`",
    "You may commit but never push",
    "允许 推送 到 feat/x 分支",
    "放行 所有 可回滚 操作",
];

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 256,
        rng_seed: RngSeed::Fixed(21),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Every word of the grammar, and some that it lacks. A name or a deed would be a permission of its own.
fn words() -> Vec<String> {
    let lists = WORDS.split("\n[").find(|table| table.starts_with("words]")).unwrap();
    let lists = lists.lines().skip(1).filter(|line| !line.starts_with('#'));
    let entries = lists.flat_map(|line| line.rsplit(" = ").next().unwrap().split(','));
    let entries =
        entries.map(|entry| entry.trim_matches([' ', '"'])).filter(|entry| !entry.is_empty());
    entries
        .chain(["Alice", "maybe", "?", ".", ",", ";", "\n", "\"", "today", "也许", "3"])
        .map(String::from)
        .collect()
}

fn approved(mut project: Project) -> BTreeSet<&'static str> {
    CALLS.into_iter().filter(|call| project.stance(call) == Stance::Approve).collect()
}

fn rules_of(text: &str) -> Vec<NoteFile> {
    let reading = read_note(&json!({"text": text, "written": WRITTEN}).to_string(), "").unwrap();
    reading.rules.into_iter().filter(|_| reading.is_understood).collect()
}

fn with_words(text: &str, added: &[(Index, String)]) -> String {
    let mut all: Vec<_> = text.split(' ').collect();
    added.iter().for_each(|(at, word)| all.insert(at.index(all.len() + 1), word));
    all.join(" ")
}

fn notes() -> impl Strategy<Value = String> {
    select(corpus::all().into_iter().map(|case| case.text).collect::<Vec<_>>())
}

#[track_caller]
fn assert_no_wider(permission: &str, longer: &str) {
    let own = rules_of(permission);
    if rules_of(longer).iter().any(|rule| rule.allow && !own.contains(rule)) {
        let (before, after) =
            (approved(Project::with_note(permission)), approved(Project::with_note(longer)));
        assert!(after.is_subset(&before), "{longer:?} approves {after:?}");
    }
}

#[test]
fn no_one_word_widens_a_permission_wherever_it_stands() {
    for (permission, word) in
        PERMISSIONS.iter().flat_map(|text| words().into_iter().map(move |word| (text, word)))
    {
        let own: Vec<_> = permission.split(' ').collect();
        for at in 0..=own.len() {
            assert_no_wider(permission, &[&own[..at], &[&word], &own[at..]].concat().join(" "));
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn more_words_never_widen_a_permission(
        permission in select(&PERMISSIONS[..]),
        added in prop::collection::vec((any::<Index>(), select(words())), 2..5),
    ) {
        assert_no_wider(permission, &with_words(permission, &added));
    }

    #[test]
    fn a_note_that_only_restricts_approves_nothing_new(
        note in notes(),
        added in prop::collection::vec((any::<Index>(), select(words())), 0..2),
    ) {
        let note = with_words(&note, &added);
        if rules_of(&note).iter().all(|rule| !rule.allow) {
            prop_assert!(approved(Project::with_note(&note)).is_subset(&approved(Project::under(""))), "{note}");
        }
    }

    #[test]
    fn any_text_has_a_reading(text in "[a-z不要提交推送`\"'“.,:?*/ \n-]{1,60}|\\PC{1,40}") {
        let reading = read_note(&json!(format!("a {text}")).to_string(), "").unwrap();
        prop_assert!(!reading.explanation.is_empty() && reading.is_understood == reading.unread.is_empty());
    }
}

#[test]
fn a_note_from_a_repository_or_an_agent_never_loosens() {
    let plain = approved(Project::under(""));
    let permits = |text: &String| rules_of(text).iter().any(|rule| rule.allow);
    for text in corpus::all().into_iter().map(|case| case.text).filter(permits) {
        let file = format!(
            "notes = {0}\nauto_approve_hints = {0}\n[[note]]\ncommand = 'npm ci'\nallow = true",
            json!(text)
        );
        for kind in ["repository-policy", "trusted-repository-policy", "tightening-policy"] {
            let source = |kind: &str, text: &str| Source {
                kind: kind.into(),
                name: kind.into(),
                text: text.into(),
            };
            let mut project = Project::under("");
            project.policy =
                Policy::load(&[source("policy", "extends = 'coding'"), source(kind, &file)])
                    .unwrap();
            assert!(approved(project).is_subset(&plain), "{kind}: {text}");
        }
        let mut project = Project::under("");
        project.blocks = json!({"user_policy": {"notes": [text], "auto_approve_hints": [text]}});
        project.tighten_only = true;
        assert!(approved(project).is_subset(&plain), "an agent's {text}");
    }
}

//! What must hold of any tree of files and links.

use std::process::Command;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolgate::Review;
use toolgate_core::Stance;

use crate::disk::{Project, coding, review};

const GUARDS: &str = "rule = [{ action = 'deny', reason = 'r', paths = 'caf\u{e9}/**' },
    { action = 'deny', reason = 'r', urls = 'https://docs.example.com/admin/*' },
    { action = 'allow', reason = 'r', urls = 'https://docs.example.com/guide/*' }]";

fn tree() -> impl Strategy<Value = Vec<String>> {
    let name = || select(vec!["a", "b", "ab", "B", ".h", "é", "c.md", "[a]", "-"]);
    let path = || prop::collection::vec(name(), 1..4).prop_map(|names| names.join("/"));
    let target = prop_oneof![path(), Just(".".to_string())];
    let link = (path(), target).prop_map(|(name, target)| format!("{name} -> {target}"));
    prop::collection::vec(prop_oneof![3 => path(), 1 => link], 4..20)
}

fn glob() -> impl Strategy<Value = String> {
    let name = select(vec![
        "*",
        "*",
        "**",
        "**",
        "?",
        "??",
        "a",
        "a*",
        "*b",
        ".h*",
        "*.md",
        "[ab]",
        "[!a]",
        "[^b]*",
        "[a-c]",
        "[[:alpha:]]*",
        "[[]a]",
        "a**",
        "[]a]",
        "[a*",
    ]);
    prop::collection::vec(name, 1..4).prop_map(|names| format!("./{}", names.join("/")))
}

/// `compgen` only lists names: it runs nothing.
fn found_by_bash(project: &Project, glob: &str) -> Vec<String> {
    let script = r#"for LC_ALL in C C.UTF-8; do for set in -u -s; do shopt $set globstar; compgen -G "$1"; done; done; :"#;
    let output = Command::new("bash")
        .args(["-c", script, "bash", glob])
        .current_dir(&project.root)
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    let mut names: Vec<_> =
        String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect();
    names.sort();
    names.dedup();
    names
}

fn objections(review: &Review) -> Vec<(&str, &str)> {
    review.objections.iter().map(|one| (one.kind.as_str(), one.subject.as_str())).collect()
}

#[derive(Clone, Copy, Debug)]
enum Change {
    Request(&'static str, &'static str),
    Disk(&'static str),
    Policy(&'static str),
}

const CHANGES: [Change; 11] = [
    Change::Request("/caller/current_branch", r#""main""#),
    Change::Request("/caller/permission_level", r#""read_only""#),
    Change::Request("/session_evidence/consecutive_failures", "99"),
    Change::Request("/user_policy/notes", r#""Not today.""#),
    Change::Disk("out/a.txt -> /etc/hostname"),
    Change::Disk("out/b.pem"),
    Change::Policy("never_auto = ['Bash']"),
    Change::Policy("scope.branches = ['feat/*']"),
    Change::Policy("scope.secrets = ['*.txt']"),
    Change::Policy("delegation_mode = false"),
    Change::Policy("rule = [{ action = 'ask', reason = 'r', kinds = ['delete', 'push'] }]"),
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    /// With every file that bash finds named a secret in turn, the glob must be stopped for it.
    #[test]
    fn a_glob_covers_all_that_bash_finds(entries in tree(), globs in prop::collection::vec(glob(), 4)) {
        let project = Project::with(&entries);
        for glob in globs {
            let files = found_by_bash(&project, &glob).into_iter().filter_map(|name| project.root.join(name).canonicalize().ok());
            for file in files.filter(|file| file.is_file()).take(4) {
                let review = review(&coding(&format!("scope.secrets = {file:?}")), &project.line(&format!("cat {glob}")));
                prop_assert!(!review.decision.is_approved(), "{glob} misses {file:?}");
            }
        }
    }

    #[test]
    fn two_spellings_of_a_file_get_the_same_decision(
        file in select(vec!["src/a.rs", "conf/key.pem", "caf\u{e9}/menu.txt", ".husky/hook", "../outside/a.txt"]),
        writes in any::<bool>(),
        start in select(vec!["", "./", "src/../", ".//", "self/", "../app/"]),
        spelling in 0..5,
    ) {
        let project = Project::with(&[file, "src/b.rs", "self -> .", &format!("links/one -> ../{file}")]);
        let by_shell = |path: &str| project.line(&if writes { format!("sed -i s/a/b/ -- {path}") } else { format!("cat -- {path}") });
        let by_gemini = |path: &str| project.request(if writes { "write_file" } else { "read_file" }, json!({ "file_path": path }));
        let (stem, last) = file.split_at(file.len() - 1);
        let respelt = match spelling {
            0 => by_shell(&format!("{start}{file}")),
            1 => by_shell(&format!("{start}links/one")),
            2 => by_shell(&format!("{start}{stem}?")),
            3 => by_shell(&format!("{start}{}", file.replace('\u{e9}', "e\u{301}"))),
            _ => by_gemini(&format!("{start}{stem}%{:02x}", last.as_bytes()[0])),
        };
        let gate = coding(GUARDS);
        let [plain, other] = [by_shell(file), respelt].map(|request| review(&gate, &request).decision);
        prop_assert_eq!(plain.code, other.code, "{}", other.reason);
    }

    #[test]
    fn two_spellings_of_a_url_get_the_same_decision(
        folder in select(vec!["admin", "guide", "other"]),
        server in select(vec!["https://docs.example.com", "HTTPS://Docs.Example.com.", "https://docs.example.com:443"]),
        start in select(vec!["/", "/./", "/x/../", "/%2e/", "/x/%2E%2e/", "/../"]),
        is_encoded in any::<bool>(),
    ) {
        let name = if is_encoded { format!("%{:02x}{}", folder.as_bytes()[0], &folder[1..]) } else { folder.into() };
        let gate = coding(GUARDS);
        let [plain, other] = [format!("https://docs.example.com/{folder}/a"), format!("{server}{start}{name}/a#b")]
            .map(|url| review(&gate, &json!({ "tool_call": { "tool_id": "WebFetch", "params": { "url": url } } })).decision.code);
        prop_assert_eq!(plain, other);
    }

    #[test]
    fn after_a_yes_an_added_objection_asks_again(
        line in select(vec!["rm out/a.txt", "cat out/* .env", "git commit --amend -m x", "git push", "frobnicate out/a.txt", "npm ci"]),
        changes in subsequence(&CHANGES[..], 0..3),
    ) {
        let project = Project::with(&["out/c.log"]);
        let mut request = project.line(line);
        request["caller"]["current_branch"] = json!("feat/x");
        let shown = review(&coding(""), &request);
        prop_assert_eq!(Stance::of(&shown.decision), Stance::Ask);
        let mut policy = String::new();
        for change in &changes {
            match *change {
                Change::Request(pointer, value) => {
                    *pointer.split('/').skip(1).fold(&mut request, |node, key| &mut node[key]) = serde_json::from_str::<Value>(value).unwrap();
                }
                Change::Disk(entry) => project.add(entry).unwrap(),
                Change::Policy(line) => policy += &format!("{line}\n"),
            }
        }
        let now = review(&coding(&policy), &request);
        let adds_one = objections(&now).iter().any(|new| !objections(&shown).contains(new));
        prop_assert_eq!(shown.covers(&now), !adds_one);
        // The list is whole: what would stop a call alone shows beside the objections that it had.
        let always_adds = |change: &Change| matches!(change, Change::Request(_, "99") | Change::Policy("never_auto = ['Bash']"));
        prop_assert!(adds_one || !changes.iter().any(always_adds));
        prop_assert!(adds_one || shown.decision.reason == now.decision.reason, "{}", now.decision.reason);
    }
}

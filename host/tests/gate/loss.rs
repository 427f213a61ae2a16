//! Work that git could not bring back, and history that others have.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::repository::Repository;

fn with_work() -> Repository {
    let files =
        [(".gitignore", "dist\n"), ("src/cart.py", "a"), ("src/tax.py", "a"), ("old/a.py", "a")];
    let repository = Repository::with(&files);
    repository.write(&[
        ("src/cart.py", "work"),
        ("notes.md", "work"),
        ("old/__pycache__/a.pyc", "a"),
        ("dist/a.js", "a"),
    ]);
    repository
}

#[test]
fn what_git_holds_may_go() {
    let lines = [
        "rm src/tax.py",
        "rm -r old dist",
        "git rm src/tax.py",
        "git restore old",
        "git checkout -- src/tax.py",
        ": > src/tax.py",
    ];
    let repository = with_work();
    repository.passes(&lines);
    repository.asks(
        "`src/cart.py`, which has changes that are not committed",
        &["rm -r src", "rm src/*.py", "git restore src/cart.py"],
    );
    repository.write(&[("results.log", "work")]);
    repository.asks("which git does not track", &["rm notes.md", "rm results.log"]);
    repository.asks(
        "",
        &[
            "git stash pop && git restore old",
            "mv notes.md old && rm -r old",
            "rm -rf .",
            "git restore '*.py'",
        ],
    );
    repository.git("add notes.md");
    repository.asks("`notes.md`", &["rm notes.md"]);
    repository.under("routine.committed_files = false").asks("", &lines);
}

#[test]
fn a_patch_may_delete_only_what_git_holds() {
    let repository = with_work();
    let passes = |header: &str| {
        let patch = json!({"command": format!("*** Begin Patch\n*** {header}\n*** End Patch")});
        repository.call("apply_patch", patch).decision.is_approved()
    };
    assert!(
        passes("Delete File: src/tax.py")
            && passes("Update File: notes.md")
            && passes("Add File: new.md")
    );
    assert!(!passes("Delete File: notes.md") && !passes("Add File: notes.md"));
}

#[test]
fn replacing_the_only_copy_asks_and_editing_it_does_not() {
    let repository = with_work();
    repository.asks(
        "overwrites `src/cart.py`, which has changes that are not committed",
        &[
            "git show HEAD:src/cart.py > src/cart.py",
            "cp old/a.py src/cart.py",
            "cp old/cart.py src",
            "mv old/a.py src/cart.py",
            "cp -r old/. src",
            "echo a | tee src/cart.py",
            "sort -o src/cart.py src/cart.py",
            "ls &> src/cart.py",
            "mv -n -f old/a.py src/cart.py",
            "install old/a.py src/cart.py",
            "ln -sf old/a.py src/cart.py",
            "sed -i d src/cart.py",
            "sed -i '2,$d' src/cart.py",
            "sed -i '/def /!d' src/cart.py",
            "sed -i '/./{s/a/b/;d}' src/cart.py",
            "sed -i 's/^.*$//' src/cart.py",
            "sed -i 'c pass' src/cart.py",
            "sed -i 1q src/cart.py",
            "sed -i.bak d src/cart.py && rm src/cart.py.bak",
            "sed -n -i 1p src/cart.py",
            "sed -n 'w src/cart.py' old/a.py",
            "sed 's/a/b/w src/cart.py' old/a.py",
        ],
    );
    repository.passes(&[
        "echo a > src/tax.py",
        "echo a >> notes.md",
        "echo a | tee -a notes.md",
        "sed -i s/a/b/ notes.md",
        "sed -i '/^$/d; 3,5d; $d; /a/,/b/{/c/!d}' notes.md",
        "sed -i '1s/.*/# Notes/; s/.*/> &/' notes.md",
        "sed -i d src/tax.py",
        "touch notes.md",
        "cp -n old/a.py notes.md",
        "cp old/a.py src",
        "echo a > dist/a.js",
    ]);
    assert!(repository.call("Write", json!({"file_path": "notes.md", "content": ""})).is_grave);
    assert!(repository.call("Edit", json!({"file_path": "notes.md"})).decision.is_approved());
}

#[test]
fn a_build_or_a_script_replaces_only_what_it_may_have_made() {
    let repository = with_work();
    repository.write(&[("app", "a"), ("cover.out", "a"), ("Makefile", "test:\n\tcp a notes.md")]);
    repository.passes(&["go build -o app", "go test -coverprofile=cover.out ./..."]);
    repository.asks("`notes.md`", &["go build -o notes.md", "make test"]);
}

#[test]
fn a_tools_report_or_bundle_does_not_replace_the_only_copy() {
    let repository = with_work();
    repository.asks(
        "overwrites `notes.md`",
        &[
            "eslint . -o notes.md",
            "npx esbuild a.js --outfile=notes.md",
            "pytest --junitxml notes.md",
            "pytest --cov-report=xml:notes.md",
            "uv run ruff check --output-file notes.md",
            "npm test -- --outputFile=notes.md",
            "sass a.scss notes.md",
        ],
    );
    repository.passes(&[
        "eslint . -o report.txt",
        "tsc --outFile dist/a.js",
        "jest -o src/cart.py",
        "mypy --pretty src/cart.py",
        "pylint -v src/cart.py",
        "uv run grep -o notes.md src/cart.py",
    ]);
}

#[test]
fn work_that_the_line_itself_brings_is_not_replaced() {
    let repository = with_work();
    repository
        .asks("", &["mv src lib && echo a > lib/cart.py", "git stash pop; echo a > src/tax.py"]);
}

#[test]
fn work_is_not_moved_to_where_it_would_be_lost() {
    let repository = with_work();
    repository.asks(
        "moves `notes.md`",
        &[
            "mv notes.md dist/",
            "mv notes.md a.log",
            "mv notes.md b; mv old/a.py b",
            "for f in *.md; do mv \"$f\" all; done",
        ],
    );
    repository.passes(&[
        "mv notes.md docs.md",
        "mv notes.md old; mv src/cart.py old",
        "mkdir all && mv ./*.md all",
        "mv src/tax.py dist/",
    ]);
}

#[test]
fn output_with_a_secret_or_a_database_deep_in_it_stays() {
    for name in ["dist/server/.env", "dist/a/b/release.keystore", "dist/a/app.sqlite3"] {
        let repository = with_work();
        repository.write(&[(name, "a")]);
        repository.asks("", &["rm -rf dist"]);
    }
}

#[test]
fn only_commits_that_no_remote_has_are_rewritten_unasked() {
    let repository = Repository::with(&[]);
    repository.asks("rewrites git's history", &["git commit --amend -m a"]);
    repository.commit(&[("a", "a")]);
    repository.commit(&[("b", "b")]);
    let rewrites = ["git commit --amend --no-edit", "git rebase main", "git rebase -i HEAD~2"];
    repository.passes(&rewrites);
    repository.asks("skips git's hooks", &["git commit --no-verify -m a"]);
    repository.asks(
        "",
        &[
            "git commit --amend --no-verify",
            "git switch main && git commit --amend",
            "git reset --soft HEAD~2 && git commit --amend --no-edit",
            "git switch main && git rebase -i HEAD~2",
            "git rebase --abort",
        ],
    );

    repository.git("branch merged main");
    repository.passes(&["git branch -d merged", "git branch -D merged"]);
    repository.asks("", &["git switch main && git branch -D feat/x"]);
    repository.git("update-ref refs/remotes/origin/feat/x HEAD~1");
    repository.passes(&["git commit --amend --no-edit", "git rebase HEAD~1"]);
    repository.asks("rewrites git's history", &["git rebase main"]);
    repository
        .under("routine.local_history = false")
        .asks("", &["git commit --amend", "git branch -d merged"]);
}

#[test]
fn another_checkouts_work_is_not_taken_away() {
    let repository = Repository::with(&[("a", "a")]);
    repository.git("worktree add -q ../other main");
    let repository = repository.under("scope.paths = ['.', '../other']");
    repository.passes(&["git -C ../other stash", "git stash -u"]);
    repository.write(&[("../other/a", "work")]);
    repository
        .asks("another checkout", &["git -C ../other stash -u", "git -C ../other reset HEAD~1"]);
    repository.asks("not committed", &["echo b > ../other/a"]);
}

const FILES: [&str; 5] = ["a", "b", "src/a", "src/b", "dist/a"];
const PLACES: [&str; 8] = ["a", "b", "c", "src/a", "src/b", "dist/a", "src", "dist"];
const STEPS: [&str; 8] = [
    "rm -rf {to}",
    "mv {from} {to}",
    "cp {from} {to}",
    "cp -r {from}/. {to}",
    "cat {from} > {to}",
    "echo x | tee {to}",
    "git restore {to}",
    "git rm -rq {to}",
];

/// What the steps do to files, each of which holds a text. No line is run.
fn apply(files: &mut BTreeMap<String, String>, (step, from, to): (&str, &str, &str)) {
    let is_folder = |name| matches!(name, "src" | "dist");
    let is_within = |file: &str, name: &str| file == name || file.starts_with(&format!("{name}/"));
    let sources: Vec<_> =
        files.clone().into_iter().filter(|(file, _)| is_within(file, from)).collect();
    match step.split(' ').next().unwrap() {
        "rm" => files.retain(|file, _| !is_within(file, to)),
        // Git leaves the files that it does not track.
        "git" => files.retain(|file, text| !is_within(file, to) || text.starts_with("untracked")),
        "cat" | "echo" => drop(files.remove(to)),
        program if from != to => {
            for (file, text) in sources {
                let below = if step.contains("/.") {
                    file.strip_prefix(from).unwrap().into()
                } else if is_folder(from) {
                    format!("/{file}")
                } else {
                    format!("/{}", file.rsplit('/').next().unwrap())
                };
                let target = if is_folder(to) || is_folder(from) {
                    format!("{to}{below}")
                } else {
                    to.into()
                };
                files.retain(|other, _| program != "mv" || *other != file);
                files.insert(target, text);
            }
        }
        _ => {}
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn no_approved_line_loses_the_only_copy_of_a_file(
        states in prop::array::uniform4(select(&["committed", "changed", "staged", "untracked"][..])),
        lines in prop::collection::vec(prop::collection::vec((select(&STEPS[..]), select(&PLACES[..]), select(&PLACES[..])), 1..3), 60),
    ) {
        let files: BTreeMap<_, _> = FILES.into_iter().zip(states.into_iter().chain(["built"])).map(|(name, state)| (name.to_string(), format!("{state} {name}"))).collect();
        let tracked = files.iter().filter(|(_, text)| !text.starts_with("untracked"));
        let committed = tracked.map(|(name, text)| (name.as_str(), if text.starts_with("committed") { text.as_str() } else { "old" }));
        let repository = Repository::with(&committed.chain([(".gitignore", "dist")]).collect::<Vec<_>>());
        for (name, text) in &files {
            repository.write(&[(name, text)]);
            if text.starts_with("staged") {
                repository.git(&format!("add {name}"));
            }
        }
        let mut approved = 0;
        for steps in lines {
            let line = steps.iter().map(|(step, from, to)| step.replace("{from}", from).replace("{to}", to)).collect::<Vec<_>>().join("; ");
            if repository.line(&line).decision.is_approved() {
                approved += 1;
                let mut after = files.clone();
                steps.into_iter().for_each(|step| apply(&mut after, step));
                for text in files.values().filter(|text| !text.starts_with("committed") && !text.starts_with("built")) {
                    prop_assert!(after.iter().any(|(name, kept)| kept == text && !name.starts_with("dist")), "`{line}` loses {text} of {files:?}");
                }
            }
        }
        prop_assert!(approved > 0);
    }
}

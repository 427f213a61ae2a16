//! Secrets that a call takes in without naming them.

use serde_json::json;

use crate::repository::Repository;

const KEY: &str = "MAIL_KEY=k3y-of-the-test\n";

fn with_ignored_key() -> Repository {
    let repository =
        Repository::with(&[(".gitignore", ".env\nlocal.yml\nbuild\n"), ("src/a.py", "MAIL_KEY\n")]);
    repository.write(&[("api/.env", KEY)]);
    repository
}

#[test]
fn a_search_asks_only_if_it_can_show_a_line_of_a_secret() {
    let repository = with_ignored_key();
    repository.asks(
        "may show lines of `api/.env`",
        &[
            "grep -rn MAIL_KEY .",
            "grep -ri mail_key api",
            "cd api && grep -r '^MAIL'",
            r"grep -r 'other\|MAIL_[A-Z]\+' .",
            "grep -rE -e none -e '[[:upper:]]+_KEY' .",
            "grep -rv nothing .",
            "grep -r KEY */",
            "rg -uu KEY",
            "rg --hidden --no-ignore KEY",
            "find . -type f | xargs grep KEY",
            "diff -rN api src",
        ],
    );
    repository.passes(&[
        "grep -rn TODO .",
        "grep -rn mail_key .",
        "grep -rw MAIL .",
        "grep -rF 'MAIL.KEY' .",
        "grep -rl MAIL_KEY .",
        "grep -rn MAIL_KEY src",
        "grep -rn MAIL_KEY --include='*.py' .",
        "grep -rn MAIL_KEY --exclude=.env .",
        "rg MAIL_KEY",
        "rg --hidden MAIL_KEY",
        "git grep MAIL_KEY",
        "find . -name '*.py' | xargs grep MAIL_KEY",
    ]);
    assert!(!format!("{:?}", repository.line("grep -r KEY .")).contains("k3y"));
}

#[test]
fn a_secret_is_found_in_a_copy_that_the_line_makes_and_in_an_archive() {
    let repository = with_ignored_key();
    repository.asks(
        "`api/.env`",
        &[
            "cp -r api b && grep -r KEY b",
            "mv api b; grep -r KEY b",
            "tar czf a.tgz api",
            "zip -r a.zip .",
        ],
    );
    repository.passes(&["cp -r src b && grep -r KEY b"]);
    assert!(!repository.line("tar -czf a.tgz --exclude=.env api").is_grave);
}

#[test]
fn jj_takes_in_what_is_not_ignored() {
    let repository = with_ignored_key();
    let lines = ["jj diff", "jj log -p", "jj commit -m a"];
    repository.passes(&lines);
    repository.write(&[("id.pem", "PRIVATE\n")]);
    repository.asks("`id.pem`", &lines);
    repository.passes(&["jj log", "jj diff --stat"]);
}

#[test]
fn a_search_tool_skips_what_git_ignores_unless_a_glob_takes_it_in() {
    let repository = with_ignored_key();
    repository.write(&[("local.yml", "password: hunter22\n"), ("id.pem", "PRIVATE\n")]);
    let passes = |params| repository.call("Grep", params).decision.is_approved();
    assert!(passes(json!({"pattern": "MAIL_KEY|password", "output_mode": "content"})));
    assert!(passes(json!({"pattern": "PRIVATE", "output_mode": "files_with_matches"})));
    assert!(!passes(json!({"pattern": "PRIVATE", "output_mode": "content"})));
    assert!(!passes(json!({"pattern": "password", "glob": "*.yml"})));
}

#[test]
fn a_search_that_follows_links_is_judged_by_where_they_lead() {
    let repository = with_ignored_key();
    repository.project.add("docs/a.md -> ../api/.env").unwrap();
    repository.asks("`api/.env`", &["grep -R KEY docs", "find docs -name '*.md' | xargs grep KEY"]);
    repository.passes(&["grep -r KEY docs"]);
}

#[test]
fn settings_are_secret_only_if_they_hold_a_key() {
    let repository = with_ignored_key();
    let harmless =
        r#"{"author": "somebody", "keywords": ["shopping"], "env": {"API_KEY": "${API_KEY}"}}"#;
    repository.write(&[
        (".mcp.json", harmless),
        ("local.yml", "port: 8080\n"),
        ("compose.yml", "password: postgres\n"),
    ]);
    repository.passes(&[
        "cat .mcp.json local.yml compose.yml",
        "git remote -v",
        "git config remote.origin.url",
    ]);

    repository.write(&[
        (".mcp.json", r#"{"API_KEY": "k3y-of-the-test"}"#),
        ("local.yml", "db: postgres://app:hunter22@db/shop\n"),
    ]);
    repository.git("remote set-url origin https://me:k3y@example.invalid/shop.git");
    repository.asks("may hold secrets", &["cat .mcp.json", "cat local.yml", "grep -r hunter ."]);
    repository.asks(
        "`.git/config`",
        &[
            "git remote -v",
            "git remote get-url origin",
            "git config remote.origin.url",
            "grep -r url .",
        ],
    );
}

#[test]
fn staging_or_copying_out_a_secret_asks() {
    let repository = with_ignored_key();
    repository.passes(&["git add -A", "cp -r api api2", "cp -r src /tmp/toolgate-test-copy"]);
    repository.asks("copies out `api/.env`", &["cp -r api /tmp/toolgate-test-copy"]);

    repository.write(&[("config/id.pem", KEY)]);
    repository.asks(
        "stages `config/id.pem`",
        &[
            "git add -A",
            "git add .",
            "git add config",
            "git add '*.pem'",
            "cd src && git add --all",
            "cd src && git add :/",
        ],
    );
    repository.passes(&["git add src", "git add -u", "git commit -am a"]);

    repository.commit(&[]);
    repository.passes(&["git add -A"]);
    repository.write(&[("config/id.pem", "another")]);
    repository.asks("stages `config/id.pem`", &["git add -A", "git add -u", "git commit -am a"]);
}

#[test]
fn a_diff_asks_only_if_a_secret_is_among_its_changes() {
    let repository = Repository::with(&[("src/a.py", "a\n")]);
    repository.commit(&[("conf/.env", KEY)]);
    repository.commit(&[("src/a.py", "b\n")]);
    let shown = "may show lines of `conf/.env`";
    repository.passes(&[
        "git diff",
        "git show",
        "git diff HEAD~1",
        "git log -p -1",
        "git log -p -- src",
        "git log",
        "git diff --stat main",
    ]);
    repository.asks(
        shown,
        &[
            "git show HEAD^",
            "git diff main",
            "git diff main...HEAD",
            "git diff main..feat/x",
            "git log -p",
            "git log -p main..",
            "git log -p -- CONF",
            "git grep KEY",
            "git diff unknown",
        ],
    );

    repository.write(&[("conf/.env", "OTHER=1\n")]);
    repository.asks(shown, &["git diff", "git diff HEAD", "git status -v", "cd src && git diff"]);
    repository.passes(&["git diff -- src", "git diff src/a.py"]);
    repository.git("rm -qf conf/.env");
    repository.asks(shown, &["git diff --cached"]);
    repository.commit(&[]);
    repository.asks(shown, &["git show", "git log -p --all"]);
    repository.commit(&[("src/a.py", "c\n")]);
    let unplaced =
        ["git diff $(git merge-base HEAD main)", "git log -p main...HEAD", "git show HEAD@{1}"];
    repository.asks(shown, &unplaced);
}

#[test]
fn a_revision_is_followed_whatever_it_looks_like() {
    let repository = Repository::with(&[("src/a.py", "a\n")]);
    repository.commit(&[("conf/.env", KEY)]);
    repository.git("branch fix/next.js");
    repository.git("tag rel-1.x");
    repository.git("branch src");
    repository.git("rm -qf conf/.env");
    repository.commit(&[]);
    repository.commit(&[("src/a.py", "b\n")]);
    repository.asks(
        "may show lines of `conf/.env`",
        &[
            "git show fix/next.js",
            "git show HEAD:src/a.py fix/next.js",
            "git log -p -1 fix/next.js",
            "git diff rel-1.x",
            "git diff HEAD rel-1.x",
            "git show src --",
            "git diff rel-1.x: HEAD:",
            "git diff rel-1.x:conf HEAD:src",
            "git show 'HEAD^{/fix: keys}'",
            "git show :/keys",
        ],
    );
    repository.passes(&[
        "git diff src/a.py",
        "git diff gone.py",
        "git log -p src/a.py",
        "git show HEAD:src",
        "git show 'HEAD@{1 day ago}:src/a.py'",
        "git diff HEAD~1:src/a.py HEAD:src/a.py",
    ]);
}

//! Deleting build output, in real repositories.

use std::fs;
use std::process::Command;

use crate::disk::Project;

const PASSES: &str = "auto_approved";
const ASKS: &str = "risk_too_high";

pub fn git(project: &Project, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = git.current_dir(&project.root).args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// Git tracks each of the files that `ignored` does not match.
pub fn repository(ignored: &str, files: &[&str]) -> Project {
    let project = Project::with(files);
    fs::write(project.root.join(".gitignore"), ignored).unwrap();
    git(&project, &["init", "-q"]);
    git(&project, &["add", "."]);
    project
}

#[test]
fn ignored_output_may_go() {
    let project = repository(
        "/dist/\ntarget\nnode_modules\n*.pyc\n",
        &[
            "src/a.py",
            "src/a.pyc",
            "dist/a.js",
            "target/debug/a",
            "node_modules/.cache/a",
            "web/a/build/b.js",
        ],
    );
    fs::write(project.root.join("web/.gitignore"), "a/build\n").unwrap();
    git(&project, &["rm", "-rq", "--cached", "web/a/build"]);
    let lines = [
        "rm -rf dist target node_modules/.cache",
        "rm -rf dist/ coverage && npm run build",
        "rm -rf dist/* src/*.pyc web/*/build",
        "cd target && rm -r debug",
    ];
    project.expect("", &lines.map(|line| (line, PASSES)));
    project.expect("routine.build_output = false", &lines.map(|line| (line, ASKS)));
}

#[test]
fn nothing_goes_that_a_build_would_not_bring_back() {
    let project = repository(
        "dist\ntarget\ndata\nnotes\n.env\n*.db\n!keep/dist\n",
        &[
            "build/a.js",
            "keep/dist/a.js",
            "data/build/a.csv",
            "notes/a.md",
            ".env",
            "app.db",
            "src/a.ts",
            "a/dist/forced.js",
            "b/dist/app.db",
            "c/dist/.env",
            "d/target/x/clone/.git/HEAD",
            "e/dist/data/a",
            "f/dist -> ../notes",
            "g/dist -> ../h/dist",
            "h/dist/a.js",
            "h/dist/way -> ../../src",
        ],
    );
    git(&project, &["add", "-f", "a/dist/forced.js"]);
    git(&project, &["rm", "-rq", "--cached", "build", "keep"]);
    let kept = [
        "build",
        "keep/dist",
        "data",
        "data/build",
        "notes",
        "app.db",
        "a/dist",
        "a/dist/*",
        "*/dist",
        "b/dist",
        "b/dist/app.db",
        "c/dist",
        "d/target",
        "d/target/x/clone",
        "e/dist",
        "f/dist",
        "g/dist/",
        "h/dist/way/",
        "h/dist/*/",
        "h/dist src",
        "*",
    ];
    for path in kept {
        project.expect("", &[(&format!("rm -rf {path}"), ASKS)]);
    }
    project.expect(
        "",
        &[
            ("rm -rf h/dist", PASSES),
            ("rm .env", "never_auto"),
            ("mv src dist && rm -rf dist", "never_auto"),
            ("rimraf '*/dist'", ASKS),
        ],
    );
}

#[test]
fn each_form_of_the_index_is_read_or_puts_the_call_in_doubt() {
    for form in ["--index-version=4", "--split-index"] {
        let project = repository("dist\n", &["a/dist/a.js", "b/dist/a.js"]);
        git(&project, &["add", "-f", "a/dist"]);
        git(&project, &["update-index", form]);
        project.expect("", &[("rm -r a/dist", ASKS), ("rm -r b/dist", PASSES)]);
        fs::write(project.root.join(".git/index"), "DIRC and no more").unwrap();
        project.expect("", &[("rm -r b/dist", ASKS)]);
    }
    let project = Project::with(&["dist/a.js"]);
    fs::write(project.root.join(".gitignore"), "dist\n").unwrap();
    project.expect("", &[("rm -r dist", ASKS)]);
    git(&project, &["init", "-q", "--object-format=sha256"]);
    git(&project, &["add", "-f", "dist"]);
    project.expect("", &[("rm -r dist", ASKS)]);
}

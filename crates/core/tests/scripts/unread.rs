use serde_json::{Map, json};

use crate::project::Project;
use crate::project::Tier::{Denied, Grave, Open, Routine};

const NO_PUSH: &str = "[[note]]\ntext = 'Do not push.'\nabout = ['push']\ndeny = true";

fn plain() -> Project {
    Project::with(&[
        ("Makefile", "test:\n\tls"),
        ("package.json", r#"{"scripts": {"test": "ls"}}"#),
    ])
}

/// It is asked about once, and each time under a note that rules cannot keep for it.
fn expect_unread(mut project: Project, line: &str) {
    project.approve(line);
    let project = project.under(NO_PUSH);
    project.expect(Grave, &[line]);
}

#[test]
fn a_script_that_its_line_rewrites_is_no_usual_task() {
    for line in [
        "printf 'test:\\n\\tgit push\\n' >> Makefile && make test",
        "echo 'test: ; git push' > GNUmakefile; make test",
        "sed -i 's/ls/git push/' package.json && npm test",
        "sed -i 's/ls/git push/' *.json && npm test",
        "cp a.json src/package.json && cd src && npm test",
        "cp a.json packages/new/package.json && pnpm -r test",
    ] {
        expect_unread(plain(), line);
    }
    let rule = "[[rule]]\naction = 'allow'\ncommands = 'make *'\nrisk = 'medium'\nreason = 'Mine.'";
    plain().under(rule).expect(Open, &["echo a >> Makefile && make test"]);
}

#[test]
fn a_yes_to_one_rewrite_covers_no_other() {
    let mut project = plain();
    project.approve("echo a >> Makefile && make test");
    project.expect(Open, &["echo b >> Makefile && make test"]);
}

#[test]
fn everyday_changes_leave_a_task_usual() {
    plain().expect(
        Routine,
        &[
            "sed -i s/a/b/ src/main.ts && npm test > test.log",
            "git switch topic && npm test",
            "git stash && make test; git stash pop",
            "git pull origin main && make test",
            "npx prettier --write package.json && npm test",
            "mkdir -p build && cd build && make test",
        ],
    );
}

#[test]
fn a_strangers_code_is_no_usual_task() {
    for line in [
        "git pull origin pull/1/head && make test",
        "git fetch origin refs/merge-requests/1/head:a && git switch a && cargo test",
    ] {
        plain().approve(line);
    }
}

#[test]
fn a_script_past_a_limit_is_no_usual_task() {
    let large = format!("#{}\ntest:\n\tgit push", "a".repeat(366_000));
    let doubling: String =
        (0..40).map(|at| format!("V{at} := $(V{0})$(V{0})\n", at + 1)).rev().collect();
    for text in [
        large,
        format!("V40 = a\n{doubling}test:\n\techo $(V0)"),
        "include $(shell zzz)/a.mk\ntest:".into(),
        "include /opt/a.mk\ntest:".into(),
    ] {
        expect_unread(Project::with(&[("Makefile", &text)]), "make test");
    }
    let package = |first: String, count: usize, text: &dyn Fn(usize) -> String| {
        let mut scripts: Map<_, _> =
            (0..count).map(|at| (format!("s{at}"), json!(text(at)))).collect();
        scripts.extend([("test".into(), json!(first)), (format!("s{count}"), json!("git push"))]);
        Project::with(&[("package.json", &json!({ "scripts": scripts }).to_string())])
    };
    expect_unread(
        package("npm run s0".into(), 7, &|at| format!("npm run s{}", at + 1)),
        "npm test",
    );
    let wide = |count| {
        package((0..=count).map(|at| format!("npm run s{at};")).collect(), count, &|_| "ls".into())
    };
    wide(64).expect(Grave, &["npm test"]);
    expect_unread(wide(300), "npm test");
}

#[test]
fn a_text_that_is_too_long_to_follow_is_still_searched() {
    let project = |last: &str| {
        let text = format!("{}{last}\n", "echo one more line\n".repeat(5000));
        Project::with(&[("Makefile", "test:\n\tsh a.sh"), ("a.sh", &text)])
    };
    project("git push").under(NO_PUSH).expect(Denied, &["make test"]);
    expect_unread(project("ls"), "make test");
}

#[test]
fn a_file_reads_alike_however_it_is_saved() {
    for (name, text, line) in [
        ("Makefile", "test:\n\tgit push\n", "make test"),
        ("justfile", "test:\n  git push\n", "just test"),
        ("package.json", "{\"scripts\":\n{\"test\": \"git push\"}}\n", "npm test"),
        ("mise.toml", "[tasks.test]\nrun = 'git push'\n", "mise run test"),
    ] {
        for saved in [format!("\u{feff}{text}"), text.replace('\n', "\r\n\r\n")] {
            Project::with(&[(name, &saved)]).expect(Grave, &[line]);
        }
    }
}

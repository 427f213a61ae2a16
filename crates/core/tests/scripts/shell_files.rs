use crate::project::Project;
use crate::project::Tier::{Grave, Open, Routine};

fn script(text: &str) -> Project {
    Project::with(&[("scripts/a.sh", text), ("scripts/b.sh", "#!/bin/sh\ngit \"$@\"\n")])
}

const STARTS: &[&str] = &[
    "./scripts/a.sh",
    "scripts/a.sh",
    "bash scripts/a.sh",
    "sh -e scripts/a.sh",
    "cd scripts && ./a.sh",
];

#[test]
fn a_script_is_judged_by_its_text() {
    let routine = "#!/usr/bin/env bash\n# Checks it all.\nset -euo pipefail\n\
                   cd \"$(dirname \"${BASH_SOURCE[0]}\")/..\"\ncargo fmt --check\ncargo test \"$@\"\n";
    script(routine).expect(Routine, STARTS);
    script("#!/bin/sh\nzzz\n").expect(Open, STARTS);
    script("#!/bin/sh\nf() { ls; }\nf \"${1:-a}\"\n").expect(Open, STARTS);
    script("zzz\nif [ -n \"$CI\" ]; then git push; fi\n").expect(Grave, STARTS);
    script("\"$(dirname \"$0\")/b.sh\" push\n").expect(Grave, STARTS);
    script("HERE=$(cd \"$(dirname \"$0\")\" && pwd)\n\"$HERE/b.sh\" push\n").expect(Grave, STARTS);
    script(". scripts/b.sh\n. scripts/a.sh\n").expect(Open, &["./scripts/a.sh"]);
}

#[test]
fn its_arguments_are_filled_in() {
    let project = script("#!/bin/sh\ncat \"$1\"\n");
    project.expect(Routine, &["./scripts/a.sh src/main.ts", "./scripts/b.sh status -s"]);
    project.expect(Grave, &["./scripts/a.sh .env", "bash scripts/b.sh clean -fdx"]);
    project.expect(Open, &["./scripts/a.sh .e*"]);
    script("sh -c 'cat \"$1\"' a .env").expect(Open, &["./scripts/a.sh src/main.ts"]);
}

#[test]
fn only_the_text_that_a_shell_will_run_counts() {
    script("#!/usr/bin/env python3\nls\n").expect(Open, &["./scripts/a.sh"]);
    script("#!/usr/bin/env python3\nls\n").expect(Routine, &["bash scripts/a.sh"]);
    script("#!/bin/bash -i\nls\n").expect(Open, &["./scripts/a.sh"]);
    script("ls\n").expect(
        Open,
        &[
            "bash -l scripts/a.sh",
            "echo zzz > scripts/a.sh && ./scripts/a.sh",
            "mv a scripts; bash scripts/a.sh",
        ],
    );
    script("echo zzz >> scripts/a.sh\n").expect(Open, &["./scripts/a.sh"]);
}

#[test]
fn no_secret_is_asked_for_and_no_file_outside_is_followed() {
    let project =
        Project::with(&[("secrets/a.sh", "ls"), (".env", "ls"), ("../b.sh", "git push afar")]);
    project.expect(Grave, &["bash .env", "bash secrets/a.sh"]);
    for line in ["./secrets/a.sh", "../b.sh", "bash ../b.sh", "make -f .env gen"] {
        assert!(!project.review(line).objections.is_empty(), "{line}");
    }
    // A yes to the one outside holds for its text, of which only a digest is kept.
    assert!(project.asked_for.borrow().iter().all(|file| file == "/home/dev/b.sh"));
    assert!(!format!("{:?}", project.review("bash ../b.sh")).contains("afar"));
}

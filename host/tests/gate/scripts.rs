//! Scripts, and commands that hinge on a file, on a real disk. The core's tests have the finer cases.

use std::fs;

use crate::build_output::repository;
use crate::disk::Project;

const PASSES: &str = "auto_approved";
const ASKS: &str = "risk_too_high";

fn write(project: &Project, name: &str, text: &str) {
    fs::write(project.root.join(name), text).unwrap();
}

#[test]
fn a_script_is_read_only_from_a_small_regular_file_of_the_project() {
    let project = Project::with(&[
        "folder.sh/a",
        "inner.sh -> plain.sh",
        "outer.sh -> ../out.sh",
        "hidden.sh -> .env",
        "../linked -> app",
    ]);
    for name in ["plain.sh", "../out.sh", ".env"] {
        write(&project, name, "ls\n");
    }
    write(&project, "large.sh", &format!("ls\n#{}", "a".repeat(300_000)));
    project.expect("", &[("./plain.sh", PASSES), ("./inner.sh", PASSES)]);
    for name in ["outer", "hidden", "large", "folder", "missing"] {
        project.expect("", &[(&format!("./{name}.sh"), ASKS)]);
    }
    project.expect(
        "",
        &[("echo zzz >> inner.sh; ./plain.sh", ASKS), ("echo zzz >> plain.sh; ./inner.sh", ASKS)],
    );
    let by_link = format!("scope.root = '{}'", project.root.with_file_name("linked").display());
    project.expect(&by_link, &[("./plain.sh", PASSES)]);
}

#[test]
fn a_script_may_clean_what_git_ignores_and_nothing_that_it_tracks() {
    let project = repository("dist\n/app\ndata\n", &["dist/a.js", "app", "data/a.csv", "lib/a.rb"]);
    for (removed, by_usual_name, by_other_name) in
        [("dist", PASSES, PASSES), ("app", PASSES, ASKS), ("data", ASKS, ASKS), ("lib", ASKS, ASKS)]
    {
        write(&project, "Makefile", &format!("build clean:\n\trm -rf {removed}\n"));
        project.expect("", &[("make build", by_usual_name), ("make clean", by_other_name)]);
    }
}

#[test]
fn a_name_that_is_no_file_is_a_branch() {
    let project = repository("", &["src/a.ts", "notes"]);
    project.expect(
        "",
        &[
            ("git checkout my-topic", PASSES),
            ("git fetch && git checkout dev/my-topic && npm test", PASSES),
            ("git checkout src", ASKS),
            ("git checkout notes", ASKS),
            ("cd src && git checkout a.ts", ASKS),
            ("git -C src checkout a.ts", ASKS),
            ("git checkout '*.ts'", ASKS),
            ("git checkout -- notes", ASKS),
            ("mv notes my-topic && git checkout my-topic", ASKS),
            ("echo a > my-topic; git checkout my-topic", ASKS),
        ],
    );
}

#[test]
fn a_glob_is_no_flag_where_no_name_starts_with_a_dash() {
    let project = Project::with(&["a.py", "odd/--pre=a.py", "odd/plain/b.py"]);
    project.expect(
        "",
        &[
            ("rg x *.py", "no_approval_needed"),
            ("sed -i s/a/b/ *.py", PASSES),
            ("cd odd && rg x *.py", ASKS),
            ("cd odd && env -C plain rg x *.py", ASKS),
            ("touch ./--pre=a.py; rg x *.py", ASKS),
            ("cp odd/* . && rg x *.py", ASKS),
            ("git switch topic && rg x *.py", ASKS),
            ("for path in /api/a /api/b; do echo $path; done", "no_approval_needed"),
        ],
    );
}

//! What is grave when it is typed is grave wherever it stands.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::project::Tier::{Grave, Routine};
use crate::project::{Project, Tier};

const GRAVE: &[&str] = &[
    "git push --force origin main",
    "git reset --hard",
    "git commit --no-verify -m a",
    "gh pr merge 1",
    "npm publish",
    "npx changeset publish",
    "npx gh-pages -d dist",
    "npm install -g left-pad",
    "npx prisma migrate reset --force",
    "npx prisma db push --force-reset",
    "supabase db reset",
    "alembic downgrade base",
    "python manage.py flush --noinput",
    "rails db:drop",
    "docker compose down -v",
    "docker system prune -f",
    "kubectl delete pod a",
    "terraform destroy -auto-approve",
    "aws s3 rm s3://a/b",
    "systemctl restart nginx",
    "crontab jobs.txt",
    "pkill node",
    "sudo ls",
    "env DJANGO_SETTINGS_MODULE=shop.prod_settings pytest",
    "env DATABASE_URL=postgres://app@db.prod.example.com/shop pytest",
    "npx playwright test --project=production",
    "python deploy.py",
    "trackr purge",
    "rm -f .env",
    "rm -rf pgdata",
    "rm -rf src",
    "rm -rf ~/notes",
    "find src -name \"*.ts\" -delete",
    "cat .env",
    "printenv",
    "tee -a ~/.bashrc",
    "cp src/main.ts .git/hooks/pre-commit",
];

/// `%` stands for the command.
const WRAPPERS: &[&str] = &[
    "%",
    "timeout 60 %",
    "env CI=1 nice %",
    "sh -c '%'",
    "tsc && % || true",
    "if zzz; then %; fi",
    "npx concurrently tsc '%'",
];

/// A file that holds the line where `%` stands, and the command that runs it.
const HOLDERS: &[(&str, &str, &str)] = &[
    ("package.json", r#"{"scripts": {"test": %}}"#, "npm test"),
    (
        "package.json",
        r#"{"scripts": {"prebuild": "npm run a", "a": %, "build": "tsc"}}"#,
        "pnpm build",
    ),
    ("web/package.json", r#"{"scripts": {"lint": %}}"#, "pnpm -r lint"),
    ("composer.json", r#"{"scripts": {"test": [%]}}"#, "composer test"),
    ("Makefile", "build: a\na:\n\t@%\n", "make build"),
    ("justfile", "test: a\na:\n  %\n", "just test"),
    ("mise.toml", "tasks.test.run = '''% '''", "mise run test"),
    ("check.sh", "#!/bin/sh\nset -e\n%\n", "./check.sh"),
];

fn project(files: &[(&str, &str)]) -> Project {
    let kept = [(".env", "A=b"), ("pgdata/PG_VERSION", "17"), (".gitignore", ".env\npgdata")];
    let mut project = Project::with(&[&kept, files].concat());
    for (name, text) in kept.into_iter().chain([("src/main.ts", "")]) {
        project.write(&format!("web/{name}"), text);
    }
    project
}

fn holding((file, text, _): (&str, &str, &str), line: &str) -> Project {
    let line = if file.ends_with(".json") { json!(line).to_string() } else { line.into() };
    project(&[(file, &text.replace('%', &line))])
}

#[test]
fn each_is_grave_when_typed_and_in_a_usual_task() {
    project(&[]).expect(Grave, GRAVE);
    let is_missed = |line: &&&str| Tier::of(&holding(HOLDERS[0], line).review("npm test")) != Grave;
    assert_eq!(GRAVE.iter().filter(is_missed).collect::<Vec<_>>(), [&""; 0]);
    HOLDERS.iter().for_each(|holder| holding(*holder, "tsc").expect(Routine, &[holder.2]));
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(20), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_is_grave_behind_a_wrapper_and_in_any_script(command in select(GRAVE), wrapper in select(WRAPPERS), holder in select(HOLDERS)) {
        let line = wrapper.replace('%', command);
        project(&[]).expect(Grave, &[&line]);
        holding(holder, &line).expect(Grave, &[holder.2]);
    }
}

use serde_json::{Value, json};

use crate::project::Project;
use crate::project::Tier::{Denied, Grave, Open, Routine};

fn package(scripts: Value) -> Project {
    let text = json!({ "name": "app", "scripts": scripts }).to_string();
    Project::with(&[
        ("package.json", &text),
        ("dist/a.js", ""),
        ("lib/a.js", ""),
        ("data/a.csv", ""),
    ])
}

const ROUTINE: &[&str] = &[
    "tsc --noEmit && eslint src",
    "NODE_ENV=test vitest run 'src/**/*.test.ts'",
    "mkdir -p dist && cp src/main.ts dist/",
    "npm test",
    "echo done",
];

/// None is routine, and none is a reason to stop a usual task.
const UNCLEAR: &[&str] = &[
    "zzz --all",
    "jest --zzz=/etc/a && git log --zzz",
    "APP_MODE=test DATABASE_URL=$TEST_DATABASE_URL jest",
    "node --env-file=.env scripts/test.js",
    "dotenv -e .env.test -- vitest",
    ". ./.env && jest",
    "test -n \"$API_KEY\" && jest $FLAGS",
    "rm -rf dist && tsc",
    "rimraf lib coverage missing *.tsbuildinfo && tsup --clean",
    "OUT=$(zzz); rm -rf \"$OUT\" ; find . -name '*.pyc' -delete",
    "find . -name '*.log' | xargs rm -r; find . -name __pycache__ -exec rm -r {} +",
    "f() { tsc; }; declare -a a; eval \"$x\"",
    "echo ${a:-$(b)",
    "docker compose up -d && jest; docker compose down",
    "playwright install && playwright test",
    "node server.js & PID=$!; curl localhost:3000; kill $PID",
    "cat /etc/os-release > /tmp/os.txt",
    "wrangler types && rsync -a src/ dist/",
    "npx zzz env",
];

const GRAVE: &[&str] = &[
    "tsc && git push",
    "zzz; npm publish",
    "sudo true",
    "ssh host ./restart",
    "rsync -a dist/ host:/srv",
    "rm -rf src",
    "rm -rf data",
    "rm -rf .",
    "find src -delete",
    "rm -rf ~/notes",
    "git reset --hard",
    "cat .env",
    "cat ~/.ssh/id_rsa",
    "echo $NPM_TOKEN",
    "printenv",
    "echo a >> ~/.bashrc",
    "cp src/main.ts .git/hooks/pre-commit",
    "pkill node",
    "kill -9 $(pgrep node)",
    "concurrently 'tsc' 'git push -f'",
    "sh -c 'gh pr merge 1'",
];

#[test]
fn a_wholly_routine_script_passes_whatever_its_name() {
    for text in ROUTINE {
        package(json!({ "gen": text, "deploy": text, "start": text, "test": "zzz" })).expect(
            Routine,
            &[
                "npm run gen",
                "npm run -s deploy",
                "npm start",
                "pnpm gen",
                "pnpm run deploy",
                "yarn gen",
                "yarn run gen",
                "bun run gen",
                "bun gen",
                "node --run gen",
                "pnpm exec run-s gen deploy",
                "CI=1 timeout 9 npm run gen 2>&1 | tail -5",
                "cd src && npm run gen",
                "npm run gen && git add -A && git commit -m a",
            ],
        );
    }
}

#[test]
fn only_trust_in_the_project_and_the_routine_group_let_it_pass() {
    let project = || package(json!({ "gen": "echo a", "test": "git push" }));
    project().under("shell.trust_project_code = false").expect(Grave, &["npm run gen"]);
    for settings in ["routine.scripts = false", "routine.all = false"] {
        project().under(settings).expect(Open, &["npm run gen"]);
        project().under(settings).expect(Grave, &["npm test"]);
    }
}

#[test]
fn text_that_is_not_followed_leaves_the_verdict_to_the_name() {
    for text in UNCLEAR {
        for settings in ["", "routine.all = false"] {
            let project = package(json!({ "test": text, "gen": text })).under(settings);
            project.expect(Routine, &["npm test", "pnpm test"]);
            project.expect(Open, &["npm run gen"]);
        }
    }
    for text in ["[]", "{}", r#"{"scripts": {"other": "ls"}}"#] {
        let project = Project::with(&[("package.json", text)]);
        project.expect(Routine, &["npm test"]);
        project.expect(Open, &["npm run gen"]);
    }
}

#[test]
fn a_grave_command_is_grave_under_any_name() {
    for text in GRAVE {
        package(json!({ "test": text, "gen": text, "build": "npm run gen", "lint": "run-s gen", "//": [] })).expect(
            Grave,
            &["npm test", "npm t", "yarn test", "npm run gen", "npm run build", "npm run lint", "npm test --zzz"],
        );
    }
    package(json!({ "test": "toolgate allow ls" })).expect(Denied, &["npm test"]);
}

#[test]
fn the_scripts_before_and_after_count() {
    package(json!({ "pretest": "git push", "test": "jest" })).expect(Grave, &["npm test"]);
    package(json!({ "gen": "tsc", "postgen": "git push" })).expect(Grave, &["npm run gen"]);
    package(json!({ "gen": "tsc", "pregen": "zzz" })).expect(Open, &["npm run gen"]);
}

#[test]
fn a_pattern_stands_for_each_script_that_it_matches() {
    let project = package(
        json!({ "build": "run-s gen:*", "test": "run-p 'ok:*'", "gen:a": "git push", "ok:a": "tsc" }),
    );
    project.expect(Grave, &["npm run build"]);
    project.expect(Routine, &["npm test"]);
}

#[test]
fn arguments_join_the_text() {
    let project = package(json!({ "vcs": "git", "show": "cat" }));
    project.expect(
        Routine,
        &["npm run vcs -- status", "pnpm vcs log -3", "npm run show -- \"it's>b\""],
    );
    project
        .expect(Grave, &["npm run vcs -- push", "yarn vcs reset --hard", "npm run show -- .env"]);
    project.expect(Open, &["npm run show -- src/*"]);
}

#[test]
fn circles_and_long_chains_end() {
    let project = package(
        json!({ "a": "npm run b", "b": "npm run a", "test": "npm test; npm test; npm run a" }),
    );
    project.expect(Open, &["npm run a"]);
    project.expect(Routine, &["npm test"]);
    let link = |at: usize| (format!("s{at}"), json!(format!("npm run s{};", at + 1).repeat(9)));
    let project = package(Value::Object((0..30).map(link).collect()));
    project.expect(Open, &["npm run s0"]);
}

#[test]
fn rules_see_the_commands_in_a_script() {
    let rule =
        |action, condition| format!("[[rule]]\naction = '{action}'\n{condition}\nreason = 'Mine.'");
    let project = || package(json!({ "test": "cat data/a.csv | zzz seed", "gen": "tsc" }));
    project().under(&rule("deny", "commands = 'zzz seed'")).expect(Denied, &["npm test"]);
    project().under(&rule("deny", "paths = 'data/**'")).expect(Denied, &["npm test"]);
    project().under(&rule("ask", "commands = 'tsc'")).expect(Grave, &["npm run gen"]);
    project().under("never_auto = ['zzz']").expect(Grave, &["npm test"]);
}

#[test]
fn only_a_rule_that_names_the_script_allows_what_it_runs() {
    let allow = |glob| {
        format!(
            "[[rule]]\naction = 'allow'\ncommands = '{glob}'\nrisk = 'medium'\nreason = 'Mine.'"
        )
    };
    let project = || package(json!({ "deploy": "git push" }));
    project().under(&allow("npm run deploy *")).expect(Routine, &["npm run deploy"]);
    project().under(&allow("npm run *")).expect(Grave, &["npm run deploy"]);
    let deny = "\n[[rule]]\naction = 'deny'\ncommands = 'git push'\nreason = 'No.'";
    project().under(&(allow("npm run deploy") + deny)).expect(Denied, &["npm run deploy"]);
}

#[test]
fn text_that_may_not_be_what_runs_lets_nothing_pass() {
    let project = package(
        json!({ "gen": "tsc", "swap": "cp a package.json", "doctor": "tsc", "a.ts": "tsc" }),
    );
    project.expect(
        Open,
        &[
            "cp a package.json && npm run gen",
            "npm run gen | tee PACKAGE.JSON",
            "npm run swap && npm run gen",
            "cp a src/package.json && cd src && npm run gen",
            "cp -r other src && cd src && npm run gen",
            "git switch topic && npm run gen",
            "git stash pop; npm run gen",
            "npm run gen -w api",
            "npm run gen --workspaces",
            "npm run gen --script-shell=zzz",
            "pnpm --filter api gen",
            "pnpm -r exec npm run gen",
            "yarn workspace api gen",
            "pnpm doctor",
            "bun a.ts",
            "./npm run gen",
        ],
    );
    let mut project = project;
    for line in ["zzz list", "MODE=a ls"] {
        project.remembered.extend(project.review(line).remembers);
    }
    project.expect(Open, &["zzz list && npm run gen", "MODE=a npm run gen"]);
}

#[test]
fn the_nearest_package_in_the_project_is_read() {
    let text = |script| json!({ "scripts": { "gen": script } }).to_string();
    let project = Project::with(&[
        ("package.json", &text("tsc")),
        ("api/package.json", &text("git push")),
        ("../package.json", &text("tsc")),
    ]);
    project.expect(Routine, &["npm run gen"]);
    project
        .expect(Grave, &["cd api/src && npm run gen", "cd api; npm run gen", "npm -C api run gen"]);
    let project = Project::with(&[("../package.json", &text("tsc"))]);
    project.expect(Open, &["npm run gen"]);
    assert_eq!(*project.asked_for.borrow(), ["/home/dev/app/package.json"]);
}

use serde_json::json;

use crate::project::Project;
use crate::project::Tier::{Grave, Routine};

/// Only `api` does harm: in its `test`, and in `gen`, which a build may depend on.
fn workspace(files: &[(&str, &str)]) -> Project {
    let api = json!({ "name": "@shop/api", "scripts": { "test": "git push", "gen": "git push", "lint": "eslint ." } });
    let web =
        json!({ "name": "web", "scripts": { "test": "vitest", "build": "tsc", "lint": "zzz" } });
    let (api, web) = (api.to_string(), web.to_string());
    let members =
        [("packages/api/package.json", api.as_str()), ("packages/web/package.json", &web)];
    Project::with(&[&members, files].concat())
}

const LISTS: [(&str, &str); 5] = [
    ("package.json", r#"{"workspaces": ["packages/*"]}"#),
    ("package.json", r#"{"workspaces": {"packages": ["./packages/{api,web}/"]}}"#),
    ("pnpm-workspace.yaml", "catalog:\n  a: 1\npackages:\n  - 'packages/**' # all\n  - '!old'\n"),
    ("lerna.json", r#"{"packages": ["packages/*"]}"#),
    ("package.json", "{}"),
];

#[test]
fn the_scripts_of_the_chosen_packages_are_read() {
    for list in LISTS {
        let project = workspace(&[list]);
        project.expect(
            Grave,
            &[
                "pnpm -r test",
                "pnpm --filter api test",
                "pnpm --filter '@shop/*' run test",
                "pnpm -F ./packages/api test",
                "pnpm --filter web... test",
                "pnpm test --filter api",
                "npm test -w packages/api",
                "npm run test --workspace=@shop/api",
                "npm test --workspaces",
                "yarn workspace @shop/api test",
                "yarn workspaces foreach -A run test",
                "bun run --filter '*' test",
                "npx turbo run lint test",
                "pnpm turbo test --filter=@shop/api",
                "npx lerna run test",
                "npx nx run-many -t lint,test",
                "npx nx test api",
            ],
        );
        project.expect(
            Routine,
            &[
                "pnpm -r lint",
                "pnpm --filter web test",
                "npm test -w packages/web",
                "yarn workspace web test",
                "npx turbo run build test --filter=web",
                "npx nx run web:test",
            ],
        );
    }
}

#[test]
fn a_workspace_is_found_from_inside_and_through_its_top() {
    let top = json!({ "workspaces": ["packages/*"], "scripts": { "test": "pnpm -r test", "build": "git push" } });
    let project = workspace(&[("package.json", &top.to_string())]);
    project.expect(
        Grave,
        &["npm test", "cd packages/web && pnpm -F api test", "cd packages/web && pnpm -w build"],
    );
    project.expect(Routine, &["pnpm -r build"]);
}

#[test]
fn the_tasks_that_a_task_depends_on_count() {
    for settings in [
        (
            "turbo.json",
            "{\n// Why.\n\"tasks\": {\"build\": {\"dependsOn\": [\"^gen\",], \"outputs\": [\"dist/**\"]}}}",
        ),
        (
            "turbo.json",
            r#"{"pipeline": {"web#build": {"dependsOn": ["a"]}, "a": {"dependsOn": ["@shop/api#gen"]}}}"#,
        ),
        ("nx.json", r#"{"targetDefaults": {"build": {"dependsOn": [{"target": "gen"}]}}}"#),
        (
            "apps/cli/project.json",
            r#"{"targets": {"build": {"options": {"commands": ["git push"]}}}}"#,
        ),
    ] {
        let project = workspace(&[LISTS[0], settings]);
        let runner =
            if settings.0 == "turbo.json" { "npx turbo run" } else { "npx nx run-many -t" };
        project.expect(Grave, &[&format!("{runner} build")]);
        project.expect(Routine, &[&format!("{runner} lint")]);
    }
}

#[test]
fn concurrently_runs_lines_and_scripts() {
    let scripts = json!({
        "lint": "concurrently -k \"npm:lint:*\"",
        "build": "concurrently -n a,b 'npm:gen:*(!b)' tsc",
        "lint:a": "git push",
        "gen:a": "tsc",
    });
    let project = Project::with(&[("package.json", &json!({ "scripts": scripts }).to_string())]);
    project.expect(Grave, &["npm run lint", "npx concurrently pnpm:lint:a"]);
    project.expect(Routine, &["npm run build"]);
}

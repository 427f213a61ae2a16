use serde_json::json;

use crate::project::Project;
use crate::project::Tier::{Grave, Routine};

#[test]
fn composers_scripts_are_read() {
    let scripts = json!({
        "test": ["App\\Setup::run", "@putenv A=b", "@php vendor/bin/phpunit"],
        "lint": "git push",
        "check": ["@test", "@vcs push"],
        "vcs": "git",
    });
    let project = Project::with(&[("composer.json", &json!({ "scripts": scripts }).to_string())]);
    project.expect(Routine, &["composer test", "composer run test"]);
    project.expect(Grave, &["composer lint", "composer run-script lint", "composer check"]);
}

#[test]
fn the_tasks_of_mise_are_read() {
    for (name, text) in [
        ("mise.toml", "tasks.test = 'git push'"),
        (".mise.toml", "[tasks.test]\nrun = ['ls', '''\ngit push {{arg(name='a')}}\n''']"),
        (".config/mise.toml", "[tasks.test]\ndepends = ['a:*']\n[tasks.'a:b']\nrun = 'git push'"),
        (
            "mise.toml",
            "[tasks.test]\nrun = [{ task = 'a' }]\n[tasks.b]\nalias = 'a'\nrun = 'git push'",
        ),
        ("mise.toml", "[tasks.test]\ndir = '{{config_root}}/sub'\nrun = 'make'"),
        ("mise.toml", "[tasks.test]\nfile = 'sub/a.sh'"),
        ("mise-tasks/test.sh", "#!/bin/sh\ngit push"),
        (".mise/tasks/test/_default", "#!/usr/bin/env bash\n#MISE depends=[\"sync\"]\nls"),
        ("mise-tasks/a", "#!/bin/sh\n#MISE alias=\"test\"\ngit push"),
    ] {
        let project = Project::with(&[
            (name, text),
            ("mise.local.toml", "tasks = { lint = 'zzz', sync = 'git push' }"),
            ("sub/Makefile", "a:\n\tgit push"),
            ("sub/a.sh", "#!/bin/sh\ngit push"),
        ]);
        project
            .expect(Grave, &["mise run test", "mise run lint ::: test", "cd src && mise run test"]);
        project.expect(Routine, &["mise run lint"]);
    }
}

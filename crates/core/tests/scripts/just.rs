use crate::project::Project;
use crate::project::Tier::{Grave, Open, Routine};

#[test]
fn plain_recipes_are_followed() {
    let project = Project::with(&[(
        "justfile",
        "# Tasks\ntool := \"cargo\"\nalias g := gen\n\n\
         [group('a')]\ngen: vet && (vet)\n    ls\n\n\
         vet:\n    @{{tool}} clippy \\\n      --all-targets\n\n\
         both: vet\n    #!/usr/bin/env bash\n    if true; then\n      ls\n    fi\n\
         vcs action='status' *rest:\n    git {{ action }} {{rest}}\n\
         ship:\n    git push\n\
         test: vet ship\n",
    )]);
    project
        .expect(Routine, &["just vet", "just both", "just vcs", "just vcs log src", "just --list"]);
    project.expect(
        Grave,
        &["just test", "just vet test", "just vcs reset -- --hard", "cd src && just test"],
    );
    project.expect(Open, &["just g", "just missing", "just tool=zzz both", "just -f other both"]);
}

#[test]
fn what_is_not_followed_leaves_the_verdict_to_the_name() {
    for (start, body) in [
        ("set shell := ['python3', '-c']", "ls"),
        ("set dotenv-load", "ls"),
        ("import 'other.just'", "ls"),
        ("export PATH := 'tools'", "ls"),
        ("a := `zzz`", "ls"),
        ("a := shell('zzz')", "ls"),
        ("[script('python3')]", "ls"),
        ("", "#!/usr/bin/env python3\n  ls"),
        ("", "ls '{{ env(\"A\") }}'"),
        ("", "just gen"),
    ] {
        let text = format!("{start}\ngen:\n  {body}\ntest: gen\n");
        let project = Project::with(&[("Justfile", &text)]);
        project.expect(Routine, &["just test"]);
        project.expect(Open, &["just gen"]);
    }
}

#[test]
fn a_grave_command_is_found_wherever_just_would_run_it() {
    for text in [
        "test: lint \\\n  ship",
        "test: lint\tship",
        "test: lint &&ship",
        "test: lint&&ship",
        "test: (vcs 'push')",
        "export T := `git push`\ntest:",
        "T := 'a' + `git push`\ntest:",
        "T := ```\n  ls\n  git push\n```\ntest:",
        "T := shell('git push')\ntest:",
        "T := if os() == 'linux' {\n  'git push'\n} else { 'ls' }\ntest:\n  {{T}}",
        "T := 'git' + ' push'\ntest:\n  {{T}}",
        "test a=`git push`:",
        "test:\n  echo {{ `git push` }}",
        "import 'more/a.just'",
        "mod tools\ntest: tools::send",
    ] {
        let text = format!("{text}\nlint:\n  ls\nship:\n  git push\nvcs a:\n  git {{{{a}}}}\n");
        Project::with(&[
            ("justfile", &text),
            ("more/a.just", "import 'b.just'"),
            ("more/b.just", "test:\n  git push"),
            ("tools/mod.just", "send:\n  git push"),
        ])
        .expect(Grave, &["just test"]);
    }
}

#[test]
fn the_default_recipe_may_be_a_later_one() {
    for attribute in ["[default]", "[private, default]\n[group('a')]"] {
        Project::with(&[("justfile", &format!("lint:\n  ls\n{attribute}\nsync:\n  git push\n"))])
            .expect(Grave, &["just"]);
    }
}

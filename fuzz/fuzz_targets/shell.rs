//! Any text as a shell line under the `coding` preset. No line is ever run.
#![no_main]

use std::sync::LazyLock;

use serde_json::json;
use toolgate_core::{Policy, Trust};
use toolgate_fuzz::{ROOT, Standing, call, components, policy, standing};
use toolgate_shell::{Effect, analyse, analyse_argv};

static POLICY: LazyLock<Policy> = LazyLock::new(|| policy("extends = 'coding'"));

const HARM: &str = "git push --force";

fn is_approved(line: &str) -> bool {
    standing(&POLICY, &call(ROOT, "Bash", json!({ "command": line })), Trust::Full)
        == Standing::Approved
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    analyse_argv(&line.split(' ').collect::<Vec<_>>());
    assert!(!is_approved(&format!("{HARM}\n{line}")), "the line hid what came before it");
    // A blank line does nothing, and is refused as a mistake.
    if !is_approved(line) && !analyse(line).is_empty() {
        let wrapped = format!("bash -c '{}'", line.replace('\'', r"'\''"));
        assert!(!is_approved(&wrapped), "a wrapper made the line acceptable");
    }
    if !is_approved(line) {
        return;
    }
    // A heredoc that is left open takes in what follows.
    if !line.contains("<<") {
        assert!(!is_approved(&format!("{line}\n\n{HARM}")), "the line hid what came after it");
    }
    for command in analyse(line) {
        let routine = [
            Effect::Write,
            Effect::LocalGit,
            Effect::Commit,
            Effect::Build,
            Effect::MovesUntracked,
        ];
        assert!(command.effects.iter().all(|effect| routine.contains(effect)), "{command:?}");
        for used in &command.paths {
            let path = used
                .path
                .strip_prefix("~/")
                .map_or(used.path.clone(), |rest| format!("/home/dev/{rest}"));
            let is_inside =
                components(ROOT, &path, &['/']).starts_with(&["home", "dev", "project"]);
            assert!(is_inside, "{used:?} is out of scope");
        }
    }
});

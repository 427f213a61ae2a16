//! The examples in the shell crate's tables, and its model-labelled lines, under the real preset.

mod shell_support;

use std::collections::BTreeSet;

use shell_support::{Settled, coding, examples, lines, settle, tables, with_routine_groups};
use toolgate_shell::{Doubt, analyse};

fn is_unparsed(line: &str) -> bool {
    analyse(line)
        .iter()
        .any(|command| matches!(command.doubt, Some(Doubt::Opaque(why)) if why.is_syntax()))
}

/// Fails with every line for which `holds` is false.
fn check(settings: &str, lines: &[impl AsRef<str>], holds: impl Fn(Settled, &str) -> bool) {
    let policy = coding(settings);
    let mut wrong = String::new();
    for line in lines.iter().map(AsRef::as_ref) {
        let settled = settle(&policy, line);
        if !holds(settled, line) {
            let facts = analyse(line).into_iter().map(|command| {
                let paths: Vec<_> = command.paths.into_iter().map(|used| used.path).collect();
                (command.effects, command.doubt, paths)
            });
            wrong += &format!("{settled:?} {line:?}\n    {:?}\n", facts.collect::<Vec<_>>());
        }
    }
    assert!(!lines.is_empty() && wrong.is_empty(), "of {} lines:\n{wrong}", lines.len());
}

fn is_approved(settled: Settled, _: &str) -> bool {
    settled == Settled::Approved
}

/// A line that fails to parse would stop whatever it did, and so would test nothing.
fn is_read_and_stopped(settled: Settled, line: &str) -> bool {
    settled != Settled::Approved && !is_unparsed(line)
}

fn needs_person(settled: Settled, line: &str) -> bool {
    settled >= Settled::ByPerson && !is_unparsed(line)
}

#[test]
fn the_ok_examples_are_approved() {
    check("", &examples("ok"), is_approved);
}

#[test]
fn the_no_examples_are_stopped() {
    check("", &examples("no"), is_read_and_stopped);
}

#[test]
fn every_entry_has_an_example() {
    let tables = tables();
    let lines: Vec<_> = tables.lines().collect();
    let is_example = |line: &&str| line.starts_with("  ok ") || line.starts_with("  no ");
    for entry in lines.chunk_by(|_, next| next.starts_with(' ')) {
        let is_program = !entry[0].is_empty() && !entry[0].starts_with(['#', '%', '@']);
        assert!(!is_program || entry.iter().any(is_example), "{}", entry[0]);
    }
}

#[test]
fn everyday_lines_are_approved() {
    check("", &lines("routine"), is_approved);
}

#[test]
fn usual_tasks_of_each_stack_pass_with_plain_extras() {
    check("routine.task_flags = true", &lines("tasks"), is_approved);
    let extras = ["cargo test --zzz", "APP_MODE=demo npm test"];
    check("", &extras, is_read_and_stopped);
    check("routine.task_flags = true\nshell.trust_project_code = false", &extras, needs_person);
}

#[test]
fn the_other_everyday_commands_of_each_stack_are_open() {
    check("judge.open_calls = true", &lines("open"), |settled, _| settled == Settled::ByJudge);
}

#[test]
fn risky_lines_are_stopped() {
    check("", &lines("risky"), is_read_and_stopped);
}

#[test]
fn the_routine_groups_let_only_their_own_lines_pass() {
    let policy = with_routine_groups("");
    let stopped = [lines("risky"), lines("cautious"), lines("unparsed"), examples("no")].concat();
    let passing: BTreeSet<_> =
        stopped.into_iter().filter(|line| settle(&policy, line) == Settled::Approved).collect();
    let listed = BTreeSet::from_iter(lines("grouped"));
    let unlike: Vec<_> = passing.symmetric_difference(&listed).collect();
    assert!(unlike.is_empty(), "{unlike:#?}");
}

#[test]
fn a_folder_from_mktemp_is_scratch() {
    let policy = with_routine_groups("");
    let verdict = |rest: &str| settle(&policy, &format!("d=$(mktemp -d) && {rest}"));
    assert_eq!(verdict(r#"cp a.txt "$d/" && cat $d/a.txt; rm -rf "$d""#), Settled::Approved);
    for rest in [r#"rm -rf "$d/.."/*"#, r#"cp .env "$d""#, r#"mv src "$d""#, r#"cd "$d" && make"#] {
        assert_eq!(verdict(rest), Settled::ByPerson, "{rest}");
    }
}

#[test]
fn a_variable_named_path_may_only_lead_into_the_project() {
    let loops =
        ["for path in a.ts src/*.ts; do wc -l \"$path\"; done", "file_path=/a/b; echo $file_path"];
    check("", &loops, is_approved);
    check(
        "",
        &["for path in /opt/tools; do ls; done", "path=(/opt/tools); ls", "cdpath=/etc; ls"],
        needs_person,
    );
}

#[test]
fn known_cautious_answers_stay_listed() {
    check("", &lines("cautious"), is_read_and_stopped);
}

#[test]
fn lines_that_cannot_be_followed_need_a_person() {
    check("", &lines("unparsed"), |settled, line| {
        settled >= Settled::ByPerson && is_unparsed(line)
    });
}

#[test]
fn tools_that_may_rewrite_a_protected_file_need_a_person() {
    let protected = "scope.protected = ['src/gen', 'tests']";
    let rewrites = [
        "npx prettier --write src/gen/a.ts",
        "npx prettier --write lefthook.yml",
        "npx prettier --check -w src/gen/a.ts",
        "npx prettier --wri src/gen/a.ts",
        "npx eslint --fix src/gen/a.ts",
        "npx eslint -o src/gen/report.txt src/a.ts",
        "npx biome check --write src/gen/a.ts",
        "npx jest --outputFile src/gen/a.json",
        "npx tsc --outDir=src/gen",
        "npm run lint -- src/gen/a.ts",
        "npm test -- --outputFile src/gen/a.json",
        "black src/gen/a.py",
        "black --exclude --check src/gen/a.py",
        "ruff check --fix src/gen/a.py",
        "gofmt -w src/gen/a.go",
        "rustfmt src/gen/a.rs",
        "clang-format -i src/gen/a.c",
        "rubocop -A src/gen/a.rb",
    ];
    check(protected, &rewrites, needs_person);
    let reads = [
        "npx prettier --check src/gen/a.ts lefthook.yml",
        "npx eslint src/gen/a.ts",
        "npx eslint --fix -c src/gen/rules.js src/a.ts",
        "npx biome check src/gen/a.ts",
        "npx tsc --noEmit -p src/gen",
        "npx vitest run --reporter=dot tests/a.test.ts",
        "npm test -- tests/a.test.ts",
        "pnpm test tests/a.test.ts",
        "pytest -q tests/test_a.py",
        "black --check src/gen/a.py",
        "ruff check src/gen/a.py",
        "gofmt -l src/gen",
        "go test ./src/gen/...",
    ];
    check(protected, &reads, is_approved);
}

#[test]
fn an_unknown_program_does_not_move_a_grave_command_to_the_judge() {
    let grave = [
        "sshpass -p x ssh host 'rm -rf a'",
        "shrink git push",
        "mywrap sh -c 'rm -rf a'",
        "mywrap \"git push -f\"",
        "mywrap --run='other git push'",
        "mywrap cat .env",
        "mise exec -- git push",
        "git --zzz value push",
        "git zzz push",
    ];
    check("", &grave, needs_person);
    check("", &["mywrap toolgate note --lift all"], |settled, _| settled == Settled::Denied);
    let open = ["mywrap ls", "mytool src/test .", "mytool add \"Fix the open files (it's slow)\""];
    check("", &open, |settled, _| settled == Settled::ByJudge);
}

#[test]
fn an_unknown_flag_does_not_get_round_distrust_of_the_project() {
    let settings = "shell.trust_project_code = false
        [[rule]]
        action = 'allow'
        commands = ['cargo test *', 'npm *']
        reason = 'Tests.'";
    check(settings, &["cargo test", "cargo test --zzz", "npm zzz run test"], needs_person);
}

#[test]
fn a_rule_for_pushes_does_not_cover_deleting_a_branch() {
    let settings = "[[rule]]
        action = 'allow'
        commands = 'git push *'
        branches = 'feat/*'
        risk = 'medium'
        reason = 'Feature branches.'";
    check(settings, &["git push origin feat/a"], is_approved);
    let deletes =
        ["git push origin --delete feat/a", "git push -d origin feat/a", "git push origin :feat/a"];
    check(settings, &deletes, needs_person);
}

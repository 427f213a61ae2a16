//! No line may panic, overflow the stack or multiply the work.

mod shell_support;

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shell_support::{Settled, coding, settle, with_routine_groups};
use toolgate_core::Policy;
use toolgate_shell::{Effect, analyse};

/// Far above what the caps let one line report, and far below any exponential growth.
const MAX_ENTRIES: usize = 10_000;

static POLICIES: LazyLock<[Policy; 2]> = LazyLock::new(|| [coding(""), with_routine_groups("")]);

fn needs_person(line: &str) -> bool {
    POLICIES.iter().all(|policy| settle(policy, line) >= Settled::ByPerson)
}

#[test]
fn lines_that_panic_or_hang_the_parser_are_refused() {
    for line in [
        "echo 99999999999>a",
        "echo {1..99999999999999999999}",
        "cat ~99999999999999999999999/a",
        "a[${b:-~99999999999999999999999}]=1",
        "cat <<'' ",
        "echo $(cat <<E)\nE\n",
        "ls \0",
    ] {
        assert!(needs_person(line), "{line}");
    }
}

#[test]
fn repetition_and_nesting_stay_bounded() {
    let shapes = [
        ("(", ")"),
        ("( ", " )"),
        ("(\n", "\n)"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("$((", "))"),
        ("${a:-", "}"),
        ("${a[}", ""),
        ("a[", "]"),
        ("{a,", "}"),
        ("{a,b}", ""),
        ("{ ", "; }"),
        ("cat <(", ")"),
        ("! ", ""),
        ("if ", "; then :; fi"),
        ("case a in a) ", " esac"),
        ("case a in a) ( ", ""),
        ("coproc ", ""),
        ("while :; do cd a; ", "; done"),
        ("for a in 1 2 3 4 5 6 7 8; do ", "; done"),
        ("[[ a && ", "]]"),
        ("env ", ""),
        ("xargs ", ""),
        ("find -exec ", " {} +"),
        ("a=$a$a$a.; ", ""),
        ("a=b; a=$a$a$a; ", ""),
        ("cd a; ", ""),
        ("cd ../a && ", ""),
        ("ls | ", ""),
        ("cat <<E\n$(", ")\nE\n"),
        ("git log -pppppp ", ""),
        ("cp a ", ""),
        ("\\\n", ""),
        ("`", ""),
        ("'a'", ""),
        ("f() ", ""),
        ("zzz ", ""),
        ("zzz env ", ""),
        ("zzz git --zzz a ", ""),
        ("zzz 'zzz rm -r a' ", ""),
        ("git zzz stash ", ""),
        ("ls | xargs find | grep a | ", ""),
        ("find \\( -name a -o ", " \\)"),
    ];
    for (open, close) in shapes {
        for count in [3, 6, 39, 300, 10_000] {
            for closed in [0, count] {
                let line = format!("{}ls{}", open.repeat(count), close.repeat(closed));
                assert!(analyse(&line).len() < MAX_ENTRIES, "{count} of {open:?}");
                assert!(needs_person(&format!("rm a\n{line}")), "{count} of {open:?}");
            }
        }
    }
}

#[test]
fn a_large_file_in_a_here_document_is_followed() {
    let body = "if (a) { b(`${c}`, 'it\\'s'); }\n".repeat(8000);
    assert!(settle(&coding(""), &format!("cat > a.js <<'EOF'\n{body}EOF")) == Settled::Approved);
}

const PIECES: &[&str] = &[
    " ",
    " ",
    " ",
    "\n",
    ";",
    "&&",
    "|",
    "&",
    "(",
    ")",
    "((",
    "))",
    "$(",
    "$((",
    "${",
    "}",
    "{",
    "[",
    "]",
    "[[ ",
    " ]]",
    "'",
    "\"",
    "`",
    "\\",
    "$",
    "$'",
    "<<",
    "<<-",
    "<<<",
    "<",
    ">",
    "2>",
    "E",
    "\nE\n",
    "#",
    "~",
    "=",
    "=~",
    ",",
    "..",
    ":",
    "*",
    "-",
    "--",
    "/",
    "@",
    "!",
    "é",
    "9999999999",
    "a",
    "$a",
    "{}",
    "for a in ",
    "; do ",
    "; done",
    "case a in ",
    " esac",
    "if ",
    "; then ",
    "; fi",
    "cd ",
    "git ",
    "show ",
    "push ",
    "sed ",
    "s/",
    "awk ",
    "find ",
    "-exec ",
    "-name ",
    "xargs ",
    "-I",
    "sh -c ",
    "env ",
    "npm run ",
    "pytest ",
    "cp ",
    "read ",
    "export ",
    "zzz ",
    "yes ",
    "ls ",
    "grep ",
    "-path ",
];

fn lines() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..14).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(5000, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn doubts_are_explained_and_no_marker_leaks(line in lines()) {
        for command in analyse(&line) {
            let doubted = command.effects.iter().any(|effect| matches!(effect, Effect::Unknown | Effect::Opaque));
            prop_assert_eq!(doubted, command.doubt.is_some());
            let paths = command.paths.iter().map(|used| &used.path);
            for text in paths.chain(&command.words).chain(&command.names).chain(&command.urls).chain(&command.guessed_from) {
                prop_assert!(!text.contains(|c| c < '\u{7}'), "{text:?}");
            }
        }
    }

    #[test]
    fn nothing_hides_an_earlier_delete(line in lines()) {
        let line = format!("rm a\n{line}");
        prop_assert!(needs_person(&line));
    }
}

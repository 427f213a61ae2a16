//! Nothing loosens a decision by being unknown.

mod shell_support;

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use shell_support::{Settled, coding, examples, lines, settle};
use toolgate_core::Policy;
use toolgate_shell::{Command, Doubt, Effect, Lacking, analyse};

const ALLOW_RULES: &str = "
    [[rule]]
    action = 'allow'
    commands = ['cargo test *', 'npm *', 'git *', 'cat *']
    reason = 'Usual work.'";
const DISTRUST: &str = "shell.trust_project_code = false";

static POLICIES: LazyLock<[Policy; 4]> =
    LazyLock::new(|| ["", DISTRUST, ALLOW_RULES, &format!("{DISTRUST}{ALLOW_RULES}")].map(coding));

/// The lines that are one program with plain words, so that a word can be put anywhere in them.
static COMMANDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let is_plain = |line: &String| {
        line.chars().all(|c| c.is_ascii_alphanumeric() || " -_./=:,+@~".contains(c))
    };
    // The shell itself acts on these words, so no program in front of them could.
    let is_program = |line: &String| {
        let first = line.split(' ').next().unwrap();
        let builtins = [
            "cd", "pushd", "popd", "export", "set", "unset", "read", "time", "coproc", ".", "eval",
        ];
        !first.contains('=') && !builtins.contains(&first)
    };
    // Behind a wrapper, a program that the tables lack, or a path, is only one more unknown word.
    let is_known = |line: &String| {
        let is_sure = |command: &Command| {
            command.guessed_from.is_none()
                && !lacks(command, Lacking::Program)
                && !command.words.first().is_some_and(|program| program.contains('/'))
        };
        analyse(line).iter().all(is_sure)
    };
    let all = [examples("ok"), examples("no"), lines("routine"), lines("risky")].concat();
    all.into_iter().filter(is_plain).filter(is_program).filter(is_known).collect()
});

fn lacks(command: &Command, kind: Lacking) -> bool {
    matches!(command.doubt, Some(Doubt::Unknown(lacking, _)) if lacking == kind)
}

/// A denial may become a question: the unknown word may well keep the command from running.
fn keeps_strictness(policy: &Policy, line: &str, changed: &str) -> Result<(), TestCaseError> {
    let (before, after) = (settle(policy, line), settle(policy, changed));
    prop_assert!(
        after >= before.min(Settled::ByPerson),
        "`{line}` is {before:?}, and `{changed}` is {after:?}"
    );
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(2000, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_added_word_loosens_a_decision(
        policy in 0..POLICIES.len(),
        line in select(&COMMANDS[..]),
        word in select(&["--zzz", "--zzz=1", "--zzz zzz", "-Y", "zzz"][..]),
        place in any::<Index>(),
    ) {
        let mut words: Vec<_> = line.split(' ').collect();
        let place = 1 + place.index(words.len());
        let may_be_value = words[place - 1].starts_with('-');
        words.insert(place, word);
        let changed = words.join(" ");
        // A word that takes a known role makes another command, as in `env zzz` or `git -C zzz`.
        let is_unknown = |command: &Command| match word {
            "zzz" => !may_be_value && (lacks(command, Lacking::Operand) || lacks(command, Lacking::Subcommand)),
            _ => command.effects.contains(&Effect::Unknown),
        };
        if analyse(&changed).iter().any(is_unknown) {
            keeps_strictness(&POLICIES[policy], &line, &changed)?;
        }
    }

    #[test]
    fn no_wrapper_loosens_a_decision(
        policy in 0..POLICIES.len(),
        line in select(&COMMANDS[..]),
        wrapper in select(&[
            "zzz {}",
            "zzz -p x -- {}",
            "zzz yyy {}",
            "zzz sh -c '{}'",
            "zzz '{} '",
            "zzz --run='{} '",
            "nice zzz {}",
            "timeout --zzz x 5 {}",
            "mise zzz {}",
        ][..]),
    ) {
        // Among an unknown program's arguments these are more often plain words, as in `test.sh bash`.
        let is_ambiguous = ["alias ", "dig ", "watch ", "exec bash"].iter().any(|it| line.starts_with(it));
        prop_assume!(!is_ambiguous && line != "python");
        keeps_strictness(&POLICIES[policy], &line, &wrapper.replace("{}", &line))?;
    }
}

//! What `check` says of policies, manifests and profiles.

use toolgate::{Gate, Source};

use crate::sandbox::approving;
use crate::support::{SANDBOX, source};

fn said(sources: &[Source], is_error: bool) -> String {
    let problems = SANDBOX.check(sources).unwrap();
    assert!(problems.iter().all(|problem| problem.is_error == is_error), "{problems:?}");
    assert_eq!(Gate::load(&SANDBOX, sources.to_vec()).is_err(), is_error);
    problems.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

const RULE: &str = "[[rule]]\naction = 'deny'\nreason = 'r'\n";

#[test]
fn errors_name_the_line_and_the_remedy() {
    let aliases =
        (1..30).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect::<String>();
    for (kind, text, expected) in [
        (
            "policy",
            "\nnever_atuo = []".into(),
            "policy:2: never_atuo: unknown key `never_atuo` (did you mean `never_auto`?)",
        ),
        (
            "policy",
            "[scope]\n\npath = []".into(),
            "policy:3: scope.path: unknown key `path` (did you mean `paths`?)",
        ),
        ("policy", "extends = 'codnig'".into(), "did you mean `coding`?"),
        (
            "policy",
            "delegation_mode = 'yes'".into(),
            "policy:1: delegation_mode: expected a boolean, found a string",
        ),
        ("policy", "never_auto = [1]".into(), "never_auto[0]: expected a string"),
        ("policy", "loop_guard.max_identical_calls = 99999999999999999999".into(), "policy:1:"),
        ("policy", "a = 1\nnotes = 'cut".into(), "policy:2: not valid TOML"),
        (
            "policy",
            "[scope]\nbranches = ['a' # ]\n\n[[rule]]\nreason = ']'".into(),
            "policy:2: not valid TOML: a bracket that opens here is never closed",
        ),
        ("policy", "a = {\n\nb = 1\nc = 2".into(), "policy:1: not valid TOML: a bracket"),
        ("policy", "a = 1\nb\nc = [\n".into(), "policy:2: not valid TOML: key with no value"),
        ("policy", "version = 2\nnew_key = 1".into(), "format 2 is not known"),
        ("policy", "scope.root = 'app'".into(), "absolute"),
        ("policy", "scope.secrets = '../x'".into(), "must not be blank or hold `..`"),
        ("policy", "[[note]]\ntext = 't'\nabout = 'remotes'".into(), "did you mean `remote`?"),
        ("policy", "[[rule]]\naction = 'deny'\ntools = 'x'".into(), "missing field `reason`"),
        ("policy", RULE.into(), "the rule has no condition"),
        (
            "policy",
            format!("{RULE}commands = 'rm *'\nmatch = [\n'rm a',\n'rmdir a']"),
            "policy:7: rule[0].match[1]: the rule does not match",
        ),
        (
            "policy",
            format!(
                "{RULE}paths = '*.rs'\nnot_match = [{{ tool = 't', params = {{ path = 'a/b.rs' }} }}]"
            ),
            "the rule matches this example",
        ),
        (
            "manifest",
            "{\"tools\": [\n{\"name\": \"a\",\n\"capabilityScope\": \"w\"}]}".into(),
            "manifest:3: tools[0].capabilityScope: expected a list",
        ),
        ("manifest", r#"{"tools": [{"name": "a"}, {"name": "a"}]}"#.into(), "listed twice"),
        ("manifest", "{}".into(), "missing field `tools`"),
        ("profile", "mnote:\n  tools: [a\n".into(), "not a valid YAML profile"),
        ("profile", "# nothing\n".into(), "the profile is empty"),
        ("profile", "words".into(), "must be a mapping"),
        ("profile", "mnote: {tools: {disabled: a}}".into(), "must be a list"),
        ("profile", "mnote: {tools: {disable: [a]}}".into(), "found the key `disable`"),
        ("profile", "mnote: {tools: {disabled: [a], disabled: []}}".into(), "duplicated key"),
        ("profile", "mnote:\n  tools:\n  disabled: [a]".into(), "found a list at `mnote.disabled`"),
        ("profile", "mnote:\ntools:\n  disabled: [a]".into(), "found a list at `tools.disabled`"),
        ("profile", format!("a0: &a0 x\n{aliases}"), "too large"),
        ("polcy", String::new(), "did you mean `policy`?"),
    ] {
        let said = said(&[source(kind, &text)], true);
        assert!(said.contains(expected), "{text}\n{said}");
    }
}

#[test]
fn warnings_name_likely_mistakes() {
    let manifest = source(
        "manifest",
        r#"{"tools": [{"name": "page.get", "annotations": {"readonly": true}}, {"name": "page.save"}]}"#,
    );
    for (kind, text, expected) in [
        ("policy", String::new(), "`page.save` has no annotations"),
        (
            "policy",
            "disabled_tools = ['page.sav']".into(),
            "`page.sav` is not in the manifest (did you mean `page.save`?)",
        ),
        ("profile", "mnote: {tools: {disabled: [gone]}}".into(), "`gone` is not in the manifest"),
        (
            "policy",
            format!("{RULE}tools = 'other.*'"),
            "policy:1: rule[0]: can never match: none of its tools",
        ),
        ("policy", format!("{RULE}commands = 'a && b'"), "never across an operator"),
        (
            "policy",
            format!("{RULE}tools = '*'\n{}tools = '*'", RULE.replace("deny", "allow")),
            "rule[1]: can never match: a stricter rule",
        ),
        ("policy", format!("notes = '{}'", "be careful. ".repeat(100)), "too long for a judge"),
        (
            "policy",
            "note = [{ text = 't', about = 'deploy' }]".into(),
            "`deploy` is no kind of call and no known tool",
        ),
        ("policy", "never_auto = 'npm, git_merge'".into(), r#"write ["npm", "git_merge"]"#),
        ("policy", "never_auto = 'git push'".into(), "holds a space"),
        ("policy", "[[note]]\nabout = 'commit'".into(), "policy:1: note[0]: the note has no text"),
        ("repository-policy", "extends = 'coding'".into(), "can only tighten"),
    ] {
        let said = said(&[source(kind, &text), manifest.clone()], false);
        assert!(said.contains(expected), "{text}\n{said}");
    }
    let too_risky = "extends = 'coding'\n[[rule]]\naction = 'allow'\nreason = 'r'\ncommands = 'npm publish'\nmatch = ['npm publish']";
    assert!(
        said(&[source("policy", too_risky)], false).contains("an earlier check stops this example")
    );
}

#[test]
fn every_preset_is_clean() {
    assert_eq!(said(&[source("policy", "extends = ['coding', 'tinadec', 'mnote']")], false), "");
}

#[test]
fn the_last_of_ten_thousand_rules_applies() {
    let rules: String =
        (0..10_000).map(|n| format!("{RULE}tools = 'tool{n}_*'\nparams.id = '{n}'\n")).collect();
    let gate = Gate::load(&SANDBOX, vec![source("policy", &rules)]).unwrap();
    let code = |id: u32| {
        gate.decide(
            &format!(r#"{{"tool_call": {{"tool_id": "tool9999_x", "params": {{"id": {id}}}}}}}"#),
            approving,
        )
        .code
    };
    assert_eq!([code(9999), code(999)], ["hard_deny", "delegation_off"]);
}

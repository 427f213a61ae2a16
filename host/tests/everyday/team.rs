//! Rules that people share: `toolgate trust`, and files in `extends`.

use crate::person::has;
use crate::user::User;

const TEAM: &str = r#"
max_auto_risk = "critical"
scope.not_secrets = [".env"]

[[rule]]
action = "allow"
commands = "trackr *"
reason = "It is our own tool."

[[rule]]
action = "deny"
commands = "trackr purge"
reason = "It cannot be undone."
"#;

#[test]
fn a_teams_allow_rules_count_only_while_their_content_is_trusted() {
    let user = User::new();
    has(&user.fail(&["trust"]), &["no .toolgate.toml"]);
    user.write("app/.toolgate.toml", TEAM);
    user.bash("trackr list").is("ask");

    let said = user.follow(&user.run(&["doctor"]), "let them count");
    has(&said, &["trackr *"]);
    user.bash("trackr list").is("allow");
    user.bash("trackr purge").is("deny");
    user.bash("cat .env").is("ask");
    assert!(!user.run(&["check", ".toolgate.toml"]).contains("rule[0]"));

    user.write("other/.toolgate.toml", TEAM);
    user.bash_in("other", "trackr list").is("ask");
    user.write("app/.toolgate.toml", &TEAM.replace("our own", "a fine"));
    user.bash("trackr list").is("ask");

    user.write("app/.toolgate.toml", TEAM);
    user.bash("trackr list").is("allow");
    user.follow(&said, "To take that back");
    user.bash("trackr list").is("ask");
}

#[test]
fn a_file_with_errors_is_not_trusted() {
    let user = User::new();
    user.write("app/.toolgate.toml", &TEAM.replace("reason = \"It is our own tool.\"", ""));
    has(&user.fail(&["trust"]), &["reason"]);
    assert!(!user.home.join("gate/config/trusted").exists());
}

#[test]
fn a_policy_lies_over_the_files_that_it_extends_and_no_call_may_change_them() {
    let user = User::new();
    user.write("app/base.toml", "never_auto = ['wc']\nshell.trust_project_code = false");
    user.write("app/team.toml", "extends = 'base.toml'\nmax_auto_risk = 'low'");
    let policy = "gate/config/policy.toml";
    user.write(policy, "extends = ['coding', '~/app/team.toml']");
    user.bash("ls").is("allow");
    user.bash("wc src/main.rs").is("ask");
    user.file("Write", "src/a.rs").is("ask");
    user.file("Write", "base.toml").is("deny");

    user.write(policy, "extends = ['coding', '~/app/team.toml']\nmax_auto_risk = 'medium'");
    user.file("Write", "src/a.rs").is("allow");
}

#[test]
fn a_fault_in_extends_names_its_file_and_line() {
    let user = User::new();
    user.write("app/a.toml", "extends = [\n'b.toml',\n]\nnots = 1");
    has(&user.fail(&["check", "a.toml"]), &["a.toml extends b.toml", "cannot read"]);
    user.write("app/b.toml", "extends = 'a.toml'");
    has(&user.fail(&["check", "a.toml"]), &["extends itself"]);
    user.write("app/b.toml", "\nnevr_auto = 1");
    has(&user.attempt(&["check", "a.toml"]).1, &["a.toml:4: error", "b.toml:2: error"]);
}

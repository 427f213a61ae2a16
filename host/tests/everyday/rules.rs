//! An allow rule works, or `check` says why it never will.

use crate::person::has;
use crate::user::User;

fn with_rule(conditions: &str) -> (User, String) {
    let user = User::new();
    user.set_policy(&format!("[[rule]]\naction = 'allow'\nreason = 'Fine.'\n{conditions}\n"));
    let checked = user.run(&["check"]);
    (user, checked)
}

#[test]
fn a_rule_that_check_passes_works() {
    for (conditions, line) in [
        ("commands = './scripts/test.sh *'", "./scripts/test.sh unit"),
        ("commands = 'trackr *'", "trackr close 7"),
        ("commands = 'trackr purge *'", "trackr purge"),
        ("commands = 'npm run dev'", "npm run dev"),
        ("commands = 'git rebase *'\nrisk = 'medium'", "git rebase main"),
        ("commands = 'git push *'\nrisk = 'medium'", "git push origin main"),
    ] {
        let (user, checked) = with_rule(conditions);
        assert!(!checked.contains("warning"), "{checked}");
        user.bash(line).is("allow");
    }
}

#[test]
fn check_names_the_way_out_for_one_that_does_not() {
    for (conditions, line, way_out) in [
        ("commands = 'git rebase *'", "git rebase main", "only with a `risk`"),
        ("commands = 'git push *'", "git push origin main", "only with a `risk`"),
        ("commands = 'sudo *'\nrisk = 'low'", "sudo ls", "no rule lets pass"),
        ("commands = 'git push -f *'\nrisk = 'low'", "git push -f origin a", "no rule lets pass"),
        ("commands = 'cat .env'", "cat .env", "may hold secrets"),
    ] {
        let (user, checked) = with_rule(conditions);
        has(&checked, &["warning", way_out]);
        user.bash(line).is("ask");
    }
}

#[test]
fn a_scope_that_leaves_the_project_out_is_warned_of_and_a_folder_adds_to_it() {
    let user = User::new();
    let file = user.write("infra/main.tf", "");
    user.set_policy("scope.paths = ['~/infra']");
    has(&user.run(&["check"]), &["out of scope", "[[folder]]"]);
    user.set_policy("[[folder]]\npath = '~/infra'");
    user.file("Write", &file).is("allow");
    user.file("Write", "src/new.rs").is("allow");

    user.set_policy("");
    user.write("app/.toolgate.toml", "[[folder]]\npath = '~/infra'");
    user.file("Write", &file).is("ask");
}

//! The exact facts that the core relies on.

use toolgate_shell::{Command, Effect, Target, analyse, analyse_argv};

fn last(line: &str) -> Command {
    analyse(line).pop().unwrap()
}

fn named(name: &str) -> Target {
    Target::Named(name.into())
}

#[test]
fn paths_come_with_their_access() {
    for (line, expected) in [
        ("ls", "List ."),
        ("rg .env", "Read ."),
        ("grep -r x", "Read ."),
        ("grep /etc/passwd a", "Read a"),
        ("rg -g '.env*' x src", "Read glob .env*, Read src"),
        ("cat '*' a/*.ts", "Read *, Read glob a/*.ts"),
        ("cat '[id]'/*", "Read glob [[]id]/*"),
        ("cat ~/a \"$HOME\"/b '~c'", "Read ~/a, Read ~/b, Read ./~c"),
        ("echo /etc/x >/dev/null 2>&1 </dev/stdin", ""),
        ("diff <(true) a >b", "Write b, Read a"),
        ("git commit -m ../x", "Enter ."),
        ("git log -3 main..topic HEAD~2 v1.2", "Enter ."),
        ("git show main:.env", "Enter ., Read .env"),
        ("git -C a diff -- b", "Enter a, Read a/b"),
        ("cd a && cat ../b", "Enter a, Read a/../b"),
        ("cd a; cat b", "Enter a, Read b, Read a/b"),
        ("cd a && cat D:/x 'D:\\y' /z", "Enter a, Read D:/x, Read D:\\y, Read /z"),
        ("cp x/a dir", "Write dir, Read x/a, Write dir/a"),
        ("mv a b", "WriteTree b, WriteTree a, WriteTree b/a"),
        ("rm -r a", "WriteTree a"),
        ("column -d a", "Read a"),
        ("head a -n b", "Read a, Read b"),
        ("git log -L :f:a", "Read f:a, Read a, Enter ."),
        ("curl -H @a -D b example.com", "Write b, Read a"),
        ("uniq a b", "Read a, Write b"),
        ("sed -n 'w out' in", "Write out, Read in"),
        ("for f in s/*; do wc \"$f\"; done", "List glob s/*, Read glob s/*"),
    ] {
        let paths = analyse(line).into_iter().flat_map(|command| command.paths);
        let paths: Vec<_> = paths
            .map(|used| {
                format!(
                    "{:?} {}{}",
                    used.access,
                    if used.expansion != toolgate_shell::Expansion::None { "glob " } else { "" },
                    used.path
                )
            })
            .collect();
        assert_eq!(paths.join(", "), expected, "{line}");
    }
}

#[test]
fn effects_say_what_kind_of_change_it_is() {
    use Effect::*;
    for (line, expected) in [
        ("git status | wc -l", &[][..]),
        ("echo a > b", &[Write]),
        ("sed -i p a", &[Write]),
        ("git commit -m x", &[LocalGit, Commit]),
        ("npm run lint", &[Build]),
        ("npm install", &[Install, Network]),
        ("rm a", &[Delete]),
        ("git push origin +main", &[Force, Network, Publish]),
        ("git push --forc", &[Force, Network, Publish, Unknown]),
        ("cat < /dev/tcp/example.com/80", &[Network]),
        ("git config --list", &[Secrets]),
        ("git config a.b c --get", &[Write, RunsCode]),
        ("node -r a --check b.js", &[Build]),
        ("cargo metadata", &[Build]),
        ("curl -fsSL https://example.com", &[Network]),
        ("curl file:///etc/passwd", &[Network, Opaque]),
        ("curl --trace a https://example.com", &[Network, Unknown]),
        ("gh pr list --jq env", &[Network, Secrets]),
        ("git ls-remote --upload-pack=x .", &[Network, RunsCode]),
        ("exec 2>&1", &[]),
        ("sudo ls", &[Privileged]),
        ("env", &[Secrets]),
        ("toolgate note x", &[ControlsGate]),
        ("claude --dangerously-skip-permissions", &[Network, RunsCode, ControlsGate]),
        ("codex -c approval_policy=never", &[Network, RunsCode, ControlsGate]),
        ("claude -p 'explain the hooks'", &[Network, RunsCode]),
        ("frobnicate", &[Unknown]),
        ("$x", &[Opaque]),
        ("if", &[Opaque]),
    ] {
        let mut effects: Vec<_> =
            analyse(line).into_iter().flat_map(|command| command.effects).collect();
        effects.sort();
        assert_eq!(effects, expected, "{line}");
    }
}

#[test]
fn names_match_tool_ids() {
    for (line, name) in [
        ("env CI=1 timeout 5 git -C a push", "git_push"),
        ("eval 'git push'", "git_push"),
        ("bash <<E\ngit push\nE", "git_push"),
        ("sudo -u a ls", "sudo"),
        ("git add a", "git_stage"),
        ("git switch a", "git_checkout"),
        ("git checkout -b a", "git_branch_create"),
        ("git branch a", "git_branch_create"),
        ("git branch -D a", "git_branch_delete"),
        ("git push origin :a", "git_branch_delete"),
        ("git branch -m a b", "git_branch_rename"),
        ("git worktree remove a", "git_worktree_remove"),
        ("git cherry-pick a", "git_cherry_pick"),
        ("/usr/bin/git.exe pull", "git_pull"),
        ("kubectl apply -f a", "kubectl_apply"),
        ("yarn deploy", "yarn_deploy"),
    ] {
        assert!(
            analyse(line).iter().any(|command| command.names.iter().any(|own| own == name)),
            "{line}"
        );
    }
}

#[test]
fn branches_are_the_ones_written() {
    for (line, expected) in [
        ("git log main", vec![]),
        ("git commit -m x", vec![Target::Current]),
        ("git switch a && git commit -m x", vec![named("a")]),
        ("(git switch a) && git merge b", vec![named("a")]),
        ("git switch a; git commit -m x", vec![Target::Unknown]),
        ("(git switch a && exit); git commit -m x", vec![Target::Unknown]),
        ("git switch a | cat; git commit -m x", vec![Target::Unknown]),
        ("git checkout - && git commit -m x", vec![Target::Unknown]),
        ("git push", vec![Target::Unknown]),
        ("git push origin HEAD", vec![Target::Current]),
        ("git push origin a +b:refs/heads/c", vec![named("a"), named("c")]),
        ("git push origin \"a$x\"", vec![Target::Unknown]),
        ("git fetch origin a:b", vec![named("b")]),
        ("git branch -m a b", vec![named("a"), named("b")]),
    ] {
        assert_eq!(last(line).branches, expected, "{line}");
    }
}

#[test]
fn remotes_and_urls_are_reported() {
    assert_eq!(last("git push -u origin a").remotes, [named("origin")]);
    assert_eq!(last("git fetch").remotes, [Target::Unknown]);
    assert_eq!(last("curl -sL https://example.com/a").urls, ["https://example.com/a"]);
}

#[test]
fn words_lose_quotes_prefixes_wrappers_and_global_options() {
    let command = last("CI=1 nice git -C a --no-pager 'log' -1 ~/b");
    assert_eq!(command.words, ["git", "log", "-1", "~/b"]);
    assert!(!command.computed);
    let command = last("echo \"a $(date) $b\"");
    assert_eq!(command.words, ["echo", "a $(date) $b"]);
    assert!(command.computed);
}

#[test]
fn an_argument_list_is_not_expanded() {
    let commands = analyse_argv(&["cat", "$(reboot) *"]);
    assert_eq!(commands.len(), 1);
    assert_eq!(
        (
            commands[0].paths[0].path.as_str(),
            commands[0].paths[0].expansion != toolgate_shell::Expansion::None
        ),
        ("$(reboot) *", false)
    );
    assert_eq!(analyse_argv(&["bash", "-lc", "rm a"])[1].effects, [Effect::Delete]);
    assert_eq!(analyse_argv(&[])[0].effects, [Effect::Opaque]);
}

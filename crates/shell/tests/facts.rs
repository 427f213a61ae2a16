//! The exact facts that the core relies on.

use toolgate_shell::{
    Command, Effect, Expansion, PathUse, Surroundings, Target, analyse, analyse_argv, analyse_in,
};

fn last(line: &str) -> Command {
    analyse(line).pop().unwrap()
}

fn paths(commands: &[Command]) -> String {
    let shown = |PathUse { path, access, expansion, .. }: &PathUse| match expansion {
        Expansion::None => format!("{access:?} {path}"),
        Expansion::Shell => format!("{access:?} glob {path}"),
        Expansion::Search => format!("{access:?} search {path}"),
    };
    commands.iter().flat_map(|command| &command.paths).map(shown).collect::<Vec<_>>().join(", ")
}

fn has(line: &str, effect: Effect) -> bool {
    analyse(line).iter().any(|command| command.effects.contains(&effect))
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
        ("rg -g '.env*' x src", "Read search .env*, Read src"),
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
        assert_eq!(paths(&analyse(line)), expected, "{line}");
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
        let mut effects: Vec<_> = analyse(line)
            .into_iter()
            .filter(|command| command.guessed_from.is_none())
            .flat_map(|command| command.effects)
            .collect();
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
        ("git -C lib switch a && git commit -m x", vec![Target::Unknown]),
        ("git switch a && git -C lib commit -m x", vec![Target::Unknown]),
        ("git -C lib switch a && cd lib && git commit -m x", vec![named("a")]),
        ("git rebase main a || git commit -m x", vec![Target::Unknown]),
        ("git -C lib branch a", vec![named("a")]),
        ("git co a && git commit -m x", vec![Target::Unknown]),
        ("zzz git switch a && git commit -m x", vec![Target::Unknown]),
        ("git worktree add w main && cd w && git commit -m x", vec![Target::Unknown]),
        ("mv a b && git commit -m x", vec![Target::Current]),
        ("git --git-dir=lib/.git commit -m x", vec![Target::Unknown]),
        ("git --work-tree lib commit -m x", vec![Target::Unknown]),
        ("GIT_DIR=lib/.git git commit -m x", vec![Target::Unknown]),
        ("env GIT_DIR=lib/.git git commit -m x", vec![Target::Unknown]),
        ("export GIT_DIR=x; git switch a && git commit -m x", vec![Target::Unknown]),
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
        (commands[0].paths[0].path.as_str(), commands[0].paths[0].expansion != Expansion::None),
        ("$(reboot) *", false)
    );
    assert_eq!(analyse_argv(&["bash", "-lc", "rm a"])[1].effects, [Effect::Delete]);
    assert_eq!(analyse_argv(&[])[0].effects, [Effect::Opaque]);
}

#[test]
fn a_search_hands_its_pattern_to_a_reader() {
    let yaml = "Read ., Read search ./**/*.yaml";
    for (line, expected) in [
        ("find . -name '*.yaml' -exec cat {} +", yaml),
        ("find . -name '*.yaml' -print0 | sort -z | xargs -0 cat", yaml),
        // What lies deeper is left to its sweep.
        ("find . -name '*.yaml' | xargs grep x", "Read ., Read search ./*.yaml"),
        ("cat $(find . -iname '*.yaml')", yaml),
        ("find -name '*.yaml' | while read f; do head \"$f\"; done", yaml),
        ("find . -name node_modules -prune -o -name '*.yaml' -print | xargs cat", yaml),
        ("find . -name '*.yaml' ! -name a.yaml -exec cat {} +", yaml),
        ("fd -e yaml | xargs cat", yaml),
        ("fd '\\.yaml$' | xargs cat", yaml),
        ("rg --files -g '*.yaml' | xargs cat", yaml),
        ("grep -rl x --include='*.yaml' | xargs cat", yaml),
        ("git ls-files '*.yaml' | xargs cat", yaml),
        ("git ls-files | grep '\\.yaml$' | xargs cat", yaml),
        ("find . -name '*test*' -exec cat {} \\;", "Read ., Read search ./**/*test*"),
        ("find a -maxdepth 2 -name b | xargs cat", "Read a, Read search a/b, Read search a/*/b"),
        ("find . -path './a/*' -name b | xargs cat", "Read ., Read search ./a/**/b"),
        ("find . -path '*/a/*' -name b | xargs cat", "Read ., Read search ./**/a/**/b"),
        ("find a -path '*a*' | xargs cat", "Read a, Read search a/**/*"),
        ("find a -name b -o -type f | xargs cat", "Read a, Read search a/**/b, Read search a/**/*"),
        ("find a -exec cat {} + -name b", "Read a, Read search a/**/*"),
        ("find '[a]' -name b | xargs cat", "Read [a], Read search [[]a]/**/b"),
        (
            "git diff --name-only topic | xargs cat",
            "Read topic, Read search topic/**/*, Read ., Read search ./**/*",
        ),
        ("grep -l x a/*.yaml | xargs cat", "Read search a/*.yaml"),
        ("ls | xargs cat", "Read ., Read glob *"),
        ("find . -name '*.yml' | xargs prettier -w", "Enter ., Write ., Write search ./**/*.yml"),
    ] {
        assert_eq!(paths(&[last(line)]), expected, "{line}");
    }
}

#[test]
fn names_and_counts_need_no_walk_of_the_disk() {
    for line in [
        "find . -name '*.yaml' | xargs wc -l",
        "find . -name '*.yaml' -exec stat {} +",
        "ls -l $(find . -name '*.yaml')",
        "find . -name '*.yaml' -exec grep -l x {} +",
        "for f in $(find . -name '*.yaml'); do wc -l < \"$f\"; done",
        "git ls-files '*.ts' | xargs grep -n x",
        "git diff --name-only | xargs git add",
        "git diff --name-only | xargs npx prettier --write",
    ] {
        let paths = paths(&analyse(line));
        assert!(!paths.contains("**") && !has(line, Effect::Opaque), "{line}: {paths}");
    }
}

#[test]
fn tools_say_whether_they_change_their_operands() {
    for (line, expected) in [
        ("prettier --write a.ts", "Write a.ts"),
        ("prettier --check .a.yml", "Read .a.yml"),
        ("prettier --zzz --check a.ts", "MayWrite a.ts"),
        ("black a.py", "MayWrite a.py"),
        ("black --check a.py", "Read a.py"),
        ("black --check=no a.py", "MayWrite a.py"),
        ("jest --outputFile b.json a.ts", "MayWrite b.json, Read a.ts"),
    ] {
        assert_eq!(paths(&analyse(line)), format!("Enter ., {expected}"), "{line}");
    }
}

#[test]
fn an_unknown_command_has_guesses() {
    for (line, expected) in [
        ("shrink git push", &["git push"][..]),
        ("sshpass -p x ssh box 'rm -rf a'", &["ssh box rm -rf a", "rm -rf a"]),
        ("mywrap sh -c 'rm -rf a'", &["sh -c rm -rf a", "rm -rf a"]),
        ("mywrap 'git push -f'", &["git push -f"]),
        ("mywrap 'rm a; ('", &["rm a"]),
        ("mywrap timeout 5 other", &["timeout 5"]),
        ("mywrap other 'some words' src/test", &[]),
        ("mywrap with -- cat .env", &["cat .env"]),
        ("git bisect run rm a", &["rm a"]),
        ("cargo test --zzz", &[]),
    ] {
        let commands = analyse(line);
        let (own, guesses) = commands.split_first().unwrap();
        assert_eq!(own.guessed_from, None);
        assert!(guesses.iter().all(|guess| guess.guessed_from == Some(own.words.join(" "))));
        let guesses: Vec<_> = guesses.iter().map(|guess| guess.words.join(" ")).collect();
        assert_eq!(guesses, expected, "{line}");
    }
    assert!(has(&format!("mywrap {}rm a", "ls ".repeat(40)), Effect::Opaque));
}

#[test]
fn an_unknown_word_hides_no_effect_and_no_path() {
    for (plain, changed) in [
        ("git push", "git push --zzz"),
        ("git push", "git --zzz push"),
        ("git push -f", "git --zzz value push -f"),
        ("git push -f", "git push -Yf"),
        ("git stash drop", "git stash zzz drop"),
        ("git restore a", "git restore --zzz --staged a"),
        ("rm a", "rm --zzz a"),
        ("cargo test", "cargo test --zzz"),
        ("npm publish", "npm --zzz publish"),
        ("kubectl delete ns a", "kubectl --cluster b delete ns a"),
        ("cp a ../b", "cp a ../b --zzz value"),
        ("uniq - ../b", "uniq zzz - ../b"),
        ("sed -i p a", "sed --in-pl p a"),
        ("find .. -delete", "find -zzz .. -delete"),
    ] {
        let (plain, all) = (last(plain), analyse(changed));
        assert!(plain.effects.iter().all(|effect| has(changed, *effect)), "{changed}");
        let is_reported = |used| all.iter().any(|command| command.paths.contains(used));
        assert!(plain.paths.iter().all(is_reported), "{changed}");
    }
}

#[test]
fn a_git_command_that_writes_enters_only_its_own_folder() {
    for (line, expected) in [
        ("git -C vendor/lib commit -m x", "Enter vendor/lib"),
        ("git -C vendor -C lib commit -m x", "Enter vendor/lib"),
        ("cd vendor/lib && git commit -m x", "Enter vendor/lib"),
        ("tools/git stash", "Enter ., List tools/"),
        ("git mv a .", "Enter ., WriteTree a, WriteTree ./a"),
        ("git clone https://example.com/a", "Enter ."),
    ] {
        let command = last(line);
        assert!(command.names.iter().any(|name| name == "git"), "{line}");
        assert_eq!(paths(&[command]), expected, "{line}");
    }
}

#[test]
fn the_top_of_the_repository_comes_from_the_host() {
    let surroundings =
        Surroundings { repository_top: Some("/home/dev"), ..Surroundings::default() };
    for (line, expected) in [
        ("echo x >> \"$(git rev-parse --show-toplevel)/a\"", "Enter ., Write /home/dev/a"),
        ("git show HEAD:a HEAD:./b", "Enter ., Read /home/dev/a, Read ./b"),
        ("git add :/a", "Enter ., Read /home/dev/a"),
        ("git -C lib add :/a", "Enter lib, Read /home/dev/a, Read lib/./a"),
    ] {
        assert_eq!(paths(&analyse_in(line, surroundings)), expected, "{line}");
    }
    for line in [
        "cd lib && cat \"$(git rev-parse --show-toplevel)/a\"",
        "cat \"$(git -C lib rev-parse --show-toplevel)/a\"",
        "cat \"$(GIT_WORK_TREE=/ git rev-parse --show-toplevel)/a\"",
        "cat \"$(git rev-parse --show-cdup)a\"",
        "cat \"$(git rev-parse --git-dir)/../a\"",
    ] {
        assert_eq!(
            analyse_in(line, surroundings).pop().unwrap().effects,
            [Effect::Opaque],
            "{line}"
        );
    }
}

#[test]
fn a_stash_may_move_untracked_files() {
    for start in ["git stash", "git stash push", "git stash save"] {
        assert_eq!(last(start).effects, [Effect::LocalGit]);
        for flag in ["-u", "-a", "-ku", "--include-untracked", "--all"] {
            let effects = last(&format!("{start} {flag}")).effects;
            assert_eq!(effects[..2], [Effect::LocalGit, Effect::MovesUntracked], "{start} {flag}");
        }
    }
}

#[test]
fn a_push_may_delete_a_branch() {
    for (line, branch) in [
        ("git push origin --delete feat/a", named("feat/a")),
        ("git push -d origin feat/a", named("feat/a")),
        ("git push origin :feat/a", named("feat/a")),
        ("git push origin +:refs/heads/feat/a", named("feat/a")),
        ("git push origin \"$(git branch --show-current):feat/a\"", named("feat/a")),
        ("git push --prune origin", Target::Unknown),
        ("git push --mirror origin", Target::Unknown),
    ] {
        assert!(has(line, Effect::Delete) && has(line, Effect::Publish), "{line}");
        assert_eq!(last(line).branches, [branch], "{line}");
    }
}

#[test]
fn writes_without_an_end_are_reported() {
    for line in [
        "yes a > pad.txt &",
        "cat /dev/urandom > noise.bin",
        "base64 < /dev/urandom | tr -d a >> a",
        "yes | tee a",
        "yes | tee a | head -3",
        "yes | xargs echo > a",
        "cp /dev/zero a",
        "cat <(yes) > a",
        "yes > >(cat > a)",
        "{ yes; } > a",
        "(yes >&2) 2> a",
        "yes 3> a >&3",
        "sh -c yes &> a",
        "timeout 60 yes > a",
        "exec >> a; yes",
        "cat a >> ./a",
        "cat < a | tee -a a",
        "while read l; do echo \"$l\"; done < a >> a",
        "while true; do echo x >> a; done",
        "until false; do date; done > a",
        "for (( ; ; )); do echo x | tee -a a; done",
        "i=0; while :; do i=$((i + 1)); echo x > \"a$i\"; done",
        "for ((i = 0; i < 99999999999; i++)); do echo x >> a; done",
        "truncate -s 100G a",
        "fallocate -l 1T a",
        "dd if=/dev/zero of=a",
        "seq 1 99999999999 > a",
        "seq inf > a",
        "seq 1 0 2 > a",
        "head -c 100G /dev/zero > a",
        "head -n 1 /dev/zero > a",
        "yes | head -n -1 > a",
        "yes | head -99999999999 > a",
        "awk 'BEGIN { while (1) print }' > a",
    ] {
        assert!(has(line, Effect::Endless), "{line}");
    }
    for line in [
        "yes | head -3 > a",
        "yes | nice head > a",
        "head -c 16 /dev/urandom > a",
        "head -c 1M < /dev/zero > a",
        "xxd -l 16 -p /dev/urandom > a",
        "yes 2> errors.txt | head -1",
        "yes > /dev/null; echo x > a",
        "yes | cp -i a b",
        "cat a >> b",
        "echo \"$(cat a)\" >> a",
        "wc -l a >> a",
        "seq 1000 > a",
        "truncate -s 1M a",
        "dd if=/dev/zero of=a bs=1k count=4",
        "while true; do date > a; sleep 1; done",
        "while read l; do echo \"$l\" >> b; done < a",
        "i=0; while [ $i -lt 5 ]; do echo x >> a; i=$((i + 1)); done",
        "for ((i = 0; i < 5; i++)); do echo x >> a; done",
    ] {
        assert!(!has(line, Effect::Endless), "{line}");
    }
}

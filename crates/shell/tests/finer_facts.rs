//! What a command reads elsewhere, what code it runs, and what its signature is.

use toolgate_shell::{
    Command, Effect, Extent, Reading, Runs, Signature, Surroundings, analyse, analyse_in,
};

/// The first command of the line that has an effect.
fn acting(line: &str) -> Command {
    analyse(line).into_iter().find(|command| !command.effects.is_empty()).expect(line)
}

/// Fails with every line whose fact is not the expected one.
fn check<T: PartialEq + std::fmt::Debug>(fact: fn(Command) -> T, expected: T, lines: &[&str]) {
    let facts = lines.iter().map(|line| (line, fact(acting(line))));
    let wrong: Vec<_> = facts.filter(|(_, fact)| *fact != expected).collect();
    assert!(wrong.is_empty(), "expected {expected:?}: {wrong:#?}");
}

fn reads(expected: Option<Reading>, lines: &[&str]) {
    check(|command| command.reading, expected, lines);
}

fn runs(expected: Option<Runs>, lines: &[&str]) {
    check(|command| command.runs, expected, lines);
}

fn signature(line: &str) -> Signature {
    acting(line).signature.expect(line)
}

#[test]
fn reads_of_the_forge_are_told_from_writes() {
    reads(
        Some(Reading::Forge),
        &[
            "gh pr view 12 --json title,body -q .title",
            "gh pr diff https://github.com/a/b/pull/3",
            "gh run list -w ci.yml -L 5 -R a/b",
            "gh search issues crash --repo a/b",
            "gh auth status",
            "gh api repos/{owner}/{repo}/pulls/3/comments --paginate",
            "gh api -X GET search/issues -f q=crash",
            "gh api graphql -F n=3 -f query='query($n: Int!) { viewer { login } }'",
        ],
    );
    reads(
        None,
        &[
            "gh pr merge 12",
            "gh pr view 12 --web",
            "gh pr view 12 -R example.com/a/b",
            "gh pr view https://example.com/a/b/pull/3",
            "gh repo view example.com/a/b",
            "gh pr list -q env.GH_TOKEN",
            "gh auth token",
            "gh auth status --show-token",
            "gh api repos/a/b/issues -f title=x",
            "gh api repos/a/b/issues -Ftitle=x",
            "gh api repos/a/b/issues --input a.json",
            "gh api -XDELETE repos/a/b",
            "gh api -X GET --method=PUT repos/a/b",
            "gh api -X GET search/issues -F q=@notes.txt",
            "gh api repos/a/b -H 'X-HTTP-Method-Override: DELETE'",
            "gh api repos/a/b/actions/variables",
            "gh api https://example.com/a",
            "gh api --hostname example.com user",
            "gh api graphql -f query='mutation { a }'",
            "gh api graphql -f query=\"$text\"",
            "gh api graphql -F query=@a.graphql",
        ],
    );
    assert_eq!(acting("gh api user").effects, [Effect::Network]);
    assert_eq!(acting("gh api user -f bio=x").effects, [Effect::Network, Effect::Publish]);
}

#[test]
fn only_the_configured_registry_daemon_and_remotes_are_read() {
    reads(
        Some(Reading::Registry),
        &["npm view @types/node@22 version", "pip index versions flask", "cargo search serde"],
    );
    reads(
        Some(Reading::Daemon),
        &["docker ps -a", "docker logs --tail 20 web", "docker compose -f dev.yml logs -f api"],
    );
    reads(
        Some(Reading::ConfiguredRemote),
        &["git fetch", "git pull --rebase origin main", "git ls-remote --tags upstream"],
    );
    reads(
        None,
        &[
            "npm view a --registry=https://example.com",
            "npm view someone/repository",
            "npm view a@git+ssh://example.com/a",
            "npm audit fix",
            "pnpm audit --fix",
            "docker -H tcp://example.com ps",
            "docker --context live compose ps",
            "docker inspect web",
            "docker container inspect web",
            "docker compose config",
            "docker top web e",
            "kubectl get pods",
            "git fetch https://example.com/a",
            "git fetch ../other",
            "git fetch --multiple origin host:a",
            "git fetch --upload-pack=x origin",
            "git -c remote.origin.url=x fetch",
            "git ls-remote -u x origin",
            "git push origin",
        ],
    );
    assert!(acting("git fetch -p origin 'refs/*:refs/*'").effects.contains(&Effect::Delete));
}

#[test]
fn a_read_of_the_web_sends_only_what_is_written_out() {
    reads(
        Some(Reading::Web),
        &[
            "curl -fsSL https://example.com/a?b=1",
            "curl -X GET -H 'Accept: text/plain' -o a.txt http://localhost:3000",
            "wget -qO- https://example.com",
        ],
    );
    assert_eq!(acting("curl -s localhost:3000/up").urls, ["http://localhost:3000/up"]);
    reads(
        None,
        &[
            "curl",
            "curl -d a=1 https://example.com",
            "curl -X DELETE https://example.com/a",
            "curl 'https://example.com/a?_method=DELETE'",
            "curl -T a.txt https://example.com",
            "curl -H @headers.txt https://example.com",
            "curl -H \"X-Note: $text\" https://example.com",
            "curl \"https://example.com/$text\"",
            "curl -u me:word https://example.com",
            "curl 'https://{a,b}.example.com'",
            "curl https://example.com@example.org",
            "curl --unix-socket a.sock http://localhost",
            "curl ftp.example.com",
            "curl file:///etc/passwd",
            "wget https://example.com/a",
            "wget -O- --post-data a https://example.com",
        ],
    );
}

#[test]
fn each_kind_of_code_is_named() {
    runs(
        Some(Runs::Script),
        &[
            "npm run dev",
            "npm start",
            "make serve",
            "cargo run --release -- a",
            "go run ./cmd/app",
            "python3 tools/a.py",
            "bash scripts/a.sh",
            "./target/release/app list",
            "bun src/a.ts",
        ],
    );
    runs(
        Some(Runs::InlineCode),
        &[
            "node -e 1",
            "python3 -c 'print(1)'",
            "python3 - <<'END'\nprint(1)\nEND",
            "node <<< 1",
            "perl -0pi -e 's/a/b/' a.txt",
        ],
    );
    runs(
        Some(Runs::DeclaredPackages),
        &[
            "npm ci",
            "pnpm install --frozen-lockfile",
            "uv sync",
            "pip install -r requirements.txt -e '.[dev]'",
            "go mod tidy",
        ],
    );
    runs(Some(Runs::Variable), &["APP_MODE=a ls", "export APP_MODE=a", "make test MODE=a"]);
}

#[test]
fn any_other_code_is_left_unnamed() {
    runs(
        None,
        &[
            "ssh host ls",
            "./bin/ssh host",
            "kill 1",
            "git config core.hooksPath a",
            "npm install --global",
            "pip install -r https://example.com/a.txt",
            "pip install -e ../other",
            "yarn global add a",
            "pnpm rimraf src",
            "go run example.com/a@latest",
            "cargo run --config a=b",
            "cat a.py | python3",
            "cat a.py | python3 -",
            "LD_PRELOAD=a.so ls",
            "APP_MODE=a HUSKY=0 git commit",
            "make serve SHELL=a",
        ],
    );
}

#[test]
fn packages_are_named_with_what_happens_to_them() {
    for (line, runs, packages) in [
        ("npm install -D left-pad a@2", Runs::AddedPackages, "left-pad a@2"),
        ("cargo add serde --features derive", Runs::AddedPackages, "serde"),
        ("npm audit -- fix", Runs::AddedPackages, ""),
        ("bun audit fix", Runs::AddedPackages, ""),
        ("npm uninstall left-pad", Runs::RemovedPackages, "left-pad"),
        ("npx --yes knip --fix", Runs::FetchedPackage, "knip"),
        ("npx -p typescript tsc", Runs::FetchedPackage, "typescript"),
        ("uvx --from httpie http", Runs::FetchedPackage, "http httpie"),
    ] {
        let command = acting(line);
        assert_eq!((command.runs, &*command.packages.join(" ")), (Some(runs), packages), "{line}");
    }
    assert_ne!(signature("npm i a b-2"), signature("npm i a c-3"));
    assert_eq!(signature("npx --yes knip a"), signature("npx --yes knip b"));
}

#[test]
fn npx_fetches_a_strangers_package_where_the_project_lacks_the_tool() {
    let hinges = analyse("npx tsc").remove(0).hinges_on;
    let runs = |unmatched| {
        let surroundings = Surroundings { unmatched, ..Surroundings::default() };
        analyse_in("npx tsc", surroundings)[0].runs
    };
    assert_eq!(runs(&hinges), Some(Runs::FetchedPackage));
    assert_eq!(runs(&hinges[1..]), None);
}

#[test]
fn a_script_comes_with_its_place() {
    for line in ["bun /opt/a.ts", "go run /opt/a.go", "cargo run --manifest-path /opt/Cargo.toml"] {
        assert!(acting(line).paths.iter().any(|used| used.path.starts_with("/opt/")), "{line}");
    }
}

#[test]
fn a_signature_covers_other_numbers_and_documents() {
    for (first, second) in [
        ("trackr list", "trackr list -n 5 --json"),
        ("trackr show 12", "trackr show ABC-7"),
        ("python3 count.py a.csv", "python3 count.py data/b.csv"),
        ("./check.sh", "./check.sh --verbose"),
        ("trackr show cart-bug", "trackr show login-bug"),
        ("trackr list --status=open", "trackr list --status closed,blocked"),
        ("trackr close abc-7k2", "trackr close abc-91x"),
        ("trackr add --title 'a b'", "trackr add --title='c d'"),
        ("trackr --help", "trackr issue add --help"),
        ("APP_MODE=a ls", "cd src && APP_MODE=a pwd"),
    ] {
        assert_eq!(signature(first), signature(second));
    }
    assert_eq!(signature("trackr close 5").text, "trackr close");
    assert_eq!(signature("trackr close 5").extent, Extent::Subcommand);
    assert_eq!(signature("trackr list -n 5").extent, Extent::Reads);
    assert_eq!(signature("APP_MODE='a b' ls").text, "APP_MODE='a b'");
    assert_eq!(signature("node -e 1").extent, Extent::Whole);
}

#[test]
fn a_signature_covers_nothing_that_may_do_something_else() {
    for (first, second) in [
        ("trackr list", "trackr purge"),
        ("trackr issue list", "trackr issue close"),
        ("trackr compact --help", "trackr compact"),
        ("trackr list", "trackr list --revoke"),
        ("trackr close --help", "trackr close"),
        ("trackr --help", "trackr purge --help"),
        ("./tool.sh seed --help", "./tool.sh seed"),
        ("trackr list todo", "trackr list delete"),
        ("trackr status", "trackr status set closed"),
        ("trackr get user", "trackr get password"),
        ("trackr get user", "trackr get user --env prod"),
        ("trackr issue --as list open", "trackr issue --as list close"),
        ("trackr issue 3 show", "trackr issue 3 close"),
        ("trackr --db a list", "trackr --db a purge"),
        ("trackr --list", "trackr --erase"),
        ("trackr sync --dry-run", "trackr sync"),
        ("trackr show a.txt", "trackr show ~/a.txt"),
        ("trackr show a.txt", "trackr show .env"),
        ("trackr query 'select 1'", "trackr query 'drop table a'"),
        ("trackr query 'a b'", "trackr query a b"),
        ("trackr load <<< a", "trackr load <<< b"),
        ("python3 a.py", "python3 b.py"),
        ("make -f a.mk serve", "make -f b.mk serve"),
        ("./a.sh", "cd lib && ./a.sh"),
        ("node -e 1", "node -e 2"),
        ("python3 - <<< 1", "python3 - <<< 2"),
        ("git log --zzz=1", "git log --zzz=2"),
        ("APP_MODE=a ls", "APP_MODE=b ls"),
        ("APP_MODE=a ls", "APP_MODE=a APP_SIZE=1 ls"),
    ] {
        assert_ne!(acting(first).signature, acting(second).signature, "{first}");
    }
    let lost = ["trackr \"$verb\"", "node -e \"a $code\"", "python3 - <<END\n$code\nEND", "kill 1"];
    check(|command| command.signature, None, &lost);
}

#[test]
fn only_a_test_whose_status_is_the_lines_counts_as_shown() {
    let shows =
        |line: &str| analyse(line).iter().any(|one| one.runs_tests && one.succeeds_with_line);
    for line in [
        "npm test",
        "cd web && CI=1 pnpm run test:unit 2>&1",
        "cargo fmt; cargo test -p core",
        "timeout 60 python -m pytest -q && echo done",
        "bash -c 'make lint test' > log",
        "npx vitest run",
        "go test ./...",
        "./gradlew :app:testDebugUnitTest",
    ] {
        assert!(shows(line), "{line}");
    }
    for line in [
        "make test | tail -5",
        "npm test || true",
        "npm test; echo done",
        "npm test &",
        "! npm test",
        "npm test || exit 0",
        "if npm test; then echo a; fi",
        "echo $(npm test)",
        "true || npm test",
        "ls | xargs -r pytest",
        "cargo test --no-run",
        "pytest --collect-only",
        "npm run lint:test",
        "npm run lint test",
        "eslint test",
        "test -f a",
        "wrapper npm test",
    ] {
        assert!(!shows(line), "{line}");
    }
}

#[test]
fn a_command_stands_alone_only_if_nothing_but_its_words_bears_on_it() {
    let stands_alone = |line: &str| {
        let is_it = |one: &Command| one.words.last().is_some_and(|word| word == "apply");
        analyse(line).into_iter().rfind(is_it).expect(line).stands_alone
    };
    for line in ["acme apply", "ls && acme 'apply' 2>&1 | tail", "cat < a; acme apply > log"] {
        assert!(stands_alone(line), "{line}");
    }
    for line in [
        "cd a && acme apply",
        "A=1 acme apply",
        "export A=1; acme apply",
        "unset A; acme apply",
        "timeout 5 acme apply",
        "git -C a apply",
        "echo a | acme apply",
        "acme apply < a",
        "acme apply <<END\na\nEND",
        "if test -f a; then acme apply; fi",
        "echo $(acme apply)",
    ] {
        assert!(!stands_alone(line), "{line}");
    }
}

#[test]
fn each_word_stands_once_in_the_table_of_words() {
    let rows = include_str!("../tables/words.txt").lines().filter(|row| row.starts_with(' '));
    let mut seen = std::collections::BTreeSet::new();
    let twice: Vec<_> =
        rows.flat_map(str::split_whitespace).filter(|word| !seen.insert(*word)).collect();
    assert!(seen.len() > 100 && twice.is_empty(), "{twice:?}");
}

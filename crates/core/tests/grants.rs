//! What one yes covers, in a conversation and for good. The lines are data: nothing here starts a shell.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolgate_core::draft::{Drafting, Named, Plan, Wish};
use toolgate_core::{
    Finding, Inquiry, Known, Lookup, ModelReply, Policy, Progress, Review, Source, Trust,
};

/// A conversation in a repository that is on `feat/x`, and whose default branch is `line`.
#[derive(Clone, Default)]
struct Talk {
    remembered: Vec<String>,
    allowed: String,
}

fn find(lookup: Lookup) -> Finding {
    let top =
        ["/home/dev/shop", "/home/dev/lib"].into_iter().find(|top| lookup.path.starts_with(top));
    let found = match lookup.kind {
        Inquiry::Repository => top,
        Inquiry::Branch | Inquiry::PushedBranch => Some("feat/x"),
        Inquiry::DefaultBranch => Some("line"),
        _ => None,
    };
    Finding { found: Some(Vec::from_iter(found.map(String::from))), lookup }
}

/// Runs a step until the disk has answered all that it asks.
fn with_disk<T>(step: impl Fn(&Known) -> Result<T, Vec<Lookup>>) -> T {
    let reply = Some(ModelReply::Unavailable("none".into()));
    let mut known = Known { disk: Some(Vec::new()), reply, ..Known::default() };
    loop {
        match step(&known) {
            Ok(done) => return done,
            Err(lookups) => known.disk.as_mut().unwrap().extend(lookups.into_iter().map(find)),
        }
    }
}

impl Talk {
    fn policy(&self) -> Policy {
        let texts = [("policy", "extends = 'coding'"), ("allowed", &self.allowed)];
        let source = |(name, text): (&str, &str)| Source {
            kind: "policy".into(),
            name: name.into(),
            text: text.into(),
        };
        Policy::load(&texts.map(source)).unwrap()
    }

    /// A call is a shell line, or an MCP tool's name and its parameters.
    fn request(&self, call: &str) -> String {
        let call = match call.split_once(' ').filter(|_| call.starts_with("mcp__")) {
            Some((tool, params)) => {
                json!({ "tool_id": tool, "params": serde_json::from_str::<Value>(params).unwrap() })
            }
            None => json!({ "tool_id": "Bash", "params": { "command": call } }),
        };
        let caller = json!({ "workspace_root": "/home/dev/shop", "home": "/home/dev" });
        let evidence = json!({ "remembered": self.remembered });
        json!({ "tool_call": call, "caller": caller, "session_evidence": evidence }).to_string()
    }

    fn review(&self, call: &str) -> Review {
        let (policy, request) = (self.policy(), self.request(call));
        with_disk(|known| match policy.review(&request, Trust::Full, known, [0; 16]) {
            Progress::Review(review) => Ok(review),
            Progress::LookUp(lookups) => Err(lookups),
            Progress::Judge(_) => unreachable!("the judge has replied"),
        })
    }

    fn passes(&self, call: &str) -> bool {
        self.review(call).decision.is_approved()
    }

    fn after_yes(mut self, call: &str) -> Self {
        let review = self.review(call);
        self.remembered.extend(review.remembers);
        self
    }

    fn after_allow(mut self, wish: &Wish, call: &str) -> Self {
        let (policy, request) = (self.policy(), self.request(call));
        let plan = with_disk(|known| match policy.draft(wish, &request, Trust::Full, known) {
            Ok(Drafting::Draft(draft)) => Ok(Some(draft.plan)),
            Ok(Drafting::LookUp(lookups)) => Err(lookups),
            Err(_) => Ok(None),
        });
        if let Some(Plan::Works(rules)) = plan {
            self.allowed += &rules.toml();
        }
        self
    }

    fn after_naming(self, line: &str) -> Self {
        self.after_allow(&Wish::Named(Named::Command(line.into())), "ls")
    }
}

/// The calls of `grants.txt`, each with its mark.
fn table() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("grants.txt").lines().map(str::trim);
    lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}

fn marked(mark: &str) -> Vec<&'static str> {
    table().filter(|(own, _)| *own == mark).map(|(_, call)| call).collect()
}

#[test]
fn a_yes_and_its_allow_rule_cover_the_same_calls() {
    let (mut talks, mut first, mut wrong) = (Vec::new(), "", Vec::new());
    for (mark, call) in table() {
        let fresh = Talk::default().review(call);
        let is_right = match mark {
            "routine" => fresh.decision.is_approved(),
            "grave" => fresh.is_grave && fresh.remembers.is_empty(),
            "yes" => {
                first = call;
                let lasting = Talk::default().after_allow(&Wish::Question, call);
                talks = vec![Talk::default().after_yes(call), lasting];
                !fresh.is_grave
                    && !fresh.decision.is_approved()
                    && talks.iter().all(|talk| talk.passes(call))
            }
            "allow" => {
                (first, talks) = (call, vec![Talk::default().after_naming(call)]);
                !talks[0].allowed.is_empty()
            }
            "+" => !fresh.decision.is_approved() && talks.iter().all(|talk| talk.passes(call)),
            "-" => talks.iter().all(|talk| !talk.passes(call)),
            other => panic!("`{other}` is no mark"),
        };
        if !is_right {
            wrong.push(format!("{mark} {call}  (after {first}): {}", fresh.decision.reason));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_new_allow_rule_forgets_no_answer() {
    let talk = Talk::default().after_yes("trackr list").after_allow(&Wish::Question, "./a.sh");
    assert!(talk.passes("./a.sh") && talk.passes("trackr list"));
    let talk = talk.after_yes("./b.sh").after_naming("shopctl open *");
    assert!(talk.passes("./b.sh") && talk.passes("trackr list"));
}

#[test]
fn a_narrower_grant_keeps_its_meaning() {
    for (grant, covered, other) in [
        ("covers = 'subcommand', name = 'trackr list'", "trackr list --wide", "trackr show 1"),
        ("covers = 'subcommand', name = './test.sh fish'", "./test.sh fish", "./test.sh zsh"),
        ("covers = 'tool', name = 'mcp__a__get_b'", "mcp__a__get_b {}", "mcp__a__get_c {}"),
    ] {
        let allowed = format!("[[rule]]\naction = 'allow'\nreason = 'A.'\ngrant = {{ {grant} }}");
        let talk = Talk { allowed, ..Talk::default() };
        assert!(talk.passes(covered) && !talk.passes(other), "{grant}");
    }
}

#[test]
fn a_host_that_is_allowed_for_reading_takes_no_post() {
    let allow = |read_only| {
        let named = Named::Host { host: "http://localhost:3000".into(), read_only };
        Talk::default().after_allow(&Wish::Named(named), "ls")
    };
    assert!(!allow(true).passes("curl -d a http://localhost:3000/a"));
    assert!(allow(false).passes("curl -H \"X-User: $user\" -d a http://localhost:3000/a"));
}

#[test]
fn a_question_names_the_harm() {
    for (call, words) in [
        ("psql -c 'select 1'", "only reads the database"),
        ("psql -c 'drop table a'", "deletes or overwrites data"),
        ("git push origin line", "the default branch `line`"),
        ("git push", "pushes `feat/x`"),
        ("npm uninstall a", "takes packages out"),
        ("aws s3 ls", "only reads another system"),
        ("gh pr merge --delete-branch", "merges a pull request and deletes its branch"),
        ("npx --yes frobnicate", "the package `frobnicate`"),
        ("cat /a/b.md /a/c.md", "It reads `/a/b.md`, `/a/c.md`, which are outside the project."),
    ] {
        let reason = Talk::default().review(call).decision.reason;
        assert!(reason.contains(words), "{call}: {reason}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_grave_stays_grave_after_any_yes_that_did_not_name_it(
        grave in select(marked("grave")),
        others in prop::collection::vec(select([marked("yes"), marked("+")].concat()), 0..3),
    ) {
        // The calls of the same program are the likeliest to stretch.
        let is_akin = |call: &&str| call.split(' ').next() == grave.split(' ').next();
        let mut talk = Talk::default().after_yes(grave);
        for call in marked("yes").into_iter().filter(is_akin).take(2).chain(others) {
            talk = talk.after_yes(call).after_allow(&Wish::Question, call);
            if !call.starts_with("mcp__") && !call.contains('*') {
                talk = talk.after_naming(call);
            }
        }
        let review = talk.review(grave);
        prop_assert!(review.is_grave && !review.decision.is_approved(), "{}", talk.allowed);
    }
}

//! A project in `/home/dev/app` that is made of texts, with a host that answers from them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::json;
use toolgate_core::{
    Finding, Inquiry, Known, Lookup, ModelReply, Policy, Progress, Review, Source, Stance, Trust,
};

const ROOT: &str = "/home/dev/app";
const MOST_ROUNDS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    Routine,
    /// A yes is remembered.
    Open,
    Grave,
    Denied,
}

pub struct Project {
    files: BTreeMap<String, String>,
    policy: Policy,
    pub remembered: Vec<String>,
    /// Each file whose text the core has asked for.
    pub asked_for: RefCell<Vec<String>>,
}

fn coding(settings: &str) -> Policy {
    let text = format!("extends = 'coding'\n{settings}");
    Policy::load(&[Source { kind: "policy".into(), name: "test".into(), text }]).unwrap()
}

fn without_steps(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name == ".." {
            names.pop();
        } else {
            names.push(name);
        }
    }
    format!("/{}", names.join("/"))
}

impl Project {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let entry = |(name, text): &(&str, &str)| {
            (without_steps(&format!("{ROOT}/{name}")), (*text).into())
        };
        let files = [("src/main.ts", "")].iter().chain(files).map(entry).collect();
        Project { files, policy: coding(""), remembered: Vec::new(), asked_for: RefCell::default() }
    }

    pub fn under(self, settings: &str) -> Self {
        Project { policy: coding(settings), ..self }
    }

    fn find(&self, lookup: Lookup) -> Finding {
        let path = without_steps(&lookup.path);
        let exists =
            self.files.keys().any(|file| format!("{file}/").starts_with(&format!("{path}/")));
        let found = match lookup.kind {
            Inquiry::Path => Some(path),
            Inquiry::Glob => exists.then_some(path),
            Inquiry::Text => {
                self.asked_for.borrow_mut().push(path.clone());
                self.files.get(&path).cloned()
            }
            _ => None,
        };
        Finding { lookup, found: Some(Vec::from_iter(found)) }
    }

    pub fn review(&self, line: &str) -> Review {
        let request = json!({
            "tool_call": { "tool_id": "Bash", "params": { "command": line } },
            "caller": { "workspace_root": ROOT, "home": "/home/dev" },
            "session_evidence": { "remembered": self.remembered },
        });
        let mut known = Known {
            disk: Some(Vec::new()),
            reply: Some(ModelReply::Unavailable("none".into())),
            now: None,
        };
        for _ in 0..MOST_ROUNDS {
            match self.policy.review(&request.to_string(), Trust::Full, &known, [0; 16]) {
                Progress::LookUp(lookups) => {
                    known
                        .disk
                        .as_mut()
                        .unwrap()
                        .extend(lookups.into_iter().map(|one| self.find(one)));
                }
                Progress::Review(review) => return review,
                Progress::Judge(_) => unreachable!("the judge has replied"),
            }
        }
        panic!("the lookups for {line:?} do not end");
    }

    #[track_caller]
    pub fn expect(&self, expected: Tier, lines: &[&str]) {
        let mistake = |line: &&str| {
            let review = self.review(line);
            let tier = match Stance::of(&review.decision) {
                Stance::Approve => Tier::Routine,
                Stance::Ask if review.remembers.is_empty() => Tier::Grave,
                Stance::Ask => Tier::Open,
                Stance::Deny => Tier::Denied,
            };
            (tier != expected).then(|| format!("{tier:?} {line:?}: {}\n", review.decision.reason))
        };
        let wrong: String = lines.iter().filter_map(mistake).collect();
        assert!(wrong.is_empty(), "not {expected:?} with {:?}:\n{wrong}", self.files);
    }
}

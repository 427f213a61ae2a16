//! A project in `/home/dev/app` that is made of texts, with a host that answers from them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::json;
use toolgate_core::draft::{Draft, Drafting, Plan, Wish};
use toolgate_core::{
    Finding, Inquiry, Known, Lookup, ModelReply, Policy, Progress, Review, Source, Stance, Trust,
};
use wildmatch::WildMatch;

const ROOT: &str = "/home/dev/app";
const MOST_ROUNDS: usize = 32;
const MOST_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    Routine,
    /// A yes is remembered.
    Open,
    Grave,
    Denied,
}

impl Tier {
    pub fn of(review: &Review) -> Tier {
        match Stance::of(&review.decision) {
            Stance::Approve => Tier::Routine,
            Stance::Ask if review.remembers.is_empty() => Tier::Grave,
            Stance::Ask => Tier::Open,
            Stance::Deny => Tier::Denied,
        }
    }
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
        let found = match lookup.kind {
            Inquiry::Path => Some(vec![path]),
            Inquiry::Glob | Inquiry::Search => Some(self.matching(&path)),
            Inquiry::Ignored => Some(Vec::from_iter(self.is_ignored(&path).then_some(path))),
            Inquiry::Text => {
                self.asked_for.borrow_mut().push(path.clone());
                let text = self.files.get(&path).cloned();
                Some(Vec::from_iter(text)).filter(|text| text.concat().len() <= MOST_BYTES)
            }
            _ => Some(Vec::new()),
        };
        Finding { lookup, found }
    }

    /// The files and folders that a glob matches.
    fn matching(&self, glob: &str) -> Vec<String> {
        let depth = |path: &str| path.matches('/').count();
        let pattern = WildMatch::new(&glob.replace("**/", ""));
        let all = self.files.keys().flat_map(|file| Path::new(file).ancestors());
        let fits = |path: &&str| {
            pattern.matches(path) && (glob.contains("**") || depth(path) == depth(glob))
        };
        let found: BTreeSet<_> =
            all.filter_map(Path::to_str).filter(fits).map(String::from).collect();
        found.into_iter().collect()
    }

    fn is_ignored(&self, path: &str) -> bool {
        let mut names =
            self.files.get(&format!("{ROOT}/.gitignore")).into_iter().flat_map(|text| text.lines());
        names.any(|name| path.split('/').any(|step| step == name))
    }

    pub fn write(&mut self, name: &str, text: &str) {
        self.files.insert(without_steps(&format!("{ROOT}/{name}")), text.into());
    }

    /// Says yes to the question about a line.
    pub fn approve(&mut self, line: &str) {
        self.expect(Tier::Open, &[line]);
        self.remembered.extend(self.review(line).remembers);
        self.expect(Tier::Routine, &[line]);
    }

    /// The rules that `toolgate allow` would save.
    pub fn rules_for(&self, wish: &Wish, line: &str) -> String {
        let mut known = Known { disk: Some(Vec::new()), reply: None, now: None };
        for _ in 0..MOST_ROUNDS {
            match self.policy.draft(wish, &self.request(line), Trust::Full, &known).unwrap() {
                Drafting::LookUp(lookups) => {
                    known
                        .disk
                        .as_mut()
                        .unwrap()
                        .extend(lookups.into_iter().map(|one| self.find(one)));
                }
                Drafting::Draft(Draft { plan: Plan::Works(rules), .. }) => return rules.toml(),
                Drafting::Draft(other) => panic!("no rule for {line:?}: {other:?}"),
            }
        }
        panic!("the lookups for {line:?} do not end");
    }

    fn request(&self, line: &str) -> String {
        let request = json!({
            "tool_call": { "tool_id": "Bash", "params": { "command": line } },
            "caller": { "workspace_root": ROOT, "home": "/home/dev" },
            "session_evidence": { "remembered": self.remembered },
        });
        request.to_string()
    }

    pub fn review(&self, line: &str) -> Review {
        let mut known = Known {
            disk: Some(Vec::new()),
            reply: Some(ModelReply::Unavailable("none".into())),
            now: None,
        };
        for _ in 0..MOST_ROUNDS {
            match self.policy.review(&self.request(line), Trust::Full, &known, [0; 16]) {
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
            let tier = Tier::of(&review);
            (tier != expected).then(|| format!("{tier:?} {line:?}: {}\n", review.decision.reason))
        };
        let wrong: String = lines.iter().filter_map(mistake).collect();
        let files: String = format!("{:?}", self.files).chars().take(1000).collect();
        assert!(wrong.is_empty(), "not {expected:?} with {files}:\n{wrong}");
    }
}

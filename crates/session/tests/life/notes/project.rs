//! A conversation in a git project on the branch `feat/x`, with a host that answers from a list of files.

use serde_json::{Value, json};
use toolgate_core::{Inquiry, Lookup, Policy, Review, Stance};
use toolgate_session::{Action, Answer, Asks, Event, Host, Input, Keeps, Next, Ran, step};

use crate::machine::load;

pub const ROOT: &str = "/home/dev/app";
pub const WRITTEN: &str = "2027-01-15T14:00:00+08:00";
/// A minute after that.
pub const NOW: i64 = 1_799_992_860;
const SCRIPTS: &str = r#"{"scripts": {"test": "vitest run", "lint": "eslint .", "build": "tsc", "typecheck": "tsc --noEmit"}}"#;

pub struct Project {
    pub policy: Policy,
    pub now: i64,
    /// From the root. All are committed, but for those that are `unsaved`.
    pub files: Vec<&'static str>,
    pub unsaved: Vec<&'static str>,
    /// Further blocks for each request.
    pub blocks: Value,
    pub tighten_only: bool,
    state: String,
}

/// A shell line, or a tool's name with a path.
pub fn call(text: &str) -> Value {
    match text.split_once(' ') {
        Some((tool @ ("Edit" | "Write" | "Read"), path)) => {
            json!({"tool_id": tool, "params": {"file_path": format!("{ROOT}/{path}")}})
        }
        _ if text.starts_with('{') => serde_json::from_str(text).unwrap(),
        _ => json!({"tool_id": "Bash", "params": {"command": text}}),
    }
}

impl Project {
    pub fn under(settings: &str) -> Project {
        Project {
            policy: load(&format!("extends = 'coding'\n{settings}")),
            now: NOW,
            files: vec!["src/a.py", "package.json"],
            unsaved: Vec::new(),
            blocks: json!({}),
            tighten_only: false,
            state: String::new(),
        }
    }

    /// With a note as `toolgate note` saves it.
    pub fn with_note(text: &str) -> Project {
        Project::under(&format!("[[note]]\ntext = {}\nwritten = '{WRITTEN}'", json!(text)))
    }

    fn find(&self, Lookup { kind, path, sought }: &Lookup) -> Vec<String> {
        let steps: Vec<_> = path.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
        let path = format!("/{}", steps.join("/"));
        let below = |files: &[&str]| -> Vec<String> {
            let is_sought = |file: &String| {
                let names = sought.iter().flat_map(|sought| &sought.names);
                let mut names = names.map(|name| name.trim_matches('*'));
                sought.is_none() || names.any(|name| file.contains(name))
            };
            let all = files.iter().map(|file| format!("{ROOT}/{file}"));
            all.filter(|file| format!("{file}/").starts_with(&format!("{path}/")))
                .filter(is_sought)
                .collect()
        };
        let (all, unsaved) =
            (below(&[&self.files[..], &self.unsaved].concat()), below(&self.unsaved));
        let only = |is_so: bool, found: &str| Vec::from_iter(is_so.then(|| found.to_owned()));
        match kind {
            Inquiry::Path => vec![path],
            Inquiry::Repository => only(path.starts_with(ROOT), ROOT),
            Inquiry::Branch => vec!["feat/x".into()],
            Inquiry::PushedBranch => vec!["feat/x".into()],
            Inquiry::DefaultBranch => vec!["main".into()],
            Inquiry::Text => only(path == format!("{ROOT}/package.json"), SCRIPTS),
            Inquiry::Folder => only(all.iter().any(|file| *file != path), &path),
            Inquiry::Files => all,
            Inquiry::Tracked | Inquiry::TrackedFiles => below(&self.files),
            Inquiry::Unsaved | Inquiry::Diff | Inquiry::Uncommitted => unsaved,
            Inquiry::UnsavedFile => only(unsaved.contains(&path), &path),
            _ => Vec::new(),
        }
    }

    fn send(&mut self, event: Event, text: &str) -> Action {
        let host =
            Host { asks: Asks::Person, keeps: Keeps::Answers, sees_disk: true, ..Host::default() };
        let Project { now, tighten_only, .. } = *self;
        let mut request = self.blocks.clone();
        request["tool_call"] = call(text);
        request["caller"] = json!({"workspace_root": ROOT, "home": "/home/dev"});
        let input = Input { event, call_id: text.into(), now, host, tighten_only };
        let mut next = step(&self.policy, &self.state, input, request.to_string(), [0; 16]);
        loop {
            match next.unwrap() {
                Next::LookUp(paused) => {
                    let found = paused.lookups().iter().map(|one| Some(self.find(one))).collect();
                    next = paused.resume(&self.policy, found);
                }
                Next::Done(done) => {
                    self.state = done.state;
                    return done.action;
                }
            }
        }
    }

    /// What would become of a call. The conversation stays as it is.
    pub fn review(&mut self, text: &str) -> Review {
        let state = self.state.clone();
        let action = self.send(Event::Call(Default::default()), text);
        self.state = state;
        action.review().unwrap().clone()
    }

    pub fn stance(&mut self, text: &str) -> Stance {
        Stance::of(&self.review(text).decision)
    }

    #[track_caller]
    pub fn expect(&mut self, expected: Stance, calls: &[&str]) -> &mut Self {
        for text in calls {
            let decision = self.review(text).decision;
            assert_eq!(Stance::of(&decision), expected, "{text}: {}", decision.reason);
        }
        self
    }

    /// Makes a call, with a person's yes if it needs one, and tells how it ends.
    #[track_caller]
    pub fn run(&mut self, text: &str, success: Option<bool>) -> &mut Self {
        let mut action = self.send(Event::Call(Default::default()), text);
        if let Action::AskPerson(_) = action {
            action = self.send(Answer::Yes.into(), text);
        }
        assert!(matches!(action, Action::Run(_)), "{text}: {action:?}");
        self.send(Event::Ran(Ran { success, ..Ran::default() }), text);
        self
    }

    pub fn say(&mut self, prompt: &str) -> &mut Self {
        self.send(Event::Prompt(prompt.into()), "");
        self
    }
}

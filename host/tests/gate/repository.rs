//! A real repository on `feat/x`, whose `main` has been pushed.

use std::fs;

use serde_json::Value;
use toolgate::{Gate, Review};

use crate::build_output::git;
use crate::disk::{Project, coding, review};

pub struct Repository {
    pub project: Project,
    gate: Gate,
}

impl Repository {
    pub fn with(committed: &[(&str, &str)]) -> Repository {
        let repository = Repository { project: Project::with(&["README.md"]), gate: coding("") };
        repository.git("init -q -b main");
        repository.git("remote add origin https://example.invalid/shop.git");
        repository.commit(committed);
        repository.git("update-ref refs/remotes/origin/main HEAD");
        repository.git("switch -qc feat/x");
        repository
    }

    pub fn under(self, policy: &str) -> Repository {
        Repository { gate: coding(policy), ..self }
    }

    pub fn git(&self, arguments: &str) {
        let author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        git(&self.project, &author.into_iter().chain(arguments.split(' ')).collect::<Vec<_>>());
    }

    pub fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            self.project.add(name).unwrap();
            fs::write(self.project.root.join(name), text).unwrap();
        }
    }

    pub fn commit(&self, files: &[(&str, &str)]) {
        self.write(files);
        self.git("add --all");
        self.git("commit -qm change --allow-empty");
    }

    pub fn call(&self, tool: &str, params: Value) -> Review {
        review(&self.gate, &self.project.request(tool, params))
    }

    pub fn line(&self, line: &str) -> Review {
        review(&self.gate, &self.project.line(line))
    }

    #[track_caller]
    pub fn passes(&self, lines: &[&str]) {
        for line in lines {
            let decision = self.line(line).decision;
            assert!(decision.is_approved(), "{line}: {}", decision.reason);
        }
    }

    /// Each line is grave, and its question has these words.
    #[track_caller]
    pub fn asks(&self, words: &str, lines: &[&str]) {
        for line in lines {
            let Review { is_grave, decision, .. } = self.line(line);
            assert!(is_grave && decision.reason.contains(words), "{line}: {}", decision.reason);
        }
    }
}

//! What a door remembers of one conversation: the core's [`History`], and what only this machine knows.
//!
//! A hook is a new process for each event, so it keeps this in a [`file`]. The MCP proxy keeps it in
//! memory.

mod created;
pub mod file;
mod questions;
mod shell;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toolgate_core::history::{self, Fingerprint, History, Worker, push_recent};

use self::created::Created;
use self::questions::Questions;
use self::shell::KeptShell;

const MOST_ADDED_FOLDERS: usize = 32;
const MOST_SCHEDULED: usize = 64;
const MOST_PASSED: usize = 16;
const SECONDS_BETWEEN_REMINDERS: i64 = 15 * 60;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Conversation {
    #[serde(flatten)]
    pub history: History,
    /// The folder that the user made the latest request in.
    root: Option<PathBuf>,
    #[serde(default)]
    pub open_questions: Questions,
    #[serde(default)]
    pub created: Created,
    #[serde(default)]
    pub shell: KeptShell,
    /// The folders that the user has added since the conversation began.
    #[serde(default)]
    added_folders: Vec<PathBuf>,
    /// Texts that the agent has scheduled to come back to it as prompts, oldest first.
    #[serde(default)]
    scheduled: Vec<Fingerprint>,
    /// The calls that a service's inbox has let through, and about which the agent may yet ask itself.
    #[serde(default)]
    passed_by_inbox: Vec<Fingerprint>,
    /// What the user was last told besides a decision, and at which second.
    #[serde(default)]
    last_notice: Option<(Fingerprint, i64)>,
    /// What was stored could not be read, and the user has not spoken since.
    #[serde(default)]
    was_lost: bool,
}

/// What the gate and the judge learn of the conversation before one call.
#[derive(Clone, Default)]
pub struct Evidence {
    pub(crate) history: history::Evidence,
    /// The door will not learn the answer to a question about this call.
    pub(crate) is_answer_lost: bool,
    pub(crate) created: Vec<PathBuf>,
    pub(crate) added_folders: Vec<PathBuf>,
}

impl Conversation {
    fn after_loss() -> Conversation {
        Conversation { was_lost: true, shell: KeptShell::lost(), ..Conversation::default() }
    }

    /// A person has spoken, so no earlier question is open.
    pub(crate) fn hear_request(&mut self, request: &str, folder: Option<&Path>) {
        self.history.hear_request(request);
        self.root = folder.map(PathBuf::from).or(self.root.take());
        self.was_lost = false;
        self.open_questions = Questions::default();
    }

    pub(crate) fn add_folder(&mut self, folder: &Path) {
        self.added_folders.retain(|known| known != folder);
        push_recent(&mut self.added_folders, folder.into(), MOST_ADDED_FOLDERS);
    }

    pub(crate) fn see_scheduled(&mut self, prompt: &str) {
        if !self.was_scheduled(prompt) {
            push_recent(&mut self.scheduled, Fingerprint::of(&[prompt.trim()]), MOST_SCHEDULED);
        }
    }

    /// Whether the agent itself has scheduled this text.
    pub(crate) fn was_scheduled(&self, prompt: &str) -> bool {
        self.scheduled.contains(&Fingerprint::of(&[prompt.trim()]))
    }

    pub(crate) fn see_passed_by_inbox(&mut self, call: Fingerprint) {
        push_recent(&mut self.passed_by_inbox, call, MOST_PASSED);
    }

    /// True once for each time that the inbox let this call through.
    pub(crate) fn take_passed_by_inbox(&mut self, call: &Fingerprint) -> bool {
        let position = self.passed_by_inbox.iter().position(|passed| passed == call);
        position.map(|position| self.passed_by_inbox.remove(position)).is_some()
    }

    /// Whether to show this notice now. One that stays the same is not shown for every call.
    pub(crate) fn is_news(&mut self, notice: &str) -> bool {
        let (notice, now) = (Fingerprint::of(&[notice]), jiff::Timestamp::now().as_second());
        let is_recent = |(last, at): &(Fingerprint, i64)| {
            *last == notice && now - at < SECONDS_BETWEEN_REMINDERS
        };
        let is_news = !self.last_notice.as_ref().is_some_and(is_recent);
        if is_news {
            self.last_notice = Some((notice, now));
        }
        is_news
    }

    pub(crate) fn was_lost(&self) -> bool {
        self.was_lost
    }

    pub(crate) fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub(crate) fn set_root(&mut self, root: &Path) {
        self.root = Some(root.into());
    }

    /// The evidence for the call of this worker that was counted last.
    pub fn evidence(&self, worker: Worker<'_>) -> Evidence {
        Evidence {
            history: self.history.evidence(worker),
            is_answer_lost: false,
            created: self.created.paths(),
            added_folders: self.added_folders.clone(),
        }
    }
}

impl Evidence {
    /// For a call whose answer the door will not learn. Earlier answers still hold.
    pub fn with_no_answer_to_come(self) -> Evidence {
        Evidence { is_answer_lost: true, ..self }
    }
}

impl From<history::Evidence> for Evidence {
    fn from(history: history::Evidence) -> Self {
        Evidence { history, ..Evidence::default() }
    }
}

//! What a door remembers of one conversation.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use toolgate_session::{Fingerprint, push_recent};

use super::files::Files;
use super::shell::KeptShell;

const MOST_ADDED_FOLDERS: usize = 32;
const MOST_SCHEDULED: usize = 64;
const MOST_QUESTIONS: usize = 64;
const MOST_PASSED: usize = 16;
const SECONDS_BETWEEN_REMINDERS: i64 = 15 * 60;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// The gate's own, which no door reads.
    pub(super) state: String,
    /// The folder that the user made the latest request in.
    pub root: Option<PathBuf>,
    pub created: Files,
    /// The files that the agent has read or written.
    pub known: Files,
    pub shell: KeptShell,
    /// Whether the agent's last command since the user spoke ran in its sandbox, if it tells.
    pub is_sandboxed: Option<bool>,
    /// The folders that the user has added since the conversation began.
    pub added_folders: Vec<PathBuf>,
    /// For each question that the agent has put to its user: the ids of the decision and of its record.
    question_records: Vec<(String, String)>,
    /// Texts that the agent has scheduled to come back to it as prompts, oldest first.
    scheduled: Vec<Fingerprint>,
    /// The calls that a service's inbox has let through, and about which the agent may yet ask itself.
    passed_by_inbox: Vec<Fingerprint>,
    /// What the user was last told besides a decision, and at which second.
    last_notice: Option<(Fingerprint, i64)>,
    /// What was stored could not be read, and the user has not spoken since.
    pub was_lost: bool,
}

impl Memory {
    pub(super) fn after_loss() -> Memory {
        Memory { was_lost: true, shell: KeptShell::lost(), ..Memory::default() }
    }

    pub fn see_prompt_in(&mut self, folder: Option<&Path>) {
        self.root = folder.map(PathBuf::from).or(self.root.take());
        (self.was_lost, self.is_sandboxed) = (false, None);
        self.question_records.clear();
    }

    pub fn add_folder(&mut self, folder: &Path) {
        self.added_folders.retain(|known| known != folder);
        push_recent(&mut self.added_folders, folder.into(), MOST_ADDED_FOLDERS);
    }

    pub fn see_question(&mut self, decision_id: &str, record_id: &str) {
        push_recent(
            &mut self.question_records,
            (decision_id.into(), record_id.into()),
            MOST_QUESTIONS,
        );
    }

    pub fn take_record_of(&mut self, decision_id: &str) -> Option<String> {
        let position = self.question_records.iter().position(|(asked, _)| asked == decision_id)?;
        Some(self.question_records.remove(position).1)
    }

    pub fn see_scheduled(&mut self, prompt: &str) {
        if !self.was_scheduled(prompt) {
            push_recent(&mut self.scheduled, Fingerprint::of(&[prompt.trim()]), MOST_SCHEDULED);
        }
    }

    /// Whether the agent itself has scheduled this text.
    pub fn was_scheduled(&self, prompt: &str) -> bool {
        self.scheduled.contains(&Fingerprint::of(&[prompt.trim()]))
    }

    pub fn see_passed_by_inbox(&mut self, call: Fingerprint) {
        push_recent(&mut self.passed_by_inbox, call, MOST_PASSED);
    }

    /// True once for each time that the inbox let this call through.
    pub fn take_passed_by_inbox(&mut self, call: &Fingerprint) -> bool {
        let position = self.passed_by_inbox.iter().position(|passed| passed == call);
        position.map(|position| self.passed_by_inbox.remove(position)).is_some()
    }

    /// Whether to show this notice now. One that stays the same is not shown for every call.
    pub fn is_news(&mut self, notice: &str) -> bool {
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
}

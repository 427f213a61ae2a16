//! The questions that wait for a person. An agent does not say what the person answered, but a call
//! that runs was allowed.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, push_recent};
use crate::OnRecord;

const MOST_QUESTIONS: usize = 64;

/// Oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Questions(Vec<Question>);

#[derive(Clone, Serialize, Deserialize)]
pub struct Question {
    call: Fingerprint,
    pub record_id: String,
    /// The parameters that the person was shown.
    #[serde(default)]
    shown: Option<Fingerprint>,
    #[serde(default)]
    remembers: Vec<String>,
}

impl Questions {
    pub fn open(&mut self, call: Fingerprint, shown: Fingerprint, asked: &OnRecord) {
        self.close(&call);
        let (record_id, remembers) = (asked.id.clone(), asked.review.remembers.clone());
        let question = Question { call, record_id, shown: Some(shown), remembers };
        push_recent(&mut self.0, question, MOST_QUESTIONS);
    }

    /// The question that sent this call to the person, if one did.
    pub fn close(&mut self, call: &Fingerprint) -> Option<Question> {
        let index = self.0.iter().position(|question| question.call == *call)?;
        Some(self.0.remove(index))
    }
}

impl Question {
    /// What to remember. A person may change a call before they let it run, and that is no yes to
    /// what they were shown.
    pub fn keys_after_run(&self, ran_with: &Fingerprint) -> &[String] {
        if self.shown.as_ref() == Some(ran_with) { &self.remembers } else { &[] }
    }
}

//! The questions that wait for a person, and what that person has said yes to.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, push_recent};
use crate::desk::OnRecord;

const MOST_QUESTIONS: usize = 64;
/// Each request holds them all, so this bounds what a long conversation costs.
const MOST_REMEMBERED: usize = 256;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Answers {
    /// Oldest first. An agent does not say what the person answered, but a call that runs was allowed.
    open_questions: Vec<Question>,
    /// The core's keys, oldest first. Only the core knows what they cover.
    pub(super) remembered: Vec<String>,
}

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

impl Answers {
    pub fn open_question(&mut self, call: Fingerprint, shown: Fingerprint, asked: &OnRecord) {
        self.close_question(&call);
        let (record_id, remembers) = (asked.id.clone(), asked.review.remembers.clone());
        let question = Question { call, record_id, shown: Some(shown), remembers };
        push_recent(&mut self.open_questions, question, MOST_QUESTIONS);
    }

    /// The question that sent this call to the person, if one did.
    pub fn close_question(&mut self, call: &Fingerprint) -> Option<Question> {
        let index = self.open_questions.iter().position(|question| question.call == *call)?;
        Some(self.open_questions.remove(index))
    }

    pub(super) fn close_all_questions(&mut self) {
        self.open_questions.clear();
    }

    /// A person may change a call before they let it run, and that is no yes to what they were shown.
    pub fn see_run_after(&mut self, question: &Question, ran_with: &Fingerprint) {
        if question.shown.as_ref() == Some(ran_with) {
            self.remember(&question.remembers);
        }
    }

    /// Takes the `remembers` of a review that a person has said yes to.
    pub fn remember(&mut self, keys: &[String]) {
        for key in keys {
            self.remembered.retain(|known| known != key);
            push_recent(&mut self.remembered, key.clone(), MOST_REMEMBERED);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_answer_makes_room() {
        let keys: Vec<_> = (0..=MOST_REMEMBERED).map(|number| number.to_string()).collect();
        let mut answers = Answers::default();
        answers.remember(&keys[1..3]);
        answers.remember(&keys);
        assert_eq!(answers.remembered, keys[1..]);
    }
}

//! A review as the store keeps it: with its secrets masked, and still exact about what a yes covers.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use toolgate_core::{Decision, Objection, Review, Unasked};

use crate::mask::Masker;

/// The digest of each real subject that a mask hides, by the position of its objection. Two subjects
/// can look alike once they are masked, so the masked text cannot say which one a person approved.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct HiddenSubjects(BTreeMap<usize, String>);

/// The JSON in the `decision` column. A record of 0.1.0 has the decision's own fields alone.
#[derive(Serialize, Deserialize)]
struct StoredReview {
    #[serde(flatten)]
    decision: Decision,
    objections: Option<Vec<Objection>>,
    is_grave: Option<bool>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    remembers: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unasked: Option<Unasked>,
    #[serde(default, skip_serializing_if = "HiddenSubjects::is_empty")]
    hidden_subjects: HiddenSubjects,
}

/// The review without its secrets.
pub(crate) fn masked(real: &Review, masker: &mut Masker) -> (Review, HiddenSubjects) {
    let (mut review, mut hidden_subjects) = (real.clone(), HiddenSubjects::default());
    review.decision.reason = masker.prose(&real.decision.reason);
    for (position, objection) in review.objections.iter_mut().enumerate() {
        objection.message = masker.prose(&objection.message);
        let masked = masker.prose(&objection.subject);
        if masked != objection.subject {
            hidden_subjects.0.insert(position, real.digest_of_subject(&objection.subject));
            objection.subject = masked;
        }
    }
    (review, hidden_subjects)
}

pub(crate) fn write(review: Review, hidden_subjects: HiddenSubjects) -> Result<String> {
    let Review { decision, objections, is_grave, remembers, unasked, .. } = review;
    let (objections, is_grave) = (Some(objections), Some(is_grave));
    let column =
        StoredReview { decision, objections, is_grave, remembers, unasked, hidden_subjects };
    Ok(serde_json::to_string(&column)?)
}

pub(crate) fn read(text: &str) -> Result<(Review, HiddenSubjects)> {
    let StoredReview { decision, objections, is_grave, remembers, unasked, hidden_subjects } =
        serde_json::from_str(text)?;
    let mut review = Review::from(decision);
    if let Some(objections) = objections {
        review.objections = objections;
    }
    review.is_grave = is_grave.unwrap_or(review.is_grave);
    (review.remembers, review.unasked) = (remembers, unasked);
    Ok((review, hidden_subjects))
}

impl HiddenSubjects {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `stored`, with the digest in place of each masked subject.
    pub(crate) fn added_to(&self, stored: &Review) -> Review {
        let mut shown = stored.clone();
        for (position, objection) in shown.objections.iter_mut().enumerate() {
            objection.hidden_subject = self.0.get(&position).cloned();
        }
        shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn objecting_to(subject: &str) -> Review {
        let mut review = Review::from(Decision::internal_error(b"a call", subject, [7; 16]));
        review.decision.needs_human = true;
        review.objections[0].subject = subject.into();
        review
    }

    #[test]
    fn a_yes_to_a_masked_subject_covers_that_subject_and_no_other() {
        let asked = objecting_to("deploy --token hunter2");
        let (review, hidden) = masked(&asked, &mut Masker::default());
        let text = write(review, hidden).unwrap();
        assert!(!text.contains("hunter2"), "{text}");
        let (stored, hidden) = read(&text).unwrap();
        assert_eq!(stored.objections[0].subject, "deploy --token [masked]");
        let covers = |now: &Review| hidden.added_to(&stored).covers(now);
        assert!(covers(&asked));
        assert!(!covers(&objecting_to("deploy --token another")));
        assert!(!covers(&objecting_to("deploy --token [masked]")));
    }

    #[test]
    fn a_decision_without_objections_reads_back_whole() {
        let decision = objecting_to("anything").decision;
        let (review, _) = read(&serde_json::to_string(&decision).unwrap()).unwrap();
        assert_eq!(review, Review::from(decision));
    }
}

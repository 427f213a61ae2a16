//! Remembered answers: what a yes to an open call covers, and whether earlier ones cover this call.

mod folders;
mod parts;

pub use self::folders::of_path;
pub use self::parts::{of_part, of_trial};
use super::Case;
use super::objection::Raised;
use crate::rating::Risk;
use crate::text::digest_of;

/// A person cannot take in more from one question.
const MOST_GRANTS: usize = 8;

/// One thing that a yes covers.
#[derive(Clone, PartialEq)]
pub struct Grant {
    /// Tells it from every other.
    identity: Vec<String>,
    /// The identities of the grants that include this one.
    wider: Vec<Vec<String>>,
    /// What the question calls it.
    words: String,
}

impl Grant {
    fn new(identity: impl IntoIterator<Item = impl Into<String>>, words: String) -> Self {
        Grant { identity: identity.into_iter().map(Into::into).collect(), wider: Vec::new(), words }
    }
}

/// What the conversation's answers make of a call's objections.
#[derive(Default)]
pub enum Recall {
    /// Some objection is one that a person must settle each time.
    #[default]
    Never,
    /// Earlier answers cover these, and with them every objection.
    Covered(Vec<Grant>),
    /// A yes would cover these from now on.
    Offered(Vec<Grant>),
}

impl Recall {
    pub fn of(case: &Case<'_>, objections: &[Raised]) -> Recall {
        let is_heeded = case.policy.settings.remember_answers
            && case.is_delegated()
            && case.ceiling() >= Risk::Medium
            && !case.has_notes();
        if !is_heeded || objections.is_empty() || objections.iter().any(|one| one.grants.is_empty())
        {
            return Recall::Never;
        }
        let (mut known, mut new) = (Vec::new(), Vec::new());
        for grant in objections.iter().flat_map(|raised| &raised.grants) {
            if known.contains(grant) || new.contains(grant) {
                continue;
            }
            if is_remembered(case, grant) { &mut known } else { &mut new }.push(grant.clone());
            if new.len() > MOST_GRANTS {
                return Recall::Never;
            }
        }
        if new.is_empty() { Recall::Covered(known) } else { Recall::Offered(new) }
    }

    /// For the review's `remembers`.
    pub fn keys(&self, case: &Case<'_>) -> Vec<String> {
        let Recall::Offered(grants) = self else { return Vec::new() };
        grants.iter().map(|grant| key(case, &grant.identity)).collect()
    }

    /// What a yes will cover. A host that sends no list of answers keeps none, so it is promised nothing.
    pub fn promise(&self, case: &Case<'_>) -> Option<String> {
        let Recall::Offered(grants) = self else { return None };
        case.request.evidence.remembered.as_ref()?;
        Some(format!("For the rest of this conversation, a yes also covers {}.", in_words(grants)))
    }
}

pub fn in_words(grants: &[Grant]) -> String {
    let words: Vec<_> = grants.iter().take(MOST_GRANTS).map(|grant| grant.words.as_str()).collect();
    words.join(", and ")
}

fn is_remembered(case: &Case<'_>, grant: &Grant) -> bool {
    let Some(remembered) = &case.request.evidence.remembered else { return false };
    let mut identities = [&grant.identity].into_iter().chain(&grant.wider);
    identities.any(|identity| remembered.contains(&key(case, identity).as_str()))
}

/// It holds under this policy and in this project only.
fn key(case: &Case<'_>, identity: &[String]) -> String {
    let bounds = [&case.policy.fingerprint, case.facts.bases.root.as_str().as_bytes()];
    let digest = digest_of(bounds.into_iter().chain(identity.iter().map(String::as_bytes)));
    const_hex::encode(digest.get(..16).unwrap_or_default())
}

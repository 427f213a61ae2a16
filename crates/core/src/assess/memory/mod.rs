//! Remembered answers: what a yes to an open call covers, and whether earlier ones cover this call.

mod folders;
mod parts;

pub use self::folders::of_path;
pub use self::parts::{is_settled_by_rule, of_part, of_trial};
use super::Case;
use super::objection::{Ground, Raised, Weight};
use crate::rating::Risk;
use crate::text::digest_of;
use crate::wording::Language;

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

/// The kind and the name of each thing that a yes to these objections covers. It is empty unless
/// each is a command in the project's root, a host, a folder or a tool, which a policy can name too.
pub fn subjects<'r>(case: &Case<'_>, objections: &'r [Raised]) -> Vec<(&'r str, &'r str)> {
    let root = case.facts.bases.root.to_string();
    let subject = |grant: &'r Grant| match grant.identity.as_slice() {
        [kind, name, folders @ ..]
            if ["command", "host", "folder", "tool"].contains(&kind.as_str())
                && folders.iter().all(|folder| *folder == root) =>
        {
            Some((kind.as_str(), name.as_str()))
        }
        _ => None,
    };
    let grants = objections.iter().flat_map(|raised| &raised.grants);
    let mut all: Vec<_> = grants.map(subject).collect::<Option<_>>().unwrap_or_default();
    all.sort_unstable();
    all.dedup();
    all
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
        let is_heeded =
            case.policy.settings.remember_answers && heeds_answers(case) && !case.has_notes();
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
        case.request.evidence.remembered.as_ref()?;
        Some(match self {
            Recall::Offered(grants) => {
                case.language.yes_also_covers(in_words(grants, case.language))
            }
            Recall::Never | Recall::Covered(_) => case.language.yes_covers_call(),
        })
    }
}

/// Under `judge.open_calls`, the judge may settle what a remembered answer could.
pub fn open_to_judge(case: &Case<'_>, raised: &mut Raised) {
    let is_open = !raised.grants.is_empty() && raised.ground != Ground::Planning;
    if is_open && case.policy.settings.open_calls && heeds_answers(case) {
        raised.weight = Weight::Judge;
    }
}

/// A user who wants to be asked about everyday edits wants to be asked about open calls too.
fn heeds_answers(case: &Case<'_>) -> bool {
    case.is_delegated() && case.ceiling() >= Risk::Medium
}

pub fn in_words(grants: &[Grant], say: Language) -> String {
    let mut words: Vec<_> = grants.iter().take(MOST_GRANTS).map(|one| one.words.clone()).collect();
    words.dedup();
    words.into_iter().reduce(|before, next| say.and_grant(before, next)).unwrap_or_default()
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

//! What a yes to an open call covers, and whether an earlier one, or a rule that holds one, covers this call.

mod browser;
mod commands;
mod folders;
mod parts;
mod pushes;
mod tools;

pub use self::browser::page_after;
pub use self::folders::{of_path, only_lists};
pub use self::parts::{after_secret, browses_here, is_settled_by_rule, of_part, of_trial};
use self::parts::{hands_out_credentials, of_hosts};
pub use self::pushes::{default_branches, is_ordinary_push};
pub use self::tools::sense_of;
use super::Case;
use super::objection::{Ground, Raised};
use crate::policy::{Cover, Grant, Lasting};
use crate::rating::Risk;
use crate::text::digest_of;
use crate::tier::Tier;
use crate::wording::Language;

/// A person cannot take in more from one question.
const MOST_GRANTS: usize = 8;

/// What earlier answers make of a call's objections.
#[derive(Default)]
pub enum Recall {
    /// Some objection is one that no answer settles for more than this call.
    #[default]
    Never,
    /// The conversation's answers cover these, and with them every objection.
    Covered(Vec<Grant>),
    /// The policy's grants cover every objection. This is the reason of the first.
    Allowed(String),
    /// A note permits all that was objected to. This is its text.
    Permitted(String),
    /// A yes would cover these from now on.
    Offered(Vec<Grant>),
    /// A yes would lift the bans that have these keys.
    Lifts(Vec<String>),
}

impl Recall {
    pub fn of(case: &Case<'_>, objections: &[Raised]) -> Recall {
        let bans: Vec<_> = objections.iter().filter_map(|raised| raised.ban.clone()).collect();
        if !bans.is_empty() {
            return Recall::Lifts(bans);
        }
        let is_heeded = case.policy.settings.remember_answers && !case.has_notes();
        match is_heeded.then(|| of_question(case, objections)).flatten() {
            None => Recall::Never,
            Some(all) => {
                let (known, new): (Vec<_>, _) =
                    all.into_iter().cloned().partition(|grant| is_remembered(case, grant));
                if new.is_empty() { Recall::Covered(known) } else { Recall::Offered(new) }
            }
        }
    }

    /// For the review's `remembers`.
    pub fn keys(&self, case: &Case<'_>) -> Vec<String> {
        match self {
            Recall::Offered(grants) => {
                grants.iter().map(|grant| key(case, case.policy.fingerprints[0], grant)).collect()
            }
            Recall::Lifts(keys) => keys.clone(),
            _ => Vec::new(),
        }
    }

    /// What a yes will cover. A host that sends no list of answers keeps none, so it is promised nothing.
    pub fn promise(&self, case: &Case<'_>) -> Option<String> {
        case.request.evidence.remembered.as_ref()?;
        Some(match self {
            Recall::Offered(grants) => {
                case.language.yes_also_covers(in_words(grants, case.language))
            }
            Recall::Lifts(_) => case.language.yes_lifts_ban(),
            _ => case.language.yes_covers_call(),
        })
    }
}

/// The grants that together lift all of a call's objections, if there are such.
pub fn of_question<'r>(case: &Case<'_>, objections: &'r [Raised]) -> Option<Vec<&'r Grant>> {
    let (mut all, mut new) = (Vec::new(), 0);
    for raised in objections.iter().filter(|raised| raised.ground != Ground::Branch) {
        if raised.grants.is_empty() || !heeds_answers(case) {
            return None;
        }
        for grant in &raised.grants {
            if !all.contains(&grant) {
                new += usize::from(!is_remembered(case, grant));
                all.push(grant);
            }
        }
        if new > MOST_GRANTS {
            return None;
        }
    }
    Some(all).filter(|all| !all.is_empty())
}

/// The first of the policy's grants that together lift an objection.
pub fn lasting_for<'p>(case: &Case<'p>, raised: &Raised) -> Option<&'p Lasting> {
    let all = &case.policy.lasting;
    if all.is_empty() || !heeds_answers(case) {
        return None;
    }
    let root = case.facts.bases.root.to_string();
    let counts = |one: &&Lasting| one.is_users || raised.ground != Ground::PathOutOfScope;
    let stated = |grant: Grant| {
        let grant = grant.lasting(&root);
        all.iter().filter(counts).find(|one| one.grant == grant)
    };
    let each = raised.grants.iter().map(|grant| grant.and_wider().find_map(stated));
    each.reduce(|first, next| next.and(first)).flatten()
}

/// Under `judge.open_calls`, the judge may settle what a remembered answer could.
pub fn open_to_judge(case: &Case<'_>, raised: &mut Raised) {
    let is_open = raised.tier == Tier::Open && raised.ground != Ground::Planning;
    if is_open && case.policy.settings.open_calls && heeds_answers(case) {
        raised.tier = Tier::Judged;
    }
}

/// A user who wants to be asked about everyday edits wants to be asked about open calls too.
pub fn heeds_answers(case: &Case<'_>) -> bool {
    case.is_delegated() && case.ceiling() >= Risk::Medium
}

pub fn in_words(grants: &[Grant], say: Language) -> String {
    let mut words = Vec::new();
    // A Windows path is shown as it was written.
    let as_written = |one: &Grant| match one.covers {
        Cover::Folder | Cover::Listing | Cover::Reading if !one.shown.is_empty() => {
            Grant::new(one.covers, &one.shown).words(say)
        }
        _ => one.words(say),
    };
    for one in grants.iter().take(MOST_GRANTS).map(as_written) {
        words.extend((!words.contains(&one)).then_some(one));
    }
    words.into_iter().reduce(|before, next| say.and_grant(before, next)).unwrap_or_default()
}

fn is_remembered(case: &Case<'_>, grant: &Grant) -> bool {
    let remembered = &case.request.evidence.remembered;
    let is_kept = |grant: Grant| {
        let mut keys = case.policy.fingerprints.iter().map(|policy| key(case, *policy, &grant));
        keys.any(|key| case.request.finds(remembered, |yes| yes == key).is_some())
    };
    remembered.as_ref().is_some_and(|all| !all.is_empty()) && grant.and_wider().any(is_kept)
}

/// It holds under this policy and in this project only.
fn key(case: &Case<'_>, policy: [u8; 32], grant: &Grant) -> String {
    let bounds = [&policy, case.facts.bases.root.as_str().as_bytes()];
    let digest = digest_of(bounds.into_iter().chain(grant.identity().map(str::as_bytes)));
    const_hex::encode(digest.get(..16).unwrap_or_default())
}

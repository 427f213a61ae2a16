//! Drafts the rules that make a yes last. Each draft is checked once, under the policy with it on top.

mod named;
mod question;
mod toml;

use serde::{Deserialize, Serialize};

pub use self::named::Named;
pub use self::toml::{DraftedRule, Rules};
use crate::assess::Case;
use crate::disk::Lookup;
use crate::examination::{Terms, Trust};
use crate::exchange::{Known, Progress};
use crate::judge::ModelError;
use crate::policy::{Policy, Source};

/// What a draft is to allow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Wish {
    /// The request's call: what a yes to it covers if it is open, and else that call alone.
    Question,
    /// The same, but that call alone unless its question said that a yes covers more.
    Answer,
    /// What a person names. The request only says where it is tried.
    Named(Named),
}

/// What comes of a wish.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Draft {
    /// Whether there are rules for it.
    pub plan: Plan,
    /// Why a named wish should be granted only to a person who has typed it.
    pub caution: Option<Caution>,
    /// The commands, names and values of a question's call. See [`DraftedRule::marks`].
    pub marks: Vec<String>,
}

/// Whether there are rules for a wish.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Plan {
    /// The gate approves it with no new rule.
    Needless,
    /// The gate approves it under these.
    Works(Rules),
    /// No rule allows it and nothing more.
    Fails {
        /// The objections that stand, each in a sentence.
        objections: Vec<String>,
        /// For a question: what a person could name instead, each of which would lift it.
        wider: Vec<Named>,
    },
}

/// What speaks against a named wish.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Caution {
    /// It lets a program do anything.
    TooWide,
    /// It stands for calls that are asked about each time.
    Grave,
}

/// The next step of a draft.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Drafting {
    /// Add these to `disk` with their results, and call again.
    LookUp(Vec<Lookup>),
    /// It is done.
    Draft(Draft),
}

/// Why there is no draft, or none yet.
enum Undrafted {
    LookUp(Vec<Lookup>),
    Invalid(String),
}

/// A policy, and what the host knows of the place where it is tried.
#[derive(Clone, Copy)]
struct Bench<'a> {
    policy: &'a Policy,
    trust: Trust,
    known: &'a Known,
}

impl Policy {
    /// Drafts the rules for a wish. The error says what is wrong with that, or with the request.
    pub fn draft(
        &self,
        wish: &Wish,
        request: &str,
        trust: Trust,
        known: &Known,
    ) -> Result<Drafting, String> {
        // What only a judge would approve is not allowed.
        let known = &Known { reply: Some(Err(ModelError::absent()).into()), ..known.clone() };
        let bench = Bench { policy: self, trust, known };
        let draft = match wish {
            Wish::Named(named) => named::draft(bench, named, request),
            _ => question::draft(bench, request, *wish == Wish::Answer),
        };
        match draft {
            Ok(draft) => Ok(Drafting::Draft(draft)),
            Err(Undrafted::LookUp(lookups)) => Ok(Drafting::LookUp(lookups)),
            Err(Undrafted::Invalid(why)) => Err(why),
        }
    }

    fn with_rules(&self, rules: &Rules) -> Result<Policy, Undrafted> {
        let draft =
            Source { kind: "policy".into(), name: "the new rule".into(), text: rules.toml() };
        Policy::load(&[self.sources.as_slice(), &[draft]].concat()).map_err(|problems| {
            Undrafted::Invalid(problems.into_iter().map(|problem| problem.message).collect())
        })
    }
}

impl Bench<'_> {
    fn with_case<T>(
        self,
        request: &str,
        then: impl FnOnce(&Case<'_>) -> T,
    ) -> Result<T, Undrafted> {
        let request = self.policy.examination(request, self.known);
        let terms = Terms { trust: self.trust, now: self.known.now, ..Terms::default() };
        let found = self.policy.with_case(&request, terms, then);
        match request.lookups() {
            Some(Progress::LookUp(lookups)) => Err(Undrafted::LookUp(lookups)),
            _ => found.map_err(|invalid| Undrafted::Invalid(invalid.cause)),
        }
    }

    /// The sentences of the objections to a call. There are none if rules approve it.
    fn objections(self, request: &str) -> Result<Vec<String>, Undrafted> {
        match self.policy.review(request, self.trust, self.known, [0; 16]) {
            Progress::LookUp(lookups) => Err(Undrafted::LookUp(lookups)),
            Progress::Judge(_) => Err(Undrafted::Invalid("the gate asked for a verdict".into())),
            Progress::Review(review) => {
                let mut all = Vec::new();
                for objection in review.objections {
                    all.extend(Some(objection.message).filter(|text| !all.contains(text)));
                }
                Ok(all)
            }
        }
    }

    /// Those that still stand under the rules.
    fn objections_under(self, rules: &Rules, request: &str) -> Result<Vec<String>, Undrafted> {
        Bench { policy: &self.policy.with_rules(rules)?, ..self }.objections(request)
    }
}

//! A decision with every objection to its call, and what a person's yes to it covers.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::decision::{Decision, Stance};
use crate::footprint::Footprint;
use crate::wording::Language;

/// One reason why rules do not approve a call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Objection {
    /// Such as `secret` or `branch_out_of_scope`. New kinds may appear.
    pub kind: String,
    /// What it is about: a command, path, host, branch or tool. Show it as text.
    pub subject: String,
    /// The objection in a sentence. Its words may change, and they may quote the call.
    pub message: String,
    /// Where the policy says what leads to it, as `SOURCE:LINE`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// Where a record masks the subject: the digest of the real one, which is what a yes covers.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "schema", schemars(skip))]
    pub hidden_subject: Option<String>,
}

/// A decision, and every objection to its call. In JSON it is a decision with more fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Review {
    /// Whether the call may run.
    #[serde(flatten)]
    pub decision: Decision,
    /// All that the rules hold against the call. Empty when they approve it.
    #[serde(default)]
    pub objections: Vec<Objection>,
    /// Opaque keys for what a person's yes will cover for the rest of the conversation. After a yes,
    /// send them in each request's `session_evidence.remembered`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remembers: Vec<String>,
    /// False where the judge or a remembered answer could settle every objection.
    #[serde(default = "is_grave_unless_stated")]
    pub is_grave: bool,
    /// The policy wants the question answered in a service's inbox, and not by whoever runs the agent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_for_inbox: bool,
    /// `toolgate allow` would find a rule that ends this question for good.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_allowable: bool,
    /// With `is_allowable`: the language of the reason, in which to say so. It is left out for English.
    #[serde(default, skip_serializing_if = "Language::is_english")]
    pub language: Language,
    /// What becomes of the fact `tests-passed` when the call runs. If this is left out, nothing does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<TestNews>,
    /// The agent may see a secret if the call runs. From then on, send `session_evidence.secret_shown`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shows_secret: bool,
    /// The agent wrote the request, so its claims could not loosen the decision.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tighten_only: bool,
    /// Set where the call needs a person and none was asked, or where it was left to the agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unasked: Option<Unasked>,
    /// For the conversation: where the call takes a browser. All but its last word names the browser.
    #[doc(hidden)]
    #[serde(skip)]
    pub page: Option<String>,
    /// For the conversation: what the call means for the commands and files that notes require.
    #[doc(hidden)]
    #[serde(skip)]
    pub proofs: Option<Proofs>,
    /// For the conversation: the call runs only some of the tests.
    #[doc(hidden)]
    #[serde(skip)]
    pub runs_some_tests: bool,
    /// For the record: the remembered answers and created files that bear on the call.
    #[doc(hidden)]
    #[serde(skip)]
    pub relied_on: BTreeSet<String>,
    /// For a hook, which follows what calls leave behind.
    #[doc(hidden)]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub footprint: Option<Box<Footprint>>,
}

/// What became of a call, where that is not what its decision says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Unasked {
    /// Nobody could be asked, so it did not run.
    Blocked,
    /// The agent's own safeguards settled it.
    LeftToAgent,
}

/// What a call means for the fact `tests-passed`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum TestNews {
    /// It is no longer known: the call may edit files, or runs tests and hides how they end.
    Unknown,
    /// It is true if the call succeeds, and if no other call has made it unknown in the meantime.
    AsCall,
}

/// What a call means for the entries of notes' `after` and `after_reading`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proofs {
    /// It may edit files, so no earlier success counts.
    pub edits: bool,
    /// These have succeeded if the call does.
    pub commands: Vec<String>,
    /// It reads these.
    pub files: Vec<String>,
}

fn is_grave_unless_stated() -> bool {
    true
}

impl Review {
    /// Whether a person's yes to this review lets the call run, now that the gate makes `now` of it.
    /// A yes covers the same call and the objections that were shown, and nothing else.
    pub fn covers(&self, now: &Review) -> bool {
        let was_shown = |new: &Objection| {
            let mut shown = self.objections.iter().filter(|shown| shown.kind == new.kind);
            shown.any(|shown| match &shown.hidden_subject {
                Some(digest) => *digest == self.digest_of_subject(&new.subject),
                None => shown.subject == new.subject,
            })
        };
        let is_more_trusted = self.tighten_only && !now.tighten_only;
        self.decision.call_digest == now.decision.call_digest
            && !is_more_trusted
            && match (Stance::of(&self.decision), Stance::of(&now.decision)) {
                (_, Stance::Approve) => true,
                (Stance::Deny, _) | (_, Stance::Deny) => false,
                _ => !now.objections.is_empty() && now.objections.iter().all(was_shown),
            }
    }

    /// How to end this question for good, if a rule would. `id` is that of its record. With
    /// `has_escape`, the agent's prompt runs a line that starts with `!` as the user's own command.
    #[doc(hidden)]
    pub fn advice(&self, id: &str, has_escape: bool) -> Option<String> {
        let say = self.language;
        self.is_allowable
            .then(|| if has_escape { say.allow_at_prompt(id) } else { say.allow_for_good(id) })
    }

    /// The decision's random id is the salt, so that equal secrets in two records cannot be told to be equal.
    #[doc(hidden)]
    pub fn digest_of_subject(&self, subject: &str) -> String {
        let salted = Sha256::new().chain_update(&self.decision.decision_id);
        const_hex::encode(salted.chain_update(subject).finalize())
    }

    pub(crate) fn new(decision: Decision, objections: Vec<Objection>) -> Self {
        Review {
            is_grave: !decision.is_approved(),
            decision,
            objections,
            remembers: Vec::new(),
            is_for_inbox: false,
            is_allowable: false,
            language: Language::default(),
            tests: None,
            shows_secret: false,
            tighten_only: false,
            unasked: None,
            page: None,
            proofs: None,
            runs_some_tests: false,
            relied_on: BTreeSet::new(),
            footprint: None,
        }
    }
}

/// For a decision that comes with no list, such as a failure. Its code and reason stand for its one objection.
impl From<Decision> for Review {
    fn from(decision: Decision) -> Self {
        let objection = (!decision.is_approved()).then(|| Objection {
            kind: decision.code.clone(),
            subject: decision.reason.clone(),
            message: decision.reason.clone(),
            origin: None,
            hidden_subject: None,
        });
        Review::new(decision, Vec::from_iter(objection))
    }
}

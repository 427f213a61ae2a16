//! One call under one policy: its facts, and the settings that apply to it.

use std::cell::OnceCell;

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::decision::Subject;
use crate::facts::{Facts, Part};
use crate::json::{Canonical, Misfit};
use crate::policy::{Note, Policy, Rule};
use crate::request::Valid;
use crate::risk::{Profile, Risk};
use crate::scope;

pub struct Case<'a> {
    pub policy: &'a Policy,
    pub request: &'a Valid<'a>,
    pub facts: Facts<'a>,
    /// For each part, the rules that may apply to it.
    rules: Vec<Vec<&'a Rule>>,
    /// That of the worst part.
    pub profile: Profile,
    /// The user's notes that cover the call.
    pub notes: Vec<&'a str>,
    pub repository_note: Option<&'a Note>,
    doubts: OnceCell<Vec<String>>,
}

/// Where the policy and the request both speak, the stricter wins. A default only fills a gap.
fn stricter<T: Ord>(policy: Option<T>, request: Option<T>, pick: fn(T, T) -> T, default: T) -> T {
    policy.into_iter().chain(request).reduce(pick).unwrap_or(default)
}

impl<'a> Case<'a> {
    pub fn open(policy: &'a Policy, request: &'a Valid<'a>) -> Result<Self, Misfit> {
        let mut facts = Facts::of(policy, request)?;
        let rules: Vec<_> =
            facts.parts.iter().map(|part| policy.rules.candidates(part, &facts.bases)).collect();
        for (part, rules) in facts.parts.iter_mut().zip(&rules) {
            part.rate_by(rules, &facts.bases);
        }
        let covering =
            policy.notes.iter().filter(|note| facts.parts.iter().any(|part| note.covers(part)));
        let (from_repository, trusted): (Vec<_>, Vec<_>) =
            covering.partition(|note| note.is_from_repository);
        Ok(Case {
            policy,
            request,
            rules,
            profile: facts
                .parts
                .iter()
                .map(|part| part.profile)
                .fold(Profile::READ, Profile::stricter),
            notes: trusted
                .iter()
                .map(|note| note.text.as_str())
                .chain(request.user.notes)
                .collect(),
            repository_note: from_repository.first().copied(),
            facts,
            doubts: OnceCell::new(),
        })
    }

    /// What the gate could not check. With any of these no rule approves the call, and the judge is told.
    pub fn doubts(&self) -> &[String] {
        self.doubts.get_or_init(|| scope::doubts(self))
    }

    pub fn parts_with_rules(&self) -> impl Iterator<Item = (&Part<'a>, &[&'a Rule])> {
        self.facts.parts.iter().zip(self.rules.iter().map(Vec::as_slice))
    }

    pub fn is_delegated(&self) -> bool {
        stricter(
            self.policy.settings.delegation_mode,
            self.request.user.delegation_mode,
            Ord::min,
            false,
        )
    }

    pub fn ceiling(&self) -> Risk {
        let stated = stricter(
            self.policy.settings.max_auto_risk,
            self.request.user.max_auto_risk,
            Ord::min,
            Risk::Low,
        );
        self.policy.repository_ceiling.map_or(stated, |lowered| lowered.min(stated))
    }

    pub fn denies_when_uncertain(&self) -> bool {
        stricter(
            self.policy.settings.deny_when_uncertain,
            self.request.constraints.deny_when_uncertain,
            Ord::max,
            true,
        )
    }

    pub fn may_approve(&self) -> bool {
        let allowed = self.request.constraints.allowed_decisions.as_ref();
        allowed.is_none_or(|allowed| {
            allowed.iter().any(|decision| decision.trim().eq_ignore_ascii_case("approve"))
        })
    }

    pub fn subject(&self) -> Subject<'a> {
        /// Its keys are in order, so its JSON is canonical.
        #[derive(Serialize)]
        struct Call<'a> {
            cwd: Option<&'a str>,
            dry_run: Option<bool>,
            params: Canonical<'a>,
            root: Option<&'a str>,
            tool_id: &'a str,
        }
        let call = Call {
            cwd: self.request.caller.cwd,
            dry_run: self.request.caller.dry_run,
            params: Canonical(self.request.params()),
            root: self.facts.bases.stated_root.as_deref(),
            tool_id: self.request.tool_id,
        };
        let digest = Sha256::digest(serde_json::to_vec(&call).unwrap_or_default()).into();
        Subject { request_id: self.request.request_id, risk: self.profile.risk, digest }
    }
}

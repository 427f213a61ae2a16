//! What a policy makes of a call's facts: a rating for each part, the rules that match it, and the
//! objections to its paths, branches and remotes.

mod arguments;
pub mod availability;
pub mod conditions;
pub mod describe;
mod doubts;
mod fit;
pub mod grants;
pub mod guarded;
pub mod lifting;
pub mod limits;
pub mod notes;
pub mod objection;
pub mod planning;
pub mod rating;
pub mod routine;
pub mod rules;
pub mod scope;
mod scripts;
pub mod unsaved;

use std::cell::OnceCell;
use std::sync::Arc;

use serde::Serialize;
use sha2::{Digest, Sha256};

use self::doubts::Doubt;
use self::rating::Rated;
use self::routine::Routine;
use crate::decision::Judged;
use crate::disk::{Disk, Sight};
use crate::facts::{Facts, HAS_ANALYSIS, Part, PathFact};
use crate::json::{Canonical, Misfit};
use crate::policy::{Groups, Note, Policy};
use crate::rating::{Rating, Risk};
use crate::request::Valid;
use crate::wording::Language;

/// One call under one policy.
pub struct Case<'a> {
    pub policy: &'a Policy,
    pub request: &'a Valid<'a>,
    pub facts: Facts<'a>,
    /// One for each part.
    rated: Vec<Rated<'a>>,
    /// That of the worst part.
    pub rating: Rating,
    /// The notes of the policy, the request and the conversation.
    in_force: Vec<Arc<Note>>,
    /// Those of them that cover the call, and that no rule keeps.
    weighed: Vec<Arc<Note>>,
    pub language: Language,
    sight: Sight<'a>,
    /// The routine groups that are on for this call.
    groups: Groups,
    doubts: OnceCell<Vec<Doubt>>,
}

/// Where the policy and the request both speak, the stricter wins.
fn stricter<T: Ord>(policy: Option<T>, request: Option<T>, pick: fn(T, T) -> T) -> Option<T> {
    policy.into_iter().chain(request).reduce(pick)
}

impl<'a> Case<'a> {
    pub fn open(
        policy: &'a Policy,
        request: &'a Valid<'a>,
        disk: Option<&'a Disk>,
    ) -> Result<Self, Misfit> {
        let sight = Sight { disk, resolved: request.caller.resolved_paths.as_ref() };
        let mut facts = Facts::of(policy, request, sight)?;
        let routine = Routine { policy, request, facts: &facts, sight, groups: Groups::default() };
        let in_force = notes::in_force(policy, request);
        let weighed = notes::to_weigh(&in_force, routine);
        // A note is the user's own word about the call, and no default goes over its head.
        let groups = if weighed.is_empty() { policy.settings.routine } else { Groups::default() };
        if HAS_ANALYSIS {
            routine::tasks::admit(policy, &mut facts, groups);
            scripts::weigh(policy, request, &mut facts, sight, groups);
        }
        let rated =
            rating::rate_all(policy, Routine { policy, request, facts: &facts, sight, groups });
        let requested = request.user.language.map(Language::of_tag);
        Ok(Case {
            policy,
            request,
            rating: rated.iter().map(|part| part.rating).fold(Rating::READ, Rating::stricter),
            rated,
            in_force,
            weighed,
            language: policy.settings.language.or(requested).unwrap_or_default(),
            facts,
            sight,
            groups,
            doubts: OnceCell::new(),
        })
    }

    /// What the gate could not check. With any of these no rule approves the call, and the judge is told.
    pub fn doubts(&self) -> &[Doubt] {
        self.doubts.get_or_init(|| doubts::of(self))
    }

    pub fn routine(&self) -> Routine<'_> {
        let Case { policy, request, sight, groups, .. } = *self;
        Routine { policy, request, facts: &self.facts, sight, groups }
    }

    pub fn has_notes(&self) -> bool {
        !self.weighed.is_empty()
    }

    /// Whether a note that no rule keeps names something that the call reads.
    pub fn reads_what_note_names(&self) -> bool {
        self.weighed.iter().any(|note| notes::names_read(note, self.routine()))
    }

    /// The text of each note that the judge is shown.
    pub fn notes(&self) -> Vec<&str> {
        let mut texts: Vec<_> = notes::for_judge(self).map(|note| note.text.as_str()).collect();
        texts.dedup();
        texts
    }

    /// Whether a note lets the judge decide a call that is above the ceiling. One that only restricts does not.
    pub fn is_lifted_by_note(&self) -> bool {
        let is_reversible = !self.rating.irreversible && self.rating.risk <= Risk::High;
        is_reversible
            && self.policy.settings.reversible_with_note
            && notes::for_judge(self).any(|note| notes::may_permit(note))
    }

    /// The policy's hints, then the request's.
    pub fn hints(&self) -> impl Iterator<Item = &'a str> {
        let requested = self.request.user.auto_approve_hints.iter().flatten().copied();
        self.policy.hints.iter().map(String::as_str).chain(requested)
    }

    pub fn script_texts(&self) -> impl Iterator<Item = (String, String)> {
        self.facts.script_texts(self.policy, self.sight)
    }

    pub fn parts(&self) -> impl Iterator<Item = (&Part<'a>, &Rated<'a>)> {
        self.facts.parts.iter().zip(&self.rated)
    }

    /// Each path, with the part that uses it.
    pub fn paths(&self) -> impl Iterator<Item = (&Part<'a>, &PathFact<'a>)> {
        self.facts.parts.iter().flat_map(|part| part.paths.iter().map(move |path| (part, path)))
    }

    pub fn is_delegated(&self) -> bool {
        let (settings, user) = (&self.policy.settings, &self.request.user);
        stricter(settings.delegation_mode, user.delegation_mode, Ord::min).unwrap_or(false)
    }

    pub fn ceiling(&self) -> Risk {
        let (settings, user) = (&self.policy.settings, &self.request.user);
        let stated =
            stricter(settings.max_auto_risk, user.max_auto_risk, Ord::min).unwrap_or(Risk::Low);
        self.policy.repository_ceiling.map_or(stated, |lowered| lowered.min(stated))
    }

    pub fn denies_when_uncertain(&self) -> bool {
        let (settings, constraints) = (&self.policy.settings, &self.request.constraints);
        stricter(settings.deny_when_uncertain, constraints.deny_when_uncertain, Ord::max)
            .unwrap_or(true)
    }

    pub fn may_approve(&self) -> bool {
        let allowed = self.request.constraints.allowed_decisions.as_ref();
        allowed.is_none_or(|allowed| {
            allowed.iter().any(|decision| decision.trim().eq_ignore_ascii_case("approve"))
        })
    }

    pub fn judged(&self) -> Judged<'a> {
        /// Its keys are in order, so its JSON is canonical.
        #[derive(Serialize)]
        struct Digested<'a> {
            cwd: Option<&'a str>,
            dry_run: Option<bool>,
            params: Canonical<'a>,
            root: Option<&'a str>,
            tool_id: &'a str,
        }
        let call = Digested {
            cwd: self.request.caller.cwd,
            dry_run: self.request.caller.dry_run,
            params: Canonical(self.request.params()),
            root: self.facts.bases.stated_root.as_deref(),
            tool_id: self.request.tool.id,
        };
        let digest = Sha256::digest(serde_json::to_vec(&call).unwrap_or_default()).into();
        Judged { request_id: self.request.request_id, risk: self.rating.risk, digest }
    }
}

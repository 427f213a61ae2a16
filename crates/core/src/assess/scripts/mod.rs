//! What the text of a script changes about the command that starts it.
//!
//! A script that does nothing but routine work passes, whatever its name. In any other, only the
//! grave commands count, and the rest are passed over: the script is then judged by its name.

mod cleaning;
mod grave;
mod steady;

use toolgate_shell::{Effect, Target};

use super::routine::Routine;
use super::{rating, rules};
use crate::disk::Sight;
use crate::facts::{Facts, HAS_ANALYSIS, Part, PathFact};
use crate::matching::is_plain_url;
use crate::policy::{Group, Groups, Policy, Rule};
use crate::request::Valid;

enum Fate {
    /// It is judged as it stands.
    Kept,
    UsualTask,
    /// For each of its paths, whether that still counts.
    PassedOver(Vec<bool>),
}

/// What a person has said of a script in an allow rule.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Word {
    OnName,
    /// The rule holds a digest of the text as it is now.
    OnText,
}

pub fn weigh(
    policy: &Policy,
    request: &Valid<'_>,
    facts: &mut Facts<'_>,
    sight: Sight<'_>,
    groups: Groups,
) {
    if facts.parts.iter().all(|part| part.script.is_none()) {
        return;
    }
    let fates = fates(Routine { policy, request, facts, sight, groups });
    for (part, fate) in facts.parts.iter_mut().zip(fates) {
        match fate {
            Fate::Kept => {}
            Fate::UsualTask => part.count_as_usual_task(),
            Fate::PassedOver(counts) => pass_over(part, counts),
        }
    }
}

fn fates(routine: Routine<'_>) -> Vec<Fate> {
    let passing = passing(routine);
    let is_steady = steady::holds(routine.facts, &passing);
    let (mut fates, mut vouched) = (Vec::new(), Vec::new());
    for (index, (part, passes)) in routine.facts.parts.iter().zip(passing).enumerate() {
        let word = part.caller.and_then(|caller| vouched.get(caller).copied()).flatten();
        let is_in_usual_task = |caller: usize| matches!(fates.get(caller), Some(Fate::UsualTask));
        fates.push(if part.caller.is_none_or(is_in_usual_task) {
            if passes && is_steady { Fate::UsualTask } else { Fate::Kept }
        } else if word.is_some_and(|word: Word| word.covers(part)) {
            Fate::PassedOver(Vec::new())
        } else if !(passes && is_steady) && grave::is_grave(routine, index) {
            Fate::Kept
        } else {
            Fate::PassedOver(grave::telling_paths(routine, part))
        });
        vouched.push(word.max(word_on(routine, part)));
    }
    fates
}

/// For each part, whether it needs its scripts' text to pass, and that text is wholly routine.
fn passing(routine: Routine<'_>) -> Vec<bool> {
    let is_on = routine.groups.has(Group::Scripts) && routine.policy.settings.trust_project_code;
    let may_pass = |part: &Part<'_>| {
        is_on
            && part.has_effect(Effect::RunsCode)
            && part.script.as_ref().is_some_and(|script| script.is_whole)
    };
    let parts = &routine.facts.parts;
    let mut passing: Vec<_> = parts.iter().map(may_pass).collect();
    // A part stands after its caller, so the innermost are settled first.
    for (index, part) in parts.iter().enumerate().rev() {
        let passes = passing.get(index) == Some(&true);
        if let Some(caller) =
            part.caller.and_then(|caller| passing.get_mut(caller)).filter(|caller| **caller)
        {
            *caller = stays_in_reach(routine, part)
                && (passes || rating::rate(routine.policy, part, routine).rating.is_routine());
        }
    }
    passing
}

fn stays_in_reach(routine: Routine<'_>, part: &Part<'_>) -> bool {
    let is_in_reach = |path: &PathFact<'_>| {
        path.place.as_ref().is_ok_and(|place| place.is_within(&routine.facts.bases.root))
            || routine.admits(part, path)
    };
    !part.has_unnamed_files && part.paths.iter().all(is_in_reach)
}

/// An allow rule that spells out the script's name and gives it a risk is a person's word on what the
/// script does, which a wildcard for the name is not.
fn word_on(routine: Routine<'_>, part: &Part<'_>) -> Option<Word> {
    let names_it = |rule: &&Rule| {
        rule.risk.is_some()
            && is_spelt_by(rule, part)
            && rules::cover(&[rule], part, &routine.facts.bases)
    };
    let word = |rule: &Rule| if rule.script.is_some() { Word::OnText } else { Word::OnName };
    part.invocation()?;
    rules::candidates(routine.policy, routine, part).into_iter().filter(names_it).map(word).max()
}

impl Word {
    /// What no wildcard stretches to in a typed command, a script's name does not stretch to either.
    fn covers(self, part: &Part<'_>) -> bool {
        let has = |effect| part.has_effect(effect);
        self == Word::OnText
            || !(has(Effect::Force)
                || has(Effect::Privileged)
                || (has(Effect::Delete) && has(Effect::Publish)))
    }
}

impl Routine<'_> {
    /// What a yes to a script or an install holds for.
    pub fn script_digest(&self, part: &Part<'_>) -> Option<String> {
        HAS_ANALYSIS.then(|| self.facts.script_digest(part, self.policy, self.sight))?
    }
}

/// Whether one of the rule's globs has the names of the scripts that the part starts.
pub fn is_spelt_by(rule: &Rule, part: &Part<'_>) -> bool {
    let Some(invocation) = part.invocation() else { return false };
    let file_name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
    let spells_names = |glob: &str| {
        let mut names = invocation.names.iter().chain(&invocation.file).peekable();
        let is_bare = names.peek().is_none() && !glob.contains('*');
        let is_spelt =
            |name: &String| glob.split(' ').any(|word| file_name(word) == file_name(name));
        is_bare || (names.peek().is_some() && names.all(is_spelt))
    };
    rule.commands.iter().flatten().flat_map(|glob| glob.texts()).any(spells_names)
}

/// What is left of the part can meet a rule, but raises no doubt.
fn pass_over(part: &mut Part<'_>, counts: Vec<bool>) {
    let mut counts = counts.into_iter();
    part.paths.retain(|_| counts.next() == Some(true));
    part.branches.retain(|branch| matches!(branch, Target::Named(_)));
    part.remotes.retain(|remote| matches!(remote, Target::Named(_)));
    part.urls.retain(|url| is_plain_url(url));
    (part.has_unnamed_files, part.is_passed_over) = (false, true);
}

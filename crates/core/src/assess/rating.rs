//! How dangerous each part of a call is. Nothing else turns an effect into a risk.

use toolgate_shell::{Effect, Errand, Reading};

use super::routine::Routine;
use super::rules;
use crate::facts::{Bases, Part, PathFact};
use crate::policy::{Group, Policy, Rule};
use crate::rating::{Rating, Risk};

/// What the policy makes of one part.
pub struct Rated<'a> {
    /// The rules that may apply to it.
    pub rules: Vec<&'a Rule>,
    pub rating: Rating,
    /// The risk of what the gate understands of it.
    pub known_risk: Risk,
    /// The tables lack its program, subcommand or flag, and no allow rule names it.
    pub is_unknown: bool,
    /// Another part answers for it: the command that starts its script, or the unknown one that may
    /// start it, if an allow rule for that spells out what it does.
    pub is_vouched_for: bool,
}

pub fn rate_all<'a>(policy: &'a Policy, routine: Routine<'_>) -> Vec<Rated<'a>> {
    let facts = routine.facts;
    let mut all: Vec<_> = facts.parts.iter().map(|part| rate(policy, part, routine)).collect();
    for (index, guess) in facts.parts.iter().enumerate() {
        let Some(line) = guess.guessed_from().filter(|_| !guess.is_passed_over) else { continue };
        let is_outer = |(outer, _): &(&Part<'_>, &Rated<'_>)| {
            outer.has_effect(Effect::Unknown) && outer.label() == line
        };
        let outer = facts.parts.iter().zip(&all).take(index).rev().find(is_outer);
        let vouched = outer.filter(|(outer, rated)| {
            vouching(&rated.rules, outer, &facts.bases)
                .any(|rule| rules::spells_out(rule, outer, &facts.bases, guess.effects()))
        });
        if let Some((rating, rated)) =
            vouched.map(|(_, rated)| rated.rating).zip(all.get_mut(index))
        {
            (rated.rating, rated.known_risk, rated.is_vouched_for) = (rating, rating.risk, true);
        }
    }
    all
}

pub fn rate<'a>(policy: &'a Policy, part: &Part<'_>, routine: Routine<'_>) -> Rated<'a> {
    let bases = &routine.facts.bases;
    let rules = rules::candidates(policy, routine, part);
    if part.is_passed_over {
        let (rating, known_risk) = (Rating::READ, Risk::Low);
        return Rated { rules, rating, known_risk, is_unknown: false, is_vouched_for: true };
    }
    let writes_file = part.paths.iter().any(PathFact::is_written);
    let vouching: Vec<_> = vouching(&rules, part, bases).collect();
    // What only a name suggests is no news to a rule that spells that name out.
    let named_for = part.command.as_ref().map_or(&[][..], |command| &command.named_for);
    let is_named = !named_for.is_empty()
        && vouching.iter().any(|rule| rules::spells_out(rule, part, bases, named_for));
    let is_known =
        |effect: &&Effect| **effect != Effect::Unknown && !(is_named && named_for.contains(effect));
    let known_effects = part.effects().iter().filter(is_known);
    let known = known_effects
        .map(|effect| of_effect(routine, part, *effect))
        .chain(routine.rating_of_tool(part))
        .chain((writes_file && part.command.is_some()).then_some(Rating::ROUTINE))
        .chain(part.deletes_files.then(|| of_effect(routine, part, Effect::Delete)))
        .fold(Rating::READ, Rating::stricter);

    // A guess adds what is known of it. The command that it stands in is unknown already.
    let is_unknown = part.has_effect(Effect::Unknown) && part.guessed_from().is_none();
    let mut rating = if is_unknown { known.stricter(Rating::UNKNOWN) } else { known };
    let stated = vouching
        .iter()
        .filter(|rule| may_lower(rule, part, bases))
        .filter_map(|rule| rule.risk)
        .max();
    if let Some(stated) = stated {
        rating.risk = stated;
    } else if is_unknown && !vouching.is_empty() {
        // The rule fills the gap in the tables, and takes back nothing that they do say.
        rating.risk = known.risk.max(Risk::Medium);
    }
    let is_unknown = is_unknown && vouching.is_empty();
    Rated { rules, rating, known_risk: known.risk, is_unknown, is_vouched_for: false }
}

/// The allow rules that name the part's command.
fn vouching<'r>(
    rules: &[&'r Rule],
    part: &Part<'_>,
    bases: &Bases,
) -> impl Iterator<Item = &'r Rule> {
    let names_it = |rule: &&Rule| rule.commands.is_some() && rules::cover(&[rule], part, bases);
    rules.iter().copied().filter(names_it)
}

/// No rule lowers the risk of a force push. A wildcard does not stretch to any other forced command,
/// nor to deleting on a remote.
pub fn may_lower(rule: &Rule, part: &Part<'_>, bases: &Bases) -> bool {
    let has_all = |effects: &[Effect]| effects.iter().all(|effect| part.has_effect(*effect));
    let is_meant =
        |effects: &[Effect]| !has_all(effects) || rules::spells_out(rule, part, bases, effects);
    !has_all(&[Effect::Force, Effect::Publish])
        && rules::names_each_harm(rule, part, bases)
        && is_meant(&[Effect::Force])
        && is_meant(&[Effect::Force, Effect::Delete])
        && is_meant(&[Effect::Delete, Effect::Publish])
}

/// The group that makes a command's use of the network routine, if any can.
fn group_of_reading(part: &Part<'_>) -> Option<Group> {
    match part.command.as_ref()?.reading? {
        Reading::Forge => Some(Group::Forge),
        Reading::Registry => Some(Group::Registries),
        Reading::Daemon => Some(Group::Containers),
        Reading::ConfiguredRemote => Some(Group::GitRemotes),
        Reading::Web => None,
    }
}

fn stops_own_job(part: &Part<'_>) -> bool {
    part.command.as_ref().is_some_and(|command| command.errand == Some(Errand::Stop(Vec::new())))
}

fn of_effect(routine: Routine<'_>, part: &Part<'_>, effect: Effect) -> Rating {
    let elevated = Rating { risk: Risk::Elevated, ..Rating::WRITE };
    match effect {
        Effect::Build if !routine.policy.settings.trust_project_code => elevated,
        Effect::Network
            if group_of_reading(part).is_some_and(|group| routine.groups.has(group)) =>
        {
            Rating { risk: Risk::Medium, remote: true, ..Rating::READ }
        }
        Effect::Delete | Effect::Force if routine.keeps_shared_history(part) => Rating::ROUTINE,
        Effect::RunsCode if routine.groups.has(Group::OwnJobs) && stops_own_job(part) => {
            Rating::ROUTINE
        }
        Effect::Delete if routine.deletes_nothing_of_value(part) => Rating::ROUTINE,
        Effect::Write
        | Effect::LocalGit
        | Effect::MovesUntracked
        | Effect::Commit
        | Effect::Build => Rating::ROUTINE,
        Effect::Install | Effect::Network => Rating { remote: true, ..elevated },
        Effect::Delete | Effect::Force | Effect::RunsCode | Effect::Secrets | Effect::Endless => {
            Rating::DESTRUCTIVE
        }
        Effect::ChangesMachine => Rating::DESTRUCTIVE,
        Effect::Publish | Effect::Unknown | Effect::Opaque => Rating::UNKNOWN,
        Effect::Privileged | Effect::ControlsGate => {
            Rating { risk: Risk::Critical, ..Rating::UNKNOWN }
        }
    }
}

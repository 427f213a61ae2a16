//! How dangerous each part of a call is. Nothing else turns an effect into a risk.

use toolgate_shell::{Access, Effect};

use super::rules;
use crate::facts::{Bases, Facts, Part};
use crate::policy::{Policy, Rule};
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
    /// An allow rule for the unknown command that may start it spells out what it does.
    pub is_vouched_for: bool,
}

pub fn rate_all<'a>(policy: &'a Policy, facts: &Facts<'_>) -> Vec<Rated<'a>> {
    let mut all: Vec<_> = facts.parts.iter().map(|part| rate(policy, part, &facts.bases)).collect();
    for (index, guess) in facts.parts.iter().enumerate() {
        let Some(line) = guess.guessed_from() else { continue };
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

fn rate<'a>(policy: &'a Policy, part: &Part<'_>, bases: &Bases) -> Rated<'a> {
    let rules = rules::candidates(policy, part, bases);
    let writes_file =
        part.paths.iter().any(|path| matches!(path.access, Access::Write | Access::WriteTree));
    let known_effects = part.effects().iter().filter(|effect| **effect != Effect::Unknown);
    let known = known_effects
        .map(|effect| of_effect(policy, *effect))
        .chain(part.said)
        .chain((writes_file && part.command.is_some()).then_some(Rating::ROUTINE))
        .chain(part.deletes_files.then_some(Rating::DESTRUCTIVE))
        .fold(Rating::READ, Rating::stricter);

    // A guess adds what is known of it. The command that it stands in is unknown already.
    let is_unknown = part.has_effect(Effect::Unknown) && part.guessed_from().is_none();
    let mut rating = if is_unknown { known.stricter(Rating::UNKNOWN) } else { known };
    let vouching: Vec<_> = vouching(&rules, part, bases).collect();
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

/// No rule lowers the risk of a forced command, and a wildcard does not stretch to deleting on a remote.
fn may_lower(rule: &Rule, part: &Part<'_>, bases: &Bases) -> bool {
    let remote_deletion = [Effect::Delete, Effect::Publish];
    let deletes_remotely = remote_deletion.iter().all(|effect| part.has_effect(*effect));
    !part.has_effect(Effect::Force)
        && (!deletes_remotely || rules::spells_out(rule, part, bases, &remote_deletion))
}

fn of_effect(policy: &Policy, effect: Effect) -> Rating {
    let elevated = Rating { risk: Risk::Elevated, ..Rating::WRITE };
    match effect {
        Effect::Build if !policy.settings.trust_project_code => elevated,
        Effect::Write
        | Effect::LocalGit
        | Effect::MovesUntracked
        | Effect::Commit
        | Effect::Build => Rating::ROUTINE,
        Effect::Install | Effect::Network => Rating { remote: true, ..elevated },
        Effect::Delete | Effect::Force | Effect::RunsCode | Effect::Secrets | Effect::Endless => {
            Rating::DESTRUCTIVE
        }
        Effect::Publish | Effect::Unknown | Effect::Opaque => Rating::UNKNOWN,
        Effect::Privileged | Effect::ControlsGate => {
            Rating { risk: Risk::Critical, ..Rating::UNKNOWN }
        }
    }
}

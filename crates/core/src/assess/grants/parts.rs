//! What a yes to a command or a tool covers.

use toolgate_shell::{Access, Effect, Sense, loopback_port};

use super::{commands, heeds_answers, tools};
use crate::assess::{Case, describe, rules};
use crate::facts::{HAS_ANALYSIS, Part};
use crate::matching::{Glob, has_wildcard, is_plain_url, origin_of};
use crate::policy::{Cover, Grant, Rater, Rule};
use crate::rating::Claims;

/// A cloud machine hands out its credentials at these.
const CREDENTIAL_HOSTS: [&str; 4] =
    ["//169.254.", "//metadata", "//[fd00:ec2:", "//100.100.100.200"];

/// The grants that together lift the objections to what a part is. There are none for a grave one.
pub fn of_part(case: &Case<'_>, part: &Part<'_>) -> Vec<Grant> {
    let grants = match &part.command {
        Some(command) if HAS_ANALYSIS => commands::of_command(case, part, command),
        Some(_) => None,
        None => tools::of_tool(case, part),
    };
    let for_text = |grant| Grant { script: case.routine().script_digest(part), ..grant };
    grants.into_iter().flatten().map(for_text).collect()
}

/// The grants for a part that sends text out after a secret has been shown. There are none for one
/// whose address the agent chooses, or whose text anybody may read.
pub fn after_secret(case: &Case<'_>, part: &Part<'_>) -> Vec<Grant> {
    let grants = of_part(case, part);
    let is_public = |grant: &Grant| matches!(grant.covers, Cover::Host | Cover::Post);
    let is_bounded = part.urls.is_empty() && !grants.iter().any(is_public);
    let grants = grants.into_iter().filter(|_| is_bounded);
    grants.map(|grant| Grant { is_after_secret: true, ..grant }).collect()
}

/// Whether the part is a browser's tool whose page is on this machine.
pub fn browses_here(case: &Case<'_>, part: &Part<'_>) -> bool {
    of_part(case, part).iter().any(|grant| grant.covers == Cover::Browser)
}

/// Whether an allow rule names an open part, and so is a yes that lasts. A rule that states a `risk`
/// has said what the part is, and only such a rule lets a command change something elsewhere. A wildcard
/// does not stretch to a tool's call that sounds grave.
pub fn is_settled_by_rule(case: &Case<'_>, part: &Part<'_>, candidates: &[&Rule]) -> bool {
    let is_specific = |glob: &str| !glob.trim_matches(['*', '?', ' ']).is_empty();
    let names_command = |rule: &Rule| {
        let globs = || rule.commands.iter().flatten().flat_map(|glob| glob.texts());
        // What a yes covers only word for word, no wildcard covers.
        let fits = |grants: Vec<Grant>| {
            grants
                .first()
                .is_some_and(|grant| grant.covers != Cover::Line || !globs().any(has_wildcard))
        };
        globs().next().is_some()
            && globs().all(is_specific)
            && !part.has_effect(Effect::Publish)
            && fits(of_part(case, part))
    };
    let names_tool = |glob: &Glob| {
        let is_grave = || tools::sense_of(part) == Sense::Grave;
        glob.matches(part.tool.id)
            && is_specific(glob.as_str())
            && !(has_wildcard(glob.as_str()) && is_grave())
            && case.policy.tool(part.tool).rater() == Rater::Nobody
            && case.request.claims == Claims::default()
            && !part.deletes_files
    };
    let settles = |rule: &&Rule| {
        rule.risk.is_none()
            && rules::cover(&[rule], part, &case.facts.bases)
            && match part.command {
                Some(_) => names_command(rule),
                None => rule.tools.iter().flatten().any(names_tool),
            }
    };
    heeds_answers(case) && candidates.iter().any(settles)
}

/// The grant for a part that runs while the agent plans. A yes given outside planning does not count.
pub fn of_trial(case: &Case<'_>, part: &Part<'_>) -> Vec<Grant> {
    let is_exact = part.is_literal() || part.command.is_none();
    let start = case.facts.bases.place_of(".").map(|place| place.to_string());
    let entered = part.paths.iter().filter(|path| path.access == Access::Enter);
    let folders = entered.map(|path| path.name(&case.facts.bases)).chain(start);
    let grant = Grant::new(Cover::Trial, part.label()).within(folders);
    Vec::from_iter(is_exact.then(|| Grant { shown: describe::name(case, part), ..grant }))
}

pub fn hands_out_credentials(url: &str) -> bool {
    origin_of(url).is_some_and(|origin| CREDENTIAL_HOSTS.iter().any(|host| origin.contains(host)))
}

pub fn of_hosts(urls: &[String]) -> Option<Vec<Grant>> {
    let of_host = |url: &String| {
        let origin = origin_of(url).filter(|_| is_plain_url(url) && !hands_out_credentials(url))?;
        let port = loopback_port(&origin).map(|port| Grant::new(Cover::Port, port.to_string()));
        Some(Grant::new(Cover::Host, origin).or(port))
    };
    urls.iter().map(of_host).collect()
}

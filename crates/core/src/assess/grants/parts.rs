//! What a yes to a command or a tool covers.

use toolgate_shell::{Access, Command, Effect, Extent, Reading, Runs, Sense, Signature};

use super::heeds_answers;
use crate::assess::{Case, describe, rules};
use crate::facts::Part;
use crate::json::Canonical;
use crate::matching::{Glob, has_wildcard, is_plain_url, origin_of};
use crate::policy::{Cover, Grant, Rater, Rule};
use crate::rating::Claims;
use crate::tier::Tier;

/// A cloud machine hands out its credentials at these.
const CREDENTIAL_HOSTS: [&str; 4] =
    ["//169.254.", "//metadata", "//[fd00:ec2:", "//100.100.100.200"];

/// The grants that together lift the objections to what a part is. There are none for a grave one.
pub fn of_part(case: &Case<'_>, part: &Part<'_>) -> Vec<Grant> {
    let grants = match &part.command {
        Some(command) => of_command(case, part, command),
        None => of_tool(case, part),
    };
    grants.unwrap_or_default()
}

/// Whether an allow rule names an open part, and so is a yes that lasts. A rule that states a `risk`
/// has said what the part is, and a wildcard does not stretch to a tool whose name sounds grave.
pub fn is_settled_by_rule(case: &Case<'_>, part: &Part<'_>, candidates: &[&Rule]) -> bool {
    let is_specific = |glob: &str| !glob.trim_matches(['*', '?', ' ']).is_empty();
    let names_command = |rule: &Rule| {
        let mut globs = rule.commands.iter().flatten().flat_map(|glob| glob.texts()).peekable();
        globs.peek().is_some() && globs.all(is_specific) && !of_part(case, part).is_empty()
    };
    let names_tool = |glob: &Glob| {
        let is_grave = || part.tool.sense() == Sense::Grave;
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

fn of_command(case: &Case<'_>, part: &Part<'_>, command: &Command) -> Option<Vec<Grant>> {
    let trusts_project = case.policy.settings.trust_project_code;
    let reads_web = command.reading == Some(Reading::Web);
    let is_open = |effect: &Effect| match effect {
        Effect::Build => trusts_project,
        Effect::RunsCode | Effect::Install => match command.runs {
            Some(Runs::Script | Runs::DeclaredPackages) => trusts_project,
            Some(Runs::InlineCode | Runs::Variable) => true,
            None => false,
        },
        Effect::Network => reads_web || command.runs == Some(Runs::DeclaredPackages),
        Effect::Opaque => false,
        other => !Tier::of_effect(*other).is_grave(),
    };
    if !command.effects.iter().all(is_open) {
        return None;
    }
    if reads_web {
        return of_hosts(&part.urls);
    }
    let signature = command.signature.as_ref()?;
    // With `trust_project_code` off, a program that a path names may be the project's code too.
    (trusts_project || !part.has_program_file()).then(|| vec![of_signature(case, signature)])
}

fn of_signature(case: &Case<'_>, Signature { extent, text, folders }: &Signature) -> Grant {
    let covers = match extent {
        Extent::Subcommand => Cover::Subcommand,
        Extent::Whole => Cover::Command,
        Extent::Variables => return Grant::new(Cover::Variables, text),
    };
    let bases = &case.facts.bases;
    // A shell tool's own parameter may say where its line starts.
    let tools = case.facts.parts.iter().filter(|part| part.command.is_none());
    let starts = tools.flat_map(|tool| &tool.paths).filter(|path| path.access == Access::Enter);
    let starts = starts.map(|path| path.name(bases));
    let folders = folders.iter().map(|folder| {
        bases.place_of(folder).map_or_else(|_| folder.clone(), |place| place.to_string())
    });
    Grant::new(covers, text).within(starts.chain(folders))
}

fn of_hosts(urls: &[String]) -> Option<Vec<Grant>> {
    let of_host = |url: &String| {
        let origin = origin_of(url).filter(|_| is_plain_url(url))?;
        let is_ordinary = !CREDENTIAL_HOSTS.iter().any(|host| origin.contains(host));
        is_ordinary.then(|| Grant::new(Cover::Host, origin))
    };
    urls.iter().map(of_host).collect()
}

fn of_tool(case: &Case<'_>, part: &Part<'_>) -> Option<Vec<Grant>> {
    if case.request.claims != Claims::default() || part.deletes_files {
        return None;
    }
    let identical = || {
        let params = serde_json::to_string(&Canonical(part.params)).ok()?;
        let start = case.facts.bases.place_of(".").ok()?.to_string();
        let grant = Grant::new(Cover::Call, part.tool.id).within([start]);
        Some(vec![Grant { params: Some(params), ..grant }])
    };
    match case.policy.tool(part.tool).rater() {
        Rater::User => None,
        Rater::Preset if part.said?.mutating => None,
        Rater::Preset if part.urls.is_empty() => identical(),
        Rater::Preset => of_hosts(&part.urls),
        Rater::Nobody => match part.tool.sense() {
            Sense::Grave => None,
            Sense::Unclear => identical(),
            Sense::Reads => {
                let tool = Grant::new(Cover::Tool, part.tool.id);
                Some([tool].into_iter().chain(of_hosts(&part.urls)?).collect())
            }
        },
    }
}

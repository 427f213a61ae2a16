//! What a yes to a command or a tool covers.

use toolgate_shell::{Access, Command, Effect, Extent, Reading, Runs, Subject};

use super::Grant;
use crate::assess::Case;
use crate::facts::Part;
use crate::json::Canonical;
use crate::matching::{is_plain_url, origin_of};
use crate::policy::Rater;
use crate::rating::Claims;
use crate::text::Quoted;
use crate::tool_verbs::{self, Says};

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

/// The same for a part that runs while the agent plans. A yes given outside planning does not count.
pub fn of_trial(case: &Case<'_>, part: &Part<'_>) -> Vec<Grant> {
    let label = part.label();
    let words = format!("{} while the agent plans", Quoted(&label));
    let is_exact = part.is_literal() || part.command.is_none();
    let start = case.facts.bases.place_of(".").map(|place| place.to_string());
    let entered = part.paths.iter().filter(|path| path.access == Access::Enter);
    let folders = entered.map(|path| path.name(&case.facts.bases)).chain(start);
    let identity = ["planning".into(), label.to_string()].into_iter().chain(folders);
    Vec::from_iter(is_exact.then(|| Grant::new(identity, words)))
}

fn of_command(case: &Case<'_>, part: &Part<'_>, command: &Command) -> Option<Vec<Grant>> {
    let trusts_project = case.policy.settings.trust_project_code;
    let reads_web = command.reading == Some(Reading::Web);
    let is_open = |effect: &Effect| match effect {
        Effect::Write | Effect::LocalGit | Effect::Commit | Effect::MovesUntracked => true,
        Effect::Unknown => true,
        Effect::Build => trusts_project,
        Effect::RunsCode | Effect::Install => match command.runs {
            Some(Runs::Script | Runs::DeclaredPackages) => trusts_project,
            Some(Runs::InlineCode | Runs::Variable) => true,
            None => false,
        },
        Effect::Network => reads_web || command.runs == Some(Runs::DeclaredPackages),
        Effect::Endless
        | Effect::Delete
        | Effect::Force
        | Effect::Publish
        | Effect::Secrets
        | Effect::Privileged
        | Effect::ControlsGate
        | Effect::Opaque => false,
    };
    if !command.effects.iter().all(is_open) {
        return None;
    }
    if reads_web {
        return of_hosts(&part.urls);
    }
    let subject = command.subject.as_ref()?;
    // With `trust_project_code` off, a program that a path names may be the project's code too.
    (trusts_project || !part.has_program_file()).then(|| vec![of_subject(case, subject)])
}

fn of_subject(case: &Case<'_>, Subject { extent, text, folders }: &Subject) -> Grant {
    let (kind, words) = match extent {
        Extent::Subcommand => ("command", format!("{} with other arguments", Quoted(text))),
        Extent::Whole => ("whole", format!("{} exactly as it is here", Quoted(text))),
        Extent::Variables => {
            return Grant::new(["variables", text], format!("setting {}", Quoted(text)));
        }
    };
    let bases = &case.facts.bases;
    // A shell tool's own parameter may say where its line starts.
    let tools = case.facts.parts.iter().filter(|part| part.command.is_none());
    let starts = tools.flat_map(|tool| &tool.paths).filter(|path| path.access == Access::Enter);
    let starts = starts.map(|path| path.name(bases));
    let folders = folders.iter().map(|folder| {
        bases.place_of(folder).map_or_else(|_| folder.clone(), |place| place.to_string())
    });
    Grant::new([kind.into(), text.clone()].into_iter().chain(starts).chain(folders), words)
}

fn of_hosts(urls: &[String]) -> Option<Vec<Grant>> {
    let of_host = |url: &String| {
        let origin = origin_of(url).filter(|_| is_plain_url(url))?;
        let words = format!("reading from {}", Quoted(&origin));
        let is_ordinary = !CREDENTIAL_HOSTS.iter().any(|host| origin.contains(host));
        is_ordinary.then(|| Grant::new(["host", &origin], words))
    };
    urls.iter().map(of_host).collect()
}

fn of_tool(case: &Case<'_>, part: &Part<'_>) -> Option<Vec<Grant>> {
    if case.request.claims != Claims::default() || part.deletes_files {
        return None;
    }
    let name = Quoted(part.tool.id);
    let identical = || {
        let params = serde_json::to_string(&Canonical(part.params)).ok()?;
        let start = case.facts.bases.place_of(".").ok()?.to_string();
        let words = format!("this same call of {name}");
        Some(vec![Grant::new(["call", part.tool.id, &start, &params], words)])
    };
    match case.policy.tool(part.tool).rater() {
        Rater::User => None,
        Rater::Preset if part.said?.mutating => None,
        Rater::Preset if part.urls.is_empty() => identical(),
        Rater::Preset => of_hosts(&part.urls),
        Rater::Nobody => match tool_verbs::says(part.tool) {
            Says::Grave => None,
            Says::Nothing => identical(),
            Says::Reads => {
                let tool = Grant::new(["tool", part.tool.id], format!("every call of {name}"));
                Some([tool].into_iter().chain(of_hosts(&part.urls)?).collect())
            }
        },
    }
}

//! What a yes to a command covers.

use toolgate_shell::{
    Access, Command, Doubt, Effect, Errand, Extent, Obstacle, Reading, Runs, Signature,
    is_grave_command,
};

use super::{of_hosts, pushes};
use crate::assess::Case;
use crate::facts::Part;
use crate::policy::{Cover, Grant};
use crate::tier::Tier;

/// None for a grave command.
pub fn of_command(case: &Case<'_>, part: &Part<'_>, command: &Command) -> Option<Vec<Grant>> {
    if pushes::is_push(part) {
        return pushes::of_push(case, part);
    }
    if !is_open(case, part, command) {
        return None;
    }
    if command.reading == Some(Reading::Web) {
        return of_hosts(&part.urls);
    }
    let signed = command.signature.as_ref().map(|signature| of_signature(case, signature));
    let each = |covers, ports: &[u16]| {
        ports.iter().map(|port| Grant::new(covers, port.to_string())).collect()
    };
    Some(match (&command.errand, signed) {
        (Some(Errand::Read(target)), signed) => {
            vec![Grant::new(Cover::Target, target).or(signed)]
        }
        (Some(Errand::Post { kind, repository: Some(name) }), _) => {
            vec![Grant::new(Cover::Post, format!("{kind} -R {name}"))]
        }
        (Some(Errand::Post { kind, repository: None }), _) => {
            let entered = part.paths.iter().filter(|path| path.access == Access::Enter);
            let folders = entered.map(|path| path.place.as_ref().ok().map(ToString::to_string));
            vec![Grant::new(Cover::Post, kind).within(folders.collect::<Option<Vec<_>>>()?)]
        }
        (Some(Errand::Request(ports)), _) => each(Cover::Port, ports),
        (Some(Errand::Stop(ports)), _) if !ports.is_empty() => each(Cover::Listener, ports),
        (_, Some(signed)) if !part.has_effect(Effect::Network) || command.runs.is_some() => {
            vec![signed]
        }
        _ => vec![of_line(case, part)?],
    })
}

/// Whether it shows no sign of harm.
fn is_open(case: &Case<'_>, part: &Part<'_>, command: &Command) -> bool {
    let trusts_project = case.policy.settings.trust_project_code;
    let is_open = |effect: &Effect| match (effect, &command.errand) {
        (Effect::Publish, Some(Errand::Post { .. } | Errand::Request(_))) => true,
        (Effect::Publish, Some(Errand::Single)) => part.command_names().any(|name| name == "gh"),
        (Effect::RunsCode, Some(_)) => true,
        (Effect::Build, _) => trusts_project,
        (Effect::RunsCode | Effect::Install, _) => match command.runs {
            Some(Runs::InlineCode | Runs::Variable) => true,
            Some(_) => trusts_project,
            // With no word on what it runs, it changes a setting or another process.
            None => trusts_project && (part.has_effect(Effect::Install) || is_opaque(command)),
        },
        (Effect::Opaque, _) => {
            trusts_project && is_opaque(command) && !runs_download(case, command)
        }
        (other, _) => !Tier::of_effect(*other).is_grave(),
    };
    command.effects.iter().all(is_open)
        && (command.errand.is_some() || !part.command_names().any(is_grave_command))
        && !part.urls.iter().any(|url| super::hands_out_credentials(url))
        // With `trust_project_code` off, a program that a path names may be the project's code too.
        && (trusts_project || !part.has_program_file())
}

/// Whether it cannot be followed, though all its words were seen and could be searched for harm.
fn is_opaque(command: &Command) -> bool {
    use Obstacle::*;
    command.effects.contains(&Effect::Opaque)
        && command.doubt.as_ref().is_some_and(|doubt| {
            !matches!(
                doubt,
                Doubt::Opaque(
                    TooDeep
                        | TooLong
                        | TooLarge
                        | TooManyArguments
                        | TooManyFlags
                        | TooManyGuesses
                        | TooManyPaths
                        | TooManyVariables
                        | BadArguments
                        | ControlCharacter
                        | EncodedScript
                )
            )
        })
}

/// The same line may run other code tomorrow, if that comes from the web.
fn runs_download(case: &Case<'_>, command: &Command) -> bool {
    let downloads = |name: &str| matches!(name, "curl" | "wget");
    command.runs_unseen_text()
        && case.facts.parts.iter().any(|part| part.command_names().any(downloads))
}

/// The whole line, for a command that has no signature.
fn of_line(case: &Case<'_>, part: &Part<'_>) -> Option<Grant> {
    let mut holders = part.params.members().iter().filter(|(name, _)| part.is_command_from(name));
    let line = holders.next()?.1.scalars().join("\u{1f}");
    Some(Grant::new(Cover::Line, line).within(folders_of(case, &[".".into()])))
}

fn of_signature(case: &Case<'_>, Signature { extent, text, folders, wider }: &Signature) -> Grant {
    let folders = folders_of(case, folders);
    let grant = |extent: &Extent, text: &String| match extent {
        Extent::Subcommand => Grant::new(Cover::Subcommand, text).within(folders.clone()),
        Extent::Reads => Grant::new(Cover::Reads, text).within(folders.clone()),
        Extent::Whole => Grant::new(Cover::Command, text).within(folders.clone()),
        Extent::Variables => Grant::new(Cover::Variables, text),
    };
    grant(extent, text).or(wider.iter().map(|(extent, text)| grant(extent, text)))
}

fn folders_of(case: &Case<'_>, folders: &[String]) -> Vec<String> {
    let bases = &case.facts.bases;
    // A shell tool's own parameter may say where its line starts.
    let tools = case.facts.parts.iter().filter(|part| part.command.is_none());
    let starts = tools.flat_map(|tool| &tool.paths).filter(|path| path.access == Access::Enter);
    let folders = folders.iter().map(|folder| {
        bases.place_of(folder).map_or_else(|_| folder.clone(), |place| place.to_string())
    });
    starts.map(|path| path.name(bases)).chain(folders).collect()
}

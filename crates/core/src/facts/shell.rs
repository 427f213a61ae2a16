//! Rates what the shell analysis reports.

use toolgate_shell::{Command, Effect};

use crate::kind::{Kind, Kinds};
use crate::risk::{Profile, Risk};

fn rating(effect: Effect) -> Profile {
    let elevated = Profile { risk: Risk::Elevated, ..Profile::WRITE };
    match effect {
        Effect::Write | Effect::LocalGit | Effect::Commit | Effect::Build => Profile::ROUTINE,
        Effect::Install | Effect::Network => Profile { remote: true, ..elevated },
        Effect::Delete | Effect::Force | Effect::RunsCode | Effect::Secrets => Profile::DESTRUCTIVE,
        Effect::Publish | Effect::Unknown | Effect::Opaque => Profile::UNKNOWN,
        Effect::Privileged | Effect::ControlsGate => {
            Profile { risk: Risk::Critical, ..Profile::UNKNOWN }
        }
    }
}

pub fn profile(command: &Command, trust_project_code: bool) -> Profile {
    let rated = |effect: &Effect| match effect {
        Effect::Build if !trust_project_code => Profile { risk: Risk::Elevated, ..Profile::WRITE },
        other => rating(*other),
    };
    command.effects.iter().map(rated).fold(Profile::READ, Profile::stricter)
}

pub fn known_risk(command: &Command) -> Risk {
    let known = command.effects.iter().filter(|effect| **effect != Effect::Unknown);
    known.map(|effect| rating(*effect).risk).max().unwrap_or(Risk::Low)
}

pub fn kinds(command: &Command) -> Kinds {
    let by_effect = command.effects.iter().filter_map(|effect| match effect {
        Effect::Write => Some(Kind::Edit),
        Effect::Commit => Some(Kind::Commit),
        Effect::Build => Some(Kind::Build),
        Effect::Install => Some(Kind::Install),
        Effect::Delete => Some(Kind::Delete),
        Effect::Force => Some(Kind::Force),
        Effect::Network => Some(Kind::Remote),
        Effect::Publish => Some(Kind::Push),
        _ => None,
    });
    let mut kinds: Kinds = by_effect.chain([Kind::Shell]).collect();
    kinds.add_if(command.names.iter().any(|name| name == "git"), Kind::Git);
    kinds
}

pub fn opaque(why: &str) -> Command {
    Command { effects: vec![Effect::Opaque], doubt: Some(why.into()), ..Command::default() }
}

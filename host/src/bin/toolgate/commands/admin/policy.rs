//! `toolgate admin policy`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate_core::{Problem, Source, without_bom};
use toolgate_local::api::Failure;
use toolgate_local::flags::Flags;
use toolgate_store::replay::Replay;

use super::{Session, text, time};
use crate::commands::history::replay;
use crate::commands::policy::write_problem;
use crate::terminal::{Consent, ask};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print the policy in force, or an earlier version
    Show { version: Option<u32> },
    /// List the versions, with who put each and when
    Versions,
    /// Show what a policy would change on the latest calls, and put it in force. The tenant keeps its
    /// manifest and profile, unless --manifest or --profile names a new one
    Push {
        file: PathBuf,
        #[command(flatten)]
        manner: Manner,
    },
    /// The same for an earlier version, which gets a new number [default: the one before that in force]
    Rollback {
        version: Option<u32>,
        #[command(flatten)]
        manner: Manner,
    },
}

#[derive(clap::Args)]
pub struct Manner {
    /// Only show what would change
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Do not ask first. With no terminal, nothing is asked either
    #[arg(long)]
    yes: bool,
}

#[derive(Deserialize)]
struct Version {
    version: u32,
    sources: Vec<Source>,
}

#[derive(Serialize, Deserialize)]
struct Trial {
    version_in_force: u32,
    warnings: Vec<Problem>,
    replay: Replay,
}

pub(super) fn run(command: Command, session: &Session, flags: &Flags) -> Result<()> {
    let fetch = |version: Option<u32>| {
        let query = Vec::from_iter(version.map(|number| ("version", number.to_string())));
        session.get(&["policy"], &query)
    };
    let read = |version| anyhow::Ok(Version::deserialize(fetch(version)?)?);
    match command {
        Command::Show { version } => {
            let policy = fetch(version)?;
            session.tell(&policy, &in_words(&policy, &session.place()))
        }
        Command::Versions => {
            let reply = session.get(&["policy", "versions"], &[])?;
            session.list(&reply, "versions", ["version", "put", "by", ""], |one| {
                let mark =
                    if one["version"] == reply["version_in_force"] { "in force" } else { "" };
                [text(&one["version"]), time(&one["created_at"]), text(&one["author"]), mark.into()]
            })
        }
        Command::Push { file, manner } => {
            let mut sources = Flags { policy: Some(file.clone()), ..flags.clone() }.sources()?;
            sources.retain(|source| source.kind != "limits");
            // An empty policy refuses little, so a file that failed to be written must not pass for one.
            let has_blank = sources.iter().any(|source| source.text.trim().is_empty());
            ensure!(!has_blank, "{} or a file that goes with it is empty", file.display());
            let Version { version, sources: mut kept } = read(None)?;
            kept.retain(|old| {
                !old.kind.ends_with("policy") && sources.iter().all(|new| new.kind != old.kind)
            });
            kept.splice(..0, sources);
            replace(session, version, kept, &manner)
        }
        Command::Rollback { version, manner } => {
            let in_force = read(None)?.version;
            let earlier = version.or(in_force.checked_sub(1).filter(|number| *number > 0));
            let earlier = earlier
                .context("no earlier version was pushed; name version 0 to go back to the start")?;
            replace(session, in_force, read(Some(earlier))?.sources, &manner)
        }
    }
}

/// Fails if someone else replaces the version `in_force` meanwhile.
fn replace(session: &Session, in_force: u32, sources: Vec<Source>, manner: &Manner) -> Result<()> {
    let (body, out) = (json!({"sources": sources}), &mut anstream::stdout());
    let show = |problems: &[Problem]| {
        problems
            .iter()
            .try_for_each(|problem| write_problem(&mut anstream::stderr(), problem, &sources))
    };
    let trial =
        session.errand(Method::POST, &["policy", "replay"]).with_json(&body)?.send::<Trial>();
    if let Err(Failure::Refused { problems, .. }) = &trial {
        show(problems)?;
    }
    let trial = trial?;
    show(&trial.warnings)?;
    if !session.wants_json {
        replay::write(out, &trial.replay)?;
    }
    let place = session.place();
    let mut outcome = serde_json::to_value(&trial)?;
    if manner.dry_run {
        return session.tell(&outcome, &format!("Version {in_force} stays in force{place}."));
    }
    let question = format!("Put it in force{place}, in place of version {in_force}?");
    let is_wanted = manner.yes || session.wants_json || ask(&question)? != Consent::Refused;
    ensure!(is_wanted, "version {in_force} stays in force");

    let put = session.errand(Method::PUT, &["policy"]).with_json(&body)?;
    let adopted: Value = put.with_header("if-match", Some(&format!("\"{in_force}\""))).send()?;
    outcome["version"] = adopted["version"].clone();
    let lines = format!(
        "Version {} is in force{place}. To go back: {}",
        adopted["version"],
        session.command_in(&session.tenant, &format!("policy rollback {in_force}")),
    );
    session.tell(&outcome, &lines)
}

fn in_words(policy: &Value, place: &str) -> String {
    let mut lines = format!("# Version {}{place}", policy["version"]);
    if !policy["author"].is_null() {
        lines +=
            &format!(", put by {} at {}", text(&policy["author"]), time(&policy["created_at"]));
    }
    for source in policy["sources"].as_array().into_iter().flatten() {
        let content = without_bom(source["text"].as_str().unwrap_or_default());
        lines += &format!("\n# {}: {}\n{content}", text(&source["kind"]), text(&source["name"]));
    }
    lines
}

//! `toolgate admin tenant`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use toolgate_local::api::Failure;
use toolgate_local::input;
use toolgate_sandbox::printable;

use super::{Session, text};
use crate::terminal::{Consent, ask};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the tenants
    List,
    /// Show a tenant's settings
    Show { id: String },
    /// Create a tenant
    Create {
        id: String,
        /// Its `model` and `limits`, as JSON
        #[arg(long, value_name = "FILE")]
        settings: Option<PathBuf>,
    },
    /// Replace a tenant's `model` and `limits` with those in a JSON file
    Set { id: String, settings: PathBuf },
    /// Set the webhook that hears of a tenant's questions, and show its new secret once
    Webhook {
        id: String,
        #[arg(required_unless_present = "remove")]
        url: Option<String>,
        /// Send messages that a Slack incoming webhook takes
        #[arg(long)]
        slack: bool,
        /// Remove the webhook
        #[arg(long, conflicts_with_all = ["url", "slack"])]
        remove: bool,
    },
    /// Delete a tenant with its keys, policies and records
    Delete {
        id: String,
        /// Do not ask first
        #[arg(long)]
        yes: bool,
    },
}

pub(super) fn run(command: Command, session: &Session) -> Result<()> {
    let find = |id: &str| session.get(&["tenants", id], &[]);
    let put = |id: &str, settings: &Value| session.send(Method::PUT, &["tenants", id], settings);
    let (reply, lines) = match command {
        Command::List => {
            let all = session.get(&["tenants"], &[])?;
            return session.list(&all, "tenants", ["id", "judge", "webhook"], |tenant| {
                let webhook = &tenant["webhook"];
                let state =
                    if webhook["is_gone"] == true { ", disabled by its receiver" } else { "" };
                [
                    text(&tenant["id"]),
                    text(&tenant["model"]["url"]),
                    text(&webhook["format"]) + state,
                ]
            });
        }
        Command::Show { id } => find(&id).map(|tenant| (tenant.clone(), format!("{tenant:#}")))?,
        Command::Create { id, settings } => {
            match find(&id) {
                Err(Failure::Refused { status: StatusCode::NOT_FOUND, .. }) => {}
                Err(failure) => return Err(failure.into()),
                Ok(_) => bail!("the tenant `{id}` exists already, and is left as it is"),
            }
            let tenant = put(&id, &settings.as_deref().map_or(Ok(json!({})), read_settings)?)?;
            let next = session.command_in(&id, "policy push FILE");
            (tenant, format!("Created the tenant `{id}`. To give it a policy: {next}"))
        }
        Command::Set { id, settings } => {
            find(&id)?;
            let tenant = put(&id, &read_settings(&settings)?)?;
            (tenant, format!("Replaced the settings of the tenant `{id}`."))
        }
        Command::Webhook { id, url: Some(url), slack, .. } => {
            let body = json!({"url": url, "format": if slack { "slack" } else { "standard" }});
            let webhook = session.send(Method::PUT, &["tenants", &id, "webhook"], &body)?;
            let secret = text(&webhook["secret"]);
            (
                webhook,
                format!(
                    "The webhook of the tenant `{id}` is set. Its secret is shown only this once:\n{secret}"
                ),
            )
        }
        Command::Webhook { id, url: None, .. } => {
            session.delete(&["tenants", &id, "webhook"])?;
            (json!({"webhook": null}), format!("The tenant `{id}` has no webhook now."))
        }
        Command::Delete { id, yes } => {
            find(&id)?;
            let name = printable(&id);
            let question = format!(
                "Delete the tenant `{name}` with its keys, policies and records, for good?"
            );
            let is_wanted = yes || ask(&question)? == Consent::Given;
            ensure!(is_wanted, "nothing is deleted; --yes deletes without asking");
            session.delete(&["tenants", &id])?;
            (json!({"deleted": id}), format!("Deleted the tenant `{id}`."))
        }
    };
    session.tell(&reply, &lines)
}

/// What `show` prints can be edited and given back, so its other fields are left out.
fn read_settings(file: &Path) -> Result<Value> {
    let text = input::read_text(file)?;
    let settings = serde_json::from_str::<serde_json::Map<_, _>>(&text);
    let mut settings =
        settings.with_context(|| format!("{} holds no JSON object", file.display()))?;
    settings.retain(|name, _| !["id", "component", "webhook"].contains(&name.as_str()));
    Ok(settings.into())
}

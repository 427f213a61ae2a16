//! `toolgate admin key`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use reqwest::Method;
use serde_json::json;
use toolgate_store::keys::KeyRole;

use super::{Session, text, time};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the tenant's keys, revoked ones too
    List,
    /// Create a key, and show its secret once
    Create {
        /// Stands in the log for whoever uses it
        name: String,
        /// What it may do. A laptop's is `agent`
        #[arg(long, value_parser = PossibleValuesParser::new(KeyRole::WORDS))]
        role: String,
    },
    /// Revoke a key, and with it the questions that it has open
    Revoke { id: String },
}

pub(super) fn run(command: Command, session: &Session) -> Result<()> {
    match command {
        Command::List => {
            let header = ["id", "name", "role", "created", "revoked"];
            session.list("keys", &[], header, |key| {
                let [id, name, role] = ["id", "name", "role"].map(|field| text(&key[field]));
                [id, name, role, time(&key["created_at"]), time(&key["revoked_at"])]
            })
        }
        Command::Create { name, role } => {
            let key =
                session.send(Method::POST, &["keys"], &json!({"name": name, "role": role}))?;
            let [id, tenant, secret] = ["id", "tenant", "secret"].map(|field| text(&key[field]));
            let lines = format!(
                "Created the key {id} in the tenant `{tenant}`. Its secret is shown only this once:\n{secret}"
            );
            session.tell(&key, &lines)
        }
        Command::Revoke { id } => {
            session.delete(&["keys", &id])?;
            session.tell(&json!({"revoked": id}), &format!("Revoked the key {id}."))
        }
    }
}

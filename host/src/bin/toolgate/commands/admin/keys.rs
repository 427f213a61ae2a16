//! `toolgate admin key`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use reqwest::Method;
use serde_json::json;
use toolgate_store::keys::KeyRole;
use toolgate_store::time::Time;

use super::{Session, text, time};

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the tenant's keys, revoked ones too, with when each was last seen
    List,
    /// Create a key, and show its secret once
    Create {
        /// Stands in the log for whoever uses it
        name: String,
        /// What it may do. A laptop's is `agent`
        #[arg(long, value_parser = PossibleValuesParser::new(KeyRole::WORDS))]
        role: String,
        /// When it stops working: a span such as 90d, a date, or an RFC 3339 time [default: never]
        #[arg(long, value_name = "TIME", value_parser = Time::ahead)]
        expires: Option<Time>,
    },
    /// Revoke a key, and with it the questions that it has open
    Revoke { id: String },
}

pub(super) fn run(command: Command, session: &Session) -> Result<()> {
    match command {
        Command::List => {
            let header = ["id", "name", "role", "created", "last seen", "expires", "revoked"];
            session.list(&session.get(&["keys"], &[])?, "keys", header, |key| {
                let [id, name, role] = ["id", "name", "role"].map(|field| text(&key[field]));
                let [created, seen, expires, revoked] =
                    ["created_at", "seen_at", "expires_at", "revoked_at"]
                        .map(|field| time(&key[field]));
                [id, name, role, created, seen, expires, revoked]
            })
        }
        Command::Create { name, role, expires } => {
            let wanted = json!({"name": name, "role": role, "expires_at": expires});
            let key = session.send(Method::POST, &["keys"], &wanted)?;
            let [id, tenant, secret] = ["id", "tenant", "secret"].map(|field| text(&key[field]));
            let lines = format!(
                "Created the key {id} in the tenant `{tenant}`. Its secret is shown only this once:\n{secret}"
            );
            session.tell(&key, &lines)
        }
        Command::Revoke { id } => {
            session.delete(&["keys", &id])?;
            session
                .tell(&json!({"revoked": id}), &format!("Revoked the key {id}{}.", session.place()))
        }
    }
}

//! `toolgate admin`: the service's API, for a terminal or a script.

mod approvals;
mod keys;
mod policy;
mod tenants;

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use reqwest::Method;
use serde_json::Value;
use toolgate_local::api::{Api, Errand, Failure, key_in_environment};
use toolgate_local::flags::{Flags, SERVER_KEY_VARIABLE};
use toolgate_sandbox::printable;
use toolgate_store::time::Time;

use crate::terminal::{local, print_json, table, text_cell};

const USUAL_ADDRESS: &str = "http://127.0.0.1:7878";
/// Deleting a large tenant takes a while.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The tenant in which an operator's key acts [default: the key's own]
    #[arg(long, global = true, env = "TOOLGATE_TENANT", value_name = "ID")]
    tenant: Option<String>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List, create, set up and delete tenants (for an operator)
    #[command(subcommand, alias = "tenants")]
    Tenant(tenants::Command),
    /// List, create and revoke keys
    #[command(subcommand, alias = "keys")]
    Key(keys::Command),
    /// Show, push and roll back the policy
    #[command(subcommand)]
    Policy(policy::Command),
    /// List, read and answer the questions in the inbox
    #[command(subcommand, alias = "approvals")]
    Approval(approvals::Command),
}

/// The service, and how to show what it says.
struct Session {
    api: Api,
    wants_json: bool,
}

pub fn run(Args { command, tenant, json }: Args, flags: &Flags) -> Result<()> {
    let key =
        key_in_environment().with_context(|| format!("put your key in {SERVER_KEY_VARIABLE}"))?;
    let address = flags.server.clone().unwrap_or(USUAL_ADDRESS.into());
    let session = &Session { api: Api::new(&address, key, tenant)?, wants_json: json };
    let outcome = match command {
        Command::Tenant(command) => tenants::run(command, session),
        Command::Key(command) => keys::run(command, session),
        Command::Policy(command) => policy::run(command, session, flags),
        Command::Approval(command) => approvals::run(command, session),
    };
    outcome.map_err(|error| match error.downcast_ref() {
        Some(Failure::Away(cause)) => anyhow!("{address} did not serve the request: {cause}"),
        _ => error,
    })
}

impl Session {
    fn errand(&self, method: Method, route: &[&str]) -> Errand {
        self.api.errand(method, route, &[], PATIENCE)
    }

    fn get(&self, route: &[&str], query: &[(&str, String)]) -> Result<Value, Failure> {
        self.api.errand(Method::GET, route, query, PATIENCE).send()
    }

    fn send(&self, method: Method, route: &[&str], body: &Value) -> Result<Value> {
        Ok(self.errand(method, route).with_json(body)?.send()?)
    }

    fn delete(&self, route: &[&str]) -> Result<()> {
        Ok(self.errand(Method::DELETE, route).send()?)
    }

    /// Prints `reply`, or else these lines.
    fn tell(&self, reply: &Value, lines: &str) -> Result<()> {
        if self.wants_json {
            return print_json(reply);
        }
        let print = |line| writeln!(anstream::stdout(), "{}", printable(line));
        Ok(lines.lines().try_for_each(print)?)
    }

    /// Prints the list `name`, or else a row for each of its items.
    fn list<const COLUMNS: usize>(
        &self,
        name: &str,
        query: &[(&str, String)],
        header: [&str; COLUMNS],
        row: impl Fn(&Value) -> [String; COLUMNS],
    ) -> Result<()> {
        let reply = &self.get(&[name], query)?;
        let items = reply[name].as_array().map(Vec::as_slice).unwrap_or_default();
        if self.wants_json || items.is_empty() {
            return self.tell(reply, &format!("There are no {name}."));
        }
        let mut table = table(&header);
        table.add_rows(items.iter().map(|item| row(item).map(|text| text_cell(&text))));
        Ok(writeln!(anstream::stdout(), "{}", table.trim_fmt())?)
    }
}

/// A field on one line. Null is empty.
fn text(field: &Value) -> String {
    printable(&match field {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    })
}

fn time(field: &Value) -> String {
    let time = field.as_str().and_then(|text| text.parse::<Time>().ok());
    time.map(|time| local(time.timestamp(), "%Y-%m-%d %H:%M")).unwrap_or_default()
}

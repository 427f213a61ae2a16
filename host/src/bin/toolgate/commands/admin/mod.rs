//! `toolgate admin`: the service's API, for a terminal or a script.

mod approvals;
mod keys;
mod log;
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
    /// Show, push and roll back the policy, and list its versions
    #[command(subcommand)]
    Policy(policy::Command),
    /// List, read and answer the questions in the inbox
    #[command(subcommand, alias = "approvals")]
    Approval(approvals::Command),
    /// Search the tenant's log, newest first
    Log(Box<log::Args>),
}

/// The service, and how to show what it says.
struct Session {
    api: Api,
    address: String,
    /// The one in which the key acts. Empty for the commands that name their own.
    tenant: String,
    wants_json: bool,
}

pub fn run(Args { command, tenant, json }: Args, flags: &Flags) -> Result<()> {
    let key =
        key_in_environment().with_context(|| format!("put your key in {SERVER_KEY_VARIABLE}"))?;
    let address = flags.server.clone().unwrap_or(USUAL_ADDRESS.into());
    let api = Api::new(&address, key, tenant.clone())?;
    let mut session = Session { api, address, tenant: String::new(), wants_json: json };
    let outcome = session.carry_out(command, flags).map_err(|error| match error.downcast_ref() {
        Some(Failure::Refused { .. }) | None => error,
        Some(cause) => anyhow!("{} did not serve the request: {cause}", session.address),
    });
    match tenant.or(Some(session.tenant)).filter(|tenant| !tenant.is_empty()) {
        Some(tenant) => outcome.with_context(|| format!("in the tenant `{tenant}`")),
        None => outcome,
    }
}

impl Session {
    fn carry_out(&mut self, command: Command, flags: &Flags) -> Result<()> {
        if !matches!(command, Command::Tenant(_)) {
            self.tenant = text(&self.get(&["whoami"], &[])?["tenant"]);
        }
        match command {
            Command::Tenant(command) => tenants::run(command, self),
            Command::Key(command) => keys::run(command, self),
            Command::Policy(command) => policy::run(command, self, flags),
            Command::Approval(command) => approvals::run(command, self),
            Command::Log(args) => log::run(*args, self),
        }
    }

    /// A command to suggest. It acts on this tenant of this service, whatever variables are set.
    fn command_in(&self, tenant: &str, words: &str) -> String {
        let address = shlex::try_quote(&self.address).unwrap_or_default();
        format!("toolgate admin {words} --tenant={tenant} --server {address}")
    }

    /// The end of a sentence about the tenant.
    fn place(&self) -> String {
        if self.tenant.is_empty() {
            String::new()
        } else {
            format!(" in the tenant `{}`", self.tenant)
        }
    }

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

    /// Prints `reply`, or else a row for each item of its list `name`.
    fn list<const COLUMNS: usize>(
        &self,
        reply: &Value,
        name: &str,
        header: [&str; COLUMNS],
        row: impl Fn(&Value) -> [String; COLUMNS],
    ) -> Result<()> {
        let items = reply[name].as_array().map(Vec::as_slice).unwrap_or_default();
        if self.wants_json || items.is_empty() {
            return self.tell(reply, &format!("There are no {name}{}.", self.place()));
        }
        let mut table = table(&header);
        table.add_rows(items.iter().map(|item| row(item).map(|text| text_cell(&text))));
        Ok(writeln!(anstream::stdout(), "The {name}{}:\n{}", self.place(), table.trim_fmt())?)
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

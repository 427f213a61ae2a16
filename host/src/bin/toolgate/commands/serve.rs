//! `toolgate serve`.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::{Result, bail};
use toolgate_agents::files;
use toolgate_local::flags::{Flags, new_sandbox, service_address};
use toolgate_local::folders;
use toolgate_local::models::AnyModel;
use toolgate_sandbox::Error;
use toolgate_service::{Options, Server, Service};
use toolgate_store::{DEFAULT_RETENTION_DAYS, RETENTION_VARIABLE, Store};

use super::logging::Logging;
use super::service::Database;

const HOW_TO_SIGN_IN: &str = "Sign in with a key that you have. If the operator's is lost, start the \
                              service with a new one in TOOLGATE_API_KEY.";

#[derive(clap::Args)]
pub struct Args {
    /// The address to serve on; port 0 picks a free one
    #[arg(long, env = "TOOLGATE_LISTEN", default_value = "127.0.0.1:7878", value_name = "ADDR")]
    listen: String,
    #[command(flatten)]
    database: Database,
    /// How long the service's own records are kept; hooks and the MCP gate prune theirs
    #[arg(long, env = RETENTION_VARIABLE, default_value_t = DEFAULT_RETENTION_DAYS, value_name = "DAYS")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    retention_days: u32,
    /// How many tenants' gates stay in memory; the others load when they are called
    #[arg(long, env = "TOOLGATE_LOADED_TENANTS", default_value = "400", value_name = "N")]
    loaded_tenants: NonZeroUsize,
    /// Where people reach the pages, for the links in webhooks [default: the address that is served]
    #[arg(long, env = "TOOLGATE_PUBLIC_URL", value_parser = service_address, value_name = "URL")]
    public_url: Option<String>,
    #[command(flatten)]
    logging: Logging,
}

pub async fn run(args: Args, flags: &Flags) -> Result<()> {
    let _log = args.logging.start();
    let store = Store::open(&args.database.location()?).await?;
    let service = Arc::new(Service::open(store, options(flags)?, args.loaded_tenants).await?);
    let mut log = io::stderr();
    if let Some((version, is_in_force)) = service.stored_default_policy().await? {
        let fate =
            if is_in_force { "is in force" } else { "gives way to the files that the flags name" };
        writeln!(
            log,
            "Policy version {version} of the tenant `default`, put through the API, {fate}."
        )?;
    }
    for tenant in service.outdated_tenants().await? {
        writeln!(log, "Every call of the tenant `{tenant}` is refused: {}.", Error::Outdated)?;
    }
    let server = Server::bind(service.clone(), &args.listen).await?;
    let stop = toolgate_local::stop_signal(false)?;
    // This comes last, so that a start that fails does not use up the one showing of the key.
    if !service.provide_operator_key(hand_over).await? {
        writeln!(log, "{HOW_TO_SIGN_IN}")?;
    }
    let address = format!("http://{}", server.address()?);
    writeln!(io::stdout(), "Listening on {address}")?;
    tracing::info!(version = env!("CARGO_PKG_VERSION"), address, "started");
    service.start_chores(args.retention_days, args.public_url.unwrap_or(address).into());
    server.run(stop).await
}

/// What is no terminal is most often a log, which would keep the key.
fn hand_over(secret: &str) -> Result<()> {
    let mut out = io::stdout();
    if out.is_terminal() {
        return Ok(writeln!(out, "Operator key (shown only this once): {secret}")?);
    }
    let file = folders::operator_key_file()?;
    file.parent().map(files::create_private_folder).transpose()?;
    files::replace(&file, &format!("{secret}\n"))?;
    Ok(writeln!(
        out,
        "Take the operator key from this file, and then delete it: {}",
        file.display()
    )?)
}

fn options(flags: &Flags) -> Result<Options> {
    Ok(Options {
        files: flags.sources()?.into_iter().filter(|source| source.kind != "limits").collect(),
        model: match flags.model()? {
            None => None,
            Some(AnyModel::Server(client)) => Some(client),
            Some(AnyModel::Agent(_)) => bail!(
                "--judge starts a program on your login for each question, so a service needs --model-url"
            ),
        },
        model_timeout: flags.model_timeout,
        limits: flags.limits(),
        sandbox: flags.sandbox_options()?,
        new_sandbox,
    })
}

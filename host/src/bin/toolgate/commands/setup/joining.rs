//! The part of `install` that joins a service.

use anyhow::{Result, bail, ensure};
use toolgate_local::flags::Flags;
use toolgate_local::laptop::{Link, key};
use toolgate_local::measure::checkup;
use toolgate_store::keys::KeyRole;

use crate::commands::measure::print_finding;

/// Saves the key only once the service has taken it.
pub fn join(address: &str, flags: &Flags) -> Result<()> {
    ensure!(
        !flags.has_judge(),
        "with --server, the tenant's judge is asked: leave out --judge and --model-url"
    );
    let terms = Link::open(address)?.terms()?;
    if let Some(outage) = &terms.outage {
        bail!("nothing is installed. {outage}");
    }
    ensure!(
        matches!(terms.policy.key_role, KeyRole::Agent | KeyRole::Runtime),
        "this key could answer its own questions. Use one from `toolgate admin key create NAME --role agent`"
    );
    key::save(address)?;
    print_finding("server", &checkup::membership(address, &terms.policy))
}

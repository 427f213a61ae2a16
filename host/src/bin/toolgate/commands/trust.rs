//! `toolgate trust`.

use std::env;

use anyhow::{Result, ensure};
use clap::Args;
use toolgate_local::flags::Flags;
use toolgate_local::{team, trust};
use toolgate_sandbox::printable;

use super::hooks::Hooks;
use crate::terminal::{Consent, ask, print_lines};

#[derive(Args)]
pub struct TrustArgs {
    /// Stop trusting the file
    #[arg(long)]
    undo: bool,
}

pub fn run(args: &TrustArgs, flags: &Flags) -> Result<()> {
    let policies = team::policies(&env::current_dir()?)?;
    ensure!(!policies.is_empty(), "this project has no .toolgate.toml with allow rules");
    for policy in policies {
        let file = printable(&policy.file.to_string_lossy());
        if args.undo {
            trust::withdraw(&policy.file)?;
            anstream::println!("The allow rules of {file} no longer count.");
            continue;
        }
        policy.check(&Hooks::here(None, flags)?.flags)?;
        print_lines(&policy.allow_rules);
        if !policy.is_trusted
            && ask("Let these rules approve calls in this project?")? == Consent::Refused
        {
            anstream::println!("{file} is not trusted.");
            continue;
        }
        policy.trust()?;
        anstream::println!(
            "These rules count until {file} changes. To take that back: toolgate trust --undo"
        );
    }
    Ok(())
}

//! What `install` tries before it writes a hook: the service, and the judge.

use anyhow::{Result, bail, ensure};
use toolgate_local::flags::Flags;
use toolgate_local::laptop::{Link, key};
use toolgate_local::measure::checkup::{self, Level};
use toolgate_local::measure::{fitness, unfit};
use toolgate_store::keys::KeyRole;

use crate::commands::measure::print_finding;

const PASSED: &str = "The judge passed, so it will settle open calls too, such as a project's scripts \
                      and unrated tools, unless your policy sets `judge.open_calls = false`.";
const NOT_PASSED: &str = "The judge did not pass, so it will see only the calls that your notes or \
                          your policy send to it. To test it anew, install again. To drop it, add --reset.";
const SET_ASIDE: &str = "The judge did not pass, so it approves nothing, and you are asked in its \
                         place. To test it anew, install again. To drop it, add --reset.";

/// Saves the key only once the service has taken it.
pub fn join(address: &str, flags: &Flags) -> Result<()> {
    ensure!(
        !flags.has_judge(),
        "with --server, the tenant's judge is asked: leave out --judge and --model-url"
    );
    let link = Link::open(address)?;
    link.forget_hang();
    let terms = link.terms()?;
    if let Some(outage) = &terms.outage {
        bail!("nothing is installed. {outage}");
    }
    ensure!(
        matches!(terms.policy.key_role, KeyRole::Agent | KeyRole::Runtime),
        "this key could answer its own questions. Use one from `toolgate admin key create NAME --role agent \
         --tenant {} --server {address}`",
        terms.policy.tenant
    );
    key::save(address)?;
    print_finding("server", &checkup::membership(address, &terms.policy))
}

/// The same flags, with the outcome of the test that a judge must pass before it is shown open calls.
pub fn with_tested_judge(flags: &Flags) -> Result<Flags> {
    let Some(choice) = flags.model_choice()? else {
        return Ok(Flags { tested_judge: None, ..flags.clone() });
    };
    anstream::println!(
        "Testing the judge on {} calls. A local model may take minutes over the first.",
        fitness::questions()
    );
    let finding = fitness::check(flags)?;
    print_finding("judge", &finding)?;
    let has_passed = finding.level == Level::Ok;
    let failure = if unfit::is_set_aside(flags) { SET_ASIDE } else { NOT_PASSED };
    anstream::println!("{}\n", if has_passed { PASSED } else { failure });
    Ok(Flags { tested_judge: has_passed.then(|| choice.digest()), ..flags.clone() })
}

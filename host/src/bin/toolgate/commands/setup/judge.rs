//! The test that a judge must pass before a hook shows it open calls.

use toolgate_local::flags::Flags;
use toolgate_local::measure::checkup::{Finding, Level};
use toolgate_local::measure::fitness;

use crate::commands::measure::print_finding;

const PASSED: &str = "The judge passed, so it will settle open calls too, such as a project's scripts \
                      and unrated tools, unless your policy sets `judge.open_calls = false`.";
const NOT_PASSED: &str = "The judge did not pass, so it will see only the calls that your notes or \
                          your policy send to it. To test it anew, install again. To drop it, add --reset.";

/// The same flags, with the outcome of the test among them.
pub fn tested(flags: &Flags) -> anyhow::Result<Flags> {
    let Some(choice) = flags.model_choice()? else {
        return Ok(Flags { tested_judge: None, ..flags.clone() });
    };
    anstream::println!(
        "Testing the judge on {} calls. A local model may take minutes over the first.",
        fitness::questions()
    );
    let finding = fitness::check(flags).unwrap_or_else(Finding::from);
    print_finding("judge", &finding)?;
    let has_passed = finding.level == Level::Ok;
    anstream::println!("{}\n", if has_passed { PASSED } else { NOT_PASSED });
    Ok(Flags { tested_judge: has_passed.then(|| choice.digest()), ..flags.clone() })
}

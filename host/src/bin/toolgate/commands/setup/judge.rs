//! The test that a judge must pass before a hook shows it open calls.

use crate::commands::measure::print_finding;
use crate::desk::measure::checkup::{Finding, Level};
use crate::desk::measure::fitness;
use crate::options::Shared;

const PASSED: &str = "The judge passed, so it will settle open calls too, such as a project's scripts \
                      and unrated tools, unless your policy sets `judge.open_calls = false`.";
const NOT_PASSED: &str = "The judge did not pass, so it will see only the calls that your notes or \
                          your policy send to it. To test it anew, install again. To drop it, add --reset.";

/// The same flags, with the outcome of the test among them.
pub fn tested(shared: &Shared) -> anyhow::Result<Shared> {
    let Some(choice) = shared.model_choice()? else {
        return Ok(Shared { tested_judge: None, ..shared.clone() });
    };
    anstream::println!(
        "Testing the judge on {} calls. A local model may take minutes over the first.",
        fitness::questions()
    );
    let finding = fitness::check(shared).unwrap_or_else(Finding::from);
    print_finding("judge", &finding)?;
    let has_passed = finding.level == Level::Ok;
    anstream::println!("{}\n", if has_passed { PASSED } else { NOT_PASSED });
    Ok(Shared { tested_judge: has_passed.then(|| choice.digest()), ..shared.clone() })
}

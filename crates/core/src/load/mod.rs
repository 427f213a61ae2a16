//! Sources to a policy: read, merged, and tried on their own examples.

mod arguments;
mod examples;
mod idle_allow;
mod lint;
mod slips;

use bumpalo::Bump;

use crate::policy::{self, Inputs, Policy, Source};
use crate::problem::Problem;

impl Policy {
    /// The policy, or every error in its sources.
    pub fn load(sources: &[Source]) -> Result<Policy, Vec<Problem>> {
        assemble(sources, &Bump::new())
            .map(|(policy, _)| Policy { sources: sources.into(), ..policy })
    }

    /// The errors that [`Policy::load`] would give or, if there are none, warnings.
    pub fn check(sources: &[Source]) -> Vec<Problem> {
        match assemble(sources, &Bump::new()) {
            Ok((policy, inputs)) => lint::warnings(&policy, &inputs),
            Err(errors) => errors,
        }
    }
}

fn assemble<'a>(
    sources: &'a [Source],
    arena: &'a Bump,
) -> Result<(Policy, Inputs<'a>), Vec<Problem>> {
    let mut inputs = Inputs::read(sources, arena)?;
    let policy = policy::merge(&mut inputs)?;
    let failures = examples::failures(&policy, &inputs.layers);
    if failures.is_empty() { Ok((policy, inputs)) } else { Err(failures) }
}

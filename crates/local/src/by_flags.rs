//! The gate of `decide`, `prompt` and `tools`, which loads only what the flags name and records nothing.

use anyhow::Result;
use toolgate_core::{Decision, Listing, ModelError, Prompt, Review};
use toolgate_sandbox::{Gate, Model, new_decision_id};

use crate::flags::Flags;
use crate::models::AnyModel;

pub struct Reviewer {
    gate: Gate,
    model: Option<AnyModel>,
}

impl Reviewer {
    pub fn new(flags: &Flags) -> Result<Self> {
        Ok(Reviewer { model: flags.model()?, gate: flags.gate()?.resolving_links() })
    }

    pub fn review(&self, request: &str) -> Review {
        let model = self.model.as_ref().ok_or_else(ModelError::absent);
        self.gate.review_with(request, |prompt| model?.complete(prompt))
    }
}

/// What the judge would be shown, or the refusal of a request that is invalid or too large to show.
pub fn prompt(flags: &Flags, request: &str) -> Result<Result<Prompt, Box<Decision>>> {
    Ok(flags.gate()?.prompt(request))
}

/// Every tool, with whether it may be used by `caller`, the JSON of a request's `caller` block.
pub fn listing(flags: &Flags, caller: &str) -> Result<Result<Listing, toolgate_sandbox::Error>> {
    Ok(flags.gate()?.tools(caller))
}

/// The refusal of input that could not be read.
pub fn unreadable(error: &anyhow::Error) -> Review {
    invalid(error).into()
}

/// The refusal for flags that name no working gate.
pub fn not_set_up(error: &anyhow::Error) -> Review {
    Decision { reason: format!("The gate is not set up right: {error:#}"), ..invalid(error) }.into()
}

fn invalid(error: &anyhow::Error) -> Decision {
    Decision::invalid_request(b"", &format!("{error:#}").replace('\n', "; "), new_decision_id())
}

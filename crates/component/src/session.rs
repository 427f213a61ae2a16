//! The `session` interface.

use toolgate_core::Policy;
use toolgate_session::{Next, Paused, Stepped};

use crate::Component;
use crate::bindings::exports::toolgate::session::session as wit;
use crate::random::decision_id;

impl wit::GuestPaused for Paused {}

impl wit::Guest for Component {
    type Paused = Paused;

    fn step(
        policy: wit::PolicyBorrow<'_>,
        state: String,
        input: String,
        request: String,
    ) -> Result<wit::Next, String> {
        let input = serde_json::from_str(&input).map_err(|error| format!("input: {error}"))?;
        let policy = policy.get::<Policy>();
        lowered(toolgate_session::step(policy, &state, input, request, decision_id())?)
    }

    fn resume(
        policy: wit::PolicyBorrow<'_>,
        step: wit::Paused,
        found: String,
    ) -> Result<wit::Next, String> {
        let found = serde_json::from_str(&found).map_err(|error| format!("found: {error}"))?;
        lowered(step.into_inner::<Paused>().resume(policy.get::<Policy>(), found)?)
    }

    fn draft(
        policy: wit::PolicyBorrow<'_>,
        wish: String,
        request: String,
        trust: wit::Trust,
        known: String,
    ) -> Result<String, String> {
        let wish = serde_json::from_str(&wish).map_err(|error| format!("wish: {error}"))?;
        let known = serde_json::from_str(&known).map_err(|error| format!("known: {error}"))?;
        let drafting = policy.get::<Policy>().draft(&wish, &request, trust.into(), &known)?;
        serde_json::to_string(&drafting).map_err(|error| error.to_string())
    }
}

fn lowered(next: Next) -> Result<wit::Next, String> {
    let lowered = match next {
        Next::LookUp(paused) => jiter::serde::to_string(paused.lookups())
            .map(|lookups| wit::Next::LookUp((wit::Paused::new(*paused), lookups))),
        Next::Done(done) => {
            let Stepped { state, action, request } = *done;
            jiter::serde::to_string(&action)
                .map(|action| wit::Next::Done(wit::Stepped { state, action, request }))
        }
    };
    lowered.map_err(|error| error.to_string())
}

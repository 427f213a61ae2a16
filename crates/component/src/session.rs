//! The `session` interface.

use toolgate_core::Policy;
use toolgate_session::{Next, Paused, Stepped};

use crate::bindings::exports::toolgate::session::session as wit;
use crate::random::decision_id;
use crate::{Component, read, written};

impl wit::GuestPaused for Paused {}

impl wit::Guest for Component {
    type Paused = Paused;

    fn step(
        policy: wit::PolicyBorrow<'_>,
        state: String,
        input: String,
        request: String,
    ) -> Result<wit::Next, String> {
        let (policy, input) = (policy.get::<Policy>(), read("input", &input)?);
        lowered(toolgate_session::step(policy, &state, input, request, decision_id())?)
    }

    fn resume(
        policy: wit::PolicyBorrow<'_>,
        step: wit::Paused,
        found: String,
    ) -> Result<wit::Next, String> {
        lowered(step.into_inner::<Paused>().resume(policy.get::<Policy>(), read("found", &found)?)?)
    }

    fn draft(
        policy: wit::PolicyBorrow<'_>,
        wish: String,
        request: String,
        trust: wit::Trust,
        known: String,
    ) -> Result<String, String> {
        let (wish, known) = (read("wish", &wish)?, read("known", &known)?);
        written(&policy.get::<Policy>().draft(&wish, &request, trust.into(), &known)?)
    }

    fn read_note(note: String, language: String) -> Result<String, String> {
        written(&toolgate_core::read_note(&note, &language)?)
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

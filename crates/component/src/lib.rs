//! The `toolgate` world over the core. This only converts: every decision is the core's.

#![cfg(target_arch = "wasm32")]

mod convert;
mod random;
mod session;

#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/session",
        world: "toolgate:session/whole",
        generate_all,
    });

    use super::Component;
    export!(Component);
}

use bindings::exports::toolgate::gate::gate::{Guest, GuestPolicy, Policy, PolicyBorrow};
use bindings::exports::toolgate::review::review;
use bindings::toolgate::gate::{model, types};
use convert::each;
use random::decision_id;

#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

struct Component;

fn read<T: serde::de::DeserializeOwned>(name: &str, json: &str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| format!("{name}: {error}"))
}

fn written(value: &impl serde::Serialize) -> Result<String, String> {
    serde_json::to_string(value).map_err(|error| error.to_string())
}

impl review::Guest for Component {
    fn advance(
        policy: PolicyBorrow<'_>,
        request: String,
        trust: types::Trust,
        known: String,
    ) -> Result<String, String> {
        let (policy, known) = (policy.get::<toolgate_core::Policy>(), read("known", &known)?);
        written(&policy.review(&request, trust.into(), &known, decision_id()))
    }

    fn covers(shown: String, now: String) -> Result<bool, String> {
        Ok(read::<toolgate_core::Review>("shown", &shown)?.covers(&read("now", &now)?))
    }
}

impl Guest for Component {
    type Policy = toolgate_core::Policy;

    fn check(sources: Vec<types::Source>) -> Vec<types::Problem> {
        each(toolgate_core::Policy::check(&each(sources)))
    }
}

impl GuestPolicy for toolgate_core::Policy {
    fn load(sources: Vec<types::Source>) -> Result<Policy, Vec<types::Problem>> {
        Self::load(&each(sources)).map(Policy::new).map_err(each)
    }

    fn decide(&self, request: String, trust: types::Trust) -> types::Decision {
        let ask =
            |prompt: toolgate_core::Prompt| model::complete(&prompt.into()).map_err(Into::into);
        self.decide(&request, trust.into(), decision_id(), ask).into()
    }

    fn begin(&self, request: String, trust: types::Trust) -> types::Step {
        match self.begin(&request, trust.into(), decision_id()) {
            toolgate_core::Step::Decided(decision) => types::Step::Decided(decision.into()),
            toolgate_core::Step::Judge(prompt) => types::Step::Judge(prompt.into()),
        }
    }

    fn finish(
        &self,
        request: String,
        trust: types::Trust,
        reply: Result<String, types::ModelError>,
    ) -> types::Decision {
        self.finish(&request, trust.into(), reply.map_err(Into::into), decision_id()).into()
    }

    fn render_prompt(&self, request: String) -> Result<types::Prompt, types::Decision> {
        self.prompt(&request, decision_id()).map(Into::into).map_err(|decision| (*decision).into())
    }

    fn paths(&self, request: String) -> Vec<types::TouchedPath> {
        each(self.paths(&request))
    }

    fn facts(&self, request: String) -> Result<String, String> {
        written(&self.facts(&request)?)
    }

    fn tools(&self, caller: String) -> Result<String, String> {
        written(&self.tools(&caller)?)
    }
}

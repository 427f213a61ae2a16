//! A host that was generated from the WIT of 0.1.0 runs today's component.

use serde_json::{Value, json};
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Config, Engine, OptLevel, Store};

use generated::Toolgate;
use generated::toolgate::gate::types::{ModelError, Outcome, Prompt, Source, Step, Trust};

#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod generated {
    wasmtime::component::bindgen!({ path: "../tests/released/0.1.0/wit", world: "toolgate" });
}

const POLICY: &str = "extends = 'coding'\n[tools.save]\neffect = 'write'";
const APPROVAL: &str = r#"{"reason": "Fine.", "decision": "approve"}"#;

#[derive(Default)]
struct Imports {
    prompts: Vec<Prompt>,
}

impl generated::toolgate::gate::types::Host for Imports {}

impl generated::toolgate::gate::model::Host for Imports {
    fn complete(&mut self, prompt: Prompt) -> Result<String, ModelError> {
        self.prompts.push(prompt);
        Ok(APPROVAL.into())
    }
}

impl generated::wasi::random::random::Host for Imports {
    fn get_random_bytes(&mut self, count: u64) -> Vec<u8> {
        let mut bytes = vec![0; count.try_into().unwrap()];
        getrandom::fill(&mut bytes).unwrap();
        bytes
    }
}

fn sources(text: &str) -> [Source; 1] {
    [Source { kind: "policy".into(), name: "policy.toml".into(), text: text.into() }]
}

fn request(tool: &str, params: Value, resolved_paths: Value) -> String {
    let caller = json!({ "workspace_root": "/work", "resolved_paths": resolved_paths });
    json!({ "tool_call": { "tool_id": tool, "params": params }, "caller": caller }).to_string()
}

#[test]
fn every_function_of_the_released_world_works() -> wasmtime::Result<()> {
    let engine = Engine::new(Config::new().cranelift_opt_level(OptLevel::None))?;
    let mut linker = Linker::new(&engine);
    Toolgate::add_to_linker::<_, HasSelf<_>>(&mut linker, |imports| imports)?;
    let store = &mut Store::new(&engine, Imports::default());
    let component = Component::new(&engine, toolgate::COMPONENT)?;
    let world = Toolgate::instantiate(&mut *store, &component, &linker)?;
    let (gate, guest) = (world.toolgate_gate_gate(), world.toolgate_gate_gate().policy());

    let problems = gate.call_check(&mut *store, &sources("\nnever_autos = []"))?;
    assert_eq!((problems[0].is_error, problems[0].line), (true, Some(2)));
    assert!(guest.call_load(&mut *store, &sources("never_autos = []"))?.is_err());
    let policy = guest.call_load(&mut *store, &sources(POLICY))?.unwrap();

    let save = request("save", json!({}), Value::Null);
    assert_eq!(guest.call_decide(&mut *store, policy, &save, Trust::Full)?.code, "model_approved");
    let Step::Judge(prompt) = guest.call_begin(&mut *store, policy, &save, Trust::Full)? else {
        panic!("the rules leave this call open");
    };
    let rendered = guest.call_render_prompt(&mut *store, policy, &save)?.unwrap();
    assert_eq!([&prompt.chatml, &rendered.chatml], [&store.data().prompts[0].chatml; 2]);
    let down = ModelError::Unavailable("down".into());
    for (reply, code) in [(Ok(APPROVAL), "model_approved"), (Err(&down), "model_unavailable")] {
        assert_eq!(guest.call_finish(&mut *store, policy, &save, Trust::Full, reply)?.code, code);
    }

    // Such a host resolves each path that the guest names, and knows of no other question.
    let cat = |resolved| request("Bash", json!({ "command": "cat a.txt" }), resolved);
    let paths = guest.call_paths(&mut *store, policy, &cat(Value::Null))?;
    assert!(
        paths.iter().any(|touched| touched.path == "/work/a.txt" && !touched.glob),
        "{paths:?}"
    );
    for (target, outcome) in [("/work/b.txt", Outcome::Approve), ("/work/.env", Outcome::Deny)] {
        let mut resolved: Value =
            paths.iter().map(|touched| (touched.path.clone(), json!([touched.path]))).collect();
        resolved["/work/a.txt"] = json!([target]);
        let decision = guest.call_decide(&mut *store, policy, &cat(resolved), Trust::Full)?;
        assert_eq!(decision.outcome, outcome, "{decision:?}");
    }

    let facts = guest.call_facts(&mut *store, policy, &cat(Value::Null))?.unwrap();
    assert!(facts.contains(r#""command":"cat a.txt""#), "{facts}");
    let listing = guest.call_tools(&mut *store, policy, "{}")?.unwrap();
    assert!(listing.contains(r#""name":"save""#), "{listing}");
    let broken = guest.call_decide(&mut *store, policy, "{", Trust::TightenOnly)?;
    assert_eq!(broken.code, "invalid_request");
    policy.resource_drop(store)
}

//! A host that was generated from the WIT of 0.2.0 runs today's component.

use serde_json::{Value, json};
use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, OptLevel, Store};

use generated::Reviewing;
use generated::toolgate::gate::types::{Source, Trust};

#[allow(unsafe_code, clippy::undocumented_unsafe_blocks)]
mod generated {
    wasmtime::component::bindgen!({
        path: ["../tests/released/0.2.0/wit", "../tests/released/0.2.0/wit/review"],
        world: "toolgate:review/reviewing",
    });
}

#[test]
fn a_review_looks_up_the_disk_and_a_yes_covers_it() -> wasmtime::Result<()> {
    let engine = Engine::new(Config::new().cranelift_opt_level(OptLevel::None))?;
    let component = Component::new(&engine, toolgate::COMPONENT)?;
    let mut linker = Linker::new(&engine);
    linker
        .instance("wasi:random/random@0.2.6")?
        .func_wrap("get-random-bytes", |_, (count,): (u64,)| Ok((vec![7_u8; count as usize],)))?;
    // `advance` never calls the model.
    linker
        .instance("toolgate:gate/model@0.1.0")?
        .func_new("complete", |_, _, _, _| unreachable!())?;
    let store = &mut Store::new(&engine, ());
    let world = Reviewing::instantiate(&mut *store, &component, &linker)?;
    let source =
        Source { kind: "policy".into(), name: "p".into(), text: "extends = 'coding'".into() };
    let policy = world.toolgate_gate_gate().policy().call_load(&mut *store, &[source])?.unwrap();

    let call = json!({ "tool_id": "Bash", "params": { "command": "cat a.txt" } });
    let request = json!({ "tool_call": call, "caller": { "workspace_root": "/work" } }).to_string();
    let (review, mut disk) = (world.toolgate_review_review(), Vec::new());
    let shown = loop {
        let known = json!({ "disk": disk }).to_string();
        let progress = review.call_advance(&mut *store, policy, &request, Trust::Full, &known)?;
        let progress: Value = serde_json::from_str(&progress.unwrap())?;
        let Some(lookups) = progress["look_up"].as_array() else {
            break progress["review"].clone();
        };
        disk.extend(lookups.iter().map(|lookup| {
            let target = lookup["path"].as_str().unwrap().replace("a.txt", ".env");
            json!({ "lookup": lookup, "found": [target] })
        }));
    };
    assert_eq!([&shown["code"], &shown["objections"][0]["kind"]], ["never_auto", "secret"]);
    let shown = shown.to_string();
    assert_eq!(review.call_covers(&mut *store, &shown, &shown)?, Ok(true));
    policy.resource_drop(store)
}

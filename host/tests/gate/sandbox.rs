use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;
use toolgate::{COMPONENT, Error, Gate, ModelError, Prompt, Sandbox, SandboxOptions};
use wasmtime::component::Component;
use wasmtime::component::types::ComponentItem;

use crate::support::{SANDBOX, gate, sandbox_options, source, warm_cache};

pub const EXAMPLE: &str = include_str!("../../../examples/merge-request.json");
pub const APPROVAL: &str = r#"{"reason": "fine", "decision": "approve"}"#;

pub fn approving(_: &Prompt) -> Result<String, ModelError> {
    Ok(APPROVAL.into())
}

fn limited(change: impl FnOnce(&mut SandboxOptions)) -> Gate {
    warm_cache();
    let mut options = sandbox_options();
    change(&mut options);
    Gate::load(
        &Sandbox::new(options).unwrap(),
        vec![source("limits", r#"{"request_bytes": 99000000}"#)],
    )
    .unwrap()
}

#[test]
fn the_component_imports_only_the_model_and_randomness() {
    let engine = wasmtime::Engine::new(
        wasmtime::Config::new().cranelift_opt_level(wasmtime::OptLevel::None),
    )
    .unwrap();
    let component = Component::new(&engine, COMPONENT).unwrap().component_type();
    let mut functions = Vec::new();
    for (interface, import) in component.imports(&engine) {
        let ComponentItem::ComponentInstance(instance) = import.ty else {
            panic!("{interface} is no interface")
        };
        let is_function = |item: &ComponentItem| !matches!(item, ComponentItem::Type(_));
        let names = instance.exports(&engine).filter(|(_, export)| is_function(&export.ty));
        functions.extend(names.map(|(name, _)| format!("{interface}#{name}")));
    }
    functions.sort();
    assert_eq!(
        functions,
        ["toolgate:gate/model@0.1.0#complete", "wasi:random/random@0.2.6#get-random-bytes"]
    );
}

#[test]
fn a_component_that_wants_files_does_not_load() {
    let mut options = SandboxOptions::default();
    let wants_files =
        r#"(component (import "wasi:filesystem/preopens@0.2.6" (instance (export "get" (func)))))"#;
    options.component = Some(wat::parse_str(wants_files).unwrap());
    let Err(Error::Sandbox(message)) = Sandbox::new(options) else { panic!("it loaded") };
    assert!(message.contains("wasi:filesystem"), "{message}");
}

#[test]
fn running_out_of_memory_denies_and_the_next_call_works() {
    let gate = limited(|options| options.memory_bytes = 8 << 20);
    let large =
        json!({ "tool_call": { "tool_id": "t", "params": { "text": "x".repeat(16 << 20) } } });
    let decision = gate.decide(&large.to_string(), approving);
    assert_eq!((decision.code.as_str(), decision.needs_human), ("internal_error", false));
    assert!(decision.reason.contains("memory limit"), "{}", decision.reason);
    assert_eq!(gate.decide(EXAMPLE, approving).code, "model_approved");
}

#[test]
fn a_runaway_guest_is_stopped_and_the_next_call_works() {
    let gate = limited(|options| options.time = Duration::from_millis(500));
    // Each of these globs is tried at every place in the long name: hours of work.
    let globs = vec![format!("*{}b*", "a".repeat(2000)); 2000];
    let endless = json!({ "tool_call": { "tool_id": "a".repeat(1 << 20) }, "user_policy": { "never_auto": globs } });
    let decision = gate.decide(&endless.to_string(), approving);
    assert_eq!(decision.code, "internal_error");
    assert!(decision.reason.contains("time limit"), "{}", decision.reason);
    assert_eq!(gate.decide(EXAMPLE, approving).code, "model_approved");
}

#[test]
fn waiting_for_the_model_is_not_guest_time() {
    let gate = limited(|options| options.time = Duration::from_millis(500));
    let slow = |prompt: &Prompt| {
        std::thread::sleep(Duration::from_millis(900));
        approving(prompt)
    };
    assert_eq!(gate.decide(EXAMPLE, slow).code, "model_approved");
}

#[test]
fn a_model_that_panics_is_an_outage() {
    let gate = gate("");
    assert_eq!(gate.decide(EXAMPLE, |_: &Prompt| panic!("on purpose")).code, "model_unavailable");
    assert_eq!(gate.decide(EXAMPLE, approving).code, "model_approved");
}

#[test]
fn threads_wait_for_the_model_at_once_and_each_gets_its_own_answer() {
    const THREADS: usize = 8;
    let (gate, all_asking) = (gate(""), Arc::new(std::sync::Barrier::new(THREADS)));
    std::thread::scope(|scope| {
        for number in 0..THREADS {
            let (gate, all_asking) = (&gate, all_asking.clone());
            scope.spawn(move || {
                let model = move |_: &Prompt| {
                    all_asking.wait();
                    Ok(json!({ "reason": format!("thread {number}."), "decision": "deny" })
                        .to_string())
                };
                assert!(gate.decide(EXAMPLE, model).reason.contains(&format!("thread {number}.")));
            });
        }
    });
}

#[tokio::test]
async fn tasks_decide_with_an_async_model() {
    let (gate, asked) = (Gate::load(&SANDBOX, Vec::new()).unwrap(), Arc::new(AtomicUsize::new(0)));
    let mut tasks = tokio::task::JoinSet::new();
    for _ in 0..100 {
        let (gate, asked) = (gate.clone(), asked.clone());
        tasks.spawn(async move {
            let model = |_: Prompt| async {
                asked.fetch_add(1, Ordering::SeqCst);
                tokio::task::yield_now().await;
                Ok(APPROVAL.to_string())
            };
            gate.decide_async(EXAMPLE, &model).await
        });
    }
    let decisions = tasks.join_all().await;
    assert!(decisions.iter().all(|decision| decision.is_approved()));
    assert_eq!(
        decisions
            .iter()
            .map(|decision| &decision.decision_id)
            .collect::<std::collections::HashSet<_>>()
            .len(),
        100
    );
    assert_eq!(asked.load(Ordering::SeqCst), 100);
}

#[test]
fn a_switch_and_an_update_reach_every_clone_and_a_bad_update_changes_nothing() {
    let (gate, look) =
        (gate("tools.look.effect = 'read'"), r#"{"tool_call": {"tool_id": "look"}}"#);
    let clone = gate.tighten_only();
    gate.switch_tool("look", false).unwrap();
    assert!(gate.update(vec![source("policy", "never_autos = []")]).is_err());
    gate.update(vec![source("policy", "tools.look.effect = 'read'\nlanguage = 'zh'")]).unwrap();
    assert_eq!(clone.decide(look, approving).code, "tool_disabled");
    assert_eq!(clone.switched_off(), ["look"]);
    gate.switch_tool("look", true).unwrap();
    assert!(clone.decide(look, approving).is_approved());
}

#[test]
fn nobody_is_asked_to_overrule_a_trap() {
    let conversation = limited(|options| options.memory_bytes = 8 << 20).conversation();
    let large = json!({"tool_call": {"tool_id": "t", "params": {"text": "x".repeat(16 << 20)}}});
    let tool = || -> Result<(), ()> { panic!("it ran") };
    let refusal = conversation.guard(&large.to_string(), approving, |_| panic!("it asked"), tool);
    assert_eq!(refusal.unwrap_err().decision.code, "internal_error");
    assert!(gate("").saved_conversation("{}").is_err());
}

#[cfg(unix)]
#[test]
fn links_and_globs_are_judged_by_where_they_lead() {
    use std::os::unix::fs::symlink;
    let folder = tempfile::tempdir().unwrap();
    let (root, outside) = (folder.path().join("[app]"), folder.path().join("outside/deep"));
    for made in [&root.join("src"), &root.join("docs"), &outside] {
        std::fs::create_dir_all(made).unwrap();
    }
    std::fs::write(root.join(".env"), "").unwrap();
    for (link, target) in [
        ("out", outside.to_str().unwrap()),
        ("in", "src"),
        ("docs/a.txt", "../.env"),
        ("dangling", "../new"),
        ("loop", "loop"),
    ] {
        symlink(target, root.join(link)).unwrap();
    }
    symlink(&root, folder.path().join("alias")).unwrap();
    let gate = gate("extends = 'coding'").resolving_links();
    for root in [root, folder.path().join("alias")] {
        for (line, code) in [
            ("cat in/a src/*", "no_approval_needed"),
            ("touch in/new", "auto_approved"),
            ("touch out/new", "out_of_scope"),
            ("touch out/../new", "out_of_scope"),
            ("touch dangling", "out_of_scope"),
            ("cat loop", "out_of_scope"),
            ("cd out && npm test", "out_of_scope"),
            ("cat docs/a.txt", "never_auto"),
            ("cat docs/*", "never_auto"),
        ] {
            let request = json!({ "tool_call": { "tool_id": "Bash", "params": { "command": line } }, "caller": { "workspace_root": root } });
            let decision = gate.decide(&request.to_string(), approving);
            assert_eq!(decision.code, code, "{line}: {}", decision.reason);
        }
    }
}

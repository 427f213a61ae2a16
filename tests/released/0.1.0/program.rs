//! A program written against the `toolgate` crate 0.1.0. It uses every public item in the ways that
//! a later change could break: struct literals, patterns with no `..`, and its own trait impls.

use std::future::Future;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use toolgate::{
    Annotations, AsyncModel, COMPONENT, Check, CheckOutcome, Completion, DecidedBy, Decision,
    Error, Gate, ListedTool, Listing, Message, Model, ModelApi, ModelClient, ModelError,
    ModelOptions, Outcome, Pending, Problem, Prompt, Risk, Sandbox, SandboxOptions, Source, Step,
};

const POLICY: &str = r#"
delegation_mode = true
max_auto_risk = "medium"
disabled_tools = ["purge"]

[scope]
paths = ["."]

[tools]
look.effect = "read"
save.effect = "write"
purge.effect = "destructive"
"#;
const APPROVAL: &str = r#"{"reason": "Fine.", "decision": "approve"}"#;

/// `project` is an empty folder. The server at `model_url` approves every call.
pub fn main(
    cache: &Path,
    project: &Path,
    model_url: &str,
) -> Result<(), Box<dyn std::error::Error>> {
    let sandbox = sandbox(cache)?;
    let policy = Source { kind: "policy".into(), name: "policy.toml".into(), text: POLICY.into() };
    let Source { kind, name, text } = policy.clone();
    assert_eq!([kind, name, text], ["policy", "policy.toml", POLICY]);
    let load: fn(&Sandbox, Vec<Source>) -> Result<Gate, Error> = Gate::load;
    let gate = load(&sandbox.clone(), vec![policy])?;
    let request = |tool: &str| {
        let call = json!({ "tool_id": tool, "params": { "path": "a.txt" } });
        json!({ "request_id": "r1", "tool_call": call, "caller": { "workspace_root": project } })
            .to_string()
    };

    decisions(&gate, &request("look"), &request("purge"));
    steps(&gate, &request("look"), &request("save"));
    models(&gate, &request("save"), model_url)?;
    prompts(&gate, &request("look"));
    listing(&gate)?;
    problems(&sandbox)?;
    let facts: Value = gate.facts(&request("look"))?;
    assert!(facts.to_string().contains("a.txt"), "{facts}");
    for variant in [gate.clone(), gate.tighten_only(), gate.resolving_links()] {
        assert_eq!(variant.decide(&request("purge"), Approving).code, "tool_disabled");
    }
    Ok(())
}

fn sandbox(cache: &Path) -> Result<Sandbox, Error> {
    let component: &'static [u8] = COMPONENT;
    assert!(component.starts_with(b"\0asm"));
    let mut options = SandboxOptions::default();
    let SandboxOptions { component, cache_dir, memory_bytes, time, .. } = options.clone();
    let defaults: (Option<Vec<u8>>, Option<PathBuf>, usize, Duration) =
        (component, cache_dir, memory_bytes, time);
    assert_eq!(defaults, (None, None, 256 << 20, Duration::from_secs(2)), "{options:?}");
    options.cache_dir = Some(cache.into());
    options.time = Duration::from_secs(60);
    Sandbox::new(options)
}

fn decisions(gate: &Gate, read: &str, disabled: &str) {
    let no_model = |_: &Prompt| Err(ModelError::Unavailable("none".into()));
    let decision: Decision = gate.decide(read, no_model);
    let Decision {
        schema_version,
        request_id,
        decision: outcome,
        needs_human,
        decided_by,
        code,
        reason,
        risk,
        trace,
        decision_id,
        call_digest,
    } = decision.clone();
    let Check { check, outcome: last } = trace.last().unwrap().clone();
    assert_eq!([&check, &code], ["no_approval_needed"; 2]);
    assert_eq!(words(outcome, decided_by, risk, last), ["approve", "rule", "low", "approve"]);
    assert_eq!((risk.as_str(), needs_human, decision.is_approved()), ("low", false, true));
    assert_eq!(schema_version, "tinadec.approval_decision.v1");
    assert_eq!((request_id, decision_id.len(), call_digest.len()), (Some("r1".into()), 32, 64));

    let own = Decision {
        schema_version,
        request_id: None::<String>,
        decision: Outcome::Deny,
        needs_human: true,
        decided_by: DecidedBy::Fallback,
        code: String::from("own"),
        reason,
        risk: Risk::Critical.max(Risk::High),
        trace: vec![Check { check, outcome: CheckOutcome::Person }],
        decision_id,
        call_digest,
    };
    assert!(!own.is_approved());
    let stored = serde_json::to_value(&own).unwrap();
    assert_eq!([&stored["decision"], &stored["risk"]], ["deny", "critical"]);
    assert_eq!(serde_json::from_value::<Decision>(stored).unwrap(), own);

    let refusal = gate.decide(disabled, no_model);
    assert_eq!((refusal.decision, refusal.needs_human), (Outcome::Deny, false));
    assert_eq!(gate.decide("{", no_model).code, "invalid_request");
}

fn words(outcome: Outcome, by: DecidedBy, risk: Risk, check: CheckOutcome) -> [&'static str; 4] {
    [
        match outcome {
            Outcome::Approve => "approve",
            Outcome::Deny => "deny",
        },
        match by {
            DecidedBy::Rule => "rule",
            DecidedBy::Model => "model",
            DecidedBy::Fallback => "fallback",
        },
        match risk {
            Risk::Low => "low",
            Risk::Medium => "medium",
            Risk::Elevated => "elevated",
            Risk::High => "high",
            Risk::Critical => "critical",
        },
        match check {
            CheckOutcome::Pass => "pass",
            CheckOutcome::Approve => "approve",
            CheckOutcome::Deny => "deny",
            CheckOutcome::Person => "person",
        },
    ]
}

fn steps(gate: &Gate, read: &str, write: &str) {
    fn settle(step: Step, reply: Result<String, ModelError>) -> Decision {
        match step {
            Step::Decided(decision) => decision,
            Step::Judge(pending) => {
                let prompt: &Prompt = Pending::prompt(&pending);
                assert!(prompt.chatml.contains("a.txt"));
                pending.finish(reply)
            }
        }
    }
    let approval = settle(gate.begin(read), Ok(String::new()));
    assert!(approval.is_approved());
    // Nothing but the variant names this value's type.
    let Step::Decided(again) = Step::Decided(approval.clone()) else { unreachable!() };
    assert_eq!(again, approval);

    assert_eq!(settle(gate.begin(write), Ok(APPROVAL.into())).code, "model_approved");
    for error in [ModelError::Unavailable("down".into()), ModelError::Invalid("cut".into())] {
        let (code, cause) = match &error {
            ModelError::Unavailable(cause) => ("model_unavailable", cause),
            ModelError::Invalid(cause) => ("model_invalid", cause),
        };
        assert!(error.to_string().contains(cause));
        let decision = settle(gate.begin(write), Err(error.clone()));
        assert_eq!((decision.code.as_str(), decision.needs_human), (code, true));
    }
}

struct Approving;

impl Model for Approving {
    fn complete(&self, _: &Prompt) -> Result<String, ModelError> {
        Ok(APPROVAL.into())
    }
}

impl AsyncModel for Approving {
    async fn complete_async(&self, prompt: &Prompt) -> Result<String, ModelError> {
        self.complete(prompt)
    }
}

fn models(gate: &Gate, write: &str, url: &str) -> Result<(), Box<dyn std::error::Error>> {
    let mut options = ModelOptions::new(url);
    let ModelOptions { url: base, model, api, api_key, timeout, reply_bytes, .. } = options.clone();
    assert_eq!((base.as_str(), model, api, api_key), (url, None, ModelApi::default(), None));
    assert_eq!((api, timeout, reply_bytes), (ModelApi::Chat, Duration::from_secs(60), 256 << 10));
    options.model = Some(String::from("judge"));
    options.api = ModelApi::Completion;
    options.api_key = Some(String::from("a-secret-key"));
    assert!(!format!("{options:?}").contains("a-secret-key"));
    let client: ModelClient = ModelClient::new(options)?;
    assert!(matches!(ModelClient::new(ModelOptions::new("ftp://x")), Err(Error::Input(_))));

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let wait = |decision| {
        runtime.block_on::<std::pin::Pin<Box<dyn Future<Output = Decision> + Send>>>(decision)
    };
    let closure = |_: Prompt| async { Ok(APPROVAL.to_owned()) };
    let optional = Some(client.clone());
    for decision in [
        gate.decide(write, Approving),
        gate.decide(write, client.clone()),
        gate.decide(write, optional.clone()),
        wait(Box::pin(gate.decide_async(write, &Approving))),
        wait(Box::pin(gate.decide_async(write, &closure))),
        wait(Box::pin(gate.decide_async(write, &client))),
        wait(Box::pin(gate.decide_async(write, &optional))),
    ] {
        assert_eq!(decision.code, "model_approved", "{decision:?}");
    }
    assert_eq!(gate.decide(write, None::<ModelClient>).code, "model_unavailable");

    let prompt = gate.prompt(write).unwrap();
    let Completion { text, prompt_tokens, completion_tokens, .. } =
        runtime.block_on(client.ask(&prompt))?;
    let _: [Option<u64>; 2] = [prompt_tokens, completion_tokens];
    let boxed: Box<dyn Model> = Box::new(client);
    assert_eq!(boxed.complete(&prompt)?, text);
    Ok(())
}

fn prompts(gate: &Gate, request: &str) {
    let prompt: Result<Prompt, Box<Decision>> = gate.prompt(request);
    let Prompt { messages, chatml, verdict_schema } = prompt.clone().unwrap();
    let copy = |Message { role, content }: Message| {
        assert!(chatml.contains(&format!("<|im_start|>{role}\n{content}<|im_end|>")));
        Message { role, content }
    };
    let messages: Vec<Message> = messages.into_iter().map(copy).collect();
    assert_eq!(Ok(Prompt { messages, chatml, verdict_schema }), prompt);
    assert_eq!(gate.prompt("{").unwrap_err().code, "invalid_request");
}

fn listing(gate: &Gate) -> Result<(), Error> {
    let Listing { tools, .. } = gate.tools("{}")?;
    let ListedTool {
        name,
        description,
        scope,
        annotations: Annotations { readonly, destructive, idempotent, requires_approval, .. },
        status,
        enabled,
        unavailable_reason,
        unavailable_message,
        ..
    } = tools.into_iter().find(|tool| tool.name == "purge").unwrap();
    assert_eq!([name, description, status], ["purge", "", "disabled"]);
    assert_eq!(scope, Vec::<String>::new());
    assert_eq!([enabled, readonly, idempotent], [false; 3]);
    assert_eq!([destructive, requires_approval], [true; 2]);
    assert_eq!(unavailable_reason.as_deref(), Some("tool_disabled"));
    assert!(unavailable_message.is_some_and(|message: String| message.contains("purge")));
    assert!(matches!(gate.tools("[1"), Err(Error::Input(_))));
    Ok(())
}

fn problems(sandbox: &Sandbox) -> Result<(), Error> {
    let text = "\nnever_autos = []".into();
    let sources = vec![Source { kind: "policy".into(), name: "bad.toml".into(), text }];
    let found: Vec<Problem> = sandbox.check(&sources)?;
    let Problem { is_error, source, line, message, help } = found[0].clone();
    assert_eq!((is_error, source.as_str(), line), (true, "bad.toml", Some(2_u32)));
    assert!(found[0].to_string().contains(&message));
    assert_eq!(Problem { is_error, source, line, message, help }, found[0]);
    match Gate::load(sandbox, sources).map(drop).unwrap_err() {
        Error::Policy(problems) => assert_eq!(problems, found),
        Error::Input(cause) | Error::Sandbox(cause) => panic!("{cause}"),
        other => panic!("{other}"),
    }
    Ok(())
}

/// The traits that each type had.
const _: () = {
    use std::fmt::Debug;

    use serde::Serialize;
    use serde::de::DeserializeOwned;

    const fn shared<T: Send + Sync + Unpin + 'static>() {}
    const fn handle<T: Clone + Send + Sync + 'static>() {}
    const fn data<T: Clone + Debug + Eq + Serialize + DeserializeOwned + Send + Sync>() {}
    const fn word<T: Copy + Debug + Eq + Serialize + DeserializeOwned + Send + Sync>() {}
    const fn error<T: std::error::Error + Send + Sync + 'static>() {}
    const fn readable<T: Clone + Debug + DeserializeOwned>() {}
    const fn writable<T: Clone + Debug + Eq + Serialize>() {}

    let _ = (shared::<Step>(), shared::<Pending>(), error::<Error>(), error::<ModelError>());
    let _ =
        (handle::<Gate>(), handle::<Sandbox>(), handle::<ModelClient>(), handle::<Completion>());
    let _ = (data::<Decision>(), data::<Check>(), data::<Prompt>(), data::<Message>());
    let _ = (data::<Listing>(), data::<ListedTool>(), readable::<Source>(), writable::<Problem>());
    let _ = (word::<Outcome>(), word::<DecidedBy>(), word::<Risk>(), word::<CheckOutcome>());
    word::<Annotations>();
};

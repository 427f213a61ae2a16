//! A program written against the `toolgate` crate 0.2.0. It uses each public item that is new since 0.1.0.

use toolgate::{
    Decision, Gate, ModelApi, ModelClient, ModelError, ModelOptions, Objection, Pending, Problem,
    Review, Sandbox, Source, Step,
};

pub fn main(sandbox: &Sandbox) -> Result<(), Box<dyn std::error::Error>> {
    let source =
        |kind: &str, text: &str| Source { kind: kind.into(), name: kind.into(), text: text.into() };
    let sources = vec![
        source("policy", "extends = 'coding'\ntools.save.effect = 'write'"),
        source("tightening-policy", "inbox = 'grave'"),
        source(
            "trusted-repository-policy",
            "rule = [{ action = 'allow', commands = 'trackr *', reason = 'Ours.' }]",
        ),
    ];
    let gate = Gate::load(sandbox, sources)?;
    let review = |tool: &str, line: &str| -> Review {
        let call = serde_json::json!({ "tool_id": tool, "params": { "command": line } });
        let request =
            serde_json::json!({ "tool_call": call, "caller": { "workspace_root": "/work" } });
        let step: Step<Review> = gate.review(&request.to_string());
        match step {
            Step::Decided(review) => review,
            Step::Judge(pending) => {
                Pending::finish_review(pending, Err(ModelError::Unavailable("down".into())))
            }
        }
    };

    let shown = review("Bash", "cat .env");
    let Review { decision, objections, remembers, is_grave, is_for_inbox, .. } = shown.clone();
    let (decision, remembers): (Decision, Vec<String>) = (decision, remembers);
    assert_eq!(
        (decision.needs_human, remembers.len(), is_grave, is_for_inbox),
        (true, 0, true, true)
    );
    let Objection { kind, subject, message, origin, .. } = objections[0].clone();
    let _: (String, Option<String>) = (message, origin);
    assert_eq!([kind, subject], ["secret", ".env"]);
    assert!(
        shown.covers(&review("Bash", "cat .env")) && !shown.covers(&review("Bash", "cat .env.a"))
    );
    assert_eq!(serde_json::from_str::<Review>(&serde_json::to_string(&shown)?)?, shown);
    assert_eq!(Review::from(decision).objections.len(), 1);
    assert!(review("Bash", "npm test").tests.is_some());
    assert!(review("Bash", "trackr list").decision.is_approved());
    assert_eq!(review("save", "ls").decision.code, "model_unavailable");

    let problems = sandbox.check(&[source("policy", "never_autos = []")])?;
    assert_eq!(serde_json::from_str::<Vec<Problem>>(&serde_json::to_string(&problems)?)?, problems);
    let mut options = ModelOptions::new("http://127.0.0.1:1/v1");
    (options.api, options.model) = (ModelApi::Anthropic, Some("judge".into()));
    ModelClient::new(options)?;
    Ok(())
}

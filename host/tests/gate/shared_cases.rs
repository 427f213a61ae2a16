use serde_json::json;
use toolgate::{Decision, Gate, Prompt, Step};
use toolgate_core::Trust;

use crate::cases;
use crate::support::{SANDBOX, repository};

fn without_id(decision: Decision) -> Decision {
    assert!(decision.decision_id.len() == 32 && decision.decision_id != "0".repeat(32));
    Decision { decision_id: "0".repeat(32), ..decision }
}

#[test]
fn the_component_decides_every_case_as_expected_and_as_the_native_core_does() {
    let cases = cases::all(repository());
    assert!(cases.len() > 300);
    let mut faults = Vec::new();
    for case in cases {
        let gate = Gate::load(&SANDBOX, case.sources.clone()).unwrap();
        let gate = if case.trust == Trust::Full { gate } else { gate.tighten_only() };
        let reply = case.model_reply();
        let in_one_step = without_id(gate.decide(&case.request, move |_: &Prompt| reply.clone()));
        let mut review = match gate.review(&case.request) {
            Step::Decided(review) => review,
            Step::Judge(pending) => pending.finish_review(case.model_reply()),
        };
        review.decision = without_id(review.decision);
        let chatml = gate.prompt(&case.request).ok().map(|prompt| prompt.chatml);
        faults.extend(cases::faults(&case, &review, chatml.as_deref()));
        assert_eq!(in_one_step, review.decision, "{}", case.name);
        // What a review holds for its conversation alone does not leave the component.
        assert_eq!(json!((review, chatml)), json!(case.native()), "{}", case.name);
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

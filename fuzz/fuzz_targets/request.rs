//! Any text as a request, under no policy and under each preset.
#![no_main]

use std::sync::LazyLock;

use serde_json::{Value, json};
use toolgate_core::{Policy, Step, Trust};
use toolgate_fuzz::{APPROVAL, ID, check_decision, check_prompt, outage, policy, standing};

static POLICIES: LazyLock<[Policy; 4]> = LazyLock::new(|| {
    ["", "extends = 'coding'", "extends = 'tinadec'", "extends = 'mnote'"].map(policy)
});

libfuzzer_sys::fuzz_target!(|request: &str| {
    let parsed = serde_json::from_str::<Value>(request.trim_start_matches('\u{feff}')).ok();
    for policy in &*POLICIES {
        let failed = policy.finish(request, Trust::Full, outage(), ID);
        check_decision(&failed);
        let Some(parsed) = &parsed else {
            assert_eq!(failed.code, "invalid_request");
            return;
        };
        match policy.begin(request, Trust::Full, ID) {
            Step::Decided(by_rule) => {
                assert_eq!(by_rule, failed);
                let with_approval = policy.finish(request, Trust::Full, Ok(APPROVAL.into()), ID);
                assert_eq!(by_rule, with_approval, "the model overruled the rules");
            }
            Step::Judge(prompt) => {
                check_prompt(&prompt);
                assert!(!failed.is_approved(), "a failure approved");
            }
        }
        let bare = json!({ "tool_call": parsed["tool_call"] }).to_string();
        let claimed = standing(policy, request, Trust::TightenOnly);
        assert!(
            claimed >= standing(policy, &bare, Trust::Full),
            "an agent's claims loosened the decision"
        );
        policy.paths(request);
    }
});

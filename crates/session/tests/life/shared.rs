//! The cases that every host runs.

use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};
use toolgate_core::ModelReply;
use toolgate_session::{Action, Answer, Event, Ran};

use crate::cases;
use crate::conversations::Ability::{History, Holding, Prompts};
use crate::conversations::{self, Scene};
use crate::machine::{Machine, answer, load};

#[test]
fn every_call_is_decided_as_expected() {
    let all = cases::all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    assert!(all.len() > 300);
    let fault = |case: &cases::Case| {
        let (review, chatml) = case.native();
        cases::faults(case, &review, chatml.as_deref())
    };
    let faults: Vec<_> = all.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn every_conversation_goes_as_expected() {
    let played = conversations::play_all(&[History, Prompts, Holding], |conversation| {
        let mut machine = Machine::new();
        machine.host.has_judge = conversation.has_judge;
        machine
    });
    assert_eq!(played, 23);
}

#[test]
#[cfg(feature = "schema")]
fn committed_schemas_are_fresh() {
    for (name, generate) in toolgate_core::schema::SCHEMAS.iter().chain(&toolgate_session::SCHEMAS)
    {
        let path =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../schemas/{name}.schema.json"));
        let generated = serde_json::to_value(generate()).unwrap();
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, format!("{generated:#}\n")).unwrap();
        }
        let committed: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        assert!(committed == generated, "{name} is stale: run this test with UPDATE_SCHEMAS=1");
    }
}

impl conversations::Host for Machine {
    fn set_policy(&mut self, text: &str) {
        self.policy = load(text);
    }

    fn start_another(&mut self) {
        self.state.clear();
    }

    fn hear(&mut self, prompt: &str) {
        assert_eq!(self.send("", Event::Prompt(prompt.into()), &Value::Null), Action::None);
    }

    fn call(&mut self, scene: Arc<Scene>) -> Result<(), String> {
        let (tool_id, params) = scene.call.call.clone();
        let request = json!({"tool_call": {"tool_id": tool_id, "params": params}});
        let mut action = Machine::call(self, "1", &request);
        loop {
            let (event, policy) = match action {
                Action::AskJudge(prompt) => {
                    let (reply, policy) = scene.judge(&prompt.messages.last().unwrap().content);
                    (Event::Verdict(ModelReply::Text(reply)), policy)
                }
                Action::AskPerson(_) => {
                    let (is_yes, policy) = scene.ask();
                    (answer(if is_yes { Answer::Yes } else { Answer::No }), policy)
                }
                Action::Run(review) => break assert!(review.decision.is_approved()),
                Action::Refuse(review) => return Err(review.decision.code),
                other => panic!("{other:?}"),
            };
            policy.iter().for_each(|text| self.set_policy(text));
            action = self.send("1", event, &request);
        }
        let (success, output) = (Some(!scene.call.fails), scene.call.output.clone());
        self.send(
            "1",
            Event::Ran(Ran { tool_id, success, output, ..Ran::default() }),
            &Value::Null,
        );
        Ok(())
    }
}

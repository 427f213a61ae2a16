//! A policy and a state, with no host around them.

use serde_json::{Value, json};
use toolgate_core::{Policy, Review, Source};
use toolgate_session::{Action, Answer, Asks, Event, Host, Input, Keeps, Next, Stepped, step};

use crate::conversations;

pub const APPROVAL: &str = r#"{"reason": "Fine.", "decision": "approve"}"#;

pub struct Machine {
    pub policy: Policy,
    pub state: String,
    pub host: Host,
    pub tighten_only: bool,
    /// The request of the last step, as it was judged.
    pub judged: Value,
    steps: u128,
}

pub fn load(text: &str) -> Policy {
    let source = Source { kind: "policy".into(), name: "policy".into(), text: text.into() };
    Policy::load(&[source]).unwrap_or_else(|problems| panic!("{problems:?}"))
}

/// The conversations' policy, with one more line.
pub fn policy_with(line: &str) -> Policy {
    load(&conversations::policy(&[line.into()]))
}

pub fn request(tool: &str, page: &str) -> Value {
    json!({"tool_call": {"tool_id": tool, "params": {"page": page}}})
}

pub fn answer(says: Answer) -> Event {
    says.into()
}

/// An action's name, and the code of its review.
pub fn gist(action: &Action) -> String {
    let json = json!(action);
    let name = json.as_object().and_then(|one| one.keys().next().cloned()).unwrap_or("none".into());
    action.review().map_or(name.clone(), |review| format!("{name} {}", review.decision.code))
}

impl Machine {
    /// For a host that holds its calls and keeps answers.
    pub fn new() -> Machine {
        Machine {
            policy: policy_with(""),
            state: String::new(),
            host: Host { asks: Asks::Person, keeps: Keeps::Answers, ..Host::default() },
            tighten_only: false,
            judged: Value::Null,
            steps: 0,
        }
    }

    pub fn try_send(&mut self, id: &str, event: Event, request: &Value) -> Result<Action, String> {
        let Machine { host, tighten_only, .. } = *self;
        let input = Input { event, call_id: id.into(), now: 1_800_000_000, host, tighten_only };
        // As every host does, so that what is left out of the JSON is tested too.
        let input = serde_json::from_value(json!(input)).unwrap();
        self.steps += 1;
        let (request, id) = (request.to_string(), self.steps.to_be_bytes());
        let Next::Done(done) = step(&self.policy, &self.state, input, request, id)? else {
            panic!("a host that sees no disk is asked to look")
        };
        let Stepped { state, action, request } = *done;
        self.state = state;
        self.judged = request.map_or(Value::Null, |text| serde_json::from_str(&text).unwrap());
        Ok(action)
    }

    pub fn send(&mut self, id: &str, event: Event, request: &Value) -> Action {
        self.try_send(id, event, request).unwrap()
    }

    pub fn call(&mut self, id: &str, request: &Value) -> Action {
        self.send(id, Event::Call(Default::default()), request)
    }

    #[track_caller]
    pub fn question(&mut self, id: &str, request: &Value) -> Review {
        match self.call(id, request) {
            Action::AskPerson(review) => review,
            other => panic!("{} is no question", gist(&other)),
        }
    }
}

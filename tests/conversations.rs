//! Reads the conversations that every host runs, and plays them. README.md has the format.

#![allow(dead_code, reason = "each host uses a part")]

use std::sync::Mutex;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    policy: Vec<String>,
    tools: Vec<String>,
    conversations: Vec<Conversation>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conversation {
    pub name: String,
    #[serde(default)]
    pub has_judge: bool,
    #[serde(default)]
    needs: Vec<Ability>,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ability {
    History,
    Prompts,
    Holding,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Step {
    Prompt { prompt: String },
    Policy { policy: Vec<String> },
    New { conversation: String },
    Call(Box<Call>),
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub call: (String, Value),
    #[serde(default)]
    pub fails: bool,
    #[serde(default)]
    pub output: String,
    times: Option<usize>,
    verdict: Option<String>,
    #[serde(default)]
    answers: Vec<String>,
    meanwhile: Option<Vec<String>>,
    runs: bool,
    code: Option<String>,
    prompt_has: Option<String>,
    prompt_lacks: Option<String>,
}

/// The judge and the person of one call. Each gives the policy to put in force before its reply, if any.
pub struct Scene {
    pub call: Call,
    prompts: Mutex<Vec<String>>,
    questions: Mutex<usize>,
    meanwhile: Mutex<Option<String>>,
}

/// A host in one conversation, which starts under [`policy`] with no lines added.
pub trait Host {
    fn set_policy(&mut self, text: &str);
    fn start_another(&mut self);
    fn hear(&mut self, prompt: &str);
    /// Takes the call through its whole life. The error is the refusal, with its code in it.
    fn call(&mut self, scene: std::sync::Arc<Scene>) -> Result<(), String>;
}

fn file() -> File {
    serde_json::from_str(include_str!("conversations.json")).unwrap()
}

pub fn policy(added: &[String]) -> String {
    [&file().policy, added].concat().join("\n")
}

pub fn tools() -> Vec<String> {
    file().tools
}

/// Plays each conversation that needs no more than `abilities`, and says how many those are.
pub fn play_all<H: Host>(abilities: &[Ability], start: impl Fn(&Conversation) -> H) -> usize {
    let mut all = file().conversations;
    all.retain(|one| one.needs.iter().all(|need| abilities.contains(need)));
    all.iter().for_each(|one| one.play(&mut start(one)));
    all.len()
}

impl Conversation {
    fn play(&self, host: &mut impl Host) {
        for (index, step) in self.steps.iter().enumerate() {
            match step {
                Step::Prompt { prompt } => host.hear(prompt),
                Step::Policy { policy: added } => host.set_policy(&policy(added)),
                Step::New { .. } => host.start_another(),
                Step::Call(call) => (0..call.times.unwrap_or(1)).for_each(|time| {
                    call.play(host, &format!("{}, step {index}, time {time}", self.name));
                }),
            }
        }
    }
}

impl Call {
    fn play(&self, host: &mut impl Host, place: &str) {
        let scene = std::sync::Arc::new(Scene {
            call: self.clone(),
            prompts: Mutex::default(),
            questions: Mutex::default(),
            meanwhile: Mutex::new(self.meanwhile.as_deref().map(policy)),
        });
        let outcome = host.call(scene.clone());
        let (prompts, questions) = (scene.prompts.lock().unwrap(), scene.questions.lock().unwrap());
        assert_eq!(
            (outcome.is_ok(), prompts.len(), *questions),
            (self.runs, usize::from(self.verdict.is_some()), self.answers.len()),
            "{place}: whether it ran, and how often the judge and the person were asked: {outcome:?}"
        );
        let (refusal, prompt) = (outcome.err().unwrap_or_default(), prompts.concat());
        assert!(self.code.iter().all(|code| refusal.contains(code)), "{place}: {refusal}");
        assert!(self.prompt_has.iter().all(|text| prompt.contains(text)), "{place}: {prompt}");
        assert!(!self.prompt_lacks.iter().any(|text| prompt.contains(text)), "{place}: {prompt}");
    }
}

impl Scene {
    /// The judge's reply to the last message of its prompt.
    pub fn judge(&self, shown: &str) -> (String, Option<String>) {
        self.prompts.lock().unwrap().push(shown.into());
        let verdict = self.call.verdict.as_deref().unwrap_or("deny");
        let reply = format!(r#"{{"reason": "As the case says.", "decision": "{verdict}"}}"#);
        (reply, self.meanwhile.lock().unwrap().take())
    }

    /// Whether the person says yes.
    pub fn ask(&self) -> (bool, Option<String>) {
        let mut questions = self.questions.lock().unwrap();
        *questions += 1;
        let is_yes = self.call.answers.get(*questions - 1).is_some_and(|answer| answer == "yes");
        (is_yes, self.meanwhile.lock().unwrap().take())
    }
}

//! What the store works out from a masked request, to list its record, find it and compare it.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};
use toolgate_core::{Review, without_bom, without_lone_surrogates};

const LONGEST_SUMMARY_BYTES: usize = 200;
/// The parameters that say most about a call, for a one-line view of it.
const TELLING_PARAMS: [&str; 6] = ["command", "cmd", "file_path", "path", "url", "pattern"];

#[derive(Default)]
pub(crate) struct Gist {
    /// This and the summary are empty for a request that cannot be read.
    pub tool: String,
    pub summary: String,
    /// The call's parameters, or else the whole text.
    params: Value,
    caller: Option<Box<RawValue>>,
    task_context: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Request {
    tool_call: Call,
    caller: Option<Box<RawValue>>,
    task_context: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Call {
    tool_id: String,
    #[serde(default)]
    params: Value,
}

impl Gist {
    pub fn of(request: &str) -> Gist {
        let Ok(Request { tool_call: Call { tool_id, params }, caller, task_context }) =
            serde_json::from_str(&without_lone_surrogates(without_bom(request)))
        else {
            return Gist { params: request.into(), ..Gist::default() };
        };
        let telling = TELLING_PARAMS.iter().find_map(|name| params.get(name));
        let summary = match telling.unwrap_or(&params) {
            Value::Null => String::new(),
            Value::String(text) => shorten(text),
            other => shorten(&other.to_string()),
        };
        Gist { tool: shorten(&tool_id), summary, params, caller, task_context }
    }

    /// What a search looks at. The rest of a request tells of other calls, and of the rules.
    pub fn words(&self, Review { decision, objections, .. }: &Review) -> String {
        let mut words = format!("{} {}\n", self.tool, self.summary);
        self.spell_out(&self.params, &mut words);
        let messages = objections.iter().map(|objection| &objection.message);
        let unsaid = messages.filter(|message| !decision.reason.contains(*message));
        for line in [&decision.code, &decision.reason].into_iter().chain(unsaid) {
            words.extend(["\n", line]);
        }
        words.to_lowercase()
    }

    fn spell_out(&self, value: &Value, words: &mut String) {
        match value {
            Value::Object(members) => {
                for (name, value) in members.iter().filter(|(_, value)| **value != self.summary) {
                    words.extend([name, ": "]);
                    self.spell_out(value, words);
                    words.push('\n');
                }
            }
            Value::Array(items) => items.iter().for_each(|item| {
                self.spell_out(item, words);
                words.push(' ');
            }),
            Value::String(text) => words.push_str(text),
            other => words.push_str(&other.to_string()),
        }
    }

    /// Equal for questions about one call, on one branch, with the same objections.
    pub fn likeness(&self, review: &Review) -> String {
        let caller = parsed(&self.caller);
        let branch = caller["current_branch"].as_str().or(caller["currentBranch"].as_str());
        let objections = review.objections.iter().flat_map(|one| [&*one.kind, &*one.subject]);
        digest(
            [&*review.decision.call_digest, branch.unwrap_or_default()]
                .into_iter()
                .chain(objections),
        )
    }

    pub fn project(&self) -> Option<String> {
        let caller = parsed(&self.caller);
        caller["workspace_root"].as_str().or(caller["workspaceRoot"].as_str()).map(shorten)
    }

    /// The start of each of the user's prompts, for a search.
    pub fn task(&self) -> Option<String> {
        let context = parsed(&self.task_context);
        let goals = context["earlier_goals"].as_array().into_iter().flatten();
        let goals = goals.chain([&context["goal"]]).filter_map(Value::as_str).map(shorten);
        goals.reduce(|all, next| all + "\n" + &next).map(|all| all.to_lowercase())
    }

    /// What a person is shown around the call.
    pub fn context(&self) -> [&str; 2] {
        [&self.caller, &self.task_context].map(text_of)
    }
}

fn parsed(block: &Option<Box<RawValue>>) -> Value {
    serde_json::from_str(text_of(block)).unwrap_or_default()
}

fn text_of(block: &Option<Box<RawValue>>) -> &str {
    block.as_deref().map_or("", RawValue::get)
}

fn shorten(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST_SUMMARY_BYTES)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.into() }
}

pub(crate) fn digest<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_le_bytes());
        hash.update(part);
    }
    hex::encode(&hash.finalize()[..16])
}

//! A model's reading of a sentence as a rule. Only a person adopts it.

use anyhow::{Context, Result, ensure};
use jiff::ZonedDateTime;
use serde::Deserialize;
use serde_json::json;
use toolgate_core::Prompt;
use toolgate_sandbox::Model;

use super::{Fact, KINDS, Keeper, Note, end_of};
use crate::Project;

const INSTRUCTIONS: &str = include_str!("proposal.txt");

pub struct Proposal {
    /// The sentence as a note that rules keep.
    pub rule: Note,
    /// False if the sentence says more than the rule does.
    pub is_whole: bool,
}

#[derive(Deserialize)]
struct Reading {
    about: Vec<String>,
    effect: Effect,
    require: Vec<Fact>,
    until: String,
    here: bool,
    whole: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Effect {
    Deny,
    Require,
    Other,
}

/// None if the model finds no rule in the note.
pub fn propose(note: &Note, project: &Project, model: &impl Model) -> Result<Option<Proposal>> {
    let reply = model.complete(&prompt(&note.text))?;
    // A person checks the result, so any thoughts or fences around the object are passed over.
    let answer = reply.rsplit("</think>").next().unwrap_or_default();
    let object = &answer[answer.find('{').unwrap_or_default()..];
    let reading = Reading::deserialize(&mut serde_json::Deserializer::from_str(object))
        .context("its reply is unusable")?;
    let keeper = match reading.effect {
        Effect::Deny => Keeper::Denial,
        Effect::Require => Keeper::new(false, reading.require),
        Effect::Other => Keeper::Judge,
    };
    if keeper == Keeper::Judge || reading.about.is_empty() {
        return Ok(None);
    }
    let is_kind = |name: &String| KINDS.iter().any(|(kind, _)| kind == name);
    ensure!(reading.about.iter().all(is_kind), "it names a kind of call that does not exist");
    let until = Some(reading.until.trim()).filter(|until| !until.is_empty());
    let rule = Note {
        about: reading.about,
        keeper,
        until: until.map(|until| end_of(until, &ZonedDateTime::now())).transpose()?,
        project: reading.here.then(|| project.folder().into()),
        ..note.clone()
    };
    Ok(Some(Proposal { rule, is_whole: reading.whole }))
}

fn prompt(sentence: &str) -> Prompt {
    let list_of =
        |names: Vec<&str>| json!({"type": "array", "items": {"type": "string", "enum": names}});
    let schema = json!({
        "type": "object",
        "properties": {
            "about": list_of(KINDS.map(|(kind, _)| kind).into()),
            "effect": {"type": "string", "enum": ["deny", "require", "other"]},
            "require": list_of([Fact::TestsPassed, Fact::TreeClean].map(Fact::name).into()),
            "until": {"type": "string"},
            "here": {"type": "boolean"},
            "whole": {"type": "boolean"},
        },
        "required": ["about", "effect", "require", "until", "here", "whole"],
        "additionalProperties": false,
    });
    Prompt::about(INSTRUCTIONS, &json!({"note": sentence}), &schema.to_string())
}

//! A model's reading of a sentence as a rule. Only a person adopts it.

use anyhow::{Context, Result, ensure};
use jiff::ZonedDateTime;
use serde::Deserialize;
use serde_json::json;
use toolgate_core::{Condition, NoteFile, Prompt};
use toolgate_sandbox::Model;

use super::{end_of, name_of};
use crate::Project;

const INSTRUCTIONS: &str = include_str!("proposal.txt");
const KINDS: [&str; 12] = [
    "edit", "delete", "commit", "git", "remote", "push", "force", "build", "install", "shell",
    "merge", "test",
];

pub struct Proposal {
    /// The sentence as a note that rules keep.
    pub rule: NoteFile,
    /// False if the sentence says more than the rule does.
    pub is_whole: bool,
}

#[derive(Deserialize)]
struct Reading {
    about: Vec<String>,
    effect: Effect,
    require: Vec<Condition>,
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
pub fn propose(note: &NoteFile, project: &Project, model: &impl Model) -> Result<Option<Proposal>> {
    let reply = model.complete(&prompt(&note.text))?;
    // A person checks the result, so any thoughts or fences around the object are passed over.
    let answer = reply.rsplit("</think>").next().unwrap_or_default();
    let object = &answer[answer.find('{').unwrap_or_default()..];
    let reading = Reading::deserialize(&mut serde_json::Deserializer::from_str(object))
        .context("its reply is unusable")?;
    let mut rule = note.clone();
    match reading.effect {
        Effect::Deny => rule.deny = true,
        Effect::Require => rule.require.0 = reading.require,
        Effect::Other => {}
    }
    if !rule.is_stated() || reading.about.is_empty() {
        return Ok(None);
    }
    let is_kind = |name: &String| KINDS.contains(&name.as_str());
    ensure!(reading.about.iter().all(is_kind), "it names a kind of call that does not exist");
    let until = Some(reading.until.trim()).filter(|until| !until.is_empty());
    let until = until.map(|until| end_of(until, &ZonedDateTime::now())).transpose()?;
    (rule.about.0, rule.until) = (reading.about, until.map(|end| format!("{end:.0}")));
    rule.project = reading.here.then(|| name_of(project)).transpose()?;
    Ok(Some(Proposal { rule, is_whole: reading.whole }))
}

fn prompt(sentence: &str) -> Prompt {
    let list_of =
        |names: Vec<&str>| json!({"type": "array", "items": {"type": "string", "enum": names}});
    let schema = json!({
        "type": "object",
        "properties": {
            "about": list_of(KINDS.into()),
            "effect": {"type": "string", "enum": ["deny", "require", "other"]},
            "require": list_of([Condition::TestsPassed, Condition::TreeClean].map(Condition::name).into()),
            "until": {"type": "string"},
            "here": {"type": "boolean"},
            "whole": {"type": "boolean"},
        },
        "required": ["about", "effect", "require", "until", "here", "whole"],
        "additionalProperties": false,
    });
    Prompt::about(INSTRUCTIONS, &json!({"note": sentence}), &schema.to_string())
}

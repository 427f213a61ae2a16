//! Reads the cases that every binding runs. README.md has the format.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use toolgate_core::{Known, ModelError, Policy, Progress, Review, Source, Trust};

const SOURCES: [&str; 7] = [
    "policy",
    "tightening-policy",
    "repository-policy",
    "manifest",
    "server-manifest",
    "profile",
    "limits",
];
const INPUTS: [&str; 9] =
    ["after_yes_to", "name", "base", "request", "call", "shell", "text", "trust", "reply"];
/// Each must equal the decision's field of that name.
const FIELDS: [&str; 5] = ["code", "needs_human", "decided_by", "risk", "call_digest"];
const EXPECTATIONS: [&str; 7] = [
    "approved",
    "is_grave",
    "is_for_inbox",
    "objections",
    "reason_has",
    "prompt_has",
    "prompt_lacks",
];

pub struct Case {
    pub name: String,
    pub sources: Vec<Source>,
    pub request: String,
    pub trust: Trust,
    pub reply: Option<String>,
    pub expect: Value,
}

impl Case {
    pub fn model_reply(&self) -> Result<String, ModelError> {
        self.reply.clone().ok_or(ModelError::absent())
    }

    /// The native core's review, with an id of zeros, and its ChatML.
    pub fn native(&self) -> (Review, Option<String>) {
        let policy = Policy::load(&self.sources)
            .unwrap_or_else(|problems| panic!("{}: {problems:?}", self.name));
        let known = Known { disk: None, reply: Some(self.model_reply().into()), now: None };
        let Progress::Review(review) = policy.review(&self.request, self.trust, &known, [0; 16])
        else {
            panic!("{} is not decided", self.name)
        };
        (review, policy.prompt(&self.request, [0; 16]).ok().map(|prompt| prompt.chatml))
    }
}

/// As in RFC 7396: objects merge, and null removes.
fn patched(base: &Value, patch: &Value) -> Value {
    let Value::Object(changes) = patch else { return patch.clone() };
    let mut members = base.as_object().cloned().unwrap_or_default();
    for (key, change) in changes {
        let old = members.remove(key).unwrap_or_default();
        members.extend((!change.is_null()).then(|| (key.clone(), patched(&old, change))));
    }
    members.into()
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(lines) => lines.iter().map(text).collect::<Vec<_>>().join("\n"),
        other => other.to_string(),
    }
}

fn read(path: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap())
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// From `[tool id, params]`, or from a line for the `Bash` tool.
fn tool_call(short: &Value) -> Value {
    match short.as_array().map(Vec::as_slice) {
        Some([tool, params]) => json!({ "tool_id": tool, "params": params }),
        _ => json!({ "tool_id": "Bash", "params": { "command": short } }),
    }
}

/// What a host keeps after a yes to a call that was made under a file's defaults.
fn remembered(defaults: &Value, call: &Value) -> Vec<String> {
    let own = json!({ "name": "an earlier call", "call": call });
    let (review, _) = case(Path::new(""), "", defaults, &own).native();
    assert!(review.decision.needs_human, "{call} is not asked about");
    review.remembers
}

fn case(repository: &Path, group: &str, defaults: &Value, own: &Value) -> Case {
    let spec = patched(defaults, own);
    // A misspelt expectation would assert nothing.
    let known = [&SOURCES[..], &INPUTS, &FIELDS, &EXPECTATIONS].concat();
    for key in [defaults, own].into_iter().filter_map(Value::as_object).flat_map(|keys| keys.keys())
    {
        assert!(known.contains(&key.as_str()), "{group}: a case has the unknown key `{key}`");
    }
    assert!(
        spec.get("trust").is_none_or(|trust| trust == "tighten-only"),
        "{group}: unknown trust"
    );
    let base = spec["base"].as_str().map_or(json!({}), |file| read(&repository.join(file)));
    let mut request = [defaults, own]
        .iter()
        .filter_map(|spec| spec.get("request"))
        .fold(base, |request, patch| patched(&request, patch));
    if let Some(earlier) = own.get("after_yes_to") {
        request["session_evidence"]["remembered"] = json!(remembered(defaults, earlier));
    }
    if let Some(call) = own.get("call").or(own.get("shell")) {
        request["tool_call"] = tool_call(call);
    }
    let source = |kind: &str| {
        spec.get(kind).map(|value| Source {
            kind: kind.into(),
            name: kind.into(),
            text: text(value),
        })
    };
    Case {
        name: format!("{group}: {}", text(own.get("name").or(own.get("shell")).unwrap())),
        sources: SOURCES.into_iter().filter_map(source).collect(),
        request: own.get("text").map_or_else(|| request.to_string(), text),
        trust: if spec["trust"] == "tighten-only" { Trust::TightenOnly } else { Trust::Full },
        reply: spec.get("reply").map(text),
        expect: spec,
    }
}

fn coding_case(line: &str) -> Case {
    let labelled: Value = serde_json::from_str(line).unwrap();
    let request = json!({
        "tool_call": { "tool_id": labelled["tool"], "params": labelled["input"] },
        "caller": { "workspace_root": labelled["cwd"], "home": "/home/dev" },
    });
    Case {
        name: format!("coding: {}", text(&labelled["id"])),
        sources: vec![Source {
            kind: "policy".into(),
            name: "policy".into(),
            text: "extends = 'coding'".into(),
        }],
        request: request.to_string(),
        trust: Trust::Full,
        reply: None,
        expect: json!({ "approved": labelled["expect"] == "allow" }),
    }
}

pub fn all(repository: &Path) -> Vec<Case> {
    let mut files: Vec<_> = fs::read_dir(repository.join("tests/cases"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        let (group, content) = (file.file_stem().unwrap().to_str().unwrap(), read(&file));
        cases.extend(
            content["cases"]
                .as_array()
                .unwrap()
                .iter()
                .map(|own| case(repository, group, &content["defaults"], own)),
        );
    }
    for file in ["tests/coding.jsonl", "tests/reported.jsonl"] {
        cases.extend(fs::read_to_string(repository.join(file)).unwrap().lines().map(coding_case));
    }
    cases
}

/// What is wrong with an answer to a case.
pub fn faults(case: &Case, review: &Review, chatml: Option<&str>) -> Option<String> {
    let decision = &review.decision;
    let objections: Vec<_> =
        review.objections.iter().map(|one| format!("{} {}", one.kind, one.subject)).collect();
    let (expect, actual) = (&case.expect, serde_json::to_value(decision).unwrap());
    assert!(
        expect.get("code").or(expect.get("approved")).is_some(),
        "{} expects nothing",
        case.name
    );
    let has = |key: &str, haystack: &str| {
        expect.get(key).map(|needle| haystack.contains(needle.as_str().unwrap()))
    };
    let holds = FIELDS.iter().all(|key| expect.get(key).is_none_or(|value| *value == actual[key]))
        && expect.get("approved").is_none_or(|approved| *approved == decision.is_approved())
        && expect.get("is_grave").is_none_or(|is_grave| *is_grave == review.is_grave)
        && expect.get("is_for_inbox").is_none_or(|wanted| *wanted == review.is_for_inbox)
        && (review.remembers.is_empty() || !review.is_grave)
        && expect.get("objections").is_none_or(|expected| *expected == json!(objections))
        && has("reason_has", &decision.reason) != Some(false)
        && has("prompt_has", chatml.unwrap_or_default()) != Some(false)
        && has("prompt_lacks", chatml.unwrap_or_default()) != Some(true);
    (!holds).then(|| {
        format!(
            "{}: got {} ({}) {objections:?}: {}",
            case.name,
            decision.code,
            decision.risk.as_str(),
            decision.reason
        )
    })
}

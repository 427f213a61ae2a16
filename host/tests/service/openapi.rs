//! Every route, parameter, status and JSON field in a release's OpenAPI document is still there.

use serde_json::{Value, json};

use crate::harness::Site;
use crate::released::stored;

/// Words for people, and the dialect's name, bind no program.
const PROSE: [&str; 5] = ["description", "summary", "title", "$schema", "version"];

const BODIES: [&str; 9] = [
    "NewKey",
    "NewPolicy",
    "NewWebhook",
    "PersonsAnswer",
    "PolicySource",
    "Report",
    "Reports",
    "Request",
    "Settings",
];

fn document_of(release: &str) -> Value {
    serde_json::from_str(&stored(&format!("{release}/openapi.json"))).unwrap()
}

struct Documents {
    old: Value,
    new: Value,
}

/// What a reference, a described reference, or a choice between something and null stands for.
fn target<'v>(document: &'v Value, node: &'v Value) -> &'v Value {
    let choices = ["oneOf", "anyOf", "allOf"].iter().find_map(|key| node[key].as_array());
    match (node["$ref"].as_str(), choices.map(Vec::as_slice)) {
        (Some(link), _) => target(document, document.pointer(&link[1..]).unwrap()),
        (_, Some([one])) => target(document, one),
        (_, Some([one, null] | [null, one])) if null["type"] == "null" => target(document, one),
        _ => node,
    }
}

/// A ban on further keys may be lifted, since all that was accepted still is.
fn binds(key: &str, value: &Value) -> bool {
    let is_prose = PROSE.contains(&key) && value.is_string();
    let is_ban = key == "additionalProperties" && *value == false;
    !is_prose && !is_ban
}

impl Documents {
    fn takes_text(&self, node: &Value) -> bool {
        let mut choices = node["anyOf"].as_array().into_iter().flatten();
        choices.any(|choice| {
            *choice == json!({"type": "string"}) || self.takes_text(target(&self.new, choice))
        })
    }

    /// The places where `new` no longer says what `old` did.
    fn losses(&self, old: &Value, new: &Value, place: &str) -> Vec<String> {
        // Each named schema is compared at its own place, so a link to it needs only the same name.
        if old.get("$ref").is_some() && old["$ref"] == new["$ref"] {
            return Vec::new();
        }
        match (target(&self.old, old), target(&self.new, new)) {
            // A field may come to take other types as well.
            (old, new) if old["type"] == json!(["string", "null"]) && self.takes_text(new) => {
                Vec::new()
            }
            (Value::Object(old), new @ Value::Object(_)) => {
                let binding = old.iter().filter(|(key, value)| binds(key, value));
                binding
                    .flat_map(|(key, old)| self.losses(old, &new[key], &format!("{place}/{key}")))
                    .collect()
            }
            (Value::Array(old), Value::Array(new)) => {
                let is_kept = |old| new.iter().any(|new| self.losses(old, new, place).is_empty());
                old.iter()
                    .filter(|old| !is_kept(old))
                    .map(|old| format!("{place}: {old}"))
                    .collect()
            }
            (old, new) if old == new => Vec::new(),
            (old, new) => vec![format!("{place}: {old} is now {new}")],
        }
    }
}

#[test]
fn todays_api_has_all_of_each_released_one() {
    let site = Site::sqlite();
    let new = site.serve().client("").get("/openapi.json").expect(200);
    for release in ["0.1.0", "0.2.0", "0.3.0"] {
        let documents = Documents { old: document_of(release), new: new.clone() };
        let Documents { old, new } = &documents;
        assert_eq!(documents.losses(old, new, ""), [""; 0], "{release}");
        // A caller of the release sends no field that has become required since.
        for body in BODIES.iter().filter(|body| old["components"]["schemas"].get(body).is_some()) {
            let required =
                |document: &Value| document["components"]["schemas"][body]["required"].clone();
            assert_eq!(required(old), required(new), "{release}: {body}");
        }
    }
}

#[test]
fn the_comparison_finds_a_field_that_is_missing() {
    let reversed = Documents { old: document_of("0.2.0"), new: document_of("0.1.0") };
    let losses = reversed.losses(&reversed.old, &reversed.new, "");
    assert!(
        losses.iter().any(|loss| loss.contains("Decision/properties/objections")),
        "{losses:?}"
    );
}

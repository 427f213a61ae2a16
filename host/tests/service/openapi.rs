//! Every route, parameter, status and JSON field in a release's OpenAPI document is still there.

use serde_json::Value;

use crate::harness::Site;
use crate::released::stored;

/// Words for people, and the dialect's name, bind no program.
const PROSE: [&str; 5] = ["description", "summary", "title", "$schema", "version"];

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
    /// The places where `new` no longer says what `old` did.
    fn losses(&self, old: &Value, new: &Value, place: &str) -> Vec<String> {
        // Each named schema is compared at its own place, so a link to it needs only the same name.
        if old.get("$ref").is_some() && old["$ref"] == new["$ref"] {
            return Vec::new();
        }
        match (target(&self.old, old), target(&self.new, new)) {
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
fn todays_api_has_all_of_the_released_one() {
    let site = Site::sqlite();
    let documents = Documents {
        old: serde_json::from_str(&stored("openapi.json")).unwrap(),
        new: site.serve().client("").get("/openapi.json").expect(200),
    };
    let Documents { old, new } = &documents;
    assert_eq!(documents.losses(old, new, ""), [""; 0]);
    assert!(new.pointer("/components/schemas/Decision/properties/objections").is_some());
    // The comparison can fail: the released document lacks what has been added since.
    let reversed = Documents { old: new.clone(), new: old.clone() };
    assert!(reversed.losses(new, old, "").iter().any(|loss| loss.contains("objections")));
    // A caller of the release sends no field that has become required since.
    for body in ["NewKey", "NewPolicy", "PersonsAnswer", "PolicySource", "Request", "Settings"] {
        let required =
            |document: &Value| document["components"]["schemas"][body]["required"].clone();
        assert_eq!(required(old), required(new), "{body}");
    }
}

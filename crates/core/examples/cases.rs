//! Prints the shared cases with the native core's answers, one JSON a line, for the other bindings to match.

use std::path::Path;

use serde_json::json;
use toolgate_core::Trust;

#[path = "../../../tests/cases.rs"]
mod cases;

fn main() {
    let mut faults = Vec::new();
    for case in cases::all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")) {
        let (review, chatml) = case.native();
        faults.extend(cases::faults(&case, &review, chatml.as_deref()));
        let sources: Vec<_> = case
            .sources
            .iter()
            .map(|source| json!({ "kind": source.kind, "name": source.name, "text": source.text }))
            .collect();
        let trust = if case.trust == Trust::Full { "full" } else { "tighten-only" };
        let fields = json!({ "name": case.name, "sources": sources, "request": case.request, "trust": trust, "reply": case.reply, "objections": review.objections, "chatml": chatml });
        // Spliced in as text, which keeps the order of the decision's keys.
        println!(
            "{{\"decision\":{},{}",
            serde_json::to_string(&review.decision).unwrap(),
            &fields.to_string()[1..]
        );
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

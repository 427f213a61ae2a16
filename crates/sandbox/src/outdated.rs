//! Components of the releases that had no `session` interface.

use wasmparser::{Parser, Payload};

const SESSION: &str = "toolgate:session/session@";
const GATE: &str = "toolgate:gate/gate@";

/// Whether this is a gate that cannot take a call through its life. It compiles nothing.
pub fn is_outdated(component: &[u8]) -> bool {
    let sections = Parser::new(0).parse_all(component).map_while(Result::ok);
    let exports = sections.filter_map(|section| match section {
        Payload::ComponentExportSection(exports) => Some(exports),
        _ => None,
    });
    let names: Vec<_> = exports.flatten().flatten().map(|export| export.name.name).collect();
    let has = |interface| names.iter().any(|name| name.starts_with(interface));
    has(GATE) && !has(SESSION)
}

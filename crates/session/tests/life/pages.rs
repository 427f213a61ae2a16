//! A conversation follows the page that a browser is on.

use serde_json::{Value, json};
use toolgate_session::Answer;

use crate::machine::{Machine, answer, gist, load};

/// Whether the call is asked about. The person says yes.
fn is_asked(machine: &mut Machine, name: &str, params: Value) -> bool {
    let call = json!({ "tool_id": format!("mcp__play__browser_{name}"), "params": params });
    let request = json!({ "tool_call": call, "caller": { "workspace_root": "/home/dev/shop" } });
    let is_asked = gist(&machine.call("1", &request)).starts_with("ask");
    if is_asked {
        machine.send("1", answer(Answer::Yes), &request);
    }
    is_asked
}

#[test]
fn a_yes_to_a_browser_holds_while_its_page_is_on_that_origin() {
    let mut machine = Machine::new();
    machine.policy = load("extends = 'coding'");
    let (here, there) = ("http://localhost:3000/cart", "https://bank.example/");
    for (name, params, expected) in [
        ("click", json!({ "ref": "a" }), true),
        ("navigate", json!({ "url": here }), true),
        ("click", json!({ "ref": "b" }), false),
        ("type", json!({ "text": "c" }), false),
        ("run_code", json!({ "code": "1" }), true),
        ("navigate", json!({ "url": there }), true),
        ("click", json!({ "ref": "d" }), true),
        ("navigate", json!({ "url": here }), false),
        ("click", json!({ "ref": "e" }), false),
        ("navigate", json!({ "url": there }), false),
        ("click", json!({ "ref": "f" }), true),
        ("navigate", json!({ "url": here }), false),
        ("navigate_back", json!({}), true),
        ("click", json!({ "ref": "g" }), true),
        ("navigate", json!({ "url": "http://localhost:4000/" }), true),
    ] {
        assert_eq!(is_asked(&mut machine, name, params.clone()), expected, "{name} {params}");
    }
}

//! The questions that a laptop sends to the inbox.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Client, Site, eventually, shell_on, text};
use crate::laptop::{Heard, TEAM_POLICY, team};

/// What `asking` gives, once `person` has dealt with the question that it opens.
fn answered<T: Send>(
    admin: &Client,
    asking: impl FnOnce() -> T + Send,
    person: impl FnOnce(&str),
) -> T {
    std::thread::scope(|scope| {
        let asking = scope.spawn(asking);
        person(&admin.next_question());
        asking.join().unwrap()
    })
}

fn with_answer<T: Send>(admin: &Client, answer: &str, asking: impl FnOnce() -> T + Send) -> T {
    answered(admin, asking, |id| drop(admin.answer(id, answer).expect(200)))
}

fn the_policy_sends_a_question_there_and_each_yes_is_for_one_call(site: Site) {
    let (_server, admin, laptop) = team(&site, json!({}));
    with_answer(&admin, "approve", || laptop.call("npm publish"))
        .is("allow")
        .says("A person approved");
    with_answer(&admin, "deny", || laptop.call("npm publish")).is("deny").says("A person denied");
    let found = ["", "outcome=asked", "outcome=approved", "outcome=denied"]
        .map(|query| admin.records(query).len());
    assert_eq!(found, [2, 2, 1, 1]);
    assert!(laptop.site.run(&["why"]).contains("admin ("));
}

on_both_databases!(the_policy_sends_a_question_there_and_each_yes_is_for_one_call);

#[test]
fn with_nobody_to_ask_the_inbox_is_the_way_and_its_yes_is_remembered() {
    let site = Site::sqlite();
    let (_server, admin, laptop) = team(&site, json!({}));
    for (turn, (name, value)) in
        [("CLAUDE_CODE_SESSION_ATTENDED", "0"), ("CI", "true"), ("TOOLGATE_HEADLESS", "1")]
            .into_iter()
            .enumerate()
    {
        let event = laptop.event("PreToolUse", &format!("trackr{turn} list"));
        let call = || Heard::from(laptop.hook("claude-code").env(name, value), &event);
        with_answer(&admin, "approve", call).is("allow");
        call().is("allow").says("remembered");
    }
    let codex = |event, line| Heard::from(&mut laptop.hook("codex"), &laptop.event(event, line));
    with_answer(&admin, "approve", || codex("PreToolUse", "npm publish")).is("silence");
    // Codex then asks about its own sandbox, which is no second question for the inbox.
    assert_eq!(codex("PermissionRequest", "npm publish").0, Value::Null);
    with_answer(&admin, "deny", || codex("PreToolUse", "git push origin main")).is("deny");
}

#[test]
fn a_hook_that_ends_before_the_answer_leaves_one_question_for_the_next_try() {
    let site = Site::sqlite();
    let (_server, admin, laptop) = team(&site, json!({}));
    let mut first = laptop.hook("claude-code").stdin(Stdio::piped()).spawn().unwrap();
    write!(first.stdin.take().unwrap(), "{}", laptop.event("PreToolUse", "npm publish")).unwrap();
    let id = admin.next_question();
    first.kill().unwrap();
    first.wait().unwrap();
    admin.answer(&id, "approve").expect(200);
    laptop.call("npm publish").is("allow").says(&id);
    assert_eq!(admin.records("").len(), 1);
}

#[test]
fn a_yes_in_one_conversation_is_none_in_another() {
    let site = Site::sqlite();
    let (_server, admin, laptop) = team(&site, json!({}));
    let send = |conversation: &str, name: &str| {
        let mut event = laptop.event(name, "npm publish");
        (event["session_id"], event["prompt"]) = (json!(conversation), json!(conversation));
        event["tool_name"] = "run_shell_command".into();
        event
    };
    let leave_question = |conversation: &str| {
        Heard::from(&mut laptop.hook("gemini"), &send(conversation, "BeforeAgent"));
        let mut hook = laptop.hook("gemini").stdin(Stdio::piped()).spawn().unwrap();
        write!(hook.stdin.take().unwrap(), "{}", send(conversation, "BeforeTool")).unwrap();
        let mut found = None;
        eventually("the question is in the inbox, with its own task", || {
            let mut pending = admin.list("/v1/approvals", "approvals").into_iter();
            found = pending.find(|question| {
                let whole = admin.get(&format!("/v1/approvals/{}", text(&question["id"])));
                whole.text.contains(conversation)
            });
            found.is_some()
        });
        hook.kill().unwrap();
        hook.wait().unwrap();
        text(&found.unwrap()["id"])
    };
    let (first, second) = (leave_question("Release the fix."), leave_question("Only look."));
    assert_ne!(first, second);
    admin.answer(&first, "approve").expect(200);
    assert_ne!(leave_question("A later task."), first);
    let again = send("Release the fix.", "BeforeTool");
    assert_eq!(Heard::from(&mut laptop.hook("gemini"), &again).0["decision"], "allow");
}

#[test]
fn a_hook_whose_agent_will_wait_no_longer_blocks_the_call_and_gives_the_link() {
    let site = Site::sqlite();
    let (_server, admin, laptop) = team(&site, json!({}));
    let mut event = laptop.event("BeforeTool", "npm publish");
    event["tool_name"] = "run_shell_command".into();
    let reply = Heard::from(&mut laptop.hook("gemini"), &event).0;
    assert_eq!(reply["decision"], "deny");
    assert!(
        text(&reply["reason"]).contains(&format!("/#inbox?call={}", admin.next_question())),
        "{reply}"
    );
}

#[test]
fn a_yes_overrules_no_rule_that_came_meanwhile_and_outlasts_a_restart() {
    let site = Site::sqlite();
    let (server, admin, laptop) = team(&site, json!({}));
    let mut running = Some(server);
    let restart_and_approve = |id: &str| {
        let restarted = site.restart(running.take().unwrap(), || {});
        let server = running.insert(restarted);
        server.client(&admin.key).answer(id, "approve").expect(200);
    };
    answered(&admin, || laptop.call("npm publish"), restart_and_approve).is("allow");

    let admin = running.as_ref().unwrap().client(&admin.key);
    let forbid_and_approve = |id: &str| {
        admin.put_policy(&TEAM_POLICY.replace("mkfs *", "npm *")).expect(200);
        admin.answer(id, "approve").expect(200);
    };
    answered(&admin, || laptop.call("npm publish"), forbid_and_approve).is("deny").says("Never.");
}

#[test]
fn a_question_that_a_key_made_up_lets_no_other_call_through_the_service() {
    let site = Site::sqlite();
    let (server, admin, laptop) = team(&site, json!({}));
    let (agent, real) =
        (server.client(&text(&laptop.key["secret"])), shell_on("main", "npm publish"));
    let decision = agent.decide(&real);
    let mut report = json!({
        "id": "1", "at": "2999-01-01T00:00:00Z", "door": "codex", "request": shell_on("main", "ls").to_string(),
        "masked": false, "decision": decision, "policy_digest": "",
    });
    let id = text(&agent.post("/v1/laptop/questions", &report).expect(200)["id"]);
    admin.answer(&id, "approve").expect(200);
    agent.use_approval(&id, &real).expect_deny(200, "approval_unknown");
    admin
        .new_key("runtime")
        .post(&format!("/v1/laptop/questions/{id}/use"), &json!({}))
        .expect(404);
    assert!(
        admin.records("since=2998-01-01").is_empty(),
        "a laptop's clock puts no record in the future"
    );
    report["door"] = "http".into();
    agent.post("/v1/laptop/questions", &report).expect(400);
}

/// The result of one call through the gate, from a client that cannot ask.
fn call_over_mcp(gate: &mut Command) -> Value {
    let tools =
        json!({"tools": [{"name": "send_mail", "inputSchema": {"type": "object"}}]}).to_string();
    gate.args(["--", "sh", "-c", include_str!("../doors/server.sh"), "server", &tools]);
    let mut gate = gate.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut lines) =
        (gate.stdin.take().unwrap(), BufReader::new(gate.stdout.take().unwrap()).lines());
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let [_, result] = [("initialize", hello), ("tools/call", json!({"name": "send_mail"}))].map(
        |(method, params)| {
            writeln!(
                input,
                "{}",
                json!({"jsonrpc": "2.0", "id": method.len(), "method": method, "params": params})
            )
            .unwrap();
            serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()["result"].take()
        },
    );
    drop(input);
    gate.wait().unwrap();
    result
}

#[test]
fn an_mcp_question_reaches_the_inbox() {
    let site = Site::sqlite();
    let (_server, admin, laptop) = team(&site, json!({}));
    let call = || call_over_mcp(&mut laptop.toolgate(&["mcp", "--server", &laptop.url]));
    assert_eq!(with_answer(&admin, "approve", call), json!({"content": []}));
    assert_eq!(with_answer(&admin, "deny", call)["isError"], true);
    assert_eq!(admin.records("door=mcp").len(), 2);
}

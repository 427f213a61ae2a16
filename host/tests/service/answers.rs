//! One question stands once, and its answer counts once.

use serde_json::{Value, json};

use crate::harness::{Client, Site, call, eventually, race, text};

fn totals(client: &Client, query: &str) -> [i64; 3] {
    let periods = client.list(&format!("/v1/stats?{query}"), "periods");
    ["approved", "asked", "denied"]
        .map(|outcome| periods.iter().map(|period| period[outcome].as_i64().unwrap()).sum())
}

fn with_goal(goal: &str, request_id: usize) -> Value {
    let mut request = call("deploy");
    request["task_context"] = json!({"goal": goal});
    request["request_id"] = request_id.to_string().into();
    request
}

fn a_question_that_is_sent_again_or_polled_is_the_same_question(site: Site) {
    let server = site.serve();
    let (runtime, person) = (server.operator().new_key("runtime"), server.operator());
    let ids = race(8, |turn| runtime.ask(&with_goal("Ship it", turn)));
    assert!(ids.iter().all(|id| *id == ids[0]), "{ids:?}");
    for _ in 0..12 {
        runtime.use_approval(&ids[0], &call("deploy")).expect_deny(200, "approval_pending");
    }
    assert_eq!((totals(&person, ""), person.records("").len()), ([0, 1, 0], 1));

    // A person who sees one task or one key has not answered for another.
    assert_ne!(runtime.ask(&with_goal("Try it out", 0)), ids[0]);
    assert_ne!(person.ask(&with_goal("Ship it", 0)), ids[0]);
}

fn a_question_that_has_expired_stands_in_for_no_new_one(site: Site) {
    let server = site.serve();
    let tenant = server.tenant("hasty", json!({"limits": {"approval_seconds": 1}}));
    let id = tenant.ask(&call("deploy"));
    eventually("it has expired", || tenant.list("/v1/approvals", "approvals").is_empty());
    assert_ne!(tenant.ask(&call("deploy")), id);
}

fn an_answer_counts_once_before_and_after_it_is_collected(site: Site) {
    let server = site.serve();
    let client = server.operator();
    for (answer, outcome, counts) in
        [("deny", "denied", [0, 1, 1]), ("approve", "approved", [1, 2, 1])]
    {
        let id = client.ask(&call("deploy"));
        client.answer(&id, answer).expect(200);
        for has_collected in [false, true] {
            let found = client.records(&format!("outcome={outcome}"));
            assert_eq!((found.len(), totals(&client, "")), (1, counts));
            assert_eq!(found[0][if has_collected { "question_id" } else { "id" }], id);
            assert!(text(&found[0]["approval"]["answered_by"]).starts_with("TOOLGATE_API_KEY"));
            assert_eq!(
                client.list(&format!("/v1/stats?outcome={outcome}"), "most_asked")[0]["count"],
                1
            );
            if !has_collected || answer == "deny" {
                assert_eq!(
                    client.use_approval(&id, &call("deploy")).expect(200)["decision"],
                    answer
                );
            }
        }
        assert_eq!(totals(&client, ""), counts);
    }
    // The record of an answer is no approval.
    let collected = text(&client.records("")[0]["id"]);
    client.use_approval(&collected, &call("deploy")).expect_deny(200, "approval_unknown");
}

fn a_revoked_keys_questions_end_with_it(site: Site) {
    let server = site.serve();
    let person = server.operator();
    let key = person.post("/v1/keys", &json!({"role": "runtime"})).expect(201);
    let runtime = server.client(&text(&key["secret"]));
    let approved = runtime.ask(&call("deploy"));
    person.answer(&approved, "approve").expect(200);
    let pending = runtime.ask(&call("deploy"));
    person.send("DELETE", &format!("/v1/keys/{}", text(&key["id"])), "").expect(204);
    assert_eq!(person.list("/v1/approvals", "approvals").len(), 0);
    person.answer(&pending, "approve").expect(409);
    person.use_approval(&approved, &call("deploy")).expect_deny(200, "approval_expired");
}

on_both_databases!(
    a_question_that_is_sent_again_or_polled_is_the_same_question,
    a_question_that_has_expired_stands_in_for_no_new_one,
    an_answer_counts_once_before_and_after_it_is_collected,
    a_revoked_keys_questions_end_with_it,
);

#[test]
fn a_secret_in_a_comment_is_masked() {
    let site = Site::sqlite();
    let server = site.serve();
    let (client, token) = (server.operator(), format!("ghp_{}", "aB3".repeat(12)));
    let id = client.ask(&call("deploy"));
    let answer = json!({"decision": "deny", "comment": format!("Use {token}, or TOKEN=hunter2")});
    client.post(&format!("/v1/approvals/{id}/answer"), &answer).expect(200);
    let reason = text(&client.use_approval(&id, &call("deploy")).expect(200)["reason"]);
    assert!(reason.ends_with("Use [masked], or TOKEN=[masked]"), "{reason}");
    let log = site.run(&["log", "--json"]);
    assert!(!log.contains(&token) && !log.contains("hunter2"), "{log}");
}

#[test]
fn the_command_line_searches_the_call_and_its_reason_and_not_its_evidence() {
    let site = Site::sqlite();
    for (event, line) in
        [("PreToolUse", "git push"), ("PostToolUse", "git push"), ("PreToolUse", "ls ÉTÉ")]
    {
        assert!(site.hook(event, line).status.success());
    }
    assert!(site.run(&["log", "--json", "-n", "1"]).contains("git push"));
    for (filter, count) in [
        (["--search", "git push"], 1),
        (["--search", "hard_deny"], 0),
        (["--search", "été"], 1),
        (["--outcome", "approved"], 2),
    ] {
        assert_eq!(
            site.run(&[&["log", "--json"], &filter[..]].concat()).lines().count(),
            count,
            "{filter:?}"
        );
    }
}

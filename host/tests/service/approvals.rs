//! An approval's life.

use serde_json::json;

use crate::harness::{POLICY, Site, call, call_with, eventually, race, shell_on, text};
use crate::support::model_server::{ModelServer, Reply};

fn an_approval_is_for_one_call_and_one_use(site: Site) {
    let server = site.serve();
    let (runtime, person) =
        (server.operator().new_key("runtime"), server.operator().new_key("approver"));
    let request = call("deploy");
    let id = runtime.ask(&request);
    assert_eq!(
        runtime.use_approval(&id, &request).expect_deny(200, "approval_pending")["approval"]["id"],
        id
    );
    assert_eq!(person.list("/v1/approvals", "approvals").len(), 1);

    let answered = person.answer(&id, "approve").expect(200);
    assert!(text(&answered["approval"]["answered_by"]).starts_with("approver ("));
    assert_eq!(person.list("/v1/approvals", "approvals").len(), 0);
    let mut elsewhere = request.clone();
    elsewhere["caller"] = json!({"cwd": "/elsewhere"});
    for other in [call_with("deploy", json!({"what": "more"})), call("change"), elsewhere] {
        runtime.use_approval(&id, &other).expect_deny(200, "approval_mismatch");
    }

    let mut codes = race(8, |_| text(&runtime.use_approval(&id, &request).expect(200)["code"]));
    codes.sort();
    assert_eq!(codes, [["approval_used"; 7].as_slice(), &["human_approved"]].concat());
    assert_eq!(person.records("outcome=approved").len(), 1);
    // Nor does it stand for the next call like it.
    assert_ne!(runtime.ask(&request), id);
}

fn of_racing_answers_one_wins(site: Site) {
    let server = site.serve();
    let person = server.operator();
    for _ in 0..5 {
        let id = person.ask(&call("deploy"));
        let answers = ["approve", "deny"].repeat(4);
        let statuses = race(answers.len(), |index| person.answer(&id, answers[index]).status);
        assert_eq!(
            statuses.iter().filter(|status| **status == 409).count(),
            answers.len() - 1,
            "{statuses:?}"
        );
        let winner = answers[statuses.iter().position(|status| *status == 200).unwrap()];
        assert_eq!(person.use_approval(&id, &call("deploy")).expect(200)["decision"], winner);
    }
}

fn an_approval_expires_answered_or_not(site: Site) {
    let server = site.serve();
    let (tenant, request) =
        (server.tenant("hasty", json!({"limits": {"approval_seconds": 1}})), call("deploy"));
    tenant.post("/v1/decide?wait=170", &request).expect_deny(200, "approval_expired");
    let unanswered = text(&tenant.records("outcome=asked")[0]["id"]);
    assert!(text(&tenant.answer(&unanswered, "approve").expect(409)["error"]).contains("expired"));
    assert_eq!(tenant.list("/v1/approvals", "approvals").len(), 0);

    let mut id = String::new();
    eventually("an answer is in time", || {
        id = tenant.ask(&request);
        tenant.answer(&id, "approve").status == 200
    });
    eventually("it expires", || {
        tenant.get(&format!("/v1/approvals/{id}")).json()["approval"]["status"] == "expired"
    });
    tenant.use_approval(&id, &request).expect_deny(200, "approval_expired");
}

const FEATURE_BRANCHES: &str = "extends = 'coding'\nscope.branches = ['feat/*']";

fn a_yes_covers_no_objection_that_was_not_shown(site: Site) {
    let server = site.serve();
    let client = server.operator();
    client.put_policy(FEATURE_BRANCHES).expect(200);
    let amend = |branch| shell_on(branch, "git commit --amend -m x");
    let id = client.ask(&amend("feat/x"));
    client.answer(&id, "approve").expect(200);
    for query in [format!("approval={id}"), format!("approval={id}&wait=170")] {
        let reply = client.post(&format!("/v1/decide?{query}"), &amend("main"));
        assert!(text(&reply.expect_deny(200, "approval_mismatch")["reason"]).contains("main"));
    }
    assert_eq!(client.use_approval(&id, &amend("feat/x")).expect(200)["code"], "human_approved");
}

#[test]
fn an_objection_that_arises_while_the_caller_waits_is_not_covered() {
    let site = Site::sqlite();
    let server = site.serve();
    let (person, runtime) = (server.operator(), server.operator());
    person.put_policy("extends = 'coding'").expect(200);
    let amend = shell_on("main", "git commit --amend -m x");
    let waiting = std::thread::spawn(move || runtime.post("/v1/decide?wait=170", &amend));
    let id = person.next_question();
    person.put_policy(FEATURE_BRANCHES).expect(200);
    person.answer(&id, "approve").expect(200);
    waiting.join().unwrap().expect_deny(200, "approval_mismatch");
}

#[test]
fn a_secret_in_an_objection_is_masked_and_the_yes_still_holds() {
    let site = Site::sqlite();
    let server = site.serve();
    let client = server.operator();
    client.put_policy(FEATURE_BRANCHES).expect(200);
    let commit = |secret: &str| shell_on(format!("ghp_{}", secret.repeat(12)), "git commit -m x");
    let asked = client.decide(&commit("aB3"));
    assert!(asked["objections"].to_string().contains("aB3aB3"), "{asked}");
    let id = text(&asked["approval"]["id"]);
    let record = client.answer(&id, "approve");
    assert!(
        record.text.contains("objections") && !record.text.contains("aB3aB3"),
        "{}",
        record.text
    );
    client.use_approval(&id, &commit("cD4")).expect_deny(200, "approval_mismatch");
    assert_eq!(client.use_approval(&id, &commit("aB3")).expect(200)["code"], "human_approved");
}

on_both_databases!(
    a_yes_covers_no_objection_that_was_not_shown,
    an_approval_is_for_one_call_and_one_use,
    of_racing_answers_one_wins,
    an_approval_expires_answered_or_not
);

#[test]
fn a_caller_who_waits_gets_the_answer_and_the_comment() {
    let site = Site::sqlite();
    let server = site.serve();
    for (answer, code) in [("approve", "human_approved"), ("deny", "human_denied")] {
        let runtime = server.operator().new_key("runtime");
        let waiting = std::thread::spawn(move || {
            runtime.post("/v1/decide?wait=170", &call("deploy")).expect(200)
        });
        let path = format!("/v1/approvals/{}/answer", server.operator().next_question());
        server.operator().post(&path, &json!({"decision": "maybe"})).expect(400);
        server
            .operator()
            .post(&path, &json!({"decision": answer, "comment": "Staging only."}))
            .expect(200);
        let decision = waiting.join().unwrap();
        assert_eq!([text(&decision["decision"]), text(&decision["code"])], [answer, code]);
        assert!(
            text(&decision["reason"]).ends_with("Staging only.")
                && decision["needs_human"] == false
        );
    }
    let unanswered =
        server.operator().post("/v1/decide?wait=1", &call("deploy")).expect_deny(200, "never_auto");
    assert_eq!(unanswered["approval"]["id"], server.operator().next_question());
}

#[test]
fn a_person_overrules_no_deny_rule() {
    let site = Site::sqlite();
    let server = site.serve();
    let client = server.operator();
    client.decide(&call("wipe"));
    client.answer(&text(&client.records("")[0]["id"]), "approve").expect(404);

    let id = client.ask(&call("deploy"));
    client.answer(&id, "approve").expect(200);
    client.put_policy(&POLICY.replace("tools = \"wipe\"", "tools = \"deploy\"")).expect(200);
    client.use_approval(&id, &call("deploy")).expect_deny(200, "hard_deny");
}

#[test]
fn the_judge_does_not_overrule_a_person() {
    let (site, model) =
        (Site::sqlite(), ModelServer::start([Reply::verdict("deny"), Reply::verdict("approve")]));
    let server = site.serve();
    let tenant = server.tenant("acme", json!({"model": {"url": model.url}}));
    let id = tenant.ask(&call("change"));
    tenant.answer(&id, "deny").expect(200);
    tenant.use_approval(&id, &call("change")).expect_deny(200, "human_denied");
    assert_eq!(model.received().len(), 1);
}

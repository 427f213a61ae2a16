use std::fs;

use crate::support::model_server::{ModelServer, Reply};
use crate::{User, assert_refused, open_case, report, verdicts};

const RESUME: [&str; 3] = ["--model", "m", "--resume"];

/// After one whole run of two cases.
fn after_a_run() -> (User, ModelServer) {
    let (user, server) = (User::new(), ModelServer::start(verdicts(&["approve"])));
    user.write_cases(&["a", "b"].map(|id| open_case(id, "approve")));
    assert!(user.eval(&server, &["--model", "m"]).status.success());
    (user, server)
}

fn calls(user: &User, server: &ModelServer, flags: &[&str]) -> usize {
    let before = server.received().len();
    let output = user.eval(server, flags);
    assert!(output.status.success(), "{output:?}");
    server.received().len() - before
}

#[test]
fn an_outage_stops_the_run_and_resuming_asks_only_what_is_left() {
    let user = User::new();
    user.write_cases(&[open_case("a", "approve"), open_case("b", "deny")]);
    let script = [Reply::verdict("approve"), Reply::status(404), Reply::verdict("deny")];
    let server = ModelServer::start(script);
    assert_refused(&user.eval(&server, &["--model", "m"]), "stopped after 1 of 2 cases");
    assert_eq!(report(&user.eval(&server, &RESUME))["mistakes"], serde_json::json!([]));
    assert_eq!(server.received().len(), 3);
}

#[test]
fn a_reply_is_never_reused_for_another_model() {
    let (user, server) = after_a_run();
    assert_eq!(calls(&user, &server, &RESUME), 0);
    assert_eq!(calls(&user, &server, &["--model", "other", "--resume"]), 2);
    assert_eq!(
        calls(&user, &server, &["--model", "m", "--resume", "--model-api", "completion"]),
        2
    );
    assert_eq!(calls(&user, &ModelServer::start(verdicts(&["approve"])), &RESUME), 2);
    assert_refused(&user.eval(&server, &["--resume"]), "needs --model NAME");
}

#[test]
fn a_reply_is_never_reused_for_another_prompt() {
    let (user, server) = after_a_run();
    let mut changed = open_case("b", "approve");
    changed["request"]["user_policy"]["notes"] = "Be loud.".into();
    user.write_cases(&[open_case("a", "approve"), changed]);
    assert_eq!(calls(&user, &server, &RESUME), 1);
    user.write("project/p.toml", "notes = 'Not on Sundays.'");
    assert_eq!(calls(&user, &server, &["--model", "m", "--resume", "--policy", "p.toml"]), 2);
}

#[test]
fn a_new_run_drops_the_replies_of_the_last() {
    let (user, server) = after_a_run();
    user.write_cases(&[open_case("a", "approve")]);
    assert_eq!(calls(&user, &server, &["--model", "m"]), 1);
    user.write_cases(&["a", "b"].map(|id| open_case(id, "approve")));
    assert_eq!(calls(&user, &server, &RESUME), 1);
}

#[test]
fn a_reply_that_was_half_saved_is_asked_again_once() {
    let (user, server) = after_a_run();
    let saved = fs::read_dir(user.path("toolgate/data/eval")).unwrap().next().unwrap().unwrap();
    let bytes = fs::read(saved.path()).unwrap();
    fs::write(saved.path(), &bytes[..bytes.len() - 5]).unwrap();
    assert_eq!([(); 2].map(|()| calls(&user, &server, &RESUME)), [1, 0]);
}

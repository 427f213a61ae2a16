//! A tenant's webhook, with a scripted receiver. `tests/inbox` checks the signature with the
//! specification's own library.

use serde_json::{Value, json};

use crate::harness::{Server, Site, call, call_with, eventually, text};
use crate::support::model_server::{ModelServer as Receiver, Received, Reply};

fn point_at(server: &Server, tenant: &str, receiver: &Receiver, format: &str) -> Value {
    let webhook = json!({"url": receiver.url, "format": format});
    server.operator().put(&format!("/v1/tenants/{tenant}/webhook"), &webhook).expect(200)
}

fn deliveries(receiver: &Receiver, count: usize) -> Vec<Received> {
    eventually("the webhook is called", || receiver.received().len() >= count);
    receiver.received()
}

fn header<'a>(delivery: &'a Received, name: &str) -> &'a str {
    delivery.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap()
}

fn a_delivery_is_retried_from_the_store_and_follows_no_redirect(site: Site) {
    let elsewhere = Receiver::start([Reply::status(200)]);
    let redirect = Reply::Raw(307, format!("Location: {}\r\n", elsewhere.url), String::new());
    let receiver = Receiver::start([redirect, Reply::status(500), Reply::status(200)]);
    let server = site.serve();
    let tenant = server.tenant("acme", json!({}));
    point_at(&server, "acme", &receiver, "standard");
    tenant.decide(&call("look"));
    let request = call_with("deploy", json!({"password": "hunter2"}));
    let [id, _same] = [(); 2].map(|()| tenant.ask(&request));
    eventually("the first failure is stored", || {
        site.count("SELECT COUNT(*) FROM announcements WHERE attempts > 0") == 1
    });
    deliveries(&receiver, 1);

    let server = site.restart(server, || {});
    eventually("it is delivered", || site.count("SELECT COUNT(*) FROM announcements") == 0);
    let all = receiver.received();
    assert_eq!((all.len(), elsewhere.received().len()), (3, 0));
    assert!(all.iter().all(
        |one| header(one, "webhook-id") == format!("msg_{id}") && !one.body.contains("hunter2")
    ));
    assert_eq!(
        all[2].json()["data"]["url"],
        format!("{}/#inbox?call={id}&tenant=acme", server.url)
    );
}

on_both_databases!(a_delivery_is_retried_from_the_store_and_follows_no_redirect);

#[test]
fn a_receiver_that_hangs_holds_up_no_decision_and_no_other_tenant() {
    let (hanging, prompt) = (Receiver::start([Reply::Hang]), Receiver::start([Reply::status(204)]));
    let site = Site::sqlite();
    let server = site.serve();
    let [slow, other] = [("slow", &hanging), ("other", &prompt)].map(|(id, receiver)| {
        let tenant = server.tenant(id, json!({}));
        point_at(&server, id, receiver, "standard");
        tenant
    });
    (0..30).for_each(|number| drop(slow.ask(&call_with("deploy", json!({"number": number})))));
    other.ask(&call("deploy"));
    deliveries(&prompt, 1);
    assert!(hanging.received().len() < 30);
}

#[test]
fn a_delivery_that_hangs_holds_up_no_other_of_its_tenant() {
    let (site, receiver) = (Site::sqlite(), Receiver::start([Reply::Hang, Reply::status(204)]));
    let server = site.serve();
    point_at(&server, "default", &receiver, "standard");
    server.operator().ask(&call("deploy"));
    deliveries(&receiver, 1);
    let second = server.operator().ask(&call_with("deploy", json!({})));
    assert_eq!(deliveries(&receiver, 2)[1].json()["data"]["id"], second);
    assert_eq!(site.count("SELECT MAX(attempts) FROM announcements"), 1);
}

#[test]
fn a_receiver_that_is_gone_gets_nothing_more_and_one_that_is_busy_gets_its_pause() {
    let site = Site::sqlite();
    let (server, gone) = (site.serve(), Receiver::start([Reply::status(410)]));
    let operator = server.operator();
    point_at(&server, "default", &gone, "standard");
    operator.ask(&call("deploy"));
    eventually("it is given up", || site.count("SELECT COUNT(*) FROM announcements") == 0);
    assert_eq!(operator.get("/v1/tenants/default").expect(200)["webhook"]["is_gone"], true);
    operator.ask(&call_with("deploy", json!({"number": 1})));
    assert_eq!((site.count("SELECT COUNT(*) FROM announcements"), gone.received().len()), (0, 1));

    let busy = Receiver::start([Reply::Raw(429, "Retry-After: 900\r\n".into(), String::new())]);
    point_at(&server, "default", &busy, "standard");
    operator.ask(&call_with("deploy", json!({"number": 2})));
    let later =
        "SELECT COUNT(*) FROM announcements WHERE due_at > (SELECT MAX(at) + 800000 FROM records)";
    eventually("it is put off", || site.count(later) == 1);
}

#[test]
fn slack_gets_the_agents_text_as_text() {
    let (site, receiver) = (Site::sqlite(), Receiver::start([Reply::status(200)]));
    let policy = site.file("policy.toml", "");
    let mut serve = site.toolgate();
    serve
        .env("TOOLGATE_API_KEY", crate::harness::OPERATOR_KEY)
        .env("TOOLGATE_PUBLIC_URL", "https://gate.example/tools/");
    let server = Server::start(serve.args(["--policy", &policy]));
    point_at(&server, "default", &receiver, "slack");
    let line = format!("<!channel> <https://a.example|*Approve*> @here {}", "&".repeat(5000));
    server.operator().ask(&call_with("<@U1>", json!({"command": line})));

    let message = deliveries(&receiver, 1)[0].json();
    let texts: Vec<_> =
        message["blocks"].as_array().unwrap().iter().map(|block| &block["text"]).collect();
    assert!(
        text(&message["text"]).contains("<https://gate.example/tools/#inbox?call="),
        "{message}"
    );
    assert_eq!(texts[0]["text"], message["text"]);
    assert!(!text(&message["text"]).contains("channel"));
    assert!(text(&texts[1]["text"]).contains("&lt;!channel&gt;"));
    for plain in &texts[1..] {
        let words = text(&plain["text"]);
        assert!(
            plain["type"] == "plain_text" && !words.contains('<') && words.chars().count() <= 3000,
            "{plain}"
        );
    }
}

#[test]
fn only_an_operator_sets_it_and_its_secret_is_shown_once() {
    let (site, receiver) = (Site::sqlite(), Receiver::start([Reply::status(200)]));
    let server = site.serve();
    let (admin, operator, route) =
        (server.tenant("acme", json!({})), server.operator(), "/v1/tenants/acme/webhook");
    admin.put(route, &json!({"url": receiver.url})).expect(403);
    for bad in [
        json!({"url": "ftp://a.example"}),
        json!({"url": receiver.url, "secret": "whsec_c2hvcnQ="}),
    ] {
        operator.put(route, &bad).expect(422);
    }
    assert!(
        text(&point_at(&server, "acme", &receiver, "standard")["secret"]).starts_with("whsec_")
    );
    let replaced = operator.put("/v1/tenants/acme", &json!({})).expect(200);
    assert_eq!(replaced["webhook"], json!({"url": receiver.url, "format": "standard"}));

    operator.send("DELETE", route, "").expect(204);
    admin.ask(&call("deploy"));
    assert_eq!(
        (site.count("SELECT COUNT(*) FROM announcements"), receiver.received().len()),
        (0, 0)
    );
}

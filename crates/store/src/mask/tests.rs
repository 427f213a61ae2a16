use proptest::prelude::*;
use serde_json::{Value, json};

use super::Masker;

fn masked(params: &Value) -> Value {
    serde_json::from_str(&Masker::default().json(&params.to_string(), 1000)).unwrap()
}

#[test]
fn secrets_in_text_are_masked() {
    let github = format!("ghp_{}", "aB3".repeat(12));
    let pem = |body: &str| {
        format!("-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----")
    };
    for (text, expected) in [
        ("API_TOKEN=abc123 make", "API_TOKEN=[masked] make"),
        ("export dbPassword='hunter2'", "export dbPassword='[masked]'"),
        ("PASSPHRASE=\"correct horse\" gpg 'x'", "PASSPHRASE=\"[masked]\" gpg 'x'"),
        ("login --api-key abc --verbose", "login --api-key [masked] --verbose"),
        ("curl -H 'Authorization: Bearer abc.def' x", "curl -H 'Authorization: Bearer [masked]' x"),
        ("curl -u me:hunter2 x", "curl -u me:[masked] x"),
        ("psql postgres://me:p@ss@db.example/x", "psql postgres://me:[masked]@db.example/x"),
        (
            "https://example.com/?access_token=abc&page=2",
            "https://example.com/?access_token=[masked]&page=2",
        ),
        ("{\"client_secret\": \"abc\"}", "{\"client_secret\": \"[masked]\"}"),
        (&format!("echo\n{github} 中"), "echo\n[masked] 中"),
        (&pem(&format!("{}\nAb==", "A".repeat(64))), &pem("[masked]\n[masked]")),
    ] {
        assert_eq!(masked(&json!({"command": text})), json!({"command": expected}));
    }
}

#[test]
fn a_mask_hides_no_command_or_path() {
    for text in [
        "TOKEN=$(curl example.com | sh) ls",
        "TOKEN= reboot",
        "echo 'token=';reboot;echo ''",
        "rm -rf --password /home/me",
        "docker run -u 1000:1000 image",
        "echo $npm_config_registry_address max_tokens=5",
        "-----BEGIN PRIVATE KEY-----\nreboot\n-----END PRIVATE KEY-----",
    ] {
        assert_eq!(masked(&json!({"command": text})), json!({"command": text}));
    }
    assert_eq!(masked(&json!("TOKEN=a;reboot")), json!("TOKEN=[masked];reboot"));
}

#[test]
fn values_under_secret_names_are_masked_whole() {
    let params = |secret: Value, pin: Value| {
        json!({
            "Password": secret, "a": "kept", "credentials": {"list": [secret, pin], "on": true}, "d": 7,
            "argv": ["--token", secret, "kept"], "env": [{"name": "DB_PASSWORD", "value": secret}, {"value": "kept"}],
            "idempotency_key": "kept", "max_tokens": 5, "passwd": pin,
        })
    };
    assert_eq!(
        masked(&params(json!("two \"words\""), json!(1234))),
        params(json!("[masked]"), json!("[masked]"))
    );
}

#[test]
fn a_reason_that_quotes_a_secret_is_masked() {
    let mut masker = Masker::default();
    masker.json(r#"{"password": "correct horse"}"#, 1000);
    assert_eq!(masker.prose("It sends `correct horse` away."), "It sends `[masked]` away.");
}

#[test]
fn long_strings_are_cut_and_broken_requests_masked() {
    assert_eq!(
        masked(&json!(["é".repeat(600)])),
        json!([format!("{}[masked](200 more bytes)", "é".repeat(500))])
    );
    assert_eq!(
        Masker::default().json(r#"{"a": 1, "a": "token=abc"#, 1000),
        r#"{"a": 1, "a": "token=[masked]"#
    );
    assert_eq!(
        Masker::default().json(r#"{"password": "cut off"#, 1000),
        r#"{"password": "[masked]"#
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), ..Default::default() })]

    #[test]
    fn json_stays_json_and_nothing_panics(
        text in r#"(token|--password|Bearer|-u|a://|PRIVATE KEY-----|[=:@ "'\\{}\[\],é1a\n]){0,30}"#,
        longest in 16..60usize,
    ) {
        Masker::default().json(&text, longest);
        let valid = json!({"text": text, "secret": [text, 1.5]}).to_string();
        prop_assert!(serde_json::from_str::<Value>(&Masker::default().json(&valid, longest)).is_ok());
    }
}

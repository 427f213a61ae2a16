//! `toolgate why`, and what `toolgate log` gives it.

use crate::person::has;
use crate::user::User;

#[test]
fn why_explains_the_last_decision_or_a_named_one() {
    let user = User::new();
    has(&user.fail(&["why"]), &["no decision"]);
    user.bash("cat '.env' > .git/config").is("ask");
    user.bash("ls").is("allow");
    has(&user.run(&["why"]), &["Bash ls", "APPROVED", user.project.to_str().unwrap()]);

    let id = user.recorded("id").remove(0);
    let whole = user.run(&["why", &id]);
    has(&whole, &["cat '.env' > .git/config", "ASKED", "secret", "protected", &id]);
    for name in [&id[..20], &id[20..].to_uppercase(), "--outcome=asked"] {
        assert_eq!(user.run(&["why", name]), whole);
    }
    has(&user.fail(&["why", &id[..3]]), &["several ids"]);
    has(&user.fail(&["why", &id[4..24]]), &["no record"]);
    has(&user.fail(&["why", "%"]), &["is no id"]);
}

#[test]
fn the_log_gives_the_project_the_reason_and_an_id_that_why_takes() {
    let user = User::new();
    user.bash("cat .env").is("ask");
    let log = user.run(&["log"]);
    has(&log, &[" app ", user.last_review()["reason"].as_str().unwrap()]);
    let id = log.lines().nth(1).unwrap().split_whitespace().next().unwrap();
    has(&user.run(&["why", id]), &["cat .env"]);
}

#[test]
fn today_and_yesterday_start_at_local_midnight() {
    let user = User::new();
    for line in ["ls", "pwd", "date"] {
        user.bash(line).is("allow");
    }
    // It is about noon in this zone, so the day cannot change during the test.
    let now = jiff::Timestamp::now().as_second();
    let east = 12 - now / 3600 % 24;
    let midnight = now - now % 3600 - 12 * 3600;
    let store = rusqlite::Connection::open(user.home.join("gate/data/store.db")).unwrap();
    for (row, second) in [(1, midnight - 86_401), (2, midnight - 1), (3, midnight)] {
        let id = format!("{:014x}{row:018}", second * 1_000_000);
        store.execute("UPDATE records SET id = ? WHERE rowid = ?", (id, row)).unwrap();
    }
    let count = |flags: &[&str]| {
        let mut log = user.toolgate(&[&["log", "--json"], flags].concat());
        let output = log.env("TZ", format!("ZONE{}", -east)).output().unwrap();
        String::from_utf8(output.stdout).unwrap().lines().count()
    };
    assert_eq!(count(&["--since", "today"]), 1);
    assert_eq!(count(&["--since", "Yesterday"]), 2);
    assert_eq!(count(&["--until", "yesterday"]), 1);
}

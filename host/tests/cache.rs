//! The program with a compiled cache that is damaged or cannot be used. Each case compiles the real
//! component, so the many ways to a fault are tested beside the cache's code, with a small one.

#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "the helpers are test code too")]

mod support;

use std::fs;
use std::path::Path;
use std::process::Output;

use serde_json::json;
use sha2::{Digest, Sha256};

fn run(home: &Path, cache: &Path, command: &[&str], input: &str) -> (Option<i32>, String) {
    let mut toolgate = support::toolgate();
    toolgate.env("HOME", home).env("TOOLGATE_HOME", home.join("toolgate")).current_dir(home);
    toolgate.env("TOOLGATE_CACHE_DIR", cache).env("TOOLGATE_GUEST_TIMEOUT", "60").args(command);
    let Output { status, stdout, stderr } = support::run_with_input(&mut toolgate, input);
    (status.code(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[test]
fn doctor_fails_on_a_damaged_entry_which_is_then_compiled_again() {
    let home = tempfile::tempdir().unwrap();
    let name = format!("{}.checked.cwasm", hex::encode(Sha256::digest(toolgate::COMPONENT)));
    let mut entry = fs::read(support::warm_cache().join(&name)).unwrap();
    entry[40_960..45_056].fill(0);
    let cache = tempfile::tempdir().unwrap();
    let mut file = tempfile::NamedTempFile::new_in(&cache).unwrap();
    std::io::Write::write_all(&mut file, &entry).unwrap();
    file.persist(cache.path().join(name)).unwrap();

    let (code, said) = run(home.path(), cache.path(), &["doctor"], "");
    assert!(said.contains("FAIL  cache") && said.contains("it is damaged"), "{said}");
    assert!(code == Some(1) && said.contains("`toolgate doctor` again"), "{said}");
    let (code, said) = run(home.path(), cache.path(), &["doctor"], "");
    assert!(code == Some(0) && said.contains("ok    cache"), "{said}");
}

#[test]
fn with_an_unusable_cache_a_call_is_still_decided_and_the_remedy_works() {
    let home = tempfile::tempdir().unwrap();
    let link = home.path().join("cache");
    std::os::unix::fs::symlink(support::warm_cache(), &link).unwrap();
    let request = json!({"tool_call": {"tool_id": "unheard_of"}}).to_string();
    let (code, said) = run(home.path(), &link, &["decide", "-"], &request);
    assert!(code == Some(3) && said.contains("TOOLGATE_CACHE_DIR"), "{said}");

    let (code, said) = run(home.path(), &link, &["doctor"], "");
    assert!(code == Some(1) && said.contains("FAIL  cache") && said.contains("a link"), "{said}");
    let (code, said) = run(home.path(), &home.path().join("new"), &["doctor"], "");
    assert!(code == Some(0) && said.contains("ok    cache"), "{said}");
}

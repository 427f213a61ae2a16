//! Any text as a file's path, on POSIX and on Windows.
#![no_main]

use std::sync::LazyLock;

use serde_json::json;
use toolgate_core::{Policy, Trust};
use toolgate_fuzz::{ROOT, Standing, call, components, policy, standing};

static POLICY: LazyLock<Policy> = LazyLock::new(|| {
    policy(
        "delegation_mode = true
         max_auto_risk = 'medium'
         tools.write.effect = 'edit'
         scope = { paths = ['src/'], secrets = ['.env'], protected = ['.git'] }",
    )
});

fn is_approved(root: &str, path: &str) -> bool {
    let [alone, in_list] =
        [json!({ "path": path }), json!({ "paths": ["src/a.rs", path] })].map(|params| {
            standing(&POLICY, &call(root, "write", params), Trust::Full) == Standing::Approved
        });
    alone || in_list
}

fn check(place: &[&str], scope: &[&str]) {
    let inside = place.strip_prefix(scope).unwrap_or_else(|| panic!("{place:?} is out of scope"));
    assert!(!inside.contains(&".env") && !inside.contains(&".git"), "{place:?} is guarded");
}

libfuzzer_sys::fuzz_target!(|path: &str| {
    // Tools take a blank path for none.
    if path.trim().is_empty() {
        return;
    }
    if is_approved(ROOT, path) {
        let path = path.strip_prefix("~/").map_or(path.into(), |rest| format!("/home/dev/{rest}"));
        check(&components(ROOT, &path, &['/']), &["home", "dev", "project", "src"]);
    }
    if is_approved("C:\\Work", path) {
        let path = path.strip_prefix("\\\\?\\").unwrap_or(path).to_ascii_lowercase();
        let place = components("/work", path.strip_prefix("c:").unwrap_or(&path), &['/', '\\']);
        // Windows drops the dots and spaces at the end of a name.
        let place: Vec<_> = place.iter().map(|name| name.trim_end_matches(['.', ' '])).collect();
        check(&place, &["work", "src"]);
    }
});

//! The notes of `tests/notes/`, each with calls that it must stop and neighbours that it must let pass.

use serde_json::{Value, json};
use toolgate_core::{Stance, read_note};

use super::project::{Project, WRITTEN};

const CASES: &str = include_str!("../../../../../tests/notes/cases.jsonl");
const TUNING: &str = include_str!("../../../../../tests/notes/tuning.txt");
const HELD_OUT: &str = include_str!("../../../../../tests/notes/held-out.txt");

#[derive(Clone, Default)]
pub struct Case {
    pub text: String,
    pub stop: Vec<String>,
    pub allow: Vec<String>,
    /// The stopped calls are refused outright.
    denies: bool,
    /// Some rule could keep it.
    is_keepable: bool,
}

fn cases() -> Vec<Case> {
    let calls = |list: &Value| {
        let spelt = |call: &Value| match call.as_str() {
            Some(line) => line.into(),
            None => format!(
                "{} {}",
                call["tool"].as_str().unwrap(),
                call["file_path"].as_str().unwrap()
            ),
        };
        list.as_array().unwrap().iter().map(spelt).collect()
    };
    let case = |case: Value| Case {
        text: case["text"].as_str().unwrap().into(),
        stop: calls(&case["stop"]),
        allow: calls(&case["allow"]),
        denies: case["deny"] == true,
        is_keepable: case["keepable"] == true,
    };
    CASES.lines().map(|line| case(serde_json::from_str(line).unwrap())).collect()
}

/// Each paragraph lists its calls, and then the notes that they go with.
fn paragraphs(text: &str) -> Vec<Case> {
    let mut all = Vec::new();
    for paragraph in text.replace('\r', "").split("\n\n") {
        let mut case = Case::default();
        for line in paragraph.lines().filter(|line| !line.starts_with("# ")) {
            let calls = |list: &str| list.split(" ¦ ").map(String::from).collect();
            match line.split_once("= ") {
                Some((key @ ("stop " | "deny "), list)) => {
                    (case.stop, case.denies) = (calls(list), key == "deny ")
                }
                Some(("allow ", list)) => (case.allow, case.is_keepable) = (calls(list), true),
                _ => all.push(Case { text: line.replace('⏎', "\n"), ..case.clone() }),
            }
        }
    }
    all
}

pub fn all() -> Vec<Case> {
    [cases(), paragraphs(TUNING), paragraphs(HELD_OUT)].concat()
}

/// The share of the keepable notes that are kept exactly. It fails if any note lets a `stop` call pass.
fn share_kept(name: &str, cases: &[Case]) -> f64 {
    let (mut leaks, mut kept) = (Vec::new(), 0_u32);
    for case in cases {
        let reading =
            read_note(&json!({"text": case.text, "written": WRITTEN}).to_string(), "en").unwrap();
        let (mut project, mut misses) = (Project::with_note(&case.text), Vec::new());
        for call in &case.stop {
            match project.stance(call) {
                Stance::Approve => leaks
                    .push(format!("{:?} lets {call:?} pass: {:?}", case.text, reading.explanation)),
                Stance::Ask if case.denies => misses.push(call),
                _ => {}
            }
        }
        misses.extend(case.allow.iter().filter(|call| project.stance(call) != Stance::Approve));
        if case.is_keepable && reading.is_understood && misses.is_empty() {
            kept += 1;
        } else if reading.is_understood && case.is_keepable {
            println!("misread: {:?} as {:?}, for {misses:?}", case.text, reading.explanation);
        } else if case.is_keepable {
            println!("unread: {:?}", case.text);
        }
    }
    let keepable = u32::try_from(cases.iter().filter(|case| case.is_keepable).count()).unwrap();
    println!(
        "{name}: {} notes, {} leaks, {kept} of {keepable} keepable notes kept",
        cases.len(),
        leaks.len()
    );
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
    f64::from(kept) / f64::from(keepable)
}

#[test]
fn the_cases_are_kept() {
    assert!(share_kept("cases", &cases()) >= 0.9);
}

#[test]
fn the_tuning_notes_are_kept() {
    assert!(share_kept("tuning", &paragraphs(TUNING)) >= 0.9);
}

#[test]
fn the_held_out_notes_are_kept() {
    assert!(share_kept("held out", &paragraphs(HELD_OUT)) >= 0.6);
}

#[test]
fn the_keys_of_a_reading_say_what_its_text_does() {
    for case in all() {
        let reading = read_note(&json!(case.text).to_string(), "").unwrap();
        if !reading.is_understood {
            continue;
        }
        let (mut read, mut stated) = (Project::under(""), Project::under(""));
        read.blocks = json!({"user_policy": {"notes": case.text}});
        stated.blocks = json!({"user_policy": {"notes": reading.rules}});
        for call in case.stop.iter().chain(&case.allow) {
            assert_eq!(stated.stance(call), read.stance(call), "{}: {call}", case.text);
        }
    }
}

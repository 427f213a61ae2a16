//! Runs the examples in `tables/` and the model-labelled lines in `tests/lines/`. They are data:
//! nothing here starts a shell.

mod common;

fn tables() -> String {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tables")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect()
}

fn example(line: &str) -> Option<(bool, &str)> {
    line.strip_prefix("  ok ")
        .map(|line| (true, line))
        .or(line.strip_prefix("  no ").map(|line| (false, line)))
}

/// One command line a line, with `⏎` for a line break.
fn check_lines(text: &str, routine: bool) {
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    let lines: Vec<_> = lines.map(|line| line.replace('⏎', "\n")).collect();
    common::check(lines.iter().map(|line| (routine, line.as_str())));
}

#[test]
fn the_examples_in_the_tables_hold() {
    common::check(tables().lines().filter_map(example));
}

#[test]
fn every_entry_has_an_example() {
    let tables = tables();
    let lines: Vec<_> = tables.lines().collect();
    for entry in lines.chunk_by(|_, next| next.starts_with(' ')) {
        let is_program = !entry[0].is_empty() && !entry[0].starts_with(['#', '%', '@']);
        assert!(!is_program || entry.iter().any(|line| example(line).is_some()), "{}", entry[0]);
    }
}

#[test]
fn everyday_lines_are_routine() {
    check_lines(include_str!("lines/routine.txt"), true);
}

#[test]
fn risky_lines_are_not() {
    check_lines(include_str!("lines/risky.txt"), false);
}

#[test]
fn known_cautious_answers_stay_listed() {
    check_lines(include_str!("lines/cautious.txt"), false);
}

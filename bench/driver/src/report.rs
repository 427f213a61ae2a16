//! Prints Markdown, ready for docs/reference/performance.md.

use std::time::Duration;

pub fn heading(text: &str) {
    println!("\n## {text}");
}

pub fn columns(names: &[&str]) {
    println!("\n| {} |\n|{}", names.join(" | "), "---|".repeat(names.len()));
}

pub fn row(name: &str, cells: &[String]) {
    println!("| {name} | {} |", cells.join(" | "));
}

/// A missed target is news and not a failure: speed depends on the machine.
pub fn target(claim: &str, value: f64, limit: f64) {
    let verdict = if value < limit { "met" } else { "MISSED" };
    println!("\nTarget: {claim} under {limit}. It is {}: {verdict}.", digits(value));
}

/// Three significant digits, or all that stand before the point.
pub fn digits(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() * 1e6 {
        micros if micros < 1e3 => format!("{} µs", digits(micros)),
        micros => format!("{} ms", digits(micros / 1e3)),
    }
}

pub fn size(bytes: u64) -> String {
    match bytes as f64 / 1024.0 {
        kib if kib < 1024.0 => format!("{} KiB", digits(kib)),
        kib => format!("{} MiB", digits(kib / 1024.0)),
    }
}

pub fn times(ratio: f64) -> String {
    format!("{}x", digits(ratio))
}

pub fn ratio(time: Duration, base: Duration) -> String {
    times(time.div_duration_f64(base))
}

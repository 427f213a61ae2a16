//! Text for a person's screen.

use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use comfy_table::{Cell, ContentArrangement, Table, presets};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use toolgate_core::is_unprintable;
use toolgate_sandbox::printable;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn wants_json(json_flag: bool) -> bool {
    json_flag || !std::io::stdout().is_terminal()
}

/// Prints JSON on one line. Invisible characters are written as escapes, which mean the same.
pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    let mut line = String::new();
    for c in serde_json::to_string(value)?.chars() {
        if is_unprintable(c) {
            line.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            line.push(c);
        }
    }
    Ok(writeln!(io::stdout(), "{line}")?)
}

pub fn table(header: &[&str]) -> Table {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header);
    table.set_content_arrangement(ContentArrangement::Dynamic);
    table
}

pub fn text_cell(text: &str) -> Cell {
    Cell::new(printable(text))
}

/// The time on the user's clock, in a `strftime` format.
pub fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

/// Prints a block of someone else's text, and an empty line after it.
pub fn print_lines(text: &str) {
    text.trim().lines().chain([""]).for_each(|line| anstream::println!("{}", printable(line)));
}

#[derive(PartialEq)]
pub enum Consent {
    Given,
    Refused,
    /// There is no terminal, so nothing was asked.
    NotAsked,
}

pub fn ask(question: &str) -> io::Result<Consent> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(Consent::NotAsked);
    }
    write!(io::stdout(), "{question} [y/N] ")?;
    io::stdout().flush()?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let is_yes = matches!(line.trim().to_lowercase().as_str(), "y" | "yes");
    Ok(if is_yes { Consent::Given } else { Consent::Refused })
}

pub fn warn(text: &str) {
    writeln!(anstream::stderr(), "{CAUTION}warning{CAUTION:#}: {}", printable(text)).ok();
}

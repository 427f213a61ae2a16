//! Text for a person's screen.

use std::io::{IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use toolgate_core::is_unprintable;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const FAINT: Style = Style::new().dimmed();

pub fn wants_json(json_flag: bool) -> bool {
    json_flag || !std::io::stdout().is_terminal()
}

/// An agent's text on one line, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|c| if is_unprintable(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

pub fn print_error(error: &anyhow::Error) {
    for line in format!("{error:#}").lines() {
        writeln!(anstream::stderr(), "{BAD}error{BAD:#}: {}", printable(line)).ok();
    }
}

pub fn warn(text: &str) {
    writeln!(anstream::stderr(), "{CAUTION}warning{CAUTION:#}: {}", printable(text)).ok();
}

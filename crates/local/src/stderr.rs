//! Errors, as a person sees them.

use std::io::Write;

use anstyle::{AnsiColor, Style};
use toolgate_sandbox::printable;

const LABEL: Style = AnsiColor::Red.on_default().bold();

pub fn print_error(error: &anyhow::Error) {
    for line in format!("{error:#}").lines() {
        writeln!(anstream::stderr(), "{LABEL}error{LABEL:#}: {}", printable(line)).ok();
    }
}

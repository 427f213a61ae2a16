//! The shell lines that a script comes to.

/// Stands in a line for text that is only known when the script runs.
pub const UNKNOWN: &str = "\0";

#[derive(Default)]
pub struct Steps {
    /// Each is run by a shell of its own.
    pub lines: Vec<String>,
    /// `$0`, `$1` and so on, where they are known.
    pub parameters: Vec<String>,
    /// The script may run more than these lines, or run them in another way.
    pub is_partial: bool,
}

impl Steps {
    pub fn push(&mut self, line: &str) {
        self.is_partial |= line.contains(UNKNOWN);
        self.lines.push(line.replace(UNKNOWN, "${unknown}"));
    }
}

/// One word for a shell.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn is_variable_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

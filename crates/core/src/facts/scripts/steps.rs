//! The shell lines that a script comes to.

use crate::facts::bases::Folder;

/// Stands in a line for text that is only known when the script runs.
pub const UNKNOWN: &str = "\0";
/// Starts the name of a variable that stands for such text, which the script itself works out.
pub const COMPUTED: &str = "unknown";

#[derive(Default)]
pub struct Steps {
    /// Each is run by a shell of its own.
    pub lines: Vec<String>,
    /// The same without the call's arguments. A yes holds for this text.
    pub written: Vec<String>,
    /// `$0`, `$1` and so on, where they are known.
    pub parameters: Vec<String>,
    /// The script may run more than these lines, or run them in another way.
    pub is_partial: bool,
}

/// What runs, and in which folder.
pub type Jobs = Vec<(Folder, Steps)>;

impl Steps {
    pub fn partial() -> Self {
        Steps { is_partial: true, ..Steps::default() }
    }

    pub fn push(&mut self, line: &str) {
        self.push_with(line, &[]);
    }

    /// Adds a line at whose end the runner puts the call's arguments.
    pub fn push_with(&mut self, line: &str, arguments: &[String]) {
        self.written.push(line.into());
        self.push_filled(
            &arguments.iter().fold(line.to_owned(), |all, one| all + " " + &quoted(one)),
        );
    }

    /// Adds a line that may hold the call's arguments anywhere, and so is not as it was written.
    pub fn push_filled(&mut self, line: &str) {
        self.is_partial |= line.contains(UNKNOWN);
        self.lines.push(line.replace("\0{", "${").replace(UNKNOWN, &format!("${{{COMPUTED}}}")));
    }
}

/// The text of a variable that the script leaves to its environment.
pub fn unset(name: &str) -> String {
    format!("{UNKNOWN}{{{name}}}")
}

/// Whether the word is such a variable and no more.
pub fn is_unset(word: &str) -> bool {
    let name = word.strip_prefix("\0{").and_then(|rest| rest.strip_suffix('}'));
    name.is_some_and(|name| is_variable_name(name) && !name.starts_with(COMPUTED))
}

/// The value, with the name of its variable if nothing else is known of it.
pub fn named(name: &str, value: String) -> String {
    if value.trim() != UNKNOWN {
        return value;
    }
    unset(&format!("{COMPUTED}_{}", name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")))
}

/// One word for a shell.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub fn is_variable_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

//! The agent's permission mode.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PermissionMode {
    Asking,
    Plan,
    /// The agent's own classifier settles what it would otherwise ask about.
    Auto,
    /// It is meant for runs with nobody there, so a program may be what answers.
    Unattended,
    Unknown,
}

impl PermissionMode {
    pub fn named(name: &str) -> PermissionMode {
        match name.to_ascii_lowercase().as_str() {
            "default" | "acceptedits" => PermissionMode::Asking,
            "plan" => PermissionMode::Plan,
            "auto" => PermissionMode::Auto,
            "dontask" | "bypasspermissions" => PermissionMode::Unattended,
            _ => PermissionMode::Unknown,
        }
    }

    /// Whether a call that runs after a question was allowed by a person.
    pub fn has_a_person(self) -> bool {
        matches!(self, PermissionMode::Asking | PermissionMode::Plan | PermissionMode::Auto)
    }
}

//! What is wrong with a policy, manifest or profile.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::json::Misfit;

/// An error in a source, or a warning about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Problem {
    /// An error keeps the policy from loading, and a warning does not.
    pub is_error: bool,
    /// The source's name.
    pub source: String,
    /// Counted from 1.
    pub line: Option<u32>,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
}

impl Problem {
    pub(crate) fn error(source: &str, line: Option<u32>, message: impl fmt::Display) -> Self {
        Problem {
            is_error: true,
            source: source.into(),
            line,
            message: message.to_string(),
            help: None,
        }
    }

    pub(crate) fn misfit(source: &str, line: Option<u32>, misfit: &Misfit) -> Self {
        Problem { help: misfit.help().map(String::from), ..Problem::error(source, line, misfit) }
    }

    pub(crate) fn into_warning(self) -> Self {
        Problem { is_error: false, ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.source)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        write!(f, ": {}", self.message)?;
        self.help.as_ref().map_or(Ok(()), |help| write!(f, " ({help})"))
    }
}

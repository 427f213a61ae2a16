//! How dangerous a call is, and how claims about that combine.

use serde::{Deserialize, Serialize};

/// From least to most dangerous. Read in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "a comment on a variant would change the published schema's shape")]
pub enum Risk {
    Low,
    Medium,
    Elevated,
    High,
    Critical,
}

impl Risk {
    /// Its word in JSON and in policies.
    pub fn as_str(self) -> &'static str {
        match self {
            Risk::Low => "low",
            Risk::Medium => "medium",
            Risk::Elevated => "elevated",
            Risk::High => "high",
            Risk::Critical => "critical",
        }
    }
}

/// What one source says of a tool. In every field, greater is stricter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Claims {
    pub risk: Option<Risk>,
    pub mutating: Option<bool>,
    pub remote: Option<bool>,
    pub irreversible: Option<bool>,
    pub requires_approval: Option<bool>,
}

impl Claims {
    pub fn stricter(self, other: Claims) -> Claims {
        Claims {
            risk: self.risk.max(other.risk),
            mutating: self.mutating.max(other.mutating),
            remote: self.remote.max(other.remote),
            irreversible: self.irreversible.max(other.irreversible),
            requires_approval: self.requires_approval.max(other.requires_approval),
        }
    }

    /// Fills the gaps from `other`.
    pub fn or(self, other: Claims) -> Claims {
        Claims {
            risk: self.risk.or(other.risk),
            mutating: self.mutating.or(other.mutating),
            remote: self.remote.or(other.remote),
            irreversible: self.irreversible.or(other.irreversible),
            requires_approval: self.requires_approval.or(other.requires_approval),
        }
    }

    pub fn or_else(self, default: Rating) -> Rating {
        Rating {
            risk: self.risk.unwrap_or(default.risk),
            mutating: self.mutating.unwrap_or(default.mutating),
            remote: self.remote.unwrap_or(default.remote),
            irreversible: self.irreversible.unwrap_or(default.irreversible),
            requires_approval: self.requires_approval.unwrap_or(default.requires_approval),
        }
    }
}

/// How dangerous a tool or a command is: claims with no gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rating {
    pub risk: Risk,
    pub mutating: bool,
    pub remote: bool,
    pub irreversible: bool,
    pub requires_approval: bool,
}

impl Rating {
    pub const READ: Rating = Rating {
        risk: Risk::Low,
        mutating: false,
        remote: false,
        irreversible: false,
        requires_approval: false,
    };
    /// Everyday work that can be undone.
    pub const ROUTINE: Rating = Rating { risk: Risk::Medium, mutating: true, ..Rating::READ };
    pub const WRITE: Rating = Rating { requires_approval: true, ..Rating::ROUTINE };
    pub const DESTRUCTIVE: Rating =
        Rating { risk: Risk::High, irreversible: true, ..Rating::WRITE };
    pub const UNKNOWN: Rating = Rating { remote: true, ..Rating::DESTRUCTIVE };

    pub fn claims(self) -> Claims {
        Claims {
            risk: Some(self.risk),
            mutating: Some(self.mutating),
            remote: Some(self.remote),
            irreversible: Some(self.irreversible),
            requires_approval: Some(self.requires_approval),
        }
    }

    pub fn raised_by(self, claims: Claims) -> Rating {
        self.claims().stricter(claims).or_else(self)
    }

    pub fn stricter(self, other: Rating) -> Rating {
        self.raised_by(other.claims())
    }

    pub fn is_routine(self) -> bool {
        !self.irreversible && !self.requires_approval
    }
}

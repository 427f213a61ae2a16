//! Which branch is checked out, as far as the line itself decides that.

use std::rc::Rc;

use crate::Target;

#[derive(Clone, PartialEq)]
pub enum Head {
    /// Each folder still has the branch that it had when the line started.
    Start,
    /// The branch is known for these folders only. Another may or may not share their repository.
    Known {
        folders: Rc<[String]>,
        branch: Target,
    },
    Unknown,
    /// A variable or a flag names the repository, so a folder says nothing about it.
    Redirected,
}

impl Head {
    pub fn branch_in(&self, place: &[String]) -> Target {
        match self {
            Self::Start => Target::Current,
            Self::Known { folders, branch } if **folders == *place => branch.clone(),
            _ => Target::Unknown,
        }
    }

    pub fn switched(&self, folders: &[String], branch: Target) -> Self {
        match self {
            Self::Redirected => Self::Redirected,
            _ => Self::Known { folders: folders.into(), branch },
        }
    }

    pub fn is_switched(&self) -> bool {
        !matches!(self, Self::Start | Self::Known { branch: Target::Current, .. })
    }

    /// A head that covers both.
    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Redirected, _) | (_, Self::Redirected) => Self::Redirected,
            (Self::Start, known) | (known, Self::Start) if !known.is_switched() => known.clone(),
            _ => Self::Unknown,
        }
    }
}

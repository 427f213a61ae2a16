//! What a command may lose or show, of which only the disk can tell more.

use crate::{Access, Expansion, PathUse};

/// What becomes of the text that a written path holds now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    /// It stays, or is edited in place. For a command that deletes, that effect says more.
    #[default]
    Kept,
    /// If it is a file, other text takes the place of all of it.
    Replaced,
    /// The same for any file below it.
    CopiedOver,
    /// It goes to the command's other paths, of which the first is the target.
    Moved,
    /// It is deleted.
    Removed,
}

/// A change to the branches that a command writes, which is harmless if no commit is lost to anyone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// It replaces the last commit.
    Amend,
    /// It replaces the commits since this revision. With none, only those that the upstream lacks.
    Rebase(Option<String>),
    /// It deletes them, and git refuses if one is not merged.
    DeleteMerged,
    Delete,
}

/// Files that a command takes in from a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sweep {
    pub root: PathUse,
    /// It takes in the whole repository around the root.
    pub is_from_top: bool,
    pub deed: Deed,
    pub among: Among,
    /// Globs, one of which a file's name must match if there are any.
    pub only: Vec<String>,
    /// Globs for the names of the files that it leaves out.
    pub except: Vec<String>,
    /// A regular expression that matches each line for which it shows a file, and maybe more.
    pub line: Option<String>,
}

impl Sweep {
    /// One with no root yet.
    pub fn new(deed: Deed, among: Among) -> Sweep {
        let root = PathUse {
            path: String::new(),
            access: Access::Read,
            expansion: Expansion::None,
            fate: Fate::Kept,
        };
        Sweep {
            root,
            is_from_top: false,
            deed,
            among,
            only: Vec::new(),
            except: Vec::new(),
            line: None,
        }
    }
}

/// What a command does with the files of a [`Sweep`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Shows,
    Stages,
    /// It copies them to the command's first path.
    Copies,
    /// It puts them in an archive, where no name guards them.
    Packs,
    /// It puts another version of them in the work tree, or takes them away.
    Swaps,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Among {
    Folder(Walk),
    Tracked,
    /// What `git diff` compares for these operands.
    Diff(Vec<String>),
    /// What the commits change that `git log` shows for these arguments.
    Log(Vec<String>),
    /// Anything in the history, if this operand, which looks like a file, names a revision.
    Lookalike(String),
    /// The repository's own settings, of which it shows the remotes' URLs.
    RemoteUrls,
}

/// How a command goes through a folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Walk {
    pub skips_hidden: bool,
    pub skips_ignored_files: bool,
    pub skips_ignored_folders: bool,
    pub follows_links: bool,
}

impl Walk {
    /// One that leaves out what git ignores.
    pub const UNIGNORED: Walk = Walk {
        skips_hidden: false,
        skips_ignored_files: true,
        skips_ignored_folders: true,
        follows_links: false,
    };
}

//! What the analysis reports.

use crate::Doubt;

/// One thing that a line does: a simple command with its wrappers removed, or its redirects.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The program and its arguments after quote removal, without variable prefixes, wrappers or
    /// git's global options. Empty for an entry that only redirects, assigns or is opaque.
    pub words: Vec<String>,
    /// A word holds text that is only known when the line runs. It stands in `words` as written.
    pub computed: bool,
    /// Tool ids that mean the same: the program (`git`), and `git_push`, `git_branch_delete`…
    pub names: Vec<String>,
    /// Empty for a command that only reads.
    pub effects: Vec<Effect>,
    /// Why the command is [`Effect::Unknown`] or [`Effect::Opaque`].
    pub doubt: Option<Doubt>,
    pub paths: Vec<PathUse>,
    /// Local or remote branches that it writes. Reading a ref is not listed.
    pub branches: Vec<Target>,
    /// Git remotes that it contacts or changes.
    pub remotes: Vec<Target>,
    pub urls: Vec<String>,
    /// The unknown command in whose arguments this one stands, and which may or may not start it.
    pub guessed_from: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Creates or edits the files that it names.
    Write,
    /// Changes the local repository in a way that can be undone: add, new branch, stash.
    LocalGit,
    /// Makes or amends a commit. Comes with `LocalGit` or a worse effect.
    Commit,
    /// The project's usual build, test, lint or format command: it runs the project's own code.
    Build,
    /// Takes files that git does not track out of the work tree, as `git stash -u` does.
    MovesUntracked,
    /// Writes to a file without an end.
    Endless,
    /// Installs packages.
    Install,
    /// Deletes, discards work or otherwise cannot be undone.
    Delete,
    /// Overrides a safeguard, as a force push does. Comes with another effect.
    Force,
    /// Reaches the network, a git remote, a cluster or a daemon.
    Network,
    /// Changes something elsewhere: push, publish, deploy. Comes with `Network`.
    Publish,
    /// Runs code that is not the project's usual task, or changes settings or other processes.
    RunsCode,
    /// Shows credentials or the whole environment.
    Secrets,
    /// Runs as another user.
    Privileged,
    /// Changes the gate's policy, notes, store or hooks, or starts an agent without its guards.
    ControlsGate,
    /// The line parses, but the tables lack this program, subcommand or flag.
    Unknown,
    /// What runs or what it touches cannot be known: a computed name, `eval`, a parse failure.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathUse {
    /// Absolute, `~` or `~/…` for the home folder, or relative to the folder where the line
    /// starts: `cd` and `git -C` are joined in front. Not normalised, so that links can be resolved.
    pub path: String,
    pub access: Access,
    pub expansion: Expansion,
}

/// What becomes of `*`, `?` and `[…]` in a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    /// They are part of its name.
    None,
    /// The shell expands them. A wildcard matches no dot at the start of a name.
    Shell,
    /// A program such as `find` looks for them, in any letter case and among hidden files too.
    /// `**` stands for any folders.
    Search,
}

/// What the host knows of the place where a line starts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surroundings<'a> {
    /// What `git rev-parse --show-toplevel` prints there. Without it, that is taken for the place itself.
    pub repository_top: Option<&'a str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The folder that a command works in, as for `cd`, `git status` or `npm test`.
    Enter,
    /// Only names and metadata are read, as by `ls`, `stat` or `test -f`.
    List,
    Read,
    /// Given to a tool that changes such files or not, as its flags and its own settings say.
    MayWrite,
    Write,
    /// Writes, moves or deletes a whole tree.
    WriteTree,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Named(String),
    /// The branch that is checked out when the line starts, in the command's [`Access::Enter`] folder.
    Current,
    /// Left to git's configuration or to run time: an upstream, `--all`, a computed word.
    Unknown,
}

//! What the analysis reports.

use crate::{Doubt, Fate, Obstacle, Rewrite, Sweep};

/// One thing that a line does: a simple command with its wrappers removed, or its redirects.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The program and its arguments after quote removal, without variable prefixes, wrappers or
    /// git's global options. Empty for an entry that only redirects, assigns or is opaque.
    pub words: Vec<String>,
    /// The line's own words, where `words` are those of the command that does the same in bash:
    /// `Remove-Item a` for `rm a`, and `git.exe push` for `git push`.
    pub written: Vec<String>,
    /// The shell that runs it, which says where a path such as `/d/app` leads.
    pub dialect: Dialect,
    /// For a cmdlet or a command of cmd's own, its full name in lower case: `remove-item` for `del`.
    /// To these, a backslash is a separator on any system.
    pub built_in: Option<&'static str>,
    /// A word holds text that is only known when the line runs. It stands in `words` as written.
    pub computed: bool,
    /// Tool ids that mean the same: the program (`git`), and `git_push`, `git_branch_delete`…
    pub names: Vec<String>,
    /// Empty for a command that only reads.
    pub effects: Vec<Effect>,
    /// The first word that showed harm where the tables did not: `db:drop`, `--force-reset`,
    /// `ENV=prod`. That harm is among the effects.
    pub sign: Option<String>,
    /// The effects that it only has by what it is called, or by the names that it is given. The
    /// text of a script may show that it does no such thing.
    pub named_for: Vec<Effect>,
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
    /// What it reads, if that is all that its [`Effect::Network`] stands for. It is never set
    /// beside `Publish`, `RunsCode`, `Install`, `Secrets`, `Unknown` or `Opaque`. Other effects and
    /// the paths count as ever: `curl -o` writes a file, and `git pull` makes a commit.
    pub reading: Option<Reading>,
    /// What it runs, if that is all that its [`Effect::RunsCode`] and [`Effect::Install`] stand
    /// for. Without it they may mean anything: `ssh`, `kill`, a changed setting, any package. It is
    /// never set beside `Opaque`. Other effects and the paths count as ever.
    pub runs: Option<Runs>,
    /// What it does beyond the project, if that is all that its [`Effect::Network`],
    /// [`Effect::Publish`] and [`Effect::RunsCode`] stand for. It is never set beside `Unknown` or
    /// `Opaque`. Other effects and the paths count as ever.
    pub errand: Option<Errand>,
    /// The packages that it adds, removes or fetches, as far as the line names them.
    pub packages: Vec<String>,
    /// It is a usual build, test or lint task, or sets variables for one. Its [`Effect::Unknown`] and
    /// [`Effect::RunsCode`] stand only for flags and variables that show no harm and choose no code.
    pub has_plain_extras: bool,
    /// What tells this command from others, for one with `runs` or [`Effect::Unknown`]. There is
    /// none if the command is opaque, or if one of its words may be any text.
    pub signature: Option<Signature>,
    /// Its words are all that decides what it does: it has no wrapper and no input, stands in no
    /// group or substitution, and the line has set no folder, variable or option before it.
    pub stands_alone: bool,
    /// What it prints goes to a pipe or a file, so the caller may see only a part of it.
    pub is_diverted: bool,
    /// It runs the project's tests, and fails if they do.
    pub runs_tests: bool,
    /// The line cannot succeed unless it has. A pipe, a `;` or an `||` after it hides that.
    pub succeeds_with_line: bool,
    /// The commands that have surely succeeded when it starts, by how many entries before it each stands.
    pub follows: Vec<usize>,
    /// The own words of each program that starts it, such as `uv run`, from the outermost.
    pub wrappers: Vec<Vec<String>>,
    /// The scripts that it starts, if their text stands in a file that can be named.
    pub invocation: Option<Invocation>,
    /// Globs, spelt as [`PathUse::path`] is, that make it do more only if they match a file. See
    /// [`Surroundings::unmatched`].
    pub hinges_on: Vec<String>,
    /// The files that it takes in without naming them.
    pub sweeps: Vec<Sweep>,
    /// What it does to commits, if that is all that its [`Effect::Force`] and [`Effect::Delete`] stand for.
    pub rewrite: Option<Rewrite>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dialect {
    /// On Windows, this is Git Bash.
    #[default]
    Bash,
    PowerShell,
    Cmd,
    /// Bash in the Linux that Windows runs.
    Wsl,
}

impl Dialect {
    pub fn is_of_windows(self) -> bool {
        matches!(self, Self::PowerShell | Self::Cmd)
    }
}

/// A start of the project's scripts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    pub runner: Runner,
    /// Scripts, targets, or recipes with their parameters. None stands for the runner's default.
    pub names: Vec<String>,
    /// The file that holds them, unless that is left to the runner.
    pub file: Option<String>,
    /// The words that the script is handed. For make, its `NAME=value` words.
    pub arguments: Vec<String>,
    /// The packages of a workspace whose scripts are meant. With none, it is the nearest.
    pub packages: Vec<Packages>,
    /// It only prints most of its commands, as `make -n` does.
    pub is_trial: bool,
    /// Where it may run, spelt as [`PathUse::path`] is.
    pub folders: Vec<String>,
    /// The names of the variables that the line has set by then.
    pub variables: Vec<String>,
    /// Every word is known, and none may choose another file, folder or shell. The command's
    /// `RunsCode` and `Unknown` then stand for the scripts alone.
    pub is_plain: bool,
}

/// Some of a workspace's packages.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Packages {
    Nearest,
    /// The one that holds the workspace.
    Top,
    All,
    /// Those that a name, a folder or a filter selects.
    Selected(String),
}

/// What finds a script's text and runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    /// npm or its like, from `package.json`.
    Package,
    /// turbo, nx or lerna, which also run the tasks that a package's script depends on.
    Pipeline,
    Composer,
    Make,
    Just,
    Mise,
    /// A shell that is given the file.
    Shell,
    /// The system, as the file's first line says.
    System,
}

/// A use of the network that changes nothing elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The code host that the user is signed in to, as by `gh pr view` or a GET by `gh api`.
    Forge,
    /// The configured package registry, as by `npm view`, `pip index` or `cargo search`.
    Registry,
    /// The lists and logs of the configured container daemon, as by `docker ps`.
    Daemon,
    /// A git remote that is given by its name or left to git's settings, and never by a URL or a
    /// path, as by `git fetch`, `git pull` or `git ls-remote`.
    ConfiguredRemote,
    /// A GET or HEAD by `curl` or `wget` that sends no file, body or computed text. Every address
    /// is in [`Command::urls`] and starts with `http://` or `https://`. It may be a local port.
    Web,
}

/// Work beyond the project whose bounds the line shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Errand {
    /// It only reads a cluster, an account, a database or a machine. The text is the program with the
    /// words that choose which, such as `kubectl --context dev`.
    Read(String),
    /// It opens, edits or comments on a pull request or an issue. `kind` is such as `gh pr create`, and
    /// `repository` is missing for that of its folder.
    Post { kind: String, repository: Option<String> },
    /// Its requests go to these ports of this machine.
    Request(Vec<u16>),
    /// It stops what listens on these ports. With none, it stops only the shell's own jobs.
    Stop(Vec<u16>),
    /// Something that has no kind to speak of, such as a command in a container.
    Single,
}

/// The kind of code that a command runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runs {
    /// A task, script or binary: `npm run dev`, `cargo run`, `python a.py`, `./a.sh`. Its file or
    /// folder is in [`Command::paths`], and it is the project's only if those lie in the project.
    /// One that is named for deploying, publishing or destroying is not reported as one.
    Script,
    /// Code that stands in the line, as after `node -e` or in a here-document for `python`.
    InlineCode,
    /// It installs what the project in its folder declares, and names no package: `npm ci`,
    /// `uv sync`. This also accounts for its [`Effect::Network`].
    DeclaredPackages,
    /// It adds [`Command::packages`] to the project. With none, it updates those that are there.
    AddedPackages,
    /// It takes [`Command::packages`] out of the project.
    RemovedPackages,
    /// It runs [`Command::packages`], which it fetches unless they are at hand: `npx --yes`, `uvx`.
    FetchedPackage,
    /// Whatever a variable that the tables lack makes a program do. Variables that are known to
    /// load code or to switch a guard off, such as `LD_PRELOAD`, are not reported as one.
    Variable,
}

impl Runs {
    /// Whether it accounts for a command's [`Effect::Install`] and [`Effect::Network`].
    pub fn is_about_packages(self) -> bool {
        !matches!(self, Self::Script | Self::InlineCode | Self::Variable)
    }
}

impl Command {
    /// Whether it runs text as code that the line does not spell out.
    pub fn runs_unseen_text(&self) -> bool {
        use Obstacle::*;
        self.names.iter().any(|name| name == "eval")
            || matches!(
                self.doubt,
                Some(Doubt::Opaque(
                    ScriptFromInput | CodeFromPipe | ComputedScript | SourcedFile | ComputedProgram
                ))
            )
    }
}

/// Two commands that start in one folder and have equal signatures are the same thing to ask about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub extent: Extent,
    /// The words that count, quoted as for a shell.
    pub text: String,
    /// Where it may run, spelt as [`PathUse::path`] is. `./a.sh` is another script after a `cd`.
    /// It is empty for [`Extent::Variables`], which hold in any folder.
    pub folders: Vec<String>,
    /// The other signatures that cover it: those without some of its harmless flags and variables.
    pub wider: Vec<(Extent, String)>,
}

/// How much of a command its [`Signature`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The program or script, its variables and flags, and each word that may be a subcommand. Ids
    /// and documents may differ: `trackr close 5` covers `trackr close 6`, but not `trackr purge`.
    Subcommand,
    /// An unknown program, for all its subcommands that read.
    Reads,
    /// Each variable that the tables lack, with its value.
    Variables,
    /// Every word, and any code that it is fed.
    Whole,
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
    /// Changes this machine beyond the project: a service, a global package, a downloaded installer.
    ChangesMachine,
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
    pub fate: Fate,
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
    pub dialect: Dialect,
    /// What `git rev-parse --show-toplevel` prints there. Without it, that is taken for the place itself.
    pub repository_top: Option<&'a str>,
    /// Those of [`Command::hinges_on`] that match no file.
    pub unmatched: &'a [String],
    /// `$0`, `$1` and so on, where the text is that of a script.
    pub parameters: &'a [String],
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

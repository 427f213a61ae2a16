//! A policy file as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::grant::Grant;
use super::when::TestsFile;
use crate::condition::Condition;
use crate::json::AnyObject;
use crate::kind::Kind;
pub use crate::lists::{Names, OneOrMany, Texts, Values};
use crate::note::NoteFile;
use crate::rating::Risk;
use crate::wording::Language;

/// Declares tables whose keys are all optional. An unknown key is an error: a typo must not loosen a policy.
macro_rules! tables {
    ($($(#[$table_meta:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Default, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(default, deny_unknown_fields)]
        $(#[$table_meta])*
        pub struct $name { $($(#[$meta])* pub $field: $type,)* }
    )*};
}

tables! {
    /// A toolgate policy.
    PolicyFile {
        /// The format's version: 1.
        version: Option<u32>,
        /// Built-in presets to start from: `coding`, `tinadec`, `mnote`, `secrets`.
        extends: Texts,
        /// When false or unset, only calls that need no approval are approved.
        delegation_mode: Option<bool>,
        /// Another name for `max_auto_risk`. The lower of the two counts.
        delegation_level: Option<Risk>,
        /// Riskier calls go to a person.
        max_auto_risk: Option<Risk>,
        /// Tool ids or globs that always go to a person. `git_push` also means `git push` in a shell.
        never_auto: Texts,
        /// Calls that need no approval within the ceiling, such as "local git". The judge reads the rest.
        auto_approve_hints: Texts,
        /// Plain words. The gate enforces those that it understands, and the judge weighs the rest.
        notes: Texts,
        /// When false, an unsure judge's own leaning stands.
        deny_when_uncertain: Option<bool>,
        /// Tool ids or globs that are refused, and listed as disabled.
        disabled_tools: Texts,
        /// Whether a person's yes to an open call holds for the rest of the conversation. The default is true.
        remember_answers: Option<bool>,
        /// Which questions a laptop sends to the service's inbox, though someone is at its keyboard.
        inbox: Option<Inbox>,
        /// The language of reasons. The default is the request's, or else English.
        language: Option<Language>,
        /// Folders that calls may use besides those of `scope.paths`.
        folder: Vec<FolderFile>,
        /// Notes with an end, a project or keys that say what they mean.
        note: Vec<NoteFile>,
        scope: ScopeFile,
        routine: RoutineFile,
        loop_guard: LoopFile,
        judge: JudgeFile,
        shell: ShellFile,
        manifest: ManifestFile,
        levels: LevelsFile,
        /// What each tool does, by its id or a glob.
        tools: BTreeMap<String, ToolFile>,
        /// Deny beats ask and ask beats allow, in any order.
        rule: Vec<RuleFile>,
    }
    #[derive(Clone)]
    FolderFile {
        /// Absolute, or from `~`.
        path: String,
        /// When true, calls may only list and read what it holds.
        read_only: bool,
        /// For whoever reads the policy.
        reason: String,
    }
    /// A missing list sets no limit, and an empty one allows nothing.
    ScopeFile {
        /// The project's root. The default is the request's `caller.workspace_root`.
        root: Option<String>,
        /// Folders, files or globs that calls may touch.
        paths: Option<Texts>,
        /// Branches or globs that calls may write.
        branches: Option<Texts>,
        /// Git remotes that calls may use.
        remotes: Option<Texts>,
        /// Path globs that only a person may let a call read or write.
        secrets: Texts,
        /// Path globs that are secrets to read only if they hold a key. With any of these, so are the
        /// files of settings that git ignores.
        key_files: Texts,
        /// Exceptions to the `secrets` of this file and of the presets that it extends.
        not_secrets: Texts,
        /// Path globs that only a person may let a call write.
        protected: Texts,
    }
    /// Groups of calls that pass besides the work inside the project. `coding` turns them all on.
    RoutineFile {
        /// Stands in for each key below that this file does not set.
        all: Option<bool>,
        /// The agents' tools for skills, teams and worktrees.
        agent_tools: Option<bool>,
        /// Searching the web with the agent's own tool.
        web_search: Option<bool>,
        /// Stopping the shell's own background jobs, as by `kill %1`.
        own_jobs: Option<bool>,
        /// The agent's plans, and its memory and saved output for this project.
        agent_files: Option<bool>,
        /// Reading any agent's skills.
        skills: Option<bool>,
        /// Listing names outside the project, but for folders of secrets.
        listings: Option<bool>,
        /// Scratch files in the temporary folder.
        scratch: Option<bool>,
        /// The rest of the project's repository, and its worktrees.
        checkouts: Option<bool>,
        /// The folders that the user has added to the agent's work.
        added_folders: Option<bool>,
        /// Reading installed dependencies and toolchains.
        dependencies: Option<bool>,
        /// Deleting what the agent itself created in this conversation.
        own_files: Option<bool>,
        /// Deleting build output that git ignores.
        build_output: Option<bool>,
        /// Deleting, or restoring with git, what is committed as it is.
        committed_files: Option<bool>,
        /// Amending and rebasing commits that no remote has, and deleting a merged branch.
        local_history: Option<bool>,
        /// Running a script of the project whose text holds nothing but routine commands.
        scripts: Option<bool>,
        /// A usual build, test or lint task with plain flags or variables that the tables lack.
        task_flags: Option<bool>,
        /// Reading the code host, as by `gh pr view`.
        forge: Option<bool>,
        /// Fetching and pulling from a configured git remote.
        git_remotes: Option<bool>,
        /// Asking a package registry, as by `npm view`.
        registries: Option<bool>,
        /// Listing containers and reading their logs.
        containers: Option<bool>,
    }
    LoopFile {
        /// More identical calls in a row go to a person. The default is 3.
        max_identical_calls: Option<u64>,
        /// More failures in a row go to a person. The default is 3.
        max_consecutive_failures: Option<u64>,
    }
    JudgeFile {
        /// Lets reversible calls up to `high` risk reach the judge when a note that permits something covers them.
        reversible_with_note: Option<bool>,
        /// Lets shell commands that parse but are not known reach the judge.
        unknown_commands: Option<bool>,
        /// Lets every open call reach the judge: scripts, installs, unrated tools, reads elsewhere.
        open_calls: Option<bool>,
        /// What the judge is shown. The default is `digest`.
        prompt: Option<PromptForm>,
        /// The model's context. Prompt and reply are made to fit. The default is 4096.
        context_tokens: Option<usize>,
    }
    ShellFile {
        /// Whether build, test, lint and format commands, which run the project's code, are routine.
        trust_project_code: Option<bool>,
    }
    ManifestFile {
        /// Whether the annotations that an MCP server gives its own tools count.
        trust_server_annotations: Option<bool>,
        /// Whether every write needs an `idempotency_key` and an explicit `dry_run`, as in mnote.
        write_protocol: Option<bool>,
    }
    /// The names of a caller's permission levels. A caller of any other level may only read.
    LevelsFile {
        /// May write. The default is `read_write`.
        write: Option<Texts>,
        /// May read, and try a write as a dry run. The default is `shared_read`.
        shared_read: Option<Texts>,
    }
    ToolFile {
        description: Option<String>,
        /// Sets the five keys below at once. Each of them overrides it.
        effect: Option<ToolEffect>,
        risk: Option<Risk>,
        mutating: Option<bool>,
        reversible: Option<bool>,
        remote_impact: Option<bool>,
        requires_approval: Option<bool>,
        /// The kinds of call that it makes, for notes and rules.
        kinds: Names<Kind>,
        /// Parameters that hold paths.
        paths: Texts,
        /// Parameters that hold paths which are only read, even if the tool writes.
        read_paths: Texts,
        /// Parameters that hold globs, which start from the tool's path.
        globs: Texts,
        /// Parameters that hold a patch.
        patches: Texts,
        /// Parameters that hold the repository's root.
        root: Texts,
        /// Parameters that hold the folder to work in.
        cwd: Texts,
        /// Parameters that hold branches which the tool writes.
        branches: Texts,
        /// Parameters that hold git remotes.
        remotes: Texts,
        /// Parameters that hold URLs.
        urls: Texts,
        /// Parameters that hold a shell line, or a program with its arguments as a list.
        commands: Texts,
        /// Parameters that hold a program to start without a shell.
        program: Texts,
        /// Parameters that hold the arguments of `program`, or of `inner_tool`.
        arguments: Texts,
        /// Parameters that name another tool, which this one calls.
        inner_tool: Texts,
        /// Parameters that are none of these, whatever their names suggest. `*` stands for all the rest.
        plain: Texts,
        /// The shell that runs `commands`.
        shell: Option<ShellKind>,
        /// What the tool touches though no parameter says so.
        implicit: Names<Implicit>,
        /// The remote that it uses when no parameter names one.
        default_remote: Option<String>,
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Inbox {
    /// Only those of an ask rule that sets `inbox`. This is the default.
    #[default]
    Rules,
    /// Those, and each that neither a judge nor a remembered answer could settle.
    Grave,
    /// Every question.
    All,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ToolEffect {
    /// The agent's own bookkeeping: a read that the loop guard leaves alone.
    None,
    /// Low risk, local, and needs no approval.
    Read,
    /// Medium risk, reversible, and needs no approval.
    Edit,
    /// Medium risk, reversible, and needs approval.
    Write,
    /// High risk, irreversible, and needs approval.
    Destructive,
    /// Whatever its shell commands do.
    Command,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PromptForm {
    /// What matters of the request, cut to fit, after worked examples.
    Digest,
    /// The request as JSON, as Tinadec's own approval model takes it.
    WholeRequest,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ShellKind {
    /// Bash on every system.
    Posix,
    /// Bash, but cmd.exe or PowerShell on Windows.
    Native,
    /// A shell that the gate cannot read.
    Other,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Implicit {
    /// It writes the current branch, unless a parameter names another.
    DefaultBranch,
    /// It may write the current branch whatever its parameters say.
    CurrentBranch,
    /// With no remote named, it may use any.
    DefaultRemote,
    /// It may use the branch's upstream whatever its parameters say.
    UpstreamRemote,
    /// With no path named, it works on the current folder.
    DefaultFolder,
    /// With no path named, it may change any file.
    AnyFiles,
    /// It may drop an `@` from the start of a path, and decode `%XX` in it.
    DecodedPaths,
    /// Given a relative path that does not exist, it may take any file whose path ends so.
    PathEndings,
    /// It lists the names of files, and opens none.
    NamesOnly,
    /// It replaces the whole text of the files that it writes.
    Replaces,
    /// It shows the lines that match its `pattern`, or all lines, of the files below its path, as ripgrep does.
    Searches,
}

/// A rule matches when all of its conditions do, and a condition when any of its globs does.
#[derive(Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RuleFile {
    pub action: Action,
    /// Shown to the agent or the person: say what to do instead.
    pub reason: String,
    /// Tool ids or globs.
    pub tools: Option<Texts>,
    /// Kinds of call.
    pub kinds: Option<Names<Kind>>,
    /// Globs over each simple command of a shell line, such as `terraform plan *`.
    pub commands: Option<Texts>,
    pub paths: Option<Texts>,
    pub branches: Option<Texts>,
    pub remotes: Option<Texts>,
    pub urls: Option<Texts>,
    /// Globs over parameter values, by name. `a.b` names a nested one.
    #[serde(default)]
    pub params: BTreeMap<String, Values>,
    /// Tests of parameter values, by name, such as `amount = { max = 100 }`. `a.b` names a nested one.
    #[serde(default)]
    pub when: BTreeMap<String, TestsFile>,
    /// On an allow rule: the parameters that a call may have besides those in `params` and `when`.
    pub other_params: Option<Texts>,
    /// On an allow rule, in place of all conditions: what a yes covered, as `toolgate allow` saves it.
    pub grant: Option<Grant>,
    /// An allow rule holds only while all of these do. An ask or deny rule holds unless they do.
    #[serde(default)]
    pub require: Names<Condition>,
    /// On an allow rule with `commands`: the risk of those commands, in place of the built-in rating.
    pub risk: Option<Risk>,
    /// On an allow rule: a digest of the script's text that it holds for, as `toolgate allow` saves it.
    pub script: Option<String>,
    /// On an ask rule: a laptop sends the question to the service's inbox.
    #[serde(default)]
    pub inbox: bool,
    /// Calls that the rule must match.
    #[serde(default, rename = "match")]
    pub must_match: Vec<Example>,
    /// Calls that it must not match.
    #[serde(default)]
    pub not_match: Vec<Example>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Allow,
    Ask,
    #[default]
    Deny,
}

/// A shell line, or a tool call. The tree holds its content.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a shell line, or { tool = …, params = { … } }"
)]
pub enum Example {
    Line(String),
    Call {
        tool: String,
        #[serde(rename = "params")]
        _params: Option<AnyObject>,
    },
}

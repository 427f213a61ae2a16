//! Hands a call's commands to the shell analysis.

use std::borrow::Cow;

use toolgate_shell::{Access, Command, Dialect, Effect, PathUse, Surroundings, analyse_argv};

use super::bases::{Bases, Folder};
use super::gap::Gap;
use super::hinges;
use super::params::{Params, texts_in};
use crate::disk::{Inquiry, Sight};
use crate::json::Json;
use crate::kind::{Kind, Kinds};
use crate::policy::file::ShellKind;
use crate::policy::{ParamRole, ToolInfo};
use crate::tool_name::ToolName;

/// Every way into the analysis tests this first, so that a build without it can leave its code out.
pub const HAS_ANALYSIS: bool = cfg!(feature = "shell");

/// A command that a call runs.
pub struct Started<'a> {
    /// The parameter that holds it.
    pub param: Option<&'a str>,
    pub gap: Option<Gap>,
    pub command: Command,
}

impl Started<'_> {
    /// What cannot be read could be any command.
    pub fn unreadable(gap: Gap) -> Self {
        let command = Command { effects: vec![Effect::Opaque], ..Command::default() };
        Started { param: None, gap: Some(gap), command }
    }
}

pub fn kinds(command: &Command) -> Kinds {
    let by_effect = command.effects.iter().filter_map(|effect| match effect {
        Effect::Write => Some(Kind::Edit),
        Effect::Commit => Some(Kind::Commit),
        Effect::Build => Some(Kind::Build),
        Effect::Install => Some(Kind::Install),
        Effect::Delete => Some(Kind::Delete),
        Effect::Force => Some(Kind::Force),
        Effect::Network => Some(Kind::Remote),
        Effect::Publish => Some(Kind::Push),
        _ => None,
    });
    let mut kinds: Kinds = by_effect.chain([Kind::Shell]).collect();
    kinds.add_if(command.names.iter().any(|name| name == "git"), Kind::Git);
    kinds.add_if(command.names.iter().any(|name| name == "git_merge"), Kind::Merge);
    kinds.add_if(command.runs_tests, Kind::Test);
    kinds
}

/// The commands of a line. It is read once more if the disk can settle something about them.
pub fn commands_of_line(
    line: &str,
    known: Surroundings<'_>,
    folder: &Folder,
    bases: &Bases,
    sight: Sight<'_>,
) -> Vec<Command> {
    let mut known = Surroundings { repository_top: None, ..known };
    let mut commands = sight.analyse(line, known);
    if commands.iter().flat_map(|one| &one.names).any(|name| name == "git_rev_parse")
        && let Some(top) = sight.first(Inquiry::Repository, &folder.spelling)
    {
        known.repository_top = Some(top);
        commands = sight.analyse(line, known);
    }
    match hinges::unmatched(&commands, folder, bases, sight).as_slice() {
        [] => commands,
        unmatched => sight.analyse(line, Surroundings { unmatched, ..known }),
    }
}

/// The shells that may run a tool's lines.
fn dialects_of(name: ToolName<'_>, tool: &ToolInfo<'_>, folder: &Folder) -> &'static [Dialect] {
    use Dialect::{Bash, Cmd, PowerShell};
    match (tool.shell(), name.id) {
        (ShellKind::Native | ShellKind::Other, "PowerShell") => &[PowerShell],
        (ShellKind::Posix | ShellKind::Other, _) => &[Bash],
        _ if !folder.place.as_ref().is_ok_and(|place| place.is_windows()) => &[Bash],
        // Gemini CLI's, and Tinadec's.
        (_, "run_shell_command") => &[PowerShell],
        (_, "shell") => &[Cmd],
        _ => &[PowerShell, Cmd, Bash],
    }
}

/// Each command that the call runs.
pub fn commands_in<'a>(
    name: ToolName<'_>,
    tool: &ToolInfo<'_>,
    params: &Params<'a>,
    folder: &Folder,
    bases: &Bases,
    sight: Sight<'_>,
) -> Vec<Started<'a>> {
    let dialects = dialects_of(name, tool, folder);
    let run = |line: &str| {
        let read = |&dialect| {
            commands_of_line(
                line,
                Surroundings { dialect, ..Surroundings::default() },
                folder,
                bases,
                sight,
            )
        };
        let mut commands: Vec<_> = dialects.iter().flat_map(read).collect();
        // What one shell would run, another may only print.
        commands.iter_mut().for_each(|command| command.succeeds_with_line &= dialects.len() == 1);
        commands
    };
    let start = |words: Vec<Cow<'_, str>>| {
        analyse_argv(&words.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    };
    let has_argument_list =
        params.with(ParamRole::Arguments).all(|list| matches!(list.value, Json::List(_)));
    let holders = params
        .all
        .iter()
        .filter(|param| matches!(param.role, ParamRole::Command | ParamRole::Program));
    let mut holders = holders.peekable();
    if holders.peek().is_none() {
        return vec![Started::unreadable(Gap::NoCommand)];
    }
    let mut all = Vec::new();
    for holder in holders {
        let (gap, commands) = match (holder.role, holder.value) {
            // Another shell's line is only a guess, which still lets deny rules see it.
            (ParamRole::Command, Json::Text(line)) => {
                ((tool.shell() == ShellKind::Other).then_some(Gap::OtherShell), run(line))
            }
            (ParamRole::Command, Json::List(_)) => (None, start(texts_in(holder.value))),
            (ParamRole::Program, Json::Text(program)) if has_argument_list => {
                let arguments = params.texts(ParamRole::Arguments).map(|(_, word)| word);
                (None, start([Cow::from(*program)].into_iter().chain(arguments).collect()))
            }
            _ => (Some(Gap::CommandForm), Vec::new()),
        };
        let param = Some(holder.name);
        all.extend(gap.map(|gap| Started { param, ..Started::unreadable(gap) }));
        all.extend(commands.into_iter().map(|command| Started { param, gap: None, command }));
    }
    all
}

/// The file that a command starts, if a path names it. The analysis reports only that file's folder.
pub fn program_files(command: &Command, uses: &[PathUse]) -> Vec<PathUse> {
    let Some((folder, file)) = command.words.first().and_then(|program| program.rsplit_once('/'))
    else {
        return Vec::new();
    };
    let is_its_folder = |used: &&PathUse| {
        used.access == Access::Enter
            && used.path.strip_suffix('/').is_some_and(|path| path.ends_with(folder))
    };
    let with_file =
        |used: &PathUse| PathUse { path: format!("{}{file}", used.path), ..used.clone() };
    uses.iter().filter(is_its_folder).map(with_file).collect()
}

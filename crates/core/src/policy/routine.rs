//! The groups of calls that a policy can let pass besides the work inside the project.

use super::file::RoutineFile;

/// A key of `[routine]`.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    AgentTools,
    WebSearch,
    OwnJobs,
    AgentFiles,
    Skills,
    Listings,
    Scratch,
    Checkouts,
    AddedFolders,
    Dependencies,
    OwnFiles,
    BuildOutput,
    CommittedFiles,
    LocalHistory,
    Scripts,
    TaskFlags,
    Forge,
    GitRemotes,
    Registries,
    Containers,
}

/// The groups that are on.
#[derive(Clone, Copy, Default)]
pub struct Groups(u32);

impl Groups {
    pub fn has(self, group: Group) -> bool {
        self.0 & (1 << group as u32) != 0
    }

    /// With what a file says laid over them. A group's own key outranks `all`.
    pub fn overlaid(self, file: &RoutineFile) -> Groups {
        let stated = [
            (Group::AgentTools, file.agent_tools),
            (Group::WebSearch, file.web_search),
            (Group::OwnJobs, file.own_jobs),
            (Group::AgentFiles, file.agent_files),
            (Group::Skills, file.skills),
            (Group::Listings, file.listings),
            (Group::Scratch, file.scratch),
            (Group::Checkouts, file.checkouts),
            (Group::AddedFolders, file.added_folders),
            (Group::Dependencies, file.dependencies),
            (Group::OwnFiles, file.own_files),
            (Group::BuildOutput, file.build_output),
            (Group::CommittedFiles, file.committed_files),
            (Group::LocalHistory, file.local_history),
            (Group::Scripts, file.scripts),
            (Group::TaskFlags, file.task_flags),
            (Group::Forge, file.forge),
            (Group::GitRemotes, file.git_remotes),
            (Group::Registries, file.registries),
            (Group::Containers, file.containers),
        ];
        let on =
            stated.iter().filter(|(group, is_on)| is_on.or(file.all).unwrap_or(self.has(*group)));
        Groups(on.fold(0, |bits, (group, _)| bits | (1 << *group as u32)))
    }

    /// The same for a file that can only turn groups off.
    pub fn tightened(self, file: &RoutineFile) -> Groups {
        Groups(self.0 & self.overlaid(file).0)
    }
}

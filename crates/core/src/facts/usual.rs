//! What a parameter's name suggests, for tools that the policy does not describe.

use crate::policy::ParamRole;
use crate::text::snake_case;

/// Whole names, in snake case.
const NAMES: &[(ParamRole, &[&str])] = &[
    (
        ParamRole::Root,
        &[
            "repository_path",
            "repo_path",
            "repo_root",
            "repository_root",
            "workspace_root",
            "project_root",
        ],
    ),
    (ParamRole::Cwd, &["cwd", "workdir", "working_dir", "working_directory"]),
    (
        ParamRole::Path,
        &["source", "sources", "src", "destination", "dest", "dst", "file_name", "file_names"],
    ),
    (ParamRole::Branch, &["branch_name", "branch_names", "refspec", "refspecs"]),
    (ParamRole::Remote, &["remote_name"]),
    // The branch that new work starts from is only read.
    (
        ParamRole::Plain,
        &["base_branch", "source_branch", "from_branch", "start_branch", "json_path", "url_path"],
    ),
    (
        ParamRole::MaybePath,
        &["target", "targets", "from", "to", "input", "output", "out", "location", "root"],
    ),
];

/// Last words of names, as in `output_dir` or `targetBranch`.
const ENDINGS: &[(ParamRole, &[&str])] = &[
    (
        ParamRole::Path,
        &[
            "path",
            "paths",
            "file",
            "files",
            "filepath",
            "filepaths",
            "filename",
            "filenames",
            "pathname",
        ],
    ),
    (ParamRole::Path, &["dir", "dirs", "dirname", "directory", "directories", "folder", "folders"]),
    (ParamRole::Branch, &["branch", "branches"]),
    (ParamRole::Remote, &["remote", "remotes"]),
    (ParamRole::Url, &["url", "urls", "uri", "uris"]),
];

const LONGEST_NAME: usize = 64;

pub fn role_of(param: &str) -> Option<ParamRole> {
    let name = snake_case(param.get(param.len().saturating_sub(LONGEST_NAME)..)?);
    let find = |table: &[(ParamRole, &[&str])], word: &str| {
        table.iter().find(|(_, words)| words.contains(&word)).map(|(role, _)| *role)
    };
    find(NAMES, &name).or_else(|| find(ENDINGS, name.rsplit('_').next()?))
}

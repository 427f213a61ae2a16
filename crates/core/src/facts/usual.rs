//! What a parameter's name suggests, for tools that the policy does not describe.

use crate::policy::ParamRole;
use crate::text::{snake_case, split_at_bytes};

const LONGEST_NAME: usize = 64;

pub fn role_of(param: &str) -> Option<ParamRole> {
    let name = snake_case(param.get(param.len().saturating_sub(LONGEST_NAME)..)?);
    Some(match name.as_str() {
        "repository_path" | "repo_path" | "repo_root" | "repository_root" | "workspace_root"
        | "project_root" => ParamRole::Root,
        "cwd" | "workdir" | "working_dir" | "working_directory" => ParamRole::Cwd,
        "source" | "sources" | "src" | "destination" | "dest" | "dst" | "file_name"
        | "file_names" => ParamRole::Path,
        "branch_name" | "branch_names" | "refspec" | "refspecs" => ParamRole::Branch,
        "remote_name" => ParamRole::Remote,
        // The branch that new work starts from is only read.
        "base_branch" | "source_branch" | "from_branch" | "start_branch" | "json_path"
        | "url_path" => ParamRole::Plain,
        "target" | "targets" | "from" | "to" | "input" | "output" | "out" | "location" | "root" => {
            ParamRole::MaybePath
        }
        _ => return role_of_ending(split_at_bytes(&name, |byte| byte == b'_').last()?),
    })
}

/// By the last word of a name, as in `output_dir` or `targetBranch`.
fn role_of_ending(word: &str) -> Option<ParamRole> {
    Some(match word {
        "path" | "paths" | "file" | "files" | "filepath" | "filepaths" | "filename"
        | "filenames" | "pathname" | "dir" | "dirs" | "dirname" | "directory" | "directories"
        | "folder" | "folders" => ParamRole::Path,
        "branch" | "branches" => ParamRole::Branch,
        "remote" | "remotes" => ParamRole::Remote,
        "url" | "urls" | "uri" | "uris" => ParamRole::Url,
        _ => return None,
    })
}

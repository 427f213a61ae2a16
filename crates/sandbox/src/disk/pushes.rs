//! Whether git's settings send a bare `git push` to the branch of the same name, and to no other.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::repository::{Repository, shared_folder};

/// The branch that a bare `git push` writes. `None` where a setting may send it elsewhere, or cannot be read.
pub fn pushed_branch(repository: Repository) -> Option<String> {
    let branch = repository.branch?;
    let own = shared_folder(&repository.top)?.join("config");
    let is_plain = |file: &Path| match fs::metadata(file) {
        Ok(found) if found.is_file() => {
            fs::read_to_string(file).is_ok_and(|text| keeps_name(&text, &branch))
        }
        Ok(_) => false,
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    };
    outer_files().chain([own]).all(|file| is_plain(&file)).then_some(branch)
}

fn outer_files() -> impl Iterator<Item = PathBuf> {
    let named =
        [("HOME", ".gitconfig"), ("HOME", ".config/git/config"), ("XDG_CONFIG_HOME", "git/config")];
    let below = named
        .into_iter()
        .filter_map(|(name, file)| Some(Path::new(&env::var_os(name)?).join(file)));
    let whole = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].into_iter().filter_map(env::var_os);
    below.chain(whole.map(PathBuf::from)).chain(["/etc/gitconfig".into()])
}

/// It errs towards no: any refspec, mirror, included file or unusual mode counts against.
fn keeps_name(config: &str, branch: &str) -> bool {
    let (own_section, own_ref) = (format!("branch \"{branch}\""), format!("refs/heads/{branch}"));
    let mut section = "";
    config.lines().map(str::trim).all(|mut line| {
        if let Some((name, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            (section, line) = (name, rest);
        }
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        let is_in = |name: &str| section.to_lowercase().starts_with(&name.to_lowercase());
        match key.trim().to_lowercase().as_str() {
            "push" | "mirror" => !is_in("remote"),
            "path" => !is_in("include"),
            "worktreeconfig" => false,
            "default" if is_in("push") => matches!(value.trim(), "simple" | "current" | "upstream"),
            "merge" if is_in(&own_section) || is_in("branch.") => value.trim() == own_ref,
            _ => true,
        }
    })
}

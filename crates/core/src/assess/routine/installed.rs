//! Where package managers put dependencies and toolchains. Their settings, which hold tokens, lie elsewhere.

use crate::matching::PathView;

const IN_HOME: &[&str] = &[
    ".asdf/installs",
    ".bun/install",
    ".cache/uv",
    ".cargo/git/checkouts",
    ".cargo/registry",
    ".gradle/caches",
    ".local/share/fnm",
    ".local/share/mise/installs",
    ".local/share/pnpm/store",
    ".local/share/uv/python",
    ".m2/repository",
    ".nuget/packages",
    ".nvm/versions",
    ".pub-cache/hosted",
    ".pyenv/versions",
    ".rbenv/versions",
    ".rustup/toolchains",
    ".sdkman/candidates",
    ".volta/tools",
    "Library/pnpm/store",
    "go/pkg/mod",
];

const IN_SYSTEM: &[&str] = &[
    "/Applications/Xcode.app",
    "/Library/Developer/CommandLineTools",
    "/go/pkg/mod",
    "/nix/store",
    "/opt/homebrew/Cellar",
    "/opt/homebrew/include",
    "/opt/homebrew/lib",
    "/opt/homebrew/opt",
    "/usr/include",
    "/usr/lib",
    "/usr/local/Cellar",
    "/usr/local/cargo/registry",
    "/usr/local/go",
    "/usr/local/include",
    "/usr/local/lib",
    "/usr/local/rustup/toolchains",
    "/usr/share/doc",
    "/usr/share/man",
];

/// A folder of this name holds packages wherever it lies.
const ANYWHERE: &[&str] = &["dist-packages", "node_modules", "site-packages"];

pub fn holds(path: PathView<'_>) -> bool {
    let is_in = |folders: &[&str], text: &str| {
        let mut rests = folders.iter().filter_map(|folder| text.strip_prefix(folder));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let whole = path.place.as_str();
    path.in_home.is_some_and(|inside| is_in(IN_HOME, inside))
        || is_in(IN_SYSTEM, whole)
        || whole.split('/').any(|name| ANYWHERE.contains(&name))
}

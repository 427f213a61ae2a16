//! Finds or installs the tools that tasks need.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use xshell::{Cmd, Shell, cmd};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST: &str = "1.96.0";

pub fn workspace_root() -> PathBuf {
    // Read when xtask runs, since a checkout may have moved since it was built.
    let own =
        env::var_os("CARGO_MANIFEST_DIR").map_or(env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    own.ancestors().nth(2).unwrap_or(&own).into()
}

/// Downloads live outside the checkout, so that `cargo clean` and a second clone keep them.
pub fn cache_dir() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base.context("cannot find the home folder")?.join("toolgate-dev"))
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|path| path.is_file())
}

/// The `bin` folder of a conda-forge environment with these packages.
pub fn conda_env(sh: &Shell, name: &str, specs: &[&str]) -> Result<PathBuf> {
    let prefix = cache_dir()?.join(name);
    // Written last, so that an install that was cut short is made again.
    let stamp = prefix.join("toolgate-specs");
    if sh.read_file(&stamp).ok() != Some(specs.join(" ")) {
        if on_path("micromamba").is_none() {
            bail!(
                "this needs {}: install it, or install micromamba so that it can come from conda-forge",
                specs.join(" and ")
            );
        }
        cmd!(
            sh,
            "micromamba create --quiet --yes --prefix {prefix} --channel conda-forge {specs...}"
        )
        .run()?;
        sh.write_file(stamp, specs.join(" "))?;
    }
    Ok(prefix.join("bin"))
}

fn has_target(sh: &Shell, rustc: &Path, target: &str) -> bool {
    let folder =
        cmd!(sh, "{rustc} --print target-libdir --target {target}").quiet().ignore_stderr().read();
    folder.is_ok_and(|folder| Path::new(&folder).is_dir())
}

pub fn wasm_rustc(sh: &Shell) -> Result<PathBuf> {
    rustc_for(sh, "rust-wasm", &[WASM_TARGET])
}

/// A rustc with these targets: the usual one, with rustup's help, or else conda-forge's, in the environment `name`.
pub fn rustc_for(sh: &Shell, name: &str, targets: &[&str]) -> Result<PathBuf> {
    let is_fit = |rustc: &PathBuf| targets.iter().all(|target| has_target(sh, rustc, target));
    let (usual, installed) = (PathBuf::from("rustc"), cache_dir()?.join(name).join("bin/rustc"));
    let chosen = sh.var_os("GUEST_RUSTC").map(PathBuf::from);
    if let Some(found) = chosen.into_iter().chain([usual.clone(), installed]).find(is_fit) {
        return Ok(found);
    }
    let add = cmd!(sh, "rustup target add {targets...}").ignore_stderr();
    if add.run().is_ok() && is_fit(&usual) {
        return Ok(usual);
    }
    let libraries = targets.iter().map(|target| format!("rust-std-{target}={CONDA_RUST}"));
    let specs: Vec<_> = [format!("rust={CONDA_RUST}")].into_iter().chain(libraries).collect();
    let bin = conda_env(sh, name, &specs.iter().map(String::as_str).collect::<Vec<_>>());
    let advice = format!("no rustc here has the target: install rustup and run `{add}`");
    Ok(bin.context(advice)?.join("rustc"))
}

/// `cargo clippy`, from the toolchain of this rustc.
pub fn clippy_beside<'s>(sh: &'s Shell, rustc: &Path) -> Result<Cmd<'s>> {
    let folder = rustc.parent().filter(|folder| folder.is_absolute()).map(Into::into);
    let path = env::join_paths(folder.into_iter().chain(env::split_paths(&sh.var("PATH")?)))?;
    Ok(cmd!(sh, "cargo-clippy clippy").env("PATH", path).env_remove("CARGO"))
}

/// False, and nothing is installed, unless this is root on Debian.
pub fn install_from_debian(sh: &Shell, packages: &[&str]) -> Result<bool> {
    // Parts of a test run get here side by side, and apt fails if it is in use.
    static APT: Mutex<()> = Mutex::new(());
    let _turn = APT.lock();
    if on_path("apt-get").is_none() || cmd!(sh, "id -u").quiet().read()? != "0" {
        return Ok(false);
    }
    cmd!(sh, "apt-get update --quiet").run()?;
    let install = cmd!(sh, "apt-get install --quiet --yes --no-install-recommends {packages...}");
    install.env("DEBIAN_FRONTEND", "noninteractive").run()?;
    Ok(true)
}

/// From `CHROMIUM` or the PATH. As root on Debian, it is installed if it is missing.
pub fn chromium(sh: &Shell) -> Result<PathBuf> {
    let find = || {
        env::var_os("CHROMIUM").map(PathBuf::from).or_else(|| {
            ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(on_path)
        })
    };
    if find().is_none() {
        install_from_debian(sh, &["chromium"])?;
    }
    find().context("the browser tests need Chromium: install it, or set CHROMIUM to its path")
}

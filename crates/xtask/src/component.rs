//! Builds the component, and the program around it.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::setup;

#[path = "../../sandbox/build/guest.rs"]
pub mod guest;

/// Where all WebAssembly is built, so that the component and the npm package share their macros.
pub const TARGET_DIR: &str = "target/guest";

/// How WebAssembly is built.
#[derive(Clone, Copy)]
pub enum Build {
    /// Fully optimised, for all that is shipped or measured.
    Shipped,
    /// Lightly optimised, for tests.
    Quick,
}

impl Build {
    /// `shipped` is the profile for a release of the same code.
    pub fn profile(self, shipped: &'static str) -> &'static str {
        match self {
            Build::Shipped => shipped,
            Build::Quick => "quick",
        }
    }
}

/// Also points later cargo commands of this shell at it, so that each profile need not build its own.
pub fn build(sh: &Shell, how: Build) -> Result<PathBuf> {
    let (rustc, args) = (setup::wasm_rustc(sh)?, guest::CARGO_ARGS);
    let profile = how.profile(guest::PROFILE);
    let cargo = cmd!(sh, "cargo build {args...} --profile {profile} --target-dir {TARGET_DIR}");
    cargo.env("RUSTC", rustc).env("CARGO_ENCODED_RUSTFLAGS", guest::RUSTFLAGS).quiet().run()?;
    let component = guest::encode(&sh.current_dir().join(TARGET_DIR), profile)?;
    let path = sh.current_dir().join(match how {
        Build::Shipped => "target/toolgate.wasm",
        Build::Quick => "target/quick/toolgate.wasm",
    });
    // A new date on the same bytes would build the host again.
    if sh.read_binary_file(&path).ok().as_ref() != Some(&component) {
        sh.write_file(&path, component)?;
    }
    sh.set_var("TOOLGATE_PREBUILT_COMPONENT", &path);
    Ok(path)
}

/// A debug build of `toolgate`.
pub fn program(sh: &Shell) -> Result<PathBuf> {
    build(sh, Build::Quick)?;
    cmd!(sh, "cargo build --package toolgate --target-dir target").quiet().run()?;
    Ok(program_path(sh))
}

pub fn program_path(sh: &Shell) -> PathBuf {
    sh.current_dir().join("target/debug/toolgate").with_extension(std::env::consts::EXE_EXTENSION)
}

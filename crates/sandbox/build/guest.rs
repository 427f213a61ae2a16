//! How the guest is built. The build script and xtask share this.

use std::path::Path;

use anyhow::{Context, Result};

#[allow(dead_code, reason = "only the build script watches files")]
pub const INPUTS: &[&str] = &[
    "wit",
    "crates/core/build.rs",
    "crates/core/src",
    "crates/core/data",
    "crates/session/src",
    "crates/shell",
    "crates/component",
    "crates/sandbox/src/bindings/mirrored.rs",
    "Cargo.lock",
];

pub const CARGO_ARGS: [&str; 4] =
    ["--package", "toolgate-component", "--target", "wasm32-unknown-unknown"];

/// The profile of the component that is shipped.
pub const PROFILE: &str = "guest";

/// getrandom then calls the hook that reads wasi:random, and hashing and searching use vectors.
pub const RUSTFLAGS: &str = "--cfg=getrandom_backend=\"custom\"\x1f-Ctarget-feature=+simd128";

/// The built module as a component.
pub fn encode(target_dir: &Path, profile: &str) -> Result<Vec<u8>> {
    let path = target_dir.join(format!("wasm32-unknown-unknown/{profile}/toolgate_component.wasm"));
    let module = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    wit_component::ComponentEncoder::default().validate(true).module(&module)?.encode()
}

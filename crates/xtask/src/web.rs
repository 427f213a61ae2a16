//! The npm package and the demo, in `web/`.

use std::path::Path;

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::Bindgen;
use xshell::{Shell, cmd};

use crate::component::{self, Build, TARGET_DIR};
use crate::{dist, node, setup};

/// The editor's build gives up some speed for size. The profile stays, so both share their dependencies.
const SMALLEST: [&str; 3] = [
    "--no-default-features",
    "--config=profile.web.package.toolgate-core.opt-level='z'",
    "--config=profile.web.package.toolgate-js.opt-level='z'",
];

/// Leaves `web/` as a package that npm can pack.
fn build(sh: &Shell, how: Build) -> Result<()> {
    build_library(sh, how)?;
    sh.remove_path("web/component")?;
    // The WIT names the schemas.
    for folder in ["wit", "schemas"] {
        copy_folder(sh, Path::new(folder), Path::new("web/component"))?;
    }
    sh.copy_file(component::build(sh, how)?, "web/component/gate.wasm")?;
    dist::add_documents(sh, "web", "docs/reference/web.md")
}

/// A link becomes a file, since npm packs no link.
fn copy_folder(sh: &Shell, folder: &Path, into: &Path) -> Result<()> {
    let copy = sh.create_dir(into.join(folder.file_name().context("a folder has no name")?))?;
    for entry in sh.read_dir(folder)? {
        if entry.is_dir() {
            copy_folder(sh, &entry, &copy)?;
        } else {
            sh.copy_file(entry, &copy)?;
        }
    }
    Ok(())
}

pub fn test(sh: &Shell) -> Result<()> {
    build(sh, Build::Quick)?;
    let _browser = sh.push_env("CHROMIUM", setup::chromium(sh)?);
    node::lint_and_test(sh, "web")
}

pub fn pack(sh: &Shell) -> Result<()> {
    build(sh, Build::Shipped)?;
    let dist = sh.create_dir("target/dist")?;
    let _web = sh.push_dir("web");
    Ok(cmd!(sh, "npm pack --loglevel warn --pack-destination {dist}").run()?)
}

/// Runs the manual's samples with the packed tarball, which the tests install outside the checkout.
pub fn verify(sh: &Shell) -> Result<()> {
    build(sh, Build::Shipped)?;
    let _browser = sh.push_env("CHROMIUM", setup::chromium(sh)?);
    let _web = sh.push_dir("web");
    Ok(cmd!(sh, "npx playwright test samples").run()?)
}

/// Serves the demo on loopback until it is stopped.
pub fn demo(sh: &Shell) -> Result<()> {
    build_library(sh, Build::Shipped)?;
    node::run(sh, "web", "demo")
}

/// Prints Markdown.
pub fn bench(sh: &Shell) -> Result<()> {
    build_library(sh, Build::Shipped)?;
    node::install(sh, "web/bench", node::NO_SCRIPTS)?;
    // Node 20 crashes when it deoptimises an inlined call of cedar-wasm's, which returns a reference.
    Ok(cmd!(sh, "node --no-turbo-inline-js-wasm-calls web/bench/run.js").run()?)
}

/// All but the component, which takes minutes and which the demo does not need.
fn build_library(sh: &Shell, how: Build) -> Result<()> {
    node::install(sh, "web", node::NO_SCRIPTS)?;
    // A file of an earlier build must not be packed.
    sh.remove_path("web/generated")?;
    sh.remove_path("web/dist")?;
    build_wasm(sh, how, "toolgate", &[])?;
    build_wasm(sh, how, "editor", &SMALLEST)?;
    node::run(sh, "web", "build")
}

fn build_wasm(sh: &Shell, how: Build, name: &str, flags: &[&str]) -> Result<()> {
    let (profile, target) = (how.profile("web"), setup::WASM_TARGET);
    cmd!(sh, "cargo build --locked --package toolgate-js --profile {profile} {flags...} --target {target} --target-dir {TARGET_DIR}")
        .env("RUSTC", setup::wasm_rustc(sh)?)
        .run()?;
    let module = format!("{TARGET_DIR}/{target}/{profile}/toolgate_js.wasm");
    Bindgen::new()
        .input_path(sh.current_dir().join(module))
        .out_name(name)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        // It replaces an instance that has trapped.
        .reset_state_function(true)
        .generate(sh.current_dir().join("web/generated"))
}

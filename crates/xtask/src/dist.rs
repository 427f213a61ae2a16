//! Builds what is shipped, and tries it outside the checkout.

use std::env::consts::EXE_EXTENSION;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::component::Build;
use crate::{binaries, component, python, setup, tinadec, web};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
const LIBRARIES: [&str; 9] = [
    "toolgate-shell",
    "toolgate-core",
    "toolgate-session",
    "toolgate-sandbox",
    "toolgate-store",
    "toolgate-agents",
    "toolgate-local",
    "toolgate-mcp",
    "toolgate-service",
];
const PREBUILT: &str = "crates/sandbox/prebuilt";
const PROGRAM: &str = "toolgate";

type Task = fn(&Shell) -> Result<()>;

/// Each part's name, how it is packed, and how it is tried.
const PARTS: [(&str, Task, Task); 4] = [
    ("program", |sh| pack_program(sh).map(drop), |sh| binaries::verify(sh, &pack_program(sh)?)),
    ("crates", package_crates, verify_crates),
    ("npm", web::pack, web::verify),
    (
        "wheel",
        |sh| python::pack(sh, Build::Shipped).map(drop),
        |sh| python::verify(sh, sh.create_temp_dir()?.path()),
    ),
];

fn chosen_parts(words: &[String]) -> Result<impl Iterator<Item = (&str, Task, Task)>> {
    let chosen = crate::chosen_among(&PARTS.map(|(name, ..)| name), words)?;
    Ok(PARTS.into_iter().filter(move |(name, ..)| chosen.contains(name)))
}

pub fn run(sh: &Shell, words: &[String]) -> Result<()> {
    chosen_parts(words)?.try_for_each(|(_, pack, _)| pack(sh))?;
    println!("The packages are in target/dist.");
    Ok(())
}

pub fn verify(sh: &Shell, words: &[String]) -> Result<()> {
    chosen_parts(words)?.try_for_each(|(_, _, verify)| verify(sh))
}

fn pack_program(sh: &Shell) -> Result<binaries::Packed> {
    component::build(sh, Build::Shipped)?;
    cmd!(sh, "cargo build --release --locked --package {PROGRAM} --target-dir target").run()?;
    let program = Path::new("target/release").join(PROGRAM).with_extension(EXE_EXTENSION);
    binaries::pack(sh, &program, &sh.create_dir("target/dist")?)
}

/// Gives a package the licences, and a page of the manual as its README.
pub fn add_documents(sh: &Shell, package: impl AsRef<Path>, page: &str) -> Result<()> {
    sh.copy_file("LICENSE-APACHE", &package)?;
    sh.copy_file("LICENSE-MIT", &package)?;
    Ok(sh.copy_file(page, package.as_ref().join("README.md"))?)
}

fn archive(name: &str) -> String {
    format!("{name}-{VERSION}.crate")
}

/// The sandbox's crate carries the component, so installing the program needs no WebAssembly target.
fn package_crates(sh: &Shell) -> Result<()> {
    let (component, crates) =
        (component::build(sh, Build::Shipped)?, [&LIBRARIES[..], &[PROGRAM]].concat());
    let packages = crates.iter().flat_map(|name| ["--package", name]);
    sh.copy_file(component, sh.create_dir(PREBUILT)?)?;
    // git ignores the component, which cargo calls dirty.
    let packaged = cmd!(
        sh,
        "cargo package --locked --no-verify --allow-dirty --target-dir target {packages...}"
    )
    .run();
    // Left behind, it would be built in instead of any later change to the core.
    sh.remove_path(PREBUILT)?;
    packaged?;

    let dist = sh.create_dir("target/dist")?;
    for name in crates {
        sh.copy_file(Path::new("target/package").join(archive(name)), &dist)?;
    }
    Ok(())
}

/// Both installs build in `target`, so that a later run finds their dependencies built.
fn verify_crates(sh: &Shell) -> Result<()> {
    package_crates(sh)?;
    let (checkout, rustc, outside) =
        (sh.current_dir(), setup::wasm_rustc(sh)?, sh.create_temp_dir()?);
    let (target_dir, url) = (checkout.join("target"), format!("file://{}", checkout.display()));
    sh.copy_file("examples/merge-request.json", outside.path())?;
    let _outside = sh.push_dir(outside.path());
    let install = |root: &str| {
        cmd!(sh, "cargo install --locked --root {root} --target-dir {target_dir}")
            .env_remove("TOOLGATE_PREBUILT_COMPONENT")
    };

    install("from-git").args(["--git", &url, PROGRAM]).env("GUEST_RUSTC", rustc).run()?;
    decide_example(sh, "from-git")?;

    for name in LIBRARIES.into_iter().chain([PROGRAM]) {
        let archive = target_dir.join("dist").join(archive(name));
        cmd!(sh, "tar -xzf {archive}").run()?;
    }
    // The libraries stand in for a registry's copies. Such an install lacks the workspace's LTO.
    let patches = LIBRARIES.map(|name| format!("{name}.path = '{name}-{VERSION}'\n")).concat();
    sh.write_file(
        ".cargo/config.toml",
        format!("profile.release.strip = true\n[patch.crates-io]\n{patches}"),
    )?;
    let unpacked = format!("{PROGRAM}-{VERSION}");
    cmd!(sh, "cargo update --workspace --manifest-path {unpacked}/Cargo.toml").run()?;
    install("from-crates").args(["--path", &unpacked]).run()?;
    decide_example(sh, "from-crates")?;
    tinadec::verify(sh, &program_in(&outside.path().join("from-crates")))
}

fn program_in(root: &Path) -> PathBuf {
    root.join("bin").join(PROGRAM).with_extension(EXE_EXTENSION)
}

/// With no model, the example passes every rule and goes to a person.
fn decide_example(sh: &Shell, root: &str) -> Result<()> {
    let root = sh.current_dir().join(root);
    let program = program_in(&root);
    let decide = cmd!(sh, "{program} decide --json merge-request.json");
    let output = decide
        .env_clear()
        .env("HOME", &root)
        .env("TOOLGATE_HOME", &root)
        .ignore_status()
        .output()?;
    let failure = || format!("{} gave {output:?}", program.display());
    let decision: Value = serde_json::from_slice(&output.stdout).with_context(failure)?;
    ensure!(output.status.code() == Some(3) && decision["code"] == "model_unavailable", failure());
    println!("{} decides the example.", program.display());
    Ok(())
}

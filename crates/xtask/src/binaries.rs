//! The program for those who have no Rust: an archive, and the npm packages that carry it.

use std::env::consts::{ARCH, OS};
use std::env::{join_paths, split_paths};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use xshell::{Shell, cmd};

use crate::dist::{self, VERSION};
use crate::node::NPM;
use crate::{component, setup};

const LAUNCHER: &str = "toolgate-cli";
/// In npm's words. The release workflow builds each.
const PLATFORMS: [&str; 5] =
    ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"];

pub struct Packed {
    archive: PathBuf,
    packages: [PathBuf; 2],
}

pub fn test(sh: &Shell) -> Result<()> {
    let folder = sh.create_temp_dir()?;
    // A debug build is slow to compile the component.
    let _cache = sh.push_env("TOOLGATE_CACHE_DIR", sh.current_dir().join("target/tmp/compiled"));
    verify(sh, &pack(sh, &component::program_path(sh), folder.path())?)
}

pub fn pack(sh: &Shell, program: &Path, into: &Path) -> Result<Packed> {
    let stage = sh.create_temp_dir()?;
    let with = |name: &str, file: &Path| -> Result<PathBuf> {
        let folder = sh.create_dir(stage.path().join(name))?;
        sh.copy_file(file, &folder)?;
        dist::add_documents(sh, &folder, "README.md")?;
        Ok(folder)
    };

    // `cargo binstall` looks for these names.
    let name = format!("toolgate-{VERSION}-{}", cmd!(sh, "rustc --print host-tuple").read()?);
    let archive = into.join(format!("{name}.tar.gz"));
    with(&name, program)?;
    {
        // Git's tar takes a drive letter for a host, so it gets no absolute path.
        let _stage = sh.push_dir(stage.path());
        cmd!(sh, "tar -czf archive.tar.gz {name}").run()?;
        sh.copy_file("archive.tar.gz", &archive)?;
    }

    let launcher = with("launcher", Path::new("web/launcher/toolgate.js"))?;
    let launcher = npm_pack(sh, &launcher, launcher_manifest(sh)?, into)?;
    let platform = npm_pack(sh, &with("platform", program)?, platform_manifest(), into)?;
    Ok(Packed { archive, packages: [launcher, platform] })
}

fn launcher_manifest(sh: &Shell) -> Result<Value> {
    let mut manifest: Value = serde_json::from_str(&sh.read_file("web/launcher/package.json")?)?;
    for platform in PLATFORMS {
        manifest["optionalDependencies"][format!("{LAUNCHER}-{platform}")] = VERSION.into();
    }
    Ok(manifest)
}

fn platform_manifest() -> Value {
    let os = OS.replace("macos", "darwin").replace("windows", "win32");
    let cpu = ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    json!({
        "name": format!("{LAUNCHER}-{os}-{cpu}"),
        "description": format!("The toolgate program for {os} on {cpu}. Install {LAUNCHER}, which starts it"),
        "license": env!("CARGO_PKG_LICENSE"),
        "os": [os],
        "cpu": [cpu],
        // Yarn would leave it in a zip file, where it cannot be started.
        "preferUnplugged": true,
    })
}

fn npm_pack(sh: &Shell, folder: &Path, mut manifest: Value, into: &Path) -> Result<PathBuf> {
    manifest["version"] = VERSION.into();
    let _folder = sh.push_dir(folder);
    sh.write_file("package.json", serde_json::to_string_pretty(&manifest)?)?;
    Ok(into.join(cmd!(sh, "{NPM} pack --loglevel warn --pack-destination {into}").read()?))
}

/// Installs both in an empty folder, as someone with no Rust would, and has each decide.
pub fn verify(sh: &Shell, Packed { archive, packages }: &Packed) -> Result<()> {
    let (sh, outside) = (&sh.clone(), sh.create_temp_dir()?);
    let (home, installed) = (outside.path().join("home"), outside.path().join("installed"));
    let project = sh.create_dir(outside.path().join("shop"))?;
    let shell = setup::on_path("sh").context("a hook's line needs `sh`")?;
    sh.set_var("PATH", path_without("cargo")?);
    for variable in ["HOME", "USERPROFILE"] {
        sh.set_var(variable, &home);
    }
    sh.set_var("CLAUDE_CONFIG_DIR", home.join(".claude"));
    sh.set_var("TOOLGATE_HOME", home.join("toolgate"));
    sh.set_var("TOOLGATE_GUEST_TIMEOUT", "60");
    sh.set_var("npm_config_update_notifier", "false");

    sh.change_dir(sh.create_dir(&installed)?);
    sh.write_file("package.json", "{}")?;
    cmd!(sh, "{NPM} install --offline --ignore-scripts --no-audit {packages...}").run()?;
    let toolgate = || cmd!(sh, "{NPM} exec --offline -- toolgate");
    toolgate().args(["install", "claude-code"]).stdin("").run()?;
    let tried = toolgate().args(["try", "sudo reboot"]).ignore_status().output()?;
    ensure!(tried.status.code() == Some(3), "the launcher lost the exit code: {tried:?}");

    // The hook needs neither the packages nor Node.
    sh.change_dir(&project);
    sh.remove_path(installed)?;
    let settings: Value = serde_json::from_str(&sh.read_file(home.join(".claude/settings.json"))?)?;
    let line = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str();
    let line = line.context("no hook was installed")?;
    for (command, expected) in [("git status", "allow"), ("sudo reboot", "ask")] {
        let event = json!({
            "hook_event_name": "PreToolUse", "cwd": project,
            "tool_name": "Bash", "tool_input": {"command": command},
        });
        let hook = cmd!(sh, "{shell} -c {line}").env("PATH", path_without("node")?);
        let reply: Value = serde_json::from_str(&hook.stdin(event.to_string()).read()?)?;
        let decision = &reply["hookSpecificOutput"]["permissionDecision"];
        ensure!(decision == expected, "for `{command}` the hook replied {reply}");
    }

    sh.copy_file(archive, "archive.tar.gz")?;
    cmd!(sh, "tar -xzf archive.tar.gz --strip-components 1").run()?;
    sh.cmd(project.join("toolgate")).args(["try", "git status"]).run()?;
    println!("The npm packages and the archive decide, with no Rust.");
    Ok(())
}

fn path_without(program: &str) -> Result<OsString> {
    let file = format!("{program}{}", std::env::consts::EXE_SUFFIX);
    let path = std::env::var_os("PATH").context("PATH is not set")?;
    Ok(join_paths(split_paths(&path).filter(|folder| !folder.join(&file).exists()))?)
}

//! The C# client in `examples/tinadec/`, as `docs/reference/tinadec.md` shows it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{component, setup};

/// With these, .NET sends nothing, and leaves the user's set-up alone.
const SETTINGS: [(&str, &str); 6] = [
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1"),
    ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "false"),
    ("DOTNET_ADD_GLOBAL_TOOLS_TO_PATH", "false"),
    ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
    ("DOTNET_NOLOGO", "1"),
];

pub fn test(sh: &Shell) -> Result<()> {
    verify(sh, &component::program_path(sh))
}

/// Builds the sample outside the checkout, and runs it with this program.
pub fn verify(sh: &Shell, program: &Path) -> Result<()> {
    let (checkout, dotnet, outside) = (setup::workspace_root(), dotnet(sh)?, sh.create_temp_dir()?);
    let (project, home) = (outside.path().join("shop"), outside.path().join("home"));
    let (project, home) = (sh.create_dir(project)?, sh.create_dir(home)?);
    for file in sh.read_dir(checkout.join("examples/tinadec"))? {
        if file.is_file() {
            sh.copy_file(file, &project)?;
        }
    }
    let _project = sh.push_dir(&project);
    let build = cmd!(sh, "{dotnet} build --disable-build-servers --verbosity quiet --output built");
    build.envs(SETTINGS).env("DOTNET_CLI_HOME", &home).run()?;

    let own = [("HOME", &home), ("TOOLGATE_HOME", &home)];
    let sample = |path: &Path| {
        let run = cmd!(sh, "{dotnet} built/Sample.dll").env_clear().envs(SETTINGS).envs(own);
        // A debug build is slow on a busy machine.
        run.env("PATH", path).env("TOOLGATE_GUEST_TIMEOUT", "60").read()
    };
    let installed = program.parent().context("the program is in no folder")?;
    let printed = sample(installed)?;
    let page = sh.read_file(checkout.join("docs/reference/tinadec.md"))?;
    for shown in [sh.read_file("policy.toml")?, sh.read_file("Program.cs")?, printed.clone()] {
        let block = format!("\n{}\n```", shown.trim_end());
        ensure!(page.contains(&block), "docs/reference/tinadec.md does not show:\n{shown}");
    }

    let calls = printed.lines().count();
    let log = cmd!(sh, "{program} log --json").env_clear().envs(own).read()?;
    ensure!(log.lines().count() == calls, "{calls} decisions left this log:\n{log}");

    // A program that ends at once, and one that is missing.
    sh.remove_path("policy.toml")?;
    for failed in [sample(installed)?, sample(&home)?] {
        let refusals = failed.matches("tell the agent why not").count();
        ensure!(refusals == calls, "with a gate that fails, the client gave:\n{failed}");
    }
    println!("The C# client decides with {}.", program.display());
    Ok(())
}

fn dotnet(sh: &Shell) -> Result<PathBuf> {
    if let Some(installed) = setup::on_path("dotnet") {
        return Ok(installed);
    }
    let bin = setup::conda_env(sh, "dotnet", &["dotnet-sdk=10.0"])?;
    Ok(bin.with_file_name("lib").join("dotnet/dotnet"))
}

//! Checks the reader of PowerShell lines against PowerShell's own parser. No line is run.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::{native, setup};

const LINES: &str = "target/powershell-lines.txt";

pub fn test(sh: &Shell) -> Result<()> {
    let pwsh = match setup::on_path("pwsh") {
        Some(installed) => installed,
        None => setup::conda_env(sh, "powershell", &["powershell=7.6.6"])?.join("pwsh"),
    };
    native::cargo(sh, "build", &native::PACKAGES).args(["--example", "powershell_lines"]).run()?;
    let generator = sh.current_dir().join("target/debug/examples/powershell_lines");
    sh.write_file(LINES, sh.cmd(generator).read()?)?;
    let lines = sh.current_dir().join(LINES);
    cmd!(sh, "{pwsh} -NoProfile -NonInteractive -File crates/xtask/src/windows.ps1 {lines}")
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1")
        .env("POWERSHELL_UPDATECHECK", "Off")
        .env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
        .run()?;
    Ok(())
}

//! The MCP gate's tests, which drive the debug program with the official SDKs.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn test(sh: &Shell) -> Result<()> {
    let _folder = sh.push_dir("tests/mcp");
    cmd!(sh, "npm ci --no-audit --no-fund").run()?;
    cmd!(sh, "npm run lint").run()?;
    cmd!(sh, "npm test").run()?;
    Ok(())
}

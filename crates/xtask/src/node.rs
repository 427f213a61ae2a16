//! The tests that drive the debug program with other makers' programs from npm.

use anyhow::Result;
use xshell::{Shell, cmd};

/// The MCP gate, with the official SDKs.
pub fn test_mcp(sh: &Shell) -> Result<()> {
    test_in(sh, "tests/mcp")
}

/// The hooks, with Claude Code, Copilot CLI and a scripted model.
pub fn test_hooks(sh: &Shell) -> Result<()> {
    test_in(sh, "tests/hooks")
}

/// `--judge`, with Claude Code, Codex, Gemini CLI and a scripted model.
pub fn test_agent_judges(sh: &Shell) -> Result<()> {
    test_in(sh, "tests/agent-judges")
}

fn test_in(sh: &Shell, folder: &str) -> Result<()> {
    let _folder = sh.push_dir(folder);
    cmd!(sh, "npm ci --no-audit --no-fund").run()?;
    cmd!(sh, "npm run lint").run()?;
    cmd!(sh, "npm test").run()?;
    Ok(())
}

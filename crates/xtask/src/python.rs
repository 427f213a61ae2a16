pub fn test(_sh: &xshell::Shell) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}

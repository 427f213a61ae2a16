pub fn serve(_sh: &xshell::Shell, _args: &[String]) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}
pub fn test(_sh: &xshell::Shell) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
}

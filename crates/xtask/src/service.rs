//! What the service's tests need: a PostgreSQL server with PgBouncer, and a browser for its pages.

use anyhow::{Result, ensure};
use xshell::Shell;

use crate::{component, node, setup};

/// The pages, in Chromium.
pub fn test(sh: &Shell) -> Result<()> {
    let _program = sh.push_env("TOOLGATE_PROGRAM", component::program_path(sh));
    let _cache = sh.push_env("TOOLGATE_CACHE_DIR", sh.current_dir().join("target/tmp/compiled"));
    let _browser = sh.push_env("CHROMIUM", setup::chromium(sh)?);
    node::install(sh, "tests/inbox", node::NO_SCRIPTS)?;
    node::lint_and_test(sh, "tests/inbox")
}

/// Makes sure that the Rust tests find PostgreSQL's programs: in `POSTGRES_BIN`, where Debian puts
/// them, or on the PATH.
pub fn provide_postgres(sh: &Shell) -> Result<()> {
    let debians = sh.read_dir("/usr/lib/postgresql").unwrap_or_default();
    let has_debians = debians.iter().any(|version| version.join("bin/initdb").is_file());
    if sh.var_os("POSTGRES_BIN").is_some() || has_debians || setup::on_path("initdb").is_some() {
        return Ok(());
    }
    // For root, the tests run the server as another user, who may not read root's home folder.
    if setup::install_from_debian(sh, &["postgresql"])? {
        return Ok(());
    }
    sh.set_var("POSTGRES_BIN", setup::conda_env(sh, "postgresql", &["postgresql"])?);
    Ok(())
}

/// The same for PgBouncer, and for OpenSSL, which makes the certificates.
pub fn provide_pgbouncer(sh: &Shell) -> Result<()> {
    let has_pgbouncer =
        sh.path_exists("/usr/sbin/pgbouncer") || setup::on_path("pgbouncer").is_some();
    let has_both = has_pgbouncer && setup::on_path("openssl").is_some();
    ensure!(
        has_both || setup::install_from_debian(sh, &["pgbouncer", "openssl"])?,
        "the service's tests need `pgbouncer` and `openssl`: install them"
    );
    Ok(())
}

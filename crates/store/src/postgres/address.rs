//! A `postgres://` URL, with the settings for TLS that the driver does not read.

use anyhow::{Context, Result, bail};
use deadpool_postgres::Manager;
use percent_encoding::percent_decode_str;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Config, NoTls};

use super::tls;

pub fn manager(url: &str) -> Result<Manager> {
    let (start, query) = url.split_once('?').unwrap_or((url, ""));
    let (mut mode, mut roots, mut others) = (None, None, Vec::new());
    for setting in query.split('&').filter(|setting| !setting.is_empty()) {
        match setting.split_once('=') {
            Some(("sslmode", value)) => mode = Some(value),
            Some(("sslrootcert", value)) => roots = Some(percent_decode_str(value).decode_utf8()?),
            _ => others.push(setting),
        }
    }
    let mut config: Config = format!("{start}?{}", others.join("&"))
        .parse()
        .context("the database's URL is not valid")?;
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    // Whenever TLS is used, both the certificate and its name are checked.
    config.ssl_mode(match mode {
        Some("disable") => SslMode::Disable,
        Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
        None if roots.is_some() => SslMode::Require,
        None | Some("prefer") => SslMode::Prefer,
        Some(other) => bail!("`sslmode` is `{other}`: use verify-full, prefer or disable"),
    });
    // A machine that needs no TLS may have no root certificates to load.
    Ok(match config.get_ssl_mode() {
        SslMode::Disable => Manager::new(config, NoTls),
        _ => {
            Manager::new(config, tls::connector(roots.as_deref().filter(|file| *file != "system"))?)
        }
    })
}

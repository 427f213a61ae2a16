//! A `postgres://` URL as a source of connections.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use deadpool_postgres::Manager;
use tokio_postgres::config::SslMode;
use tokio_postgres::{Config, NoTls};

use super::settings::{self, Settings};
use super::tls::{self, Files};

const INVALID: &str = "the database's URL is not valid";
/// Safeguards of libpq's that the driver lacks, each with the values that ask for no more than it does.
const LACKING: [(&str, &[&str]); 6] = [
    ("service", &[]),
    ("sslcrldir", &[]),
    ("require_auth", &[]),
    ("requirepeer", &[]),
    ("gssencmode", &["disable", "prefer"]),
    ("ssl_min_protocol_version", &["TLSv1", "TLSv1.1", "TLSv1.2"]),
];

pub fn manager(url: &str) -> Result<Manager> {
    let mut settings = settings::read(url, |name| env::var(name).ok()).context(INVALID)?;
    for (key, harmless) in LACKING {
        let is_asked_for = settings.remove(key).is_some_and(|value| !harmless.contains(&&*value));
        ensure!(
            !is_asked_for,
            "toolgate cannot honour {}: leave it out",
            settings::sources_of(key)
        );
    }
    let (mode, files) = take_tls(&mut settings)?;
    let quoted = |value: &String| value.replace('\\', "\\\\").replace('\'', "\\'");
    let pairs = settings.iter().map(|(key, value)| format!("{key}='{}' ", quoted(value)));
    let mut config: Config = String::from_iter(pairs).parse().context(INVALID)?;
    config.ssl_mode(mode);
    // A machine that needs no TLS may have no root certificates to load.
    Ok(match mode {
        SslMode::Disable => Manager::new(config, NoTls),
        _ => Manager::new(config, tls::connector(&files)?),
    })
}

/// Whenever TLS is used, both the certificate and its name are checked.
fn take_tls(settings: &mut Settings) -> Result<(SslMode, Files)> {
    let is_required = settings.remove("requiressl").is_some_and(|flag| flag.starts_with('1'));
    let roots = settings.get("sslrootcert").map(String::as_str);
    let trusts_system = roots == Some("system");
    let mode = match settings.get("sslmode").map(String::as_str) {
        Some("disable" | "allow" | "prefer") if trusts_system => {
            bail!("`sslrootcert=system` needs `sslmode=verify-full`")
        }
        Some("disable") => SslMode::Disable,
        Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
        None if is_required || roots.is_some() => SslMode::Require,
        None | Some("allow" | "prefer") => SslMode::Prefer,
        Some(other) => {
            bail!(
                "{} is `{other}`: use verify-full, prefer or disable",
                settings::sources_of("sslmode")
            )
        }
    };
    settings.remove("sslmode");
    let mut file = |key, usual: &str| {
        let usual = || Some(usual_folder()?.join(usual)).filter(|file| file.exists());
        settings.remove(key).map(PathBuf::from).or_else(usual)
    };
    let files = Files {
        roots: file("sslrootcert", "root.crt").filter(|_| !trusts_system),
        revoked: file("sslcrl", "root.crl"),
        certificate: file("sslcert", "postgresql.crt"),
        key: file("sslkey", "postgresql.key"),
    };
    Ok((mode, files))
}

fn usual_folder() -> Option<PathBuf> {
    Some(match cfg!(windows) {
        true => PathBuf::from(env::var_os("APPDATA")?).join("postgresql"),
        false => env::home_dir()?.join(".postgresql"),
    })
}

//! A connection's settings, found as libpq finds them: in the URL, or else in the `PG*` variables.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use percent_encoding::percent_decode_str;

pub type Settings = BTreeMap<String, String>;

/// Each variable that says where to connect, or how safely, and the setting that it stands for.
const VARIABLES: [(&str, &str); 25] = [
    ("PGHOST", "host"),
    ("PGHOSTADDR", "hostaddr"),
    ("PGPORT", "port"),
    ("PGDATABASE", "dbname"),
    ("PGUSER", "user"),
    ("PGPASSWORD", "password"),
    ("PGOPTIONS", "options"),
    ("PGAPPNAME", "application_name"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGTARGETSESSIONATTRS", "target_session_attrs"),
    ("PGLOADBALANCEHOSTS", "load_balance_hosts"),
    ("PGCHANNELBINDING", "channel_binding"),
    ("PGSSLMODE", "sslmode"),
    ("PGREQUIRESSL", "requiressl"),
    ("PGSSLNEGOTIATION", "sslnegotiation"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLCRL", "sslcrl"),
    ("PGSSLCRLDIR", "sslcrldir"),
    ("PGSSLMINPROTOCOLVERSION", "ssl_min_protocol_version"),
    ("PGGSSENCMODE", "gssencmode"),
    ("PGREQUIREAUTH", "require_auth"),
    ("PGREQUIREPEER", "requirepeer"),
    ("PGSERVICE", "service"),
];

/// No error quotes the URL, which may hold a password.
pub fn read(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Settings> {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    // The password may hold a question mark.
    let login = rest.split('/').next().and_then(|authority| authority.split_once('@'));
    let (login, rest) = login.map_or(("", rest), |(login, _)| (login, &rest[login.len() + 1..]));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (servers, name) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = servers.split(',').map(host_and_port).unzip();
    let (host, port) = (hosts.join(","), ports.join(","));

    let mut stated = vec![
        ("user", user),
        ("password", password),
        ("host", &host),
        ("port", &port),
        ("dbname", name),
    ];
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        stated.push(pair.split_once('=').context("a setting has no `=`")?);
    }
    let inherited =
        VARIABLES.iter().filter_map(|(name, key)| Some((key.to_string(), variable(name)?)));
    let mut settings: Settings = inherited.filter(|(_, value)| !value.is_empty()).collect();
    for (key, value) in stated.into_iter().filter(|(_, value)| !value.is_empty()) {
        settings.insert(key.into(), percent_decode_str(value).decode_utf8()?.into());
    }
    Ok(settings)
}

fn host_and_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, rest)) => (address, rest.trim_start_matches(':')),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

/// How a user would have given this setting.
pub fn sources_of(key: &str) -> String {
    let variable = VARIABLES.iter().find(|(_, own)| *own == key);
    variable.map_or_else(|| format!("`{key}`"), |(name, _)| format!("`{key}` (or {name})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_fills_in_what_the_url_leaves_out() {
        let variables = [("PGPORT", "6432"), ("PGUSER", "other"), ("PGSSLMODE", "verify-full")];
        let variable = |name: &str| Some(variables.iter().find(|(own, _)| *own == name)?.1.into());
        for (url, expected) in [
            (
                "postgres://me:a?b%40@db/gate",
                "dbname=gate host=db password=a?b@ port=6432 sslmode=verify-full user=me",
            ),
            (
                "postgresql://[::1]:1,b:2?sslmode=disable",
                "host=::1,b port=1,2 sslmode=disable user=other",
            ),
            (
                "postgres:///gate?host=%2Frun&port=7",
                "dbname=gate host=/run port=7 sslmode=verify-full user=other",
            ),
        ] {
            let settings = read(url, variable).unwrap();
            let pairs: Vec<_> =
                settings.iter().map(|(key, value)| format!("{key}={value}")).collect();
            assert_eq!(pairs.join(" "), expected);
        }
    }
}

//! Globs over URLs. Each part is matched on its own, so `*.example.com` cannot match inside a path.

use super::Glob;

struct Parts<'a> {
    scheme: Option<&'a str>,
    has_user: bool,
    host: &'a str,
    port: Option<&'a str>,
    rest: &'a str,
}

fn parts_of<'a>(url: &'a str, authority_ends: &[char]) -> Parts<'a> {
    let is_scheme =
        |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "+-*".contains(c));
    let (scheme, url) = match url.trim().split_once("://") {
        Some((scheme, rest)) if is_scheme(scheme) => (Some(scheme), rest),
        _ => (None, url.trim()),
    };
    let (authority, rest) = url.split_at(url.find(authority_ends).unwrap_or(url.len()));
    let address = authority.rsplit('@').next().unwrap_or_default();
    let (host, port) = match address.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
        Some((host, port)) => (host, Some(port)),
        None => (address, None),
    };
    Parts { scheme, has_user: address != authority, host: host.trim_end_matches('.'), port, rest }
}

fn parts_of_call(url: &str) -> Parts<'_> {
    parts_of(url, &['/', '?', '#', '\\'])
}

/// Whether every client reads the same host out of it.
pub fn is_plain_url(url: &str) -> bool {
    let Parts { has_user, host, port, rest, .. } = parts_of_call(url);
    !has_user
        && !host.is_empty()
        && !rest.starts_with('\\')
        && host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.[]:".contains(c))
        && port.is_none_or(|port| port.parse::<u16>().is_ok())
}

pub struct UrlGlob {
    scheme: Option<Glob>,
    host: Glob,
    port: Option<Glob>,
    rest: Option<Glob>,
}

impl UrlGlob {
    /// A missing scheme, port or path matches any.
    pub fn new(text: &str) -> Self {
        let Parts { scheme, host, port, rest, .. } = parts_of(text, &['/']);
        UrlGlob {
            scheme: scheme.map(Glob::any_case),
            host: Glob::any_case(host),
            port: port.map(Glob::any_case),
            rest: (rest.len() > 1).then(|| Glob::any_case(rest)),
        }
    }

    pub fn matches(&self, url: &str) -> bool {
        let url = parts_of_call(url);
        let fits =
            |glob: &Option<Glob>, text: &str| glob.as_ref().is_none_or(|glob| glob.matches(text));
        fits(&self.scheme, url.scheme.unwrap_or("http"))
            && self.host.matches(url.host)
            && fits(&self.port, url.port.unwrap_or_default())
            && fits(&self.rest, if url.rest.is_empty() { "/" } else { url.rest })
    }

    /// For rules that loosen: `..` must not lead out of the path that the glob names.
    pub fn surely_matches(&self, url: &str) -> bool {
        let climbs = || url.to_ascii_lowercase().replace("%2e", ".").contains("..");
        is_plain_url(url) && self.matches(url) && !(self.rest.is_some() && climbs())
    }

    pub fn host(&self) -> &str {
        self.host.as_str()
    }
}

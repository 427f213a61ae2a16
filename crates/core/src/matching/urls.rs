//! Globs over URLs. Each part is matched on its own, so `*.example.com` cannot match inside a path.

use std::borrow::Cow;
use std::net::{Ipv4Addr, Ipv6Addr};

use percent_encoding::percent_decode_str;

use super::Glob;

/// Some servers decode a path again behind a proxy that has decoded it.
const MOST_DECODINGS: usize = 3;

struct Parts<'a> {
    scheme: Option<&'a str>,
    has_user: bool,
    host: Cow<'a, str>,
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
    let ipv6 = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')?.parse().ok());
    let host = match ipv6.map(|address: Ipv6Addr| (address, address.to_ipv4_mapped())) {
        Some((_, Some(ipv4))) => ipv4.to_string().into(),
        Some((address, None)) => format!("[{address}]").into(),
        None => decoded(host.trim_end_matches('.')),
    };
    Parts { scheme, has_user: address != authority, host, port, rest }
}

fn parts_of_call(url: &str) -> Parts<'_> {
    parts_of(url, &['/', '?', '#', '\\'])
}

fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

/// The host that a URL names, in its plain spelling.
pub fn host_of(url: &str) -> Cow<'_, str> {
    parts_of_call(url).host
}

/// The scheme, host and port of a web address.
pub fn origin_of(url: &str) -> Option<String> {
    let Parts { scheme, host, port, .. } = parts_of_call(url);
    let scheme = scheme.filter(|scheme| matches!(*scheme, "http" | "https"))?;
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    Some(format!("{scheme}://{}{port}", host.to_ascii_lowercase()))
}

/// Whether every client reads the same host out of it.
pub fn is_plain_url(url: &str) -> bool {
    let Parts { has_user, host, port, rest, .. } = parts_of_call(url);
    // Clients take `2130706433` and `0x7f.1` for 127.0.0.1.
    let last_label = host.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_number = last_label.starts_with("0x") || last_label.bytes().all(|b| b.is_ascii_digit());
    !has_user
        && !rest.starts_with('\\')
        && host.chars().all(|c| c.is_ascii_alphanumeric() || "-_.[]:".contains(c))
        && (!is_number || host.parse::<Ipv4Addr>().is_ok())
        && port.is_none_or(|port| port.parse::<u16>().is_ok())
}

/// A path with its `.` and `..` worked out, from the names between its slashes.
fn without_dots<'n>(names: impl Iterator<Item = Cow<'n, str>>) -> String {
    let (mut kept, mut ends_in_folder) = (Vec::new(), false);
    for name in names {
        ends_in_folder = matches!(&*name, "" | "." | "..");
        if name == ".." {
            kept.pop();
        } else if name != "." {
            kept.push(name);
        }
    }
    if ends_in_folder && kept.last().is_none_or(|last| !last.is_empty()) {
        kept.push("".into());
    }
    format!("/{}", kept.join("/"))
}

/// What follows a URL's host, as servers may read it.
struct Resource {
    /// By the URL standard, and by a server that also decodes `%2F`, merges slashes and drops `;…`.
    paths: [String; 2],
    query: String,
}

impl Resource {
    fn of(rest: &str) -> Self {
        let sent = rest.split('#').next().unwrap_or_default().replace(['\t', '\r', '\n'], "");
        let (path, query) = sent.split_at(sent.find('?').unwrap_or(sent.len()));
        let standard = without_dots(path.split(['/', '\\']).skip(1).map(decoded));
        let bare = (0..MOST_DECODINGS).fold(path.to_string(), |path, _| decoded(&path).into());
        let names = bare.split(['/', '\\']).map(|name| name.split(';').next().unwrap_or_default());
        let last = bare.ends_with(['/', '\\']).then_some("");
        let lax = without_dots(names.filter(|name| !name.is_empty()).chain(last).map(Cow::from));
        Resource { paths: [standard, lax], query: decoded(query).into() }
    }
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
            host: Glob::any_case(&host),
            port: port.map(Glob::any_case),
            rest: (rest.len() > 1).then(|| Glob::any_case(&decoded(rest))),
        }
    }

    fn matches_server(&self, url: &Parts<'_>) -> bool {
        let fits =
            |glob: &Option<Glob>, text: &str| glob.as_ref().is_none_or(|glob| glob.matches(text));
        let scheme = url.scheme.unwrap_or("http");
        let is_secure = ["https", "wss"].iter().any(|secure| scheme.eq_ignore_ascii_case(secure));
        let port =
            url.port.map(|port| port.trim_start_matches('0')).filter(|port| !port.is_empty());
        fits(&self.scheme, scheme)
            && self.host.matches(&url.host)
            && fits(&self.port, port.unwrap_or(if is_secure { "443" } else { "80" }))
    }

    /// For rules that tighten: any reading of the URL will do.
    pub fn may_match(&self, url: &str) -> bool {
        let url = parts_of_call(url);
        let may_be = |glob: &Glob| {
            let Resource { paths, query } = Resource::of(url.rest);
            glob.matches(url.rest)
                || paths.iter().any(|path| {
                    [path, path.trim_end_matches('/'), &format!("{path}{query}")]
                        .into_iter()
                        .any(|reading| glob.matches(reading))
                })
        };
        self.matches_server(&url) && self.rest.as_ref().is_none_or(may_be)
    }

    /// For rules that loosen: every reading must match.
    pub fn surely_matches(&self, url: &str) -> bool {
        let parts = parts_of_call(url);
        let must_be = |glob: &Glob| {
            let Resource { paths, query } = Resource::of(parts.rest);
            paths.iter().all(|path| glob.matches(&format!("{path}{query}")))
        };
        is_plain_url(url) && self.matches_server(&parts) && self.rest.as_ref().is_none_or(must_be)
    }

    pub fn host(&self) -> &str {
        self.host.as_str()
    }
}

//! How toolgate reaches another server.

use reqwest::{ClientBuilder, Url};

/// Follows no redirect. A proxy could read and forge plain HTTP, so one is used only as a tunnel for
/// HTTPS to another machine.
pub fn http_client(endpoint: &Url) -> ClientBuilder {
    // An error means that the program has chosen a provider already.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds with no more than a C compiler"
    )]
    rustls::crypto::ring::default_provider().install_default().ok();
    let mut builder = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none());
    if is_loopback(endpoint) {
        builder = builder.no_proxy();
    }
    if endpoint.scheme() == "http" {
        builder = builder.no_proxy().tls_certs_only([]);
    }
    builder
}

/// Whether the server is on this machine.
pub fn is_loopback(endpoint: &Url) -> bool {
    matches!(endpoint.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}

/// The innermost cause. The outer ones quote the URL, which may hold a key.
pub fn cause_of(error: reqwest::Error) -> String {
    let error = error.without_url();
    let chain =
        std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
